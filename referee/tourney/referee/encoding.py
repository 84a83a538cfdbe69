"""Wraps a game's own messages for the session and the record."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.engine.starts import StartMaker
from tourney.engine.wire import message_tag, nested
from tourney.model import Course, Ending, Fault
from tourney.v1 import session_pb2
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Event, MatchEnd, Observation, Rules

_MAX_INT32 = 2**31 - 1
_EVENT_FIELDS = {field.name: field.number for field in Event.DESCRIPTOR.fields}


class GameCodec:
    """Encodes the messages of one game entry. All the entry's matches share it."""

    def __init__(self, entry: GameEntry) -> None:
        self.entry = entry
        self.game = games.of(entry)
        self.rules = self.game.rules(entry.rules)
        self.wrapped_rules = Rules(**{self.game.field: self.rules})
        self.view_tag = message_tag(Observation.DESCRIPTOR.fields_by_name[self.game.field].number)
        self.event_in_record = _event_wrapper(self.game.field, self.game.encode_event)
        self.starter = StartMaker(self.game, self.rules, entry.players)

    def course(self, start: int, start_steps: Sequence[int], events: Iterable[Any] | None) -> Course:
        """Return a match's course. `events` are all of its position's, or None if chance had a part."""
        steps = 0 if events is None else _hashed(b"".join(map(self.event_in_record, events)))
        return Course(start, _hashed(repr(list(start_steps)).encode()), steps)

    def events_for(self, seat: int, events: Iterable[Any], *, final: bool) -> bytes:
        """Encode a position's events as the seat saw them, as a piece of an Observation or of a MatchEnd."""
        game, outer = self.game, (MatchEnd if final else Observation).EVENTS_FIELD_NUMBER
        seen = [game.hide(game.encode_event(event), seat) for event in events]
        return b"".join([_wrapped(outer, game.field, encoded) for encoded in seen if encoded])


def _hashed(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


@lru_cache
def _event_wrapper(field: str, encode: Callable[[Any], bytes]) -> Callable[[Any], bytes]:
    """Make a cached function that encodes a position's event as a piece of a MatchRecord.

    The cache goes by type, since events of two types may be equal as tuples.
    """
    wrap = _wrapped.__wrapped__
    return lru_cache(8192, typed=True)(
        lambda event: wrap(MatchRecord.EVENTS_FIELD_NUMBER, field, encode(event))
    )


@lru_cache(8192)
def _wrapped(outer_number: int, field: str, encoded: bytes) -> bytes:
    return nested(outer_number, nested(_EVENT_FIELDS[field], encoded))


def score_fields(scores: Sequence[float]) -> dict[str, Any]:
    """Encode the `scores` of a MatchEnd or a MatchRecord, and its `real_scores` where those are not exact."""
    rounded = [max(-_MAX_INT32, min(round(score), _MAX_INT32)) for score in scores]
    return {"scores": rounded, "real_scores": () if rounded == list(scores) else scores}


def ending_name(ending: Ending) -> str:
    return f"ENDING_{ending.upper()}"


def fault_message(fault: Fault, after_moves: int) -> session_pb2.Fault:
    kind = f"FAULT_KIND_{fault.kind.upper()}"
    return session_pb2.Fault(seat=fault.seat, kind=kind, detail=fault.detail, after_moves=after_moves)
