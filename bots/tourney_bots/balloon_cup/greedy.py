"""Plays the most extreme card where it helps, and spends spare cubes whenever it can."""

from tourney.sdk import BALLOON_CUP_TERRAIN_MOUNTAIN, BalloonCupMove, BalloonCupView, Match

MIDDLE = 7


def choose(view: BalloonCupView, match: Match) -> int:
    moves = view.legal_moves
    if moves[0].HasField("place") and moves[-1].HasField("place"):
        # A high card helps on one's own side of a mountain, and on the other side of a plain.
        seat = view.seat
        high_side = [
            seat if tile.terrain == BALLOON_CUP_TERRAIN_MOUNTAIN else 1 - seat for tile in view.tiles
        ]
        gains = [
            (place.card.value - MIDDLE) * (1 if place.side == high_side[place.tile - 1] else -1)
            for place in (move.place for move in moves)
        ]
        return gains.index(max(gains))
    return choose_other(view)


def choose_other(view: BalloonCupView) -> int:
    """Choose a move that is no placement.

    It is the trade or claim nearest to a trophy, or else the exchange of the four dullest cards.
    """
    cubes = list(view.players[view.seat].cubes)
    missing = {trophy.colour: trophy.cost - cubes.count(trophy.colour) for trophy in view.open_trophies}

    def appeal(move: BalloonCupMove) -> tuple[int, int]:
        match move.WhichOneof("action"):
            case "trade":
                return 2, -missing[move.trade.take]
            case "claim":
                return 2, -missing[move.claim.trophy]
            case "exchange":
                return 1, sum(MIDDLE - abs(card.value - MIDDLE) for card in move.exchange.cards)
        return 0, 0

    appeals = list(map(appeal, view.legal_moves))
    return appeals.index(max(appeals))
