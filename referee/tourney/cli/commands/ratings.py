"""Defines `tourney ratings`."""

import sys

import click

from tourney._text import printable
from tourney.cli import options
from tourney.model import METHODS, Method


@click.command("ratings")
@options.run_argument
@options.format_option("table", "json", "csv")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    help="The rating method. `adjusted` takes the luck out.  [default: the config's, or trueskill]",
)
@click.option("--luck", is_flag=True, help="Measure the luck of the matches that lack it, and store it.")
def command(run: str, form: str, method: Method | None, luck: bool) -> None:
    """Show a run's rating tables.

    It also works while the run goes on.
    """
    from tourney.report.summary import csv_columns, csv_rows, summary

    with options.read(run) as reader:
        unstored = None
        # A league that chose the method by itself has measured all that its table needs.
        if luck or (method or reader.config.method) == "adjusted":
            from tourney.runner.luck import add_luck

            unstored = add_luck(reader, options.progress, lambda text: click.echo(printable(text), err=True))
        if form == "table":
            from tourney.report.terminal import show_run

            show_run(reader, method, unstored)
        elif form == "json":
            import json

            click.echo(json.dumps(summary(reader, method, unstored), indent=2))
        else:
            from tourney.report.formats import write_csv

            write_csv(csv_columns(reader), csv_rows(summary(reader, method, unstored)), sys.stdout)
            options.warn_if_incomplete(reader)
