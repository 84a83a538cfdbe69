"""Finds what a league's round robin has yet to play."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import combinations, count, islice
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney._errors import InputError
from tourney.schedule.pairings import Table, laps_in
from tourney.schedule.plans import MAX_TABLES

Played = NDArray[np.integer[Any]]


def lacking_deals(
    bots: Played, deals: Played, entrants: Sequence[int], matches: int
) -> Iterator[tuple[Table, int]]:
    """Yield the tables that have played fewer than `matches` matches, each with its lowest unplayed deals.

    `bots` and `deals` have a row for each match so far. The tables that have played least come first.
    """
    seats = bots.shape[1]
    if (tables := comb(len(entrants), seats)) > MAX_TABLES:
        raise InputError(
            f"A round robin of {len(entrants):,} bots at tables of {seats} has {tables:,} tables, and the "
            f"limit is {MAX_TABLES:,}. Use `schedule: adaptive`."
        )
    played = _deals_by_table(bots, deals, entrants)

    def of_table(table: Table) -> Iterator[tuple[int, Table, int]]:
        own = played.get(table, deals[:0])
        if (done := len(own) // seats) < (wanted := laps_in(matches, seats)):
            seen = set(own.tolist())
            unseen = islice((deal for deal in count() if deal not in seen), wanted - done)
            yield from ((position, table, deal) for position, deal in enumerate(unseen, done))

    return ((table, deal) for _, table, deal in merge(*map(of_table, combinations(sorted(entrants), seats))))


def lacking_matches(bots: Played, entrants: Sequence[int], matches: int) -> int:
    seats = bots.shape[1]
    wanted = laps_in(matches, seats)
    done = sum(min(len(own) // seats, wanted) for own in _deals_by_table(bots, bots[:, 0], entrants).values())
    return (comb(len(entrants), seats) * wanted - done) * int(seats)


def _deals_by_table(bots: Played, deals: Played, entrants: Sequence[int]) -> dict[Table, Played]:
    rows = np.flatnonzero(np.isin(bots, entrants).all(axis=1))
    if not len(rows):
        return {}
    tables = np.sort(bots[rows], axis=1)
    order = np.lexsort(tables.T)
    tables = tables[order]
    starts = np.flatnonzero(np.r_[True, (tables[1:] != tables[:-1]).any(axis=1)])
    return dict(
        zip(map(tuple, tables[starts].tolist()), np.split(deals[rows][order], starts[1:]), strict=True)
    )
