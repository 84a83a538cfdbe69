"""Defines the engines of Balloon Cup and of its re-issue Piñata, which share their code."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from tourney.engine.arrays import Arrays
from tourney.engine.base import OptionValue
from tourney.engine.built_in import BuiltInEngine
from tourney.engine.state import Judge
from tourney.engine.vectors import Vectors
from tourney.games.balloon_cup import codec, text
from tourney.games.balloon_cup.rules.moves import Move
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent, BalloonCupMove, BalloonCupView


class BalloonCupEngine(BuiltInEngine):
    """The engine of Balloon Cup."""

    name = "balloon-cup"
    title = "Balloon Cup"
    players = range(2, 3)
    options = codec.BALLOON_CUP_OPTIONS
    score_unit = ("trophy", "trophies")
    most_points = 5
    field = "balloon_cup"
    view_type = BalloonCupView
    move_type = BalloonCupMove
    event_type = BalloonCupEvent
    codec = codec
    text = text

    def rules(self, options: Mapping[str, OptionValue]) -> Any:
        return codec.balloon_cup_rules(options)

    def hide(self, encoded: bytes, seat: int) -> bytes:
        return codec.hide(encoded, seat)

    def describe_dealing(self, events: Sequence[Any], names: Sequence[str]) -> tuple[str, str] | None:
        return text.describe_dealing(events, names)

    def describe_moves(self, state: Any) -> list[str]:
        seat = state.to_move
        return [_move_in_words(move, seat) for move in state.legal_moves()]

    def load_judge(self) -> Judge:
        return _judge()

    def arrays(self) -> Arrays:
        from tourney.games.balloon_cup.arrays import ARRAYS

        return ARRAYS

    def vectors(self) -> Vectors:
        from tourney.games.balloon_cup.vectors import BalloonCupVectors

        return BalloonCupVectors(self)


class PinataEngine(BalloonCupEngine):
    """The engine of Piñata, which is Balloon Cup with wild cards, no ties and no trading."""

    name = "pinata"
    title = "Piñata"
    options = codec.PINATA_OPTIONS

    def rules(self, options: Mapping[str, OptionValue]) -> Any:
        return codec.pinata_rules(options)


@lru_cache(maxsize=4096, typed=True)
def _move_in_words(move: Move, seat: int) -> str:
    return text.describe_move(BalloonCupMove.FromString(codec.encode_move(move)), seat)


@cache
def _judge() -> Judge:
    from tourney.games.balloon_cup.value.judge import load

    return load()


BALLOON_CUP = BalloonCupEngine()
PINATA = PinataEngine()
