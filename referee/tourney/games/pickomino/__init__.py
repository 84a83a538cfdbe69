"""Defines the engine of Pickomino."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any

from tourney.engine.arrays import Arrays
from tourney.engine.base import OptionValue
from tourney.engine.built_in import BuiltInEngine
from tourney.engine.state import Judge, State
from tourney.engine.vectors import Vectors
from tourney.games.pickomino import codec, text
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoMove, PickominoView


class PickominoEngine(BuiltInEngine):
    """The engine of Pickomino."""

    name = "pickomino"
    title = "Pickomino"
    players = range(2, 8)
    options = codec.OPTIONS
    score_unit = ("worm", "worms")
    most_points = 40
    field = "pickomino"
    view_type = PickominoView
    move_type = PickominoMove
    event_type = PickominoEvent

    def rules(self, options: Mapping[str, OptionValue]) -> Any:
        return codec.rules_message(options)

    def start(self, rules: Any, players: int) -> State:
        return codec.start(rules, players)

    def sample(self, view: Any, random: Random) -> State:
        return codec.sample(view, random)

    def encode_view(self, state: Any, seat: int) -> bytes:
        return codec.encode_view(state, seat)

    def encode_event(self, event: Any) -> bytes:
        return codec.encode_event(event)

    def hide(self, encoded: bytes, seat: int) -> bytes:
        return encoded

    def step_of(self, event: Any) -> Hashable | None:
        return codec.step_of(event)

    def describe_events(self, events: Sequence[Any], names: Sequence[str], you: int | None = None) -> str:
        return text.describe_events(events, names, you)

    def describe_move(self, move: Any, seat: int) -> str:
        return text.describe_move(move, seat)

    def describe_view(self, view: Any, names: Sequence[str]) -> str:
        return text.describe_view(view, names)

    def kind_of_move(self, view: Any, move: Any) -> str:
        return text.kind_of_move(view, move)

    def name_mistake(self, view: Any, played: Any, better: Any) -> str:
        return text.name_mistake(view, played, better)

    def features(self, event: Any) -> frozenset[str]:
        return text.features(event)

    def load_judge(self) -> Judge:
        return _judge()

    def arrays(self) -> Arrays:
        from tourney.games.pickomino.arrays import ARRAYS

        return ARRAYS

    def vectors(self) -> Vectors:
        from tourney.games.pickomino.vectors import PickominoVectors

        return PickominoVectors(self)


@cache
def _judge() -> Judge:
    from tourney.games.pickomino.value.judge import PickominoJudge

    return PickominoJudge()


PICKOMINO = PickominoEngine()
