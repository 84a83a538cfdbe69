"""A game's own messages, wrapped for the session and the record."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._wire import message_tag, nested
from tourney.model import Ending, Fault
from tourney.v1 import session_pb2
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Event, MatchEnd, Observation, Rules

_MAX_INT32 = 2**31 - 1
_EVENT_FIELDS = {field.name: field.number for field in Event.DESCRIPTOR.fields}


class GameCodec:
    """What all matches of one game entry share."""

    def __init__(self, entry: GameEntry) -> None:
        self.entry = entry
        self.game = games.of(entry)
        self.rules = self.game.rules(entry.rules)
        self.wrapped_rules = Rules(**{self.game.field: self.rules})
        self.view_tag = message_tag(Observation.DESCRIPTOR.fields_by_name[self.game.field].number)
        self.event_in_record = _event_wrapper(self.game.field, self.game.encode_event)

    def events_for(self, seat: int, events: Iterable[Any], *, final: bool) -> bytes:
        """A position's events as the seat saw them: a piece of an Observation, or of a MatchEnd."""
        game, outer = self.game, (MatchEnd if final else Observation).EVENTS_FIELD_NUMBER
        seen = [game.hide(game.encode_event(event), seat) for event in events]
        return b"".join([_wrapped(outer, game.field, encoded) for encoded in seen if encoded])


@lru_cache
def _event_wrapper(field: str, encode: Callable[[Any], bytes]) -> Callable[[Any], bytes]:
    """From a position's event to a piece of a MatchRecord. Events of two types may be equal as tuples."""
    wrap = _wrapped.__wrapped__
    return lru_cache(8192, typed=True)(
        lambda event: wrap(MatchRecord.EVENTS_FIELD_NUMBER, field, encode(event))
    )


@lru_cache(8192)
def _wrapped(outer_number: int, field: str, encoded: bytes) -> bytes:
    return nested(outer_number, nested(_EVENT_FIELDS[field], encoded))


def score_fields(scores: Sequence[float]) -> dict[str, Any]:
    """The `scores` of a MatchEnd or a MatchRecord, and its `real_scores` where those are not exact."""
    rounded = [max(-_MAX_INT32, min(round(score), _MAX_INT32)) for score in scores]
    return {"scores": rounded, "real_scores": () if rounded == list(scores) else scores}


def ending_name(ending: Ending) -> str:
    return f"ENDING_{ending.upper()}"


def fault_message(fault: Fault, after_moves: int) -> session_pb2.Fault:
    kind = f"FAULT_KIND_{fault.kind.upper()}"
    return session_pb2.Fault(seat=fault.seat, kind=kind, detail=fault.detail, after_moves=after_moves)
