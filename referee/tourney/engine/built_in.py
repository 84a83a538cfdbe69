"""Defines the part of an engine that all built-in games share. Their messages are protobuf's."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, Protocol

from tourney.engine.base import Engine, State
from tourney.engine.message_json import message_dict, message_json, shared_dict
from tourney.engine.vectors import Vectors
from tourney.model import PointRange

_NOT_OF_THE_POSITION = ("seat", "rules", "hand", "legal_moves")


class Codec(Protocol):
    """A game's codec.py, which turns its positions and events into messages, and back."""

    def start(self, rules: Any, players: int) -> State: ...
    def sample(self, view: Any, random: Random) -> State: ...
    def encode_view(self, state: Any, seat: int) -> bytes: ...
    def encode_event(self, event: Any) -> bytes: ...
    def step_of(self, event: Any) -> Hashable | None: ...


class Text(Protocol):
    """A game's text.py, which puts its messages into words."""

    def describe_events(self, events: Sequence[Any], names: Sequence[str], you: int | None) -> str: ...
    def describe_move(self, move: Any, seat: int) -> str: ...
    def describe_view(self, view: Any, names: Sequence[str]) -> str: ...
    def kind_of_move(self, view: Any, move: Any) -> str: ...
    def name_mistake(self, view: Any, played: Any, better: Any) -> str: ...
    def features(self, event: Any) -> frozenset[str]: ...


class BuiltInEngine(Engine):
    """The base class of the games that come with tourney."""

    house_bots = ("random", "greedy", "planner", "expert")
    has_judge = has_sample = has_arrays = has_features = True
    events_tell_all = is_known_to_repeat = True
    may_crash = False
    codec: Codec
    text: Text
    move_type: type[Any]
    most_points: int
    """The highest score that a seat can reach under any rules."""

    def start(self, rules: Any, players: int) -> State:
        return self.codec.start(rules, players)

    def sample(self, view: Any, random: Random) -> State:
        return self.codec.sample(view, random)

    def point_range(self, state: State) -> PointRange:
        return PointRange(0.0, float(self.most_points))

    def encode_view(self, state: Any, seat: int) -> bytes:
        return self.codec.encode_view(state, seat)

    def encode_event(self, event: Any) -> bytes:
        return self.codec.encode_event(event)

    def step_of(self, event: Any) -> Hashable | None:
        return self.codec.step_of(event)

    def view(self, state: State, seat: int) -> Any:
        return self.view_type.FromString(self.encode_view(state, seat))

    def find_step(self, event: Any, choices: Sequence[Any]) -> int | None:
        from google.protobuf.json_format import ParseDict, ParseError

        try:
            return choices.index(self.step_of(ParseDict(event, self.event_type())))
        except (ParseError, TypeError, ValueError, LookupError):
            return None

    def view_in(self, observation: Any, seat: int, rules: Any, players: int) -> Any:
        return getattr(observation, self.field)

    def event_in(self, wrapper: Any) -> Any:
        return getattr(wrapper, self.field)

    def json_text(self, message: Any) -> str:
        return message_json(message)

    def describe_events(self, events: Sequence[Any], names: Sequence[str], you: int | None = None) -> str:
        return self.text.describe_events(events, names, you)

    def describe_move(self, move: Any, seat: int) -> str:
        return self.text.describe_move(move, seat)

    def describe_moves(self, state: State) -> list[str]:
        seat = state.to_move
        return [_words(self, move.SerializeToString(), seat) for move in self.view(state, seat).legal_moves]

    def describe_view(self, view: Any, names: Sequence[str]) -> str:
        return self.text.describe_view(view, names)

    def kind_of_move(self, view: Any, move: Any) -> str:
        return self.text.kind_of_move(view, move)

    def name_mistake(self, view: Any, played: Any, better: Any) -> str:
        return self.text.name_mistake(view, played, better)

    def features(self, event: Any) -> frozenset[str]:
        return self.text.features(event)

    def board(self, encoded_view: bytes, rules: Any, players: int) -> dict[str, Any]:
        view = self.view_type.FromString(encoded_view)
        view.ClearField("legal_moves")
        fields = shared_dict(view)
        del fields["legal_moves"]
        return fields


@lru_cache(maxsize=4096)
def _words(game: BuiltInEngine, encoded_move: bytes, seat: int) -> str:
    return game.describe_move(game.move_type.FromString(encoded_move), seat)


class BuiltInVectors(Vectors):
    """The base class of a built-in game's part in its test vectors."""

    def __init__(self, game: Engine) -> None:
        self.game = game

    def position(self, state: Any) -> dict[str, Any]:
        view = message_dict(self.game.view(state, 0))
        return {key: value for key, value in view.items() if key not in _NOT_OF_THE_POSITION}

    def event(self, message: Any) -> Any:
        return message_dict(message)
