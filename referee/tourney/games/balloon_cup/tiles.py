"""A tile, and which cards fit it.

A set of sides is a byte, with two bits for each tile. A *room* is such a set for each colour, in one number,
so that the room of the whole table is the `|` of its tiles'.
"""

from functools import cache

from tourney.games.balloon_cup.pieces import COLOUR, ONE, WILD, Card, total, without
from tourney.v1 import balloon_cup_pb2 as pb

PLAIN = pb.BALLOON_CUP_TERRAIN_PLAIN
MOUNTAIN = pb.BALLOON_CUP_TERRAIN_MOUNTAIN
FLIPPED = {PLAIN: MOUNTAIN, MOUNTAIN: PLAIN}

SIDES_OF_SEAT = (0b01010101, 0b10101010)


def side_bit(size: int, side: int) -> int:
    return 1 << 2 * (size - 1) + side


class Tile:
    """A value that positions share: it is replaced, never changed. With no cubes it is out of the game."""

    __slots__ = ("cubes", "encoded", "room", "sides", "size", "terrain")

    def __init__(
        self,
        size: int,
        terrain: pb.BalloonCupTerrain,
        cubes: bytes = b"",
        sides: tuple[bytes, bytes] = (b"", b""),
    ) -> None:
        self.size = size
        self.terrain = terrain
        self.cubes = cubes
        self.sides = sides
        first, second = sides
        self.room = _room(cubes, first.translate(COLOUR), 0) | _room(cubes, second.translate(COLOUR), 1)
        self.encoded = b""  # Kept here by the first view that shows the tile.

    def with_card(self, card: Card, side: int) -> "Tile":
        first, second = self.sides
        sides = (first, second + ONE[card]) if side else (first + ONE[card], second)
        return Tile(self.size, self.terrain, self.cubes, sides)

    def winner(self, last_to_place: int) -> int:
        first, second = map(total, self.sides)
        if first == second:
            return last_to_place
        return int((second > first) == (self.terrain == MOUNTAIN))

    def tying_card(self) -> tuple[int, int] | None:
        """If only one card is missing: its side, and the value that would make the sums equal."""
        first, second = self.sides
        if len(first) + len(second) != 2 * self.size - 1:
            return None
        side = int(len(second) < len(first))
        return side, total(self.sides[1 - side]) - total(self.sides[side])


@cache
def _room(cubes: bytes, colours_placed: bytes, side: int) -> int:
    """A side takes a card for each cube. A wild card stands for whichever colour the side ends up lacking."""
    if len(colours_placed) == len(cubes):
        return 0
    lacking = {*without(cubes, colours_placed), WILD}
    return sum(side_bit(len(cubes), side) << 8 * colour for colour in lacking)
