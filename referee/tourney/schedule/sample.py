"""Schedules a sample of all the tables, in which every bot plays equally often against well-spread opponents.

A layout is the shortest list of tables that seats every bot equally often, and a lap plays one layout.
A cycle of layouts spreads the pairs of bots evenly. Each cycle gives the bots new places in the layouts.

At tables of two, a bot meets all opponents equally often, to within one deal. At larger tables, each seat
goes to a bot that has met the others least. A table may stay together for 32 deals, to save process starts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, permutations
from math import gcd

from tourney.schedule.pairings import Meeting, Table, laps_in, shuffled

Layout = Sequence[tuple[int, ...]]

# Changing any of these changes the fixtures of a seed.
_MAX_LAPS_A_LAYOUT = 32
_ENOUGH_LAYOUTS = 32
"""The layouts to use when the field is so large that a bot cannot meet all the others."""
_MEETINGS_IN_A_CYCLE = 6
"""How often each pair of bots meets in a cycle, at tables of three or more."""
_SEATS_IN_A_CYCLE = 200_000
"""The most seats in a cycle. This bounds the memory that a cycle's layouts take."""
_CANDIDATES = 24
"""The bots tried for each seat. More would spread large fields a little better, but delay their start."""


class Sample:
    """A pairing that plays a balanced sample of all the possible tables."""

    def __init__(self, bots: Sequence[int], seats: int, matches_per_bot: int, seed: int) -> None:
        self._bots = bots
        self._seats = seats
        self._seed = seed
        size = len(bots)
        self._sweeps = seats // gcd(size, seats)
        """How often a layout seats each bot."""
        self.width = size * self._sweeps // seats
        self.pace = self._sweeps * seats

        to_meet_all = laps_in(size - 1, self._sweeps * (seats - 1))
        if seats == 2:
            self._cycle = to_meet_all
        else:
            self._cycle = min(_MEETINGS_IN_A_CYCLE * to_meet_all, _SEATS_IN_A_CYCLE // (self.width * seats))
        self._shifts = [0, 1, *shuffled(range(2, self._cycle), seed, "shifts")]
        self._packed: list[Layout] = []
        self._packer = _packed_layouts(size, seats, self._sweeps, seed)

        # Tables stay together for as many laps as leave every layout of a cycle the same share.
        self._laps = laps_in(matches_per_bot, self.pace)
        layouts = min(self._laps, self._cycle if self._laps >= to_meet_all else _ENOUGH_LAYOUTS)
        share = self._laps // layouts
        visits = laps_in(share, _MAX_LAPS_A_LAYOUT)
        self._stay = share // visits
        self._stays = visits * layouts

    def meetings(self, laps: range) -> Iterator[tuple[Table, Sequence[Meeting]]]:
        by_table: defaultdict[Table, list[Meeting]] = defaultdict(list)
        current, tables = -1, []
        for lap in laps:
            if (number := self._layout_number(lap)) != current:
                current, tables = number, self._tables(number)
            for position, table in enumerate(tables):
                # A table may come up twice in a layout, but not in one sweep through the bots.
                deal = lap * self._sweeps + position * self._seats // len(self._bots)
                by_table[table].append(Meeting(lap, position, deal))
        return iter(by_table.items())

    def _layout_number(self, lap: int) -> int:
        """Return the number of the layout that a lap uses.

        Layouts that stay for many laps come first, and then those of single laps. A run that is extended
        repeats the pattern.
        """
        repeats, lap = divmod(lap, self._laps)
        saved = self._stays * (self._stay - 1)
        return repeats * (self._laps - saved) + max(lap // self._stay, lap - saved)

    def _tables(self, number: int) -> list[Table]:
        cycle, index = divmod(number, self._cycle)
        bots = shuffled(self._bots, self._seed, "sample", cycle)
        return [tuple(sorted(bots[place] for place in table)) for table in self._layout(index)]

    def _layout(self, index: int) -> Layout:
        if self._seats == 2:
            return _pairs(len(self._bots), self._shifts[index])
        while len(self._packed) <= index:
            self._packed.append(next(self._packer))
        return self._packed[index]


def _pairs(size: int, shift: int) -> Layout:
    """Pair the places for one shift.

    Over all shifts, every pair meets exactly once. The first two shifts link the whole field.
    """
    if size % 2:
        return [(place, (place + shift + 1) % size) for place in range(size)]
    # The circle method: one place stays, and the others turn round it.
    ring = size - 1
    return [(shift, ring)] + [((shift + gap) % ring, (shift - gap) % ring) for gap in range(1, size // 2)]


def _packed_layouts(size: int, seats: int, sweeps: int, seed: int) -> Iterator[Layout]:
    """Make layouts by giving each seat to the waiting bot that has met those at the table least."""
    met: list[Counter[int]] = [Counter() for _ in range(size)]
    for number in count():
        layout = []
        table: list[int] = []
        for sweep in range(sweeps):
            waiting = shuffled(range(size), seed, "layout", number, sweep)
            while waiting:
                free = [place for place in waiting[:_CANDIDATES] if place not in table]
                table.append(min(free, key=lambda place: sum(met[place][other] ** 2 for other in table)))
                waiting.remove(table[-1])
                if len(table) == seats:
                    for one, other in permutations(table, 2):
                        met[one][other] += 1
                    layout.append(tuple(table))
                    table.clear()
        yield layout
