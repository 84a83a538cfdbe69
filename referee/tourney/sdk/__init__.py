"""Write a bot in Python. Needs only grpcio and protobuf.

from tourney.sdk import PickominoMove, PickominoView, run

def choose(view: PickominoView) -> PickominoMove:
    return max(view.legal_moves, key=lambda move: (move.worms, move.total))

run(choose)
"""

from typing import TYPE_CHECKING, Any

from tourney.engine.custom.messages import CustomView
from tourney.sdk._match import Match
from tourney.sdk._running import run, run_batch
from tourney.v1.balloon_cup_pb2 import (
    BALLOON_CUP_COLOUR_BLUE,
    BALLOON_CUP_COLOUR_GREEN,
    BALLOON_CUP_COLOUR_GREY,
    BALLOON_CUP_COLOUR_RED,
    BALLOON_CUP_COLOUR_WILD,
    BALLOON_CUP_COLOUR_YELLOW,
    BALLOON_CUP_PHASE_AFTER_EXCHANGE,
    BALLOON_CUP_PHASE_LOSER_CLAIM,
    BALLOON_CUP_PHASE_TRADE,
    BALLOON_CUP_PHASE_TURN,
    BALLOON_CUP_PHASE_WINNER_CLAIM,
    BALLOON_CUP_PLACING_FREE,
    BALLOON_CUP_PLACING_FULL_SIDE,
    BALLOON_CUP_PLACING_OWN_FIRST,
    BALLOON_CUP_TERRAIN_MOUNTAIN,
    BALLOON_CUP_TERRAIN_PLAIN,
    BALLOON_CUP_TRADING_BAG,
    BALLOON_CUP_TRADING_NONE,
    BALLOON_CUP_TRADING_WILD,
    BalloonCupCard,
    BalloonCupCardDraw,
    BalloonCupClaim,
    BalloonCupColour,
    BalloonCupCubeDraw,
    BalloonCupDecline,
    BalloonCupEvent,
    BalloonCupExchange,
    BalloonCupHandShown,
    BalloonCupJam,
    BalloonCupMove,
    BalloonCupPhase,
    BalloonCupPlace,
    BalloonCupPlacing,
    BalloonCupPlayer,
    BalloonCupReshuffle,
    BalloonCupRules,
    BalloonCupScoring,
    BalloonCupSide,
    BalloonCupTerrain,
    BalloonCupTile,
    BalloonCupTileRemoval,
    BalloonCupTrade,
    BalloonCupTrading,
    BalloonCupTrophy,
    BalloonCupView,
)
from tourney.v1.pickomino_pb2 import (
    PICKOMINO_ACTION_FAIL,
    PICKOMINO_ACTION_ROLL,
    PICKOMINO_ACTION_TAKE,
    PICKOMINO_FACE_FIVE,
    PICKOMINO_FACE_FOUR,
    PICKOMINO_FACE_ONE,
    PICKOMINO_FACE_THREE,
    PICKOMINO_FACE_TWO,
    PICKOMINO_FACE_WORM,
    PickominoAction,
    PickominoEvent,
    PickominoFace,
    PickominoFailure,
    PickominoMove,
    PickominoPlayer,
    PickominoRoll,
    PickominoRules,
    PickominoTake,
    PickominoView,
)
from tourney.v1.session_pb2 import Event, MatchEnd

if TYPE_CHECKING:
    from tourney.sdk._position import (
        Position,
        Result,
        all_move_values,
        move_values,
        prepare,
        sample,
        win_chances,
    )

__all__ = [
    "BALLOON_CUP_COLOUR_BLUE",
    "BALLOON_CUP_COLOUR_GREEN",
    "BALLOON_CUP_COLOUR_GREY",
    "BALLOON_CUP_COLOUR_RED",
    "BALLOON_CUP_COLOUR_WILD",
    "BALLOON_CUP_COLOUR_YELLOW",
    "BALLOON_CUP_PHASE_AFTER_EXCHANGE",
    "BALLOON_CUP_PHASE_LOSER_CLAIM",
    "BALLOON_CUP_PHASE_TRADE",
    "BALLOON_CUP_PHASE_TURN",
    "BALLOON_CUP_PHASE_WINNER_CLAIM",
    "BALLOON_CUP_PLACING_FREE",
    "BALLOON_CUP_PLACING_FULL_SIDE",
    "BALLOON_CUP_PLACING_OWN_FIRST",
    "BALLOON_CUP_TERRAIN_MOUNTAIN",
    "BALLOON_CUP_TERRAIN_PLAIN",
    "BALLOON_CUP_TRADING_BAG",
    "BALLOON_CUP_TRADING_NONE",
    "BALLOON_CUP_TRADING_WILD",
    "PICKOMINO_ACTION_FAIL",
    "PICKOMINO_ACTION_ROLL",
    "PICKOMINO_ACTION_TAKE",
    "PICKOMINO_FACE_FIVE",
    "PICKOMINO_FACE_FOUR",
    "PICKOMINO_FACE_ONE",
    "PICKOMINO_FACE_THREE",
    "PICKOMINO_FACE_TWO",
    "PICKOMINO_FACE_WORM",
    "BalloonCupCard",
    "BalloonCupCardDraw",
    "BalloonCupClaim",
    "BalloonCupColour",
    "BalloonCupCubeDraw",
    "BalloonCupDecline",
    "BalloonCupEvent",
    "BalloonCupExchange",
    "BalloonCupHandShown",
    "BalloonCupJam",
    "BalloonCupMove",
    "BalloonCupPhase",
    "BalloonCupPlace",
    "BalloonCupPlacing",
    "BalloonCupPlayer",
    "BalloonCupReshuffle",
    "BalloonCupRules",
    "BalloonCupScoring",
    "BalloonCupSide",
    "BalloonCupTerrain",
    "BalloonCupTile",
    "BalloonCupTileRemoval",
    "BalloonCupTrade",
    "BalloonCupTrading",
    "BalloonCupTrophy",
    "BalloonCupView",
    "CustomView",
    "Event",
    "Match",
    "MatchEnd",
    "PickominoAction",
    "PickominoEvent",
    "PickominoFace",
    "PickominoFailure",
    "PickominoMove",
    "PickominoPlayer",
    "PickominoRoll",
    "PickominoRules",
    "PickominoTake",
    "PickominoView",
    "Position",
    "Result",
    "all_move_values",
    "move_values",
    "prepare",
    "run",
    "run_batch",
    "sample",
    "win_chances",
]


if not TYPE_CHECKING:  # A type checker would let any misspelt name pass.

    def __getattr__(name: str) -> Any:
        """Load the forward model on first use, so that a bot that does not search starts sooner."""
        if name not in __all__:
            raise AttributeError(f"module 'tourney.sdk' has no attribute {name!r}")
        from tourney.sdk import _position

        return getattr(_position, name)


def __dir__() -> list[str]:
    return __all__
