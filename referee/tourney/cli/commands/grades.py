"""Defines `tourney grades`."""

import json
import sys
from typing import TYPE_CHECKING

import click

from tourney._errors import TourneyError
from tourney._text import printable
from tourney.cli import options

if TYPE_CHECKING:
    from tourney.ratings.likeness import Likeness
    from tourney.store import RunReader


@click.command("grades")
@options.run_argument
@click.option("--against", metavar="NAME", help="Also say, for each game, whether an entrant beats this bot.")
@click.option("--no-plays-like", is_flag=True, help="Do not start a contest's bots to see which play alike.")
@options.format_option("table", "csv", "json")
def command(run: str, against: str | None, no_plays_like: bool, form: str) -> None:
    """Rank the entrants over all games.

    Each entrant has one row, even if it was left out. The score is the share of opponents beaten, averaged
    over the games by their `weight`.
    """
    from tourney.report import grade_sheet, layout
    from tourney.report.formats import write_csv
    from tourney.report.standing import Standing

    with options.read(run) as reader:
        standing = Standing.of(reader, against=against)
        alike = {} if no_plays_like else _plays_like(reader)
        if form == "table":
            layout.show(grade_sheet.lines(reader, standing, alike, layout.screen_width()))
        elif form == "json":
            click.echo(json.dumps(grade_sheet.summary(reader, standing, alike), indent=2))
        else:
            # Without the mark, Excel reads UTF-8 in the machine's own code page.
            if (sys.stdout.encoding or "").lower() == "utf-8" and not sys.stdout.isatty():
                sys.stdout.write("\N{BYTE ORDER MARK}")
            write_csv(*grade_sheet.csv_table(reader, standing, alike), sys.stdout)
        options.warn_if_incomplete(reader)


def _plays_like(reader: "RunReader") -> dict[str, "Likeness"]:
    """Compare a contest's bots. The grades do not depend on that, so a failure is only a warning."""
    from tourney.tools.plays_like import plays_like

    try:
        return plays_like(reader, options.progress)
    except TourneyError as error:
        click.echo(f"Warning: plays_like is left empty: {printable(str(error))}", err=True)
        return {}
