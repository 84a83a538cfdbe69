"""`tourney export`."""

import sys
from itertools import islice
from typing import Any

import click

from tourney._errors import InputError
from tourney.cli import options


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
@options.match_filters
def command(run: str, per: str, cost: bool, limit: int | None, **filters: Any) -> None:
    """Print a run's records or moves as JSON Lines."""
    from tourney.game._json import message_dict
    from tourney.report.formats import move_lines, write_json_lines
    from tourney.store.selection import Selection, replayable

    if cost and per != "move":
        raise InputError("--cost is the cost of each move, so it needs --per move.")
    with options.read(run) as reader:
        results = islice(Selection(**filters).results(reader), limit)
        if per == "match":
            write_json_lines((message_dict(reader.record(result.id)) for result in results), sys.stdout)
        else:
            for result in results:
                sys.stdout.writelines(move_lines(replayable(reader, result), cost=cost))
            sys.stdout.flush()
        options.warn_if_incomplete(reader)
