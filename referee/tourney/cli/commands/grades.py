"""`tourney grades`."""

import json
import sys

import click

from tourney.cli import options


@click.command("grades")
@options.run_argument
@click.option("--against", metavar="NAME", help="Also say, for each game, whether an entrant beats this bot.")
@options.format_option("table", "csv", "json")
def command(run: str, against: str | None, form: str) -> None:
    """Rank the entrants over all games, with one row for each, those left out too.

    The score is the share of opponents beaten, averaged over the games by their `weight`.
    """
    from tourney.report import grade_sheet, layout
    from tourney.report.formats import write_csv
    from tourney.report.grades import grades
    from tourney.report.leaderboard import leaderboards

    with options.read(run) as reader:
        graded = grades(reader, leaderboards(reader), against)
        if form == "table":
            layout.show(grade_sheet.lines(graded, layout.screen_width()))
        elif form == "json":
            click.echo(json.dumps(grade_sheet.summary(reader, graded), indent=2))
        else:
            # Without the mark, Excel reads UTF-8 in the machine's own code page.
            if (sys.stdout.encoding or "").lower() == "utf-8" and not sys.stdout.isatty():
                sys.stdout.write("\N{BYTE ORDER MARK}")
            write_csv(*grade_sheet.csv_table(reader, graded), sys.stdout)
        options.warn_if_incomplete(reader)
