"""Decides who meets whom in one game entry. Bots are indexes into the config."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import combinations
from math import comb
from typing import NamedTuple, Protocol

Table = tuple[int, ...]
"""The bots that play together, in ascending order."""


def laps_in(length: int, pace: int) -> int:
    """Return how many laps it takes to reach a schedule's length, if each lap adds `pace`."""
    return -(-length // pace)


def shuffled(numbers: Iterable[int], seed: int, *purpose: object) -> list[int]:
    """Shuffle by a keyed hash, so that a seed gives the same schedule in every release."""
    key = "/".join(map(str, ("schedule", seed, *purpose)))
    return sorted(numbers, key=lambda number: blake2b(f"{key}/{number}".encode(), digest_size=16).digest())


class Meeting(NamedTuple):
    """One table's play of one deal, once for each rotation of the seats."""

    lap: int
    position: int
    """The meeting's index among the meetings of its lap."""
    deal: int


class Pairing(Protocol):
    """Says who meets whom, as an endless series of laps.

    Each lap has the same number of meetings, and is fair to all bots.
    """

    width: int
    """The number of meetings in a lap."""
    pace: int
    """The matches that a lap adds to the schedule's length, which counts for a table or for a bot."""

    def meetings(self, laps: range) -> Iterator[tuple[Table, Sequence[Meeting]]]:
        """Give each table that plays in these laps once, with all its meetings."""


class FixedTables:
    """A pairing with the same tables in every lap, on the lap's deal."""

    def __init__(self, tables: Sequence[Table], first_deal: int) -> None:
        self.width = len(tables)
        self.pace = len(tables[0])
        self._tables = tables
        self._first_deal = first_deal

    def meetings(self, laps: range) -> Iterator[tuple[Table, Sequence[Meeting]]]:
        for position, table in enumerate(self._tables):
            yield table, [Meeting(lap, position, self._first_deal + lap) for lap in laps]


class Gauntlet:
    """A pairing in which every table that seats a challenger plays in every lap.

    In a round robin all bots are challengers.
    """

    def __init__(self, challengers: Sequence[int], others: Sequence[int], seats: int) -> None:
        self.width = comb(len(challengers) + len(others), seats) - comb(len(others), seats)
        self.pace = seats
        self._bots = [*challengers, *others]

    def meetings(self, laps: range) -> Iterator[tuple[Table, Sequence[Meeting]]]:
        # With the challengers in front, their tables are the first combinations.
        for position, bots in zip(range(self.width), combinations(self._bots, self.pace), strict=False):
            yield tuple(sorted(bots)), [Meeting(lap, position, lap) for lap in laps]
