"""What the commands that play matches share."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tourney.runs.console import Console

out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The new run's folder.  [default: a new one under runs/]",
)
workers_option = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: one for each core]"
)
attach_option = click.option(
    "--attach",
    multiple=True,
    metavar="NAME",
    help="Do not start this bot: print its environment, wait for you to start it, and stop its clock.",
)
allow_changed_option = click.option(
    "--allow-changed", is_flag=True, help="Go on even if a bot's files change, and rate both versions as one."
)


@contextmanager
def watched(console: "Console", form: str) -> Iterator[None]:
    """Play inside this. After Ctrl-C or SIGTERM it shows the run so far, with the command that resumes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with console:
            yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        if console.run:
            show(console.run, form)
        raise


def show(run: Path, form: str) -> None:
    from tourney.cli.options import warn_if_incomplete
    from tourney.store import RunReader

    with RunReader(run) as reader:
        if form == "json":
            from tourney.report.summary import summary

            click.echo(json.dumps(summary(reader), indent=2))
            warn_if_incomplete(reader)
        else:
            from tourney.report.terminal import show_run

            show_run(reader)
