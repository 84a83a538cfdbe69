"""Numbers the matches of a round, deals them and seats their bots.

A round's length counts matches: for each table, or in a sample for each bot. A game entry starts its next lap
whenever that count reaches a multiple of its pace, and a step is a count at which some entry does. Ids follow
the steps, so a longer round begins with exactly the matches of a shorter one.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import lcm

from tourney.config.model import Config
from tourney.model import Fixture
from tourney.schedule.pairings import Meeting, Pairing, Table, laps_in, shuffled


class Round:
    """Matches that can be played in any order, since none depends on another's result."""

    def __init__(self, config: Config, pairings: Sequence[Pairing], length: int, first_id: int = 1) -> None:
        self._config = config
        self._pairings = pairings
        self._first_id = first_id
        self._lap_sizes = [
            pairing.width * entry.players for pairing, entry in zip(pairings, config.games, strict=True)
        ]
        paces = {pairing.pace for pairing in pairings}
        self._period = lcm(*paces)
        self._counts = sorted({count for pace in paces for count in range(0, self._period, pace)})
        periods, rest = divmod(length, self._period)
        self.steps = periods * len(self._counts) + bisect_left(self._counts, rest)

    def ids(self, steps: range) -> range:
        start, stop = self._counts_of(steps)
        return range(self._next_id(start), self._next_id(stop))

    def tables(self, steps: range) -> Iterator[tuple[Fixture, ...]]:
        """The fixtures of these steps: a tuple, in id order, for each game entry and set of bots."""
        start, stop = self._counts_of(steps)
        for game, pairing in enumerate(self._pairings):
            if laps := range(laps_in(start, pairing.pace), laps_in(stop, pairing.pace)):
                first_ids = {lap: self._next_id(lap * pairing.pace, game) for lap in laps}
                for table, meetings in pairing.meetings(laps):
                    yield tuple(
                        fixture
                        for meeting in meetings
                        for fixture in self._rotations(game, table, meeting, first_ids[meeting.lap])
                    )

    def _counts_of(self, steps: range) -> tuple[int, int]:
        def count(step: int) -> int:
            periods, index = divmod(min(step, self.steps), len(self._counts))
            return periods * self._period + self._counts[index]

        return count(steps.start), count(max(steps.start, steps.stop))

    def _next_id(self, count: int, game: int = 0) -> int:
        """The id that is next at a count, once the entries before `game` have had their turn."""
        return self._first_id + sum(
            size * laps_in(count + (index < game), pairing.pace)
            for index, (pairing, size) in enumerate(zip(self._pairings, self._lap_sizes, strict=True))
        )

    def _rotations(self, game: int, table: Table, meeting: Meeting, first_of_lap: int) -> Iterator[Fixture]:
        seats = len(table)
        order = _order_round_the_table(self._config.seed, meeting.deal, seats) if seats > 2 else (0, 1)
        bots = tuple(table[index] for index in order)
        for turn in range(seats):
            id = first_of_lap + meeting.position * seats + turn
            # A bot could remember a deal, so in a contest each match has its own.
            deal = self._config.schedule.first_deal + id - 1 if self._config.contest else meeting.deal
            yield Fixture(id, game, deal, bots[turn:] + bots[:turn])


@lru_cache(maxsize=4096)
def _order_round_the_table(seed: int, deal: int, seats: int) -> Sequence[int]:
    return shuffled(range(seats), seed, "seats", deal)
