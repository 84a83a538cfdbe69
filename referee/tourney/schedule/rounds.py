"""Numbers the matches of a round, deals them and seats their bots.

A round's length counts matches: for each table, or in a sample for each bot. A game entry starts its next lap
whenever that count reaches a multiple of its pace, and a step is a count at which some entry does. Ids follow
the steps, so a longer round begins with exactly the matches of a shorter one.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from math import lcm
from typing import Self

from tourney.config.model import Config
from tourney.model import Fixture
from tourney.schedule.pairings import Meeting, Pairing, Table, laps_in, shuffled


class Round:
    """Matches that can be played in any order, since none depends on another's result."""

    def __init__(self, config: Config, pairings: Sequence[Pairing], length: int, first_id: int = 1) -> None:
        self._config = config
        self._pairings = pairings
        self._first_id = first_id
        self._id_of: Callable[[int], int] | None = None
        self._lap_sizes = [
            pairing.width * entry.players for pairing, entry in zip(pairings, config.games, strict=True)
        ]
        paces = {pairing.pace for pairing in pairings}
        self._period = lcm(*paces)
        self._counts = sorted({count for pace in paces for count in range(0, self._period, pace)})
        periods, rest = divmod(length, self._period)
        self.steps = periods * len(self._counts) + bisect_left(self._counts, rest)

    def renumbered(self, id_of: Callable[[int], int]) -> Self:
        """Return the round with other ids, in the same order. Its `ids` then cover the gaps between them."""
        round_ = copy(self)
        round_._id_of = id_of
        return round_

    def ids(self, steps: range) -> range:
        bounds = map(self._next_id, self._counts_of(steps))
        return range(*(map(self._id_of, bounds) if self._id_of else bounds))

    def tables(self, steps: range) -> Iterator[tuple[Fixture, ...]]:
        """Return the fixtures of these steps: a tuple, in id order, for each game entry and set of bots."""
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
        """Return the id that is next at a count, once the entries before `game` have had their turn."""
        return self._first_id + sum(
            size * laps_in(count + (index < game), pairing.pace)
            for index, (pairing, size) in enumerate(zip(self._pairings, self._lap_sizes, strict=True))
        )

    def _rotations(self, game: int, table: Table, meeting: Meeting, first_of_lap: int) -> Iterator[Fixture]:
        first_id = first_of_lap + meeting.position * len(table)
        own_deals_from = first_id - 1 if self._config.policy.deal_per_match else None
        fixtures = rotation(self._config.seed, game, table, meeting.deal, first_id, own_deals_from)
        if id_of := self._id_of:
            return (fixture._replace(id=id_of(fixture.id)) for fixture in fixtures)
        return fixtures


def rotation(
    seed: int, game: int, table: Table, deal: int, first_id: int, own_deals_from: int | None
) -> Iterator[Fixture]:
    """Yield the fixtures in which a table plays a deal from every seat.

    An untrusted bot could remember a deal. With `own_deals_from`, each fixture has its own, from that one on.
    The fixtures still share a start.
    """
    seats = len(table)
    order = _order_round_the_table(seed, deal, seats) if seats > 2 else (0, 1)
    bots = tuple(table[index] for index in order)
    for turn in range(seats):
        dealt, start = (deal, None) if own_deals_from is None else (own_deals_from + turn, deal)
        yield Fixture(first_id + turn, game, dealt, bots[turn:] + bots[:turn], start=start)


@lru_cache(maxsize=4096)
def _order_round_the_table(seed: int, deal: int, seats: int) -> Sequence[int]:
    return shuffled(range(seats), seed, "seats", deal)
