"""The refill after a jam, which keeps the tiles from stranding every card of a colour again."""

from collections.abc import Sequence

from tourney.games.balloon_cup.pieces import COLOURS, TROPHY_COST, Colour
from tourney.games.balloon_cup.tiles import Tile


def _allowance(colour: Colour, tiles: Sequence[Tile]) -> int:
    """The tiles may show at most one cube less than the colour's trophy costs."""
    return TROPHY_COST[colour] - 1 - sum(tile.cubes.count(colour) for tile in tiles)


def drawable(bag: bytes, tiles: Sequence[Tile]) -> bytes:
    """The cubes of which the next may be any."""
    return bytes(cube for cube in bag if _allowance(cube, tiles))


def supply(bag: bytes, tiles: Sequence[Tile]) -> int:
    """How many more cubes the bag can give."""
    return sum(min(bag.count(colour), _allowance(colour, tiles)) for colour in COLOURS)
