"""Defines the engine of Pickomino."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from tourney.engine.arrays import Arrays
from tourney.engine.base import OptionValue
from tourney.engine.built_in import BuiltInEngine
from tourney.engine.state import Judge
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
    codec = codec
    text = text

    def rules(self, options: Mapping[str, OptionValue]) -> Any:
        return codec.rules_message(options)

    def hide(self, encoded: bytes, seat: int) -> bytes:
        return encoded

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
