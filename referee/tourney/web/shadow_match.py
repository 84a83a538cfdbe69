"""Follows a person's match step by step, although the referee sends a seat a view only on its own turn.

The seed gives the same luck here as in the referee, and the seat's events name the moves, so the match can be
played again alongside. Nothing leaves this module but what that seat may know.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._chance import DealRng
from tourney.game._custom.state import CustomState
from tourney.game._engine import CHANCE, OVER
from tourney.web.frames import Events, ends_frame


class Moment(NamedTuple):
    """The steps of one frame as the seat saw them, and its view afterwards, which is empty if not known."""

    steps: list[Events]
    view: bytes


class ShadowMatch:
    def __init__(self, entry: GameEntry, seed: int, seat: int) -> None:
        self._game = game = games.of(entry)
        self._state = game.start(game.rules(entry.rules), entry.players)
        self._rng = DealRng(seed, game.name, 0)
        self._seat = seat
        self._has_begun = self._is_lost = False
        self._told = 0
        self.heard = 0
        """How many of the seat's events it has been given."""

    def hear(self, events: Sequence[Any]) -> list[Moment]:
        """Take the seat's next events, and return the moments that have not been returned before."""
        moments = [] if self._has_begun else self._opening()
        self._has_begun = True
        for event in events:
            # Chance is always played ahead, so an event that is not known yet is a move.
            if self.heard == self._told:
                moments += self._play(self._game.step_of(event), event)
            if self._is_lost and self.heard >= self._told:
                moments.append(Moment([[event]], b""))
            self.heard += 1
        return moments

    def check(self, view: Any) -> list[Moment]:
        """Take the seat's true view. If the events did not lead to it, give up following, and return it."""
        encoded = view.SerializeToString()
        self._is_lost = (
            self._is_lost or encoded != self._game.view(self._state, self._seat).SerializeToString()
        )
        return [Moment([], encoded)] if self._is_lost else []

    def move_words(self) -> list[str]:
        """Return a custom game's own words for the legal moves, or none if the seat may not read them."""
        state = self._state
        may_read = not self._is_lost and isinstance(state, CustomState) and state.is_public
        return self._game.describe_moves(state) if may_read else []

    def play(self, index: int) -> list[Moment]:
        """Make the person's move, so that it shows before the bots have answered."""
        return [] if self._is_lost else self._play(self._state.legal_moves()[index])

    def _opening(self) -> list[Moment]:
        """Return the deal, or the bare position of a game that opens without chance."""
        return self._advance([]) or [Moment([], self._game.encode_view(self._state, self._seat))]

    def _play(self, move: Any, heard: Any = None) -> list[Moment]:
        """Make a move. If it is another seat's, it must give the event that was `heard`."""
        state, known = self._state, len(self._state.events)
        if self._is_lost or state.to_move == OVER or move not in state.legal_moves():
            self._is_lost = True
            return []
        state.play(move)
        # After a move that the seat did not see, a later one may happen to be legal in its place.
        if heard is not None and self._game.as_seen(self._game.events(state, known), self._seat)[:1] != [
            heard
        ]:
            self._is_lost = True
            return []
        return self._advance([self._events_from(known)])

    def _advance(self, steps: list[Events]) -> list[Moment]:
        """Resolve chance until a seat is to move. `steps` have been taken, but are in no moment yet."""
        state, moments = self._state, []
        while True:
            if steps and ends_frame(steps[-1], state.to_move):
                moments.append(Moment(steps, self._game.encode_view(state, self._seat)))
                steps = []
            if state.to_move != CHANCE:
                return moments
            known = len(state.events)
            state.resolve(state.draw(self._rng))
            steps.append(self._events_from(known))

    def _events_from(self, first: int) -> Events:
        seen = self._game.as_seen(self._game.events(self._state, first), self._seat)
        self._told += len(seen)
        return seen
