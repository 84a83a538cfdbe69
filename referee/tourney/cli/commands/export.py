"""`tourney export`."""

import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options, page_file

if TYPE_CHECKING:
    from tourney.model import Result
    from tourney.store import RunReader


@click.command("export")
@options.run_argument
@click.option(
    "--per",
    type=click.Choice(["match", "move"]),
    default="match",
    show_default=True,
    help="A line for each whole record, or for each view and the move chosen.",
)
@click.option("--cost", is_flag=True, help="With --per move, add the chance to win that each move gave away.")
@options.format_option("jsonl", "npz")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="The file for --format npz.")
@options.match_filters
def command(
    run: str, per: str, cost: bool, form: str, out: Path | None, limit: int | None, **filters: Any
) -> None:
    """Print a run's records or moves as JSON Lines, or write its moves as numpy arrays."""
    from tourney.store.selection import Selection

    if cost and per != "move":
        raise InputError("--cost is the cost of each move, so it needs --per move.")
    if form == "npz" and per != "move":
        raise InputError("--format npz has a row for each move, so it needs --per move.")
    if form == "npz" and not (out and out.suffix.lower() == ".npz"):
        raise InputError("--format npz needs a file whose name ends in .npz, such as --out moves.npz.")
    if form != "npz" and out:
        raise InputError("--out is for --format npz. To keep JSON Lines, send them to a file with >.")
    with options.read(run) as reader:
        results = islice(Selection(**filters).results(reader), limit)
        if out:
            _write_arrays(reader, list(results), out, cost)
        else:
            _print_lines(reader, results, per, cost)
        options.warn_if_incomplete(reader)


def _print_lines(reader: "RunReader", results: Iterable["Result"], per: str, cost: bool) -> None:
    from tourney.game._json import message_dict
    from tourney.report.formats import move_lines, write_json_lines
    from tourney.store.selection import replayable

    if per == "match":
        write_json_lines((message_dict(reader.record(result.id)) for result in results), sys.stdout)
    else:
        for result in results:
            sys.stdout.writelines(move_lines(replayable(reader, result), cost=cost))
        sys.stdout.flush()


def _write_arrays(reader: "RunReader", results: list["Result"], out: Path, cost: bool) -> None:
    from tourney.report.npz import write_moves

    with page_file.replacing(out) as file, options.progress("Writing", len(results)) as advance:
        moves = write_moves(reader, results, file, cost, advance)
    click.echo(
        printable(f"Wrote {counted(moves, 'move')} of {counted(len(results), 'match', 'matches')} to {out}.")
    )
