"""Defines `tourney matches`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from tourney.cli import options

if TYPE_CHECKING:
    from tourney.report.formats import Row
    from tourney.store import RunReader
    from tourney.store.selection import Selection


@click.command("matches")
@options.run_argument
@options.match_filters
@click.option(
    "--sort",
    type=click.Choice(["id", "mistake"]),
    default="id",
    show_default=True,
    help="The order. `mistake` sorts by the costliest choice of --bot, or of any bot, with the worst first.",
)
@options.format_option("table", "jsonl", "csv")
def command(run: str, limit: int | None, sort: str, form: str, **filters: Any) -> None:
    """List a run's matches.

    CSV has a row for each seat. It also works while the run goes on.
    """
    from tourney.report import formats, layout
    from tourney.report.listing import match_lines
    from tourney.store.selection import Selection

    with options.read(run) as reader:
        rows = _rows(reader, Selection(**filters), sort, limit)
        if form == "jsonl":
            formats.write_json_lines(rows, sys.stdout)
        elif form == "csv":
            columns = formats.SEAT_COLUMNS + (formats.MISTAKE_COLUMNS if sort == "mistake" else ())
            columns += ("not_counted",)
            formats.write_csv(columns, (seat for row in rows for seat in formats.seat_rows(row)), sys.stdout)
        else:
            lines = match_lines(reader.config, reader.total, rows, layout.screen_width())
            if (header := next(lines, None)) is None:
                click.echo("There are no such matches.", err=True)
            else:
                layout.show([header])
                layout.show(lines)
                if sort == "mistake":
                    layout.show(_about_costs(reader, filters["game"]))
        options.warn_if_incomplete(reader)


def _rows(reader: "RunReader", selection: "Selection", sort: str, limit: int | None) -> Iterator["Row"]:
    from tourney.report.formats import match_row, with_mistake

    if sort == "id":
        return (match_row(reader, result) for result in islice(selection.results(reader), limit))
    from tourney.reviews.ranking import by_mistake

    results = list(selection.results(reader))
    with options.progress("Reviewing moves", len(results)) as advance:
        ordered = by_mistake(reader, results, selection.bot, limit, advance)
    return (with_mistake(match_row(reader, result), mistake) for result, mistake in ordered)


def _about_costs(reader: "RunReader", game: str | None) -> list[str]:
    from tourney.engine import registry
    from tourney.report import layout
    from tourney.report.words import WITHOUT_SAMPLE

    engines = (registry.find(entry) for entry in reader.config.games if game in (None, entry.name))
    if not any(each and each.has_judge and not each.has_sample for each in engines):
        return []
    return ["", *layout.paragraph(WITHOUT_SAMPLE, layout.screen_width(), dim=True)]
