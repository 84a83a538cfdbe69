"""Holds what the commands for rulings share."""

from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import command_line, printable

if TYPE_CHECKING:
    from tourney.store import RunReader
    from tourney.store.rulings import Ruling


def _require_words(context: click.Context, option: click.Parameter, reason: str) -> str:
    if not reason.strip():
        raise InputError('a ruling needs a reason. Give one, as in -m "The machine was overloaded."')
    return reason


reason_option = click.option(
    "-m",
    "--message",
    "reason",
    required=True,
    metavar="REASON",
    callback=_require_words,
    help="The reason. Everyone can read it on the public page.",
)


def show(run: "RunReader", ruling: "Ruling") -> None:
    """Say what was ruled, and which command plays what follows from it."""
    from tourney.report.rulings import describe_ruling

    lines = [describe_ruling(ruling)]
    if not run.complete:
        lines += ["Play what is left with:", f"  {command_line('tourney', 'resume', run.path)}"]
    elif run.catalogue.is_league and ruling.kind != "ban":
        play = command_line("tourney", "league", "play", run.path)
        lines += ["Unless the league is being played, play on with:", f"  {play}"]
    click.echo("\n".join(map(printable, lines)))
