"""Holds the options and helpers that several commands share. It imports only click until it is used."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tourney._errors import InputError
from tourney._text import printable

if TYPE_CHECKING:
    from tourney.store import RunReader

_Command = TypeVar("_Command", bound=Callable[..., Any])

run_argument = click.argument("run")


def read_pairs(context: click.Context, option: click.Parameter, words: tuple[str, ...]) -> dict[str, object]:
    """Return the values of a repeated NAME=VALUE option, by name. Of two with one name, the later wins."""
    pairs = {}
    for word in words:
        from tourney.config.yaml_file import read_argument

        name, equals, value = map(str.strip, word.partition("="))
        if not (name and equals):
            lacking = "name" if equals else "value"
            raise InputError(f"{option.opts[0]} {word} lacks a {lacking}. Write it as {option.metavar}.")
        pairs[name] = read_argument(value, f"{option.opts[0]} {name}")
    return pairs


# Give `rules` to config.game_entry, and `params` to intake.arguments.with_params.
no_sandbox_option = click.option(
    "--no-sandbox",
    "sandbox",
    is_flag=True,
    callback=lambda context, option, given: False if given else None,
    help="Take every bot out of the sandbox. A bot can then do all that you can.",
)
rule_option = click.option(
    "--rule",
    "rules",
    multiple=True,
    callback=read_pairs,
    metavar="OPTION=VALUE",
    help="A rule option, such as short=true. Repeatable.",
)
players_option = click.option(
    "--players", type=click.IntRange(2), metavar="N", help="The number of seats at the table."
)


def _read_start(context: click.Context, option: click.Parameter, words: tuple[str, ...]) -> object:
    if len(words) != 1:
        return list(words) or None
    from tourney.config.yaml_file import read_argument

    return read_argument(words[0], "--start")


start_option = click.option(
    "--start",
    multiple=True,
    callback=_read_start,
    metavar="START",
    help="Where matches begin: a POSITION, a quoted pattern of position files, `'{random_moves: N}'` "
    "or `initial`. Positions and patterns are repeatable.",
)


def _offer_game_files(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        from tourney.engine import registry as games

        games.offer(Path(path))


game_file_option = click.Option(
    ["--game-file"],
    multiple=True,
    callback=_offer_game_files,
    expose_value=False,
    metavar="FILE",
    help="The file of the run's custom game. tourney runs it only if it is the exact file that was played.",
)


def param_option(whose: str) -> Callable[[_Command], _Command]:
    """Return the option --param, which fills the parameter `params`. `whose` names the bot in the help."""
    return click.option(
        "--param",
        "params",
        multiple=True,
        callback=read_pairs,
        metavar="K=V",
        help=f"A param of {whose}, such as risk=0.3, on top of its own. Repeatable.",
    )


def private_option(text: str) -> Callable[[_Command], _Command]:
    """Return --private, by which an organiser asks for what a file for sharing leaves out."""
    return click.option("--private", is_flag=True, help=text)


def site_option(text: str) -> Callable[[_Command], _Command]:
    return click.option("--site", type=click.Path(path_type=Path), metavar="DIR", help=text)


_FILTERS = (
    click.option("--bot", metavar="NAME", help="Only matches that this bot played."),
    click.option("--lost", is_flag=True, help="Only matches in which another bot ranked above --bot."),
    click.option(
        "--faults", is_flag=True, help="Only matches with a fault. With --bot, only that bot's faults count."
    ),
    click.option("--game", metavar="NAME", help="Only matches of this game entry."),
    click.option(
        "--limit", type=click.IntRange(0, sys.maxsize), metavar="N", help="Only the first N matches."
    ),
)


def match_filters(command: _Command) -> _Command:
    for option in reversed(_FILTERS):
        command = option(command)
    return command


def format_option(*formats: str) -> Callable[[_Command], _Command]:
    """Return the option --format, which fills the parameter `form`. The first format is the default."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
        help="The format of the output.",
    )


def read(run: str) -> "RunReader":
    """Open the run or the league that a RUN argument names."""
    from tourney.store import RunReader, find_run

    return RunReader(find_run(run))


def warn_if_incomplete(reader: "RunReader", *, has_stopped: bool = False) -> None:
    """Warn on stderr if the run is not complete. This is for output that has no place to say so."""
    from tourney.report.words import about_progress

    if remark := about_progress(reader, has_stopped):
        click.echo(f"{remark.text}\n  {printable(remark.command)}", err=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a progress bar on stderr, if that is a terminal.

    Yield a function that takes the number of steps done.
    """
    hidden = not total or not sys.stderr.isatty()
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=hidden, width=24) as bar:
        yield bar.update
