"""`tourney ratings`."""

import sys
from typing import TYPE_CHECKING

import click

from tourney._errors import TourneyError
from tourney._text import printable
from tourney.cli import options

if TYPE_CHECKING:
    from tourney.ratings import Method
    from tourney.report.leaderboard import LuckById
    from tourney.store import RunReader


@click.command("ratings")
@options.run_argument
@options.format_option("table", "json", "csv")
@click.option(
    "--method",
    type=click.Choice(["trueskill", "online", "bradley-terry"]),
    default="trueskill",
    show_default=True,
    help="TrueSkill fitted to all results at once; TrueSkill in match order; or Elo-scaled ratings.",
)
@click.option("--luck", is_flag=True, help="Measure the luck of the matches that lack it, and store it.")
def command(run: str, form: str, method: "Method", luck: bool) -> None:
    """Show a run's rating tables.

    It also works while the run goes on.
    """
    from tourney.report.summary import CSV_COLUMNS, csv_rows, summary

    with options.read(run) as reader:
        unstored = _add_luck(reader) if luck else None
        if form == "table":
            from tourney.report.terminal import show_run

            show_run(reader, method, unstored)
        elif form == "json":
            import json

            click.echo(json.dumps(summary(reader, method, unstored), indent=2))
        else:
            from tourney.report.formats import write_csv

            write_csv(CSV_COLUMNS, csv_rows(summary(reader, method, unstored)), sys.stdout)
            options.warn_if_incomplete(reader)


def _add_luck(reader: "RunReader") -> "LuckById | None":
    """Store the missing luck, or give all the luck if the run cannot be written."""
    from tourney.runner.luck import count_unmeasured, fill_luck, measure_luck
    from tourney.store import RunWriter

    if not (missing := count_unmeasured(reader)):
        return None
    try:
        writer = RunWriter.open(reader.path)
    except TourneyError as error:
        click.echo(f"The luck is shown but not stored: {printable(str(error))}", err=True)
        with options.progress("Measuring luck", missing) as advance:
            return measure_luck(reader, advance)
    with writer, options.progress("Measuring luck", missing) as advance:
        fill_luck(writer, advance)
    return None
