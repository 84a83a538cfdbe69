"""What several commands share. Like them, it imports only click until it is used."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tourney._text import printable

if TYPE_CHECKING:
    from tourney.store import RunReader

_Command = TypeVar("_Command", bound=Callable[..., Any])

run_argument = click.argument("run")

_FILTERS = (
    click.option("--bot", metavar="NAME", help="Only matches that this bot played."),
    click.option("--lost", is_flag=True, help="Only matches in which another bot ranked above --bot."),
    click.option(
        "--faults", is_flag=True, help="Only matches with a fault; with --bot, a fault of that bot."
    ),
    click.option("--game", metavar="NAME", help="Only matches of this game entry."),
    click.option(
        "--limit", type=click.IntRange(0, sys.maxsize), metavar="N", help="At most so many matches."
    ),
)


def match_filters(command: _Command) -> _Command:
    for option in reversed(_FILTERS):
        command = option(command)
    return command


def format_option(*formats: str) -> Callable[[_Command], _Command]:
    """--format, as the parameter `form`. The first is the default."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
        help="What to print.",
    )


def read(run: str) -> "RunReader":
    """Open the run that a RUN argument names."""
    from tourney.store import RunReader, find_run

    return RunReader(find_run(run))


def warn_if_incomplete(reader: "RunReader") -> None:
    """On stderr, for output that has no place to say so."""
    from tourney.report.words import about_progress

    if remark := about_progress(reader):
        click.echo(f"{remark.text}\n  {printable(remark.command)}", err=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on stderr, if that is a terminal. It gives a function that takes the number of steps done."""
    hidden = not total or not sys.stderr.isatty()
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden, width=24) as bar:
        yield bar.update
