"""Holds what a bot knows of one match beside its view."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from random import Random
from typing import Any, SupportsFloat

from tourney.engine.custom.messages import CustomView
from tourney.v1.session_pb2 import Event, MatchStart, Move, Observation

_MAX_NOTE_BYTES = 1000
_MAX_METRIC_NAME_BYTES = 64
_MAX_METRICS = 32
_CUT_MARK = b" [cut]"


class Match:
    """One match, from one seat. The SDK makes it; to call a bot in a test, make your own: `Match(seed=1)`."""

    def __init__(
        self,
        *,
        game: str = "",
        seat: int = 0,
        players: int = 2,
        seed: int = 0,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        self.game = game
        self.seat = seat
        self.players = players
        self.seed = seed
        self.params: Mapping[str, Any] = params or {}
        """The bot's `params` for this match: those of the config, or a candidate's while it is tuned."""
        self._start = _NO_START
        self._events: list[Any] | None = []
        self._observation = _NO_OBSERVATION
        self._note = ""
        self._metrics: dict[str, float] = {}

    @classmethod
    def _from_start(cls, start: MatchStart, params: Mapping[str, Any], with_events: bool) -> "Match":
        params = json.loads(start.params) if start.params else params
        match = cls(game=start.game, seat=start.seat, players=start.players, seed=start.seed, params=params)
        match._start = start
        match._events = [] if with_events else None
        return match

    @property
    def events(self) -> list[Any]:
        """Return all that this seat has seen happen: `Event` messages, or JSON values in a custom game.

        The bot must be run with `events=True`.
        """
        if self._events is None:
            raise RuntimeError("events are sent only to a bot that asks for them: run(bot, events=True)")
        return self._events

    @cached_property
    def random(self) -> Random:
        """A random generator that is seeded for this deal and seat.

        A bot that takes its chances from it can be repeated exactly.
        """
        return Random(self.seed)

    @property
    def move_time(self) -> float:
        """The time limit for this move, in seconds."""
        return self._observation.move_time_ms / 1000

    @property
    def bank(self) -> float:
        """Seconds of overtime left in this match."""
        return self._observation.bank_ms / 1000

    def note(self, text: object) -> None:
        """Attach a line to this move, for the log and the replay. A note is cut at 1,000 bytes."""
        if len(self._note) <= _MAX_NOTE_BYTES:
            self._note = f"{self._note}\n{text}" if self._note else str(text)

    def metric(self, name: str, value: SupportsFloat) -> None:
        """Attach a figure to this move, such as the depth of its search.

        A move keeps 32 names with finite values. The referee drops the rest, with one warning and no fault.
        """
        name = _cut(str(name), _MAX_METRIC_NAME_BYTES)
        # One too many is sent, so that the referee warns of it.
        if len(self._metrics) <= _MAX_METRICS or name in self._metrics:
            try:
                self._metrics[name] = float(value)
            except (TypeError, ValueError, OverflowError):
                self._metrics[name] = math.nan

    def _add_events(self, events: Iterable[Event]) -> None:
        self.events.extend(json.loads(event.custom) if event.custom else event for event in events)

    def _view_in(self, observation: Observation) -> Any:
        """Return the observation's view, or None if it is of a kind that this SDK does not know."""
        field = observation.WhichOneof("view")
        if field != "custom":
            return getattr(observation, field) if field else None
        view, rules = json.loads(observation.custom), json.loads(self._start.rules.custom or "{}")
        return CustomView(view["state"], view["legal_moves"], self.seat, self.players, self.game, rules)

    def _annotate(self, move: Move) -> None:
        """Hand this move's note and metrics over to its message."""
        move.note = _cut(self._note, _MAX_NOTE_BYTES)
        move.metrics.update(self._metrics)
        self._clear_annotations()

    def _clear_annotations(self) -> None:
        self._note, self._metrics = "", {}


def _cut(text: str, max_bytes: int) -> str:
    """Make the text valid UTF-8 of at most `max_bytes`, and mark it if it lost its end."""
    data = text.encode(errors="replace")
    if len(data) > max_bytes:
        data = data[: max_bytes - len(_CUT_MARK)] + _CUT_MARK
    return data.decode(errors="ignore")


_NO_START = MatchStart()
_NO_OBSERVATION = Observation(move_time_ms=1000, bank_ms=5000)
