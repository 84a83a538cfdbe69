"""What a bot knows of one match beside its view."""

from collections.abc import Mapping
from functools import cached_property
from random import Random
from typing import Any

from tourney.v1.session_pb2 import Event, MatchStart, Observation

_MAX_NOTE_BYTES = 1000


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
        """The bot's `params` from the config."""
        self._events: list[Event] | None = []
        self._observation = _NO_OBSERVATION
        self._note = ""

    @classmethod
    def _from_start(cls, start: MatchStart, params: Mapping[str, Any], with_events: bool) -> "Match":
        match = cls(game=start.game, seat=start.seat, players=start.players, seed=start.seed, params=params)
        match._events = [] if with_events else None
        return match

    @property
    def events(self) -> list[Event]:
        """All that this seat has seen happen. The bot must be run with `events=True`."""
        if self._events is None:
            raise RuntimeError("events are sent only to a bot that asks for them: run(bot, events=True)")
        return self._events

    @cached_property
    def random(self) -> Random:
        """Seeded for this deal and seat. A bot that takes its chances from it can be repeated exactly."""
        return Random(self.seed)

    @property
    def move_time(self) -> float:
        """Seconds for this move."""
        return self._observation.move_time_ms / 1000

    @property
    def bank(self) -> float:
        """Seconds of overtime left in this match."""
        return self._observation.bank_ms / 1000

    def note(self, text: object) -> None:
        """Attach a line to this move, for the log and the replay. The first 1,000 bytes are kept."""
        joined = f"{self._note}\n{text}" if self._note else str(text)
        self._note = joined.encode(errors="replace")[:_MAX_NOTE_BYTES].decode(errors="ignore")


_NO_OBSERVATION = Observation(move_time_ms=1000, bank_ms=5000)
