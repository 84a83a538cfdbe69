"""Keeps the face that adds the most, and stops as soon as a tile is in reach."""

from tourney.sdk import PICKOMINO_ACTION_FAIL, Match, PickominoMove, PickominoView


def choose(view: PickominoView, match: Match) -> PickominoMove:
    return max(view.legal_moves, key=_appeal)


def _appeal(move: PickominoMove) -> tuple[int, ...]:
    # Of two faces that add the same, the higher needs no more dice, and the highest is the worm.
    return move.worms, move.steals, move.tile, move.action != PICKOMINO_ACTION_FAIL, move.total, move.face
