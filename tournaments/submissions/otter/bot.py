"""Puts high cards on its own mountains and low cards on its own plains, and leaves the other side alone."""

from tourney.sdk import BALLOON_CUP_TERRAIN_MOUNTAIN, BalloonCupMove, BalloonCupView, run


def merit(view: BalloonCupView, move: BalloonCupMove) -> int:
    if not move.HasField("place"):
        return 0 if move.HasField("decline") else 20 + len(move.exchange.cards)
    if move.place.side != view.seat:
        return 0
    mountain = view.tiles[move.place.tile - 1].terrain == BALLOON_CUP_TERRAIN_MOUNTAIN
    return move.place.card.value - 7 if mountain else 7 - move.place.card.value


def choose(view: BalloonCupView) -> BalloonCupMove:
    return max(view.legal_moves, key=lambda move: merit(view, move))


run(choose)
