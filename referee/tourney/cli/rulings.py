"""Holds what the commands for rulings share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import command_line, listed, printable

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
allow_option = click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="WORD",
    help="Let the reason hold this word, although it is also part of a hidden name. May be repeated.",
)


def require_no_hidden_name(run: "RunReader", reason: str, allowed: Iterable[str]) -> None:
    """Refuse a reason that would publish a word of a hidden name, unless the organiser allows that word."""
    from tourney.config.names import plain_words
    from tourney.store.reasons import revealing_words

    harmless = list(map(plain_words, allowed))
    if words := [word for word in revealing_words(run, reason) if plain_words(word) not in harmless]:
        named = listed([f'"{word}"' for word in words])
        flags = " ".join(f"--allow {word}" for word in words)
        raise InputError(
            f"the reason is public, and would show {named} from an entrant's hidden name or id. "
            f"Write the alias, which `tourney grades` shows. If nobody is meant, add `{flags}`."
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
