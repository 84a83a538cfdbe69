"""Defines `tourney export`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import length_hint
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
    help="Print a line for each match, or for each move.",
)
@click.option(
    "--cost", is_flag=True, help="With `--per move`, add the chance to win that each move gave away."
)
@options.format_option("jsonl", "npz")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="The file to write, for `--format npz`."
)
@options.private_option("Also export a contest's real names, notes, metrics and details of faults.")
@click.option("--match", type=int, metavar="ID", help="Only this match.")
@click.option("--move", type=int, metavar="N", help="Only this move of --match. It implies `--per move`.")
@options.match_filters
def command(
    run: str,
    per: str,
    cost: bool,
    form: str,
    out: Path | None,
    private: bool,
    match: int | None,
    move: int | None,
    limit: int | None,
    **filters: Any,
) -> None:
    """Print a run's records or moves as JSON Lines, or write its moves as numpy arrays."""
    from tourney.store import RunReader, find_run
    from tourney.store.public import PublicReader, has_private_entries
    from tourney.store.selection import Selection

    if move is not None and (match is None or form == "npz"):
        raise InputError("--move prints one line of one match, so it needs --match, and no --format npz.")
    if match is not None and any(filters.values()):
        raise InputError("--match names one match, so it takes no other filter.")
    per = per if move is None else "move"
    if cost and per != "move":
        raise InputError("--cost is the cost of each move, so it needs --per move.")
    if form == "npz" and per != "move":
        raise InputError("--format npz has a row for each move, so it needs --per move.")
    if form == "npz" and not (out and out.suffix.lower() == ".npz"):
        raise InputError("--format npz needs a file whose name ends in .npz, such as --out moves.npz.")
    if form != "npz" and out:
        raise InputError("--out is for --format npz. To keep JSON Lines, send them to a file with >.")
    path = find_run(run)
    with PublicReader(path) if not private and has_private_entries(path) else RunReader(path) as reader:
        chosen = Selection(**filters).results(reader) if match is None else [reader.result(match)]
        results = _noting_uncounted(reader, islice(chosen, limit))
        if move is not None:
            for result in results:
                _print_move(reader, result, move, cost)
        elif out:
            _write_arrays(reader, list(results), out, cost)
        else:
            _print_lines(reader, results, per, cost)
        options.warn_if_incomplete(reader)


def _noting_uncounted(reader: "RunReader", results: Iterable["Result"]) -> Iterator["Result"]:
    """Yield the results, and then say on stderr how many the tables leave out. Records cannot hold that."""
    left_out = 0
    for result in results:
        left_out += bool(reader.not_counted(result))
        yield result
    if left_out:
        verb = "does" if left_out == 1 else "do"
        click.echo(f"{left_out:,} of these matches {verb} not count. `tourney matches` says which.", err=True)


def _print_lines(reader: "RunReader", results: Iterable["Result"], per: str, cost: bool) -> None:
    from tourney.engine.message_json import message_dict
    from tourney.report.formats import move_lines, write_json_lines

    if per == "match":
        write_json_lines((message_dict(reader.record(result.id)) for result in results), sys.stdout)
    else:
        # A bar is shown only for the slow kind, and never among the lines themselves.
        shows_bar = cost and not sys.stdout.isatty()
        results = list(results) if shows_bar else results
        with options.progress("Reviewing moves", length_hint(results)) as advance:
            for lines in move_lines(reader, results, cost=cost):
                sys.stdout.writelines(lines)
                advance(1)
        sys.stdout.flush()


def _print_move(reader: "RunReader", result: "Result", move: int, cost: bool) -> None:
    from tourney.report.formats import move_lines
    from tourney.store.selection import replayable, require_move

    record = replayable(reader, result)
    require_move(record, move, first=record.start_moves + 1)
    [lines] = move_lines(reader, [result], cost=cost)
    click.echo(next(islice(lines, move - record.start_moves - 1, None)), nl=False)


def _write_arrays(reader: "RunReader", results: list["Result"], out: Path, cost: bool) -> None:
    from tourney.report.npz import write_moves

    with page_file.replacing(out) as file, options.progress("Writing", len(results)) as advance:
        moves = write_moves(reader, results, file, cost, advance)
    click.echo(
        printable(f"Wrote {counted(moves, 'move')} of {counted(len(results), 'match', 'matches')} to {out}.")
    )
