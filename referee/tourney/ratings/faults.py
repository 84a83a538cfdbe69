"""Finds the bots whose results against each other tell only which of them broke first.

Of two bots that fault in every match, one reaches the limit first and is withdrawn. The other then wins
every match by forfeit without making a move.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tourney.ratings.model import Booleans, Results


class Faulty(NamedTuple):
    """The bots that mostly fault. Each field is empty or has two or more, since one alone simply loses."""

    broken: tuple[int, ...] = ()
    """The bots that faulted and never finished a match."""
    failing: tuple[int, ...] = ()
    """The bots that faulted in more matches than they finished."""


def finished(faulted: Booleans) -> Booleans:
    """Return, by match and seat, whether the bot played to the end. A win by forfeit does not count."""
    return np.asarray(~faulted & (faulted.sum(axis=1, keepdims=True) < faulted.shape[1] - 1))


def faulty_bots(results: Results) -> Faulty:
    if results.faulted is None or not len(results):
        return Faulty()
    faults, finishes = (
        np.bincount(results.bots[seats], minlength=results.bots.max() + 1)
        for seats in (results.faulted, finished(results.faulted))
    )
    broken, failing = (
        np.flatnonzero(bots).tolist() for bots in ((faults > 0) & (finishes == 0), faults > finishes)
    )
    return Faulty(*(tuple(bots) if len(bots) > 1 else () for bots in (broken, failing)))


def with_ties(results: Results, broken: tuple[int, ...]) -> Results:
    """Return the results in which the broken bots of each match share their worst place and points."""
    if not broken:
        return results
    seats = np.isin(results.bots, broken)
    worst = results.ranks.max(axis=1, keepdims=True, where=seats, initial=results.ranks.min())
    if results.point_range and results.points is not None:
        least = results.points.min(axis=1, keepdims=True, where=seats, initial=results.point_range.most)
        results = replace(results, points=np.where(seats, least, results.points))
    return replace(results, ranks=np.where(seats, worst, results.ranks))
