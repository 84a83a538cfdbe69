"""A game's own messages, wrapped for the session and the record."""

from collections.abc import Callable
from functools import lru_cache

from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._wire import message_tag, nested
from tourney.model import Ending, Fault
from tourney.v1 import session_pb2
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Event, MatchEnd, Observation, Rules


class GameCodec:
    """What all matches of one game entry share."""

    def __init__(self, entry: GameEntry) -> None:
        self.entry = entry
        self.game = games.get(entry.game)
        self.rules = self.game.rules(entry.rules)
        self.wrapped_rules = Rules()
        getattr(self.wrapped_rules, self.game.field).CopyFrom(self.rules)
        self.view_tag = message_tag(Observation.DESCRIPTOR.fields_by_name[self.game.field].number)
        self.event_in_record = _event_wrapper(self.game.field, MatchRecord.EVENTS_FIELD_NUMBER)
        self.event_in_observation = _event_wrapper(self.game.field, Observation.EVENTS_FIELD_NUMBER)
        self.event_in_end = _event_wrapper(self.game.field, MatchEnd.EVENTS_FIELD_NUMBER)


@lru_cache
def _event_wrapper(game_field: str, outer_number: int) -> Callable[[bytes], bytes]:
    inner_number = Event.DESCRIPTOR.fields_by_name[game_field].number
    return lru_cache(maxsize=8192)(lambda event: nested(outer_number, nested(inner_number, event)))


def ending_name(ending: Ending) -> str:
    return f"ENDING_{ending.upper()}"


def fault_message(fault: Fault, after_moves: int) -> session_pb2.Fault:
    kind = f"FAULT_KIND_{fault.kind.upper()}"
    return session_pb2.Fault(seat=fault.seat, kind=kind, detail=fault.detail, after_moves=after_moves)
