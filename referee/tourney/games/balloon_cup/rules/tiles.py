"""A tile, and which cards and cubes fit it.

A set of sides is a byte, with two bits for each tile. A *room* is such a set for each colour, in one number,
so that the room of the whole table is the `|` of its tiles'.
"""

from collections.abc import Sequence

from tourney.game._memo import Memo
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    ONE,
    TROPHY_COST,
    WILD,
    Card,
    Colour,
    total,
    without,
)

PLAIN, MOUNTAIN = 1, 2
FLIPPED = {PLAIN: MOUNTAIN, MOUNTAIN: PLAIN}

SIDES_OF_SEAT = (0b01010101, 0b10101010)


def side_bit(size: int, side: int) -> int:
    return 1 << 2 * (size - 1) + side


class Tile:
    """A value that positions share: it is replaced, never changed. With no cubes it is out of the game."""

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

    def cards_missing(self) -> int:
        first, second = self.sides
        return 2 * self.size - len(first) - len(second)

    def tying_value(self) -> int | None:
        """If only one card is missing, the value that would make the sums equal."""
        if self.cards_missing() != 1:
            return None
        first, second = self.sides
        return (total(first) - total(second)) * (len(first) - len(second))


@Memo
def _room(cubes: bytes) -> Memo[bytes, int]:
    """The room on seat 0's side, by the colours of the cards there.

    A side takes a card for each cube. A wild card stands for whichever colour the side ends up lacking.
    """

    def room(placed: bytes) -> int:
        lacking = {*without(cubes, placed), WILD} if len(placed) < len(cubes) else set()
        return sum(side_bit(len(cubes), 0) << 8 * colour for colour in lacking)

    return Memo(room)


def _allowance(colour: Colour, tiles: Sequence[Tile]) -> int:
    """After a jam the tiles show fewer cubes of a colour than its trophy costs, so a card is left over."""
    return TROPHY_COST[colour] - 1 - sum(tile.cubes.count(colour) for tile in tiles)


def drawable_after_jam(bag: bytes, tiles: Sequence[Tile]) -> bytes:
    """The cubes of which the next may be any."""
    return bytes(cube for cube in bag if _allowance(cube, tiles))


def supply_after_jam(bag: bytes, tiles: Sequence[Tile]) -> int:
    """How many more cubes the bag can give."""
    return sum(min(bag.count(colour), _allowance(colour, tiles)) for colour in COLOURS)
