"""Plays a person's matches one after another, and says in the terminal what became of each."""

from typing import TYPE_CHECKING

import click

from tourney._errors import TourneyError
from tourney._text import printable

if TYPE_CHECKING:
    from tourney.web.human_match import HumanMatch

_DROPPED = "The match is dropped: only one that is played to its end is stored."


def play_until_stopped(human_match: "HumanMatch", *, remember: bool) -> None:
    """Play until Ctrl-C. With `remember`, each match that is stored becomes `last`."""
    try:
        while True:
            _play_match(human_match, remember)
            human_match.wait_for_next()
    except KeyboardInterrupt:
        if human_match.is_playing:
            click.echo(f"\n{_DROPPED}", err=True)
        # Between matches, Ctrl-C is how the command is meant to end.
        if human_match.is_playing or not human_match.is_ready:
            raise


def _play_match(human_match: "HumanMatch", remember: bool) -> None:
    """Play one match, and say what became of it. Once the page is in use, an error does not end it."""
    from tourney.report.words import command_for
    from tourney.store import RunReader, folder
    from tourney.web.human_match import MatchDropped

    try:
        run = human_match.play()
    except MatchDropped:
        click.echo(_DROPPED, err=True)
        return
    except TourneyError as error:
        if not human_match.is_ready:
            raise
        click.echo(f"Error: {printable(str(error), keep_lines=True)}", err=True)
        human_match.seat.fail(str(error))
    else:
        if remember:
            folder.remember_as_last(run)
        with RunReader(run) as reader:
            view = printable(command_for(reader, "view"))
            click.echo(f"The match is stored. To see it later:\n  {view}", err=True)
            human_match.seat.finish(reader)
    click.echo("Play again in the page, or press Ctrl-C to stop.", err=True)
