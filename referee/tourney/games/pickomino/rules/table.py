"""Defines the tiles, and the rules that move them."""

from bisect import bisect
from typing import Final, NamedTuple

Tiles = tuple[int, ...]

TILES: Final = range(21, 37)


def worms_on(tile: int) -> int:
    """Return the worms on a tile: one on 21 to 24, two on 25 to 28, three on 29 to 32, four on 33 to 36."""
    return (tile - 17) // 4


class Rules(NamedTuple):
    """The rule options in force in a match."""

    any_lower_tile: bool = False
    optional_steal: bool = False
    short_game: bool = False


class Table(NamedTuple):
    """Records where every tile lies. It never changes: taking and failing give a new table."""

    rules: Rules
    stacks: tuple[Tiles, ...]
    """Each seat's stack of tiles, the bottom tile first."""
    grill: Tiles = tuple(TILES)
    turned: Tiles = ()

    def top(self, seat: int) -> int:
        """Return the seat's top tile, or 0."""
        stack = self.stacks[seat]
        return stack[-1] if stack else 0

    def shown_by(self, tile: int) -> int | None:
        """Return the seat that has this tile on top."""
        for seat, stack in enumerate(self.stacks):
            if stack and stack[-1] == tile:
                return seat
        return None

    def offers(self, seat: int, total: int) -> Tiles:
        """Return the tiles that a seat may take if it stops on this total with a worm, highest first."""
        if total in self.grill:
            return (total,)
        lower = self.grill[: bisect(self.grill, total)][::-1]
        if not self.rules.any_lower_tile:
            lower = lower[:1]
        if self.shown_by(total) in (None, seat):
            return lower
        return (total, *lower) if self.rules.optional_steal else (total,)

    def after_taking(self, seat: int, tile: int) -> "Table":
        grill, stacks = self.grill, list(self.stacks)
        if (victim := self.shown_by(tile)) is None:
            place = grill.index(tile)
            grill = grill[:place] + grill[place + 1 :]
        else:
            stacks[victim] = stacks[victim][:-1]
        stacks[seat] += (tile,)
        return Table(self.rules, tuple(stacks), grill, self.turned)

    def turned_by_failing(self, seat: int) -> int:
        """Return the tile that is turned face down if the seat fails, or 0."""
        returned = self.top(seat)
        if not returned:
            return 0
        if returned > self.grill[-1]:
            return returned if self.rules.short_game else 0
        return self.grill[-1]

    def after_failing(self, seat: int) -> "Table":
        if not self.stacks[seat]:
            return self
        stacks = list(self.stacks)
        stacks[seat] = stacks[seat][:-1]
        grill, turned = sorted((*self.grill, self.top(seat))), self.turned
        if self.turned_by_failing(seat):
            turned = tuple(sorted((*turned, grill.pop())))
        return Table(self.rules, tuple(stacks), tuple(grill), turned)

    def worms(self) -> tuple[int, ...]:
        """Return each seat's total of worms."""
        return tuple([sum(map(worms_on, stack)) for stack in self.stacks])

    def ranks(self) -> tuple[int, ...]:
        """Rank the seats by their worms, and among equals by their highest tile.

        Seats with no tile share a rank.
        """
        merits = [(sum(map(worms_on, stack)), max(stack, default=0)) for stack in self.stacks]
        return tuple(1 + sum(other > merit for other in merits) for merit in merits)
