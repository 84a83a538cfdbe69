"""Makes the move that most raises its chance to win a tile, weighted by what the tile's cubes are worth.

People grade against this bot, so its play never changes, and it keeps to arithmetic that every machine
rounds alike.
"""

from math import sqrt

from tourney.sdk import BALLOON_CUP_TERRAIN_MOUNTAIN, BalloonCupTile, BalloonCupView, Match
from tourney_bots.balloon_cup.greedy import MIDDLE, choose_other

# How far a card that is still to come may move the lead.
SWING = 7.0
# Divisible by every number of cubes that can be missing, so that worths are whole numbers.
TROPHY = 420
SPARE_CUBE = 60


def choose(view: BalloonCupView, match: Match) -> int:
    moves = view.legal_moves
    if not (moves[0].HasField("place") and moves[-1].HasField("place")):
        return choose_other(view)
    worths = cube_worths(view)
    races = [Race(tile, view.seat, worths) for tile in view.tiles]
    places = (move.place for move in moves)
    gains = [races[place.tile - 1].gain(place.card.value, place.side) for place in places]
    return gains.index(max(gains))


def cube_worths(view: BalloonCupView) -> dict[int, int]:
    """Return what one cube is worth, for each colour whose trophy is open.

    A cube is a share of what each seat lacks for the trophy, gained or denied.
    """
    held = [list(player.cubes) for player in view.players]
    return {
        trophy.colour: sum(TROPHY // (trophy.cost - cubes.count(trophy.colour)) for cubes in held)
        for trophy in view.open_trophies
    }


class Race:
    """The contest for one tile, from one seat's side."""

    def __init__(self, tile: BalloonCupTile, seat: int, worths: dict[int, int]) -> None:
        self.worth = sum(worths.get(cube, SPARE_CUBE) for cube in tile.cubes)
        self.high_side = seat if tile.terrain == BALLOON_CUP_TERRAIN_MOUNTAIN else 1 - seat
        high, low = tile.sides[self.high_side], tile.sides[1 - self.high_side]
        self.cards_to_come = 2 * tile.size - len(high.cards) - len(low.cards)
        # Cards to come count as middling.
        self.lead = high.total - low.total - MIDDLE * (len(high.cards) - len(low.cards))
        self.chance = win_chance(self.lead, self.cards_to_come)

    def gain(self, value: int, side: int) -> float:
        lead = self.lead + (value - MIDDLE if side == self.high_side else MIDDLE - value)
        return self.worth * (win_chance(lead, self.cards_to_come - 1) - self.chance)


def win_chance(lead: int, cards_to_come: int) -> float:
    if not cards_to_come:
        return float(lead >= 0)  # A tie goes to whoever places the last card.
    return 0.5 + 0.5 * lead / sqrt(lead * lead + SWING * SWING * cards_to_come)
