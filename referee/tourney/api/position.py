"""Defines `tourney.open_position`, which opens one moment of a match to look at and to ask bots about."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from tourney._errors import TourneyError
from tourney.engine import registry as games
from tourney.intake.position_file import read_position
from tourney.intake.positions import SavedPosition
from tourney.sdk._running import answerer_for
from tourney.tools.analyse.asking import ask_in_process, ask_process


class OpenedPosition:
    """A match as it stood just before one move. `tourney.open_position` makes it."""

    def __init__(self, saved: SavedPosition) -> None:
        self._saved = saved

    def __repr__(self) -> str:
        return f"<position of {self._saved.entry.game} before move {self._saved.move_number}>"

    @property
    def view(self) -> Any:
        """The typed view of the seat to move, such as a `PickominoView`."""
        state = self._saved.state()
        return self._saved.game.view(state, state.to_move)

    @property
    def played(self) -> Any:
        """The one of `view.legal_moves` that the bot played, or None if it made no move here."""
        return None if self._saved.played is None else self.view.legal_moves[self._saved.played]

    def ask(
        self, bot: Callable[..., Any] | str | os.PathLike[str], *, params: Mapping[str, Any] | None = None
    ) -> Any:
        """Return the one of `view.legal_moves` that a bot chooses. Raises TourneyError if the bot faults.

        `bot` is a function or a class, as `tourney.sdk.run` takes it, or a BOT as commands take it. It is
        first asked at each earlier turn of the seat, with the seat's seed, and by default with its params.
        """
        if callable(bot):
            answerer = answerer_for(bot)
            answer = ask_in_process(self._saved, lambda hello: answerer(hello, {}, bot), params)
        else:
            answer = ask_process(self._saved, os.fspath(bot), params)
        if answer.index is None:
            raise TourneyError(f"the bot makes no move. {answer.fault}")
        return self.view.legal_moves[answer.index]


def open_position(
    position: str | os.PathLike[str], *, game: str | os.PathLike[str] | None = None
) -> OpenedPosition:
    """Open a position file, or `RUN:MATCH:MOVE`. For a custom game's position, give its file as `game`."""
    engine = None if game is None else games.named(os.fspath(game))
    return OpenedPosition(read_position(os.fspath(position), game=engine))
