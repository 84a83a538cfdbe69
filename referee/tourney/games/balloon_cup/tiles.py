"""A tile, and which cards fit it.

A set of sides is a byte, with two bits for each tile. A *room* is such a set for each colour, in one number,
so that the room of the whole table is the `|` of its tiles'.
"""

from tourney.game._memo import Memo
from tourney.games.balloon_cup.pieces import COLOUR, ONE, WILD, Card, total, without
from tourney.v1 import balloon_cup_pb2 as pb

PLAIN = pb.BALLOON_CUP_TERRAIN_PLAIN
MOUNTAIN = pb.BALLOON_CUP_TERRAIN_MOUNTAIN
FLIPPED: dict[int, int] = {PLAIN: MOUNTAIN, MOUNTAIN: PLAIN}

SIDES_OF_SEAT = (0b01010101, 0b10101010)


def side_bit(size: int, side: int) -> int:
    return 1 << 2 * (size - 1) + side


class Tile:
    """A value that positions share: it is replaced, never changed. With no cubes it is out of the game."""

    __slots__ = ("cubes", "encoded", "room", "sides", "size", "terrain")

    def __init__(
        self, size: int, terrain: int, cubes: bytes = b"", sides: tuple[bytes, bytes] = (b"", b"")
    ) -> None:
        self.size = size
        self.terrain = terrain
        self.cubes = cubes
        self.sides = first, second = sides
        room = _room[cubes]
        self.room = room[first.translate(COLOUR)] | room[second.translate(COLOUR)] << 1
        self.encoded = b""  # Kept here by the first view that shows the tile.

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
