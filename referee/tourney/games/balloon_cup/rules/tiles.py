"""Defines a tile, and which cards and cubes fit it.

A set of sides is a byte, with two bits for each tile. A *room* is such a set for each colour, in one number,
so that the room of the whole table is the `|` of its tiles'.
"""

from collections.abc import Sequence

from tourney.engine.memo import Memo
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    ONE,
    TROPHY_COST,
    WILD,
    Card,
    Colour,
    joined,
    total,
    without,
)

PLAIN, MOUNTAIN = 1, 2
FLIPPED = {PLAIN: MOUNTAIN, MOUNTAIN: PLAIN}

SIDES_OF_SEAT = (0b01010101, 0b10101010)


def side_bit(size: int, side: int) -> int:
    return 1 << 2 * (size - 1) + side


class Tile:
    """One tile with its cubes and cards.

    Positions share it, so it is replaced and never changed. With no cubes it is out of the game.
    """

    __slots__ = ("cubes", "room", "sides", "size", "terrain")

    def __init__(
        self, size: int, terrain: int, cubes: bytes = b"", sides: tuple[bytes, bytes] = (b"", b"")
    ) -> None:
        self.size = size
        self.terrain = terrain
        self.cubes = cubes
        self.sides = first, second = sides
        room = _room[cubes]
        self.room = room[first.translate(COLOUR)] | room[second.translate(COLOUR)] << 1

    def with_card(self, card: Card, side: int) -> "Tile":
        first, second = self.sides
        sides = (first, second + ONE[card]) if side else (first + ONE[card], second)
        return Tile(self.size, self.terrain, self.cubes, sides)

    def with_cube(self, colour: Colour) -> "Tile":
        return Tile(self.size, self.terrain, joined(self.cubes, ONE[colour]))

    def cards_missing(self) -> int:
        first, second = self.sides
        return 2 * self.size - len(first) - len(second)

    def tying_value(self) -> int | None:
        """Return the card value that would make the sums equal, or None unless just one card is missing."""
        if self.cards_missing() != 1:
            return None
        first, second = self.sides
        return (total(first) - total(second)) * (len(first) - len(second))


@Memo
def _room(cubes: bytes) -> Memo[bytes, int]:
    """Return the room on seat 0's side, by the colours of the cards there.

    A side takes a card for each cube. A wild card stands for whichever colour the side ends up lacking.
    """

    def room(placed: bytes) -> int:
        lacking = {*without(cubes, placed), WILD} if len(placed) < len(cubes) else set()
        return sum(side_bit(len(cubes), 0) << 8 * colour for colour in lacking)

    return Memo(room)


def _allowance(colour: Colour, tiles: Sequence[Tile]) -> int:
    """Return how many more cubes of a colour may be drawn.

    After a jam the tiles show fewer cubes of a colour than its trophy costs, so a card is left over.
    """
    return TROPHY_COST[colour] - 1 - sum(tile.cubes.count(colour) for tile in tiles)


def drawable_after_jam(bag: bytes, tiles: Sequence[Tile]) -> bytes:
    """Return the cubes of the bag among which chance may pick after a jam."""
    return bytes(cube for cube in bag if _allowance(cube, tiles))


def supply_after_jam(bag: bytes, tiles: Sequence[Tile]) -> int:
    """Return how many more cubes the bag can give after a jam."""
    return sum(min(bag.count(colour), _allowance(colour, tiles)) for colour in COLOURS)
