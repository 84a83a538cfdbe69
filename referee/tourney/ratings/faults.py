"""Finds the bots whose results against each other tell only which of them broke first.

Of two bots that fault in every match, one reaches the limit first and is withdrawn. The other then wins
every match by forfeit without making a move.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tourney.ratings.model import Results


class Faulty(NamedTuple):
    """Each is empty, or has two or more bots: one bot alone simply loses."""

    broken: tuple[int, ...] = ()
    """They faulted, and never finished a match."""
    failing: tuple[int, ...] = ()
    """They faulted in more matches than they finished."""


def faulty_bots(results: Results) -> Faulty:
    if results.faulted is None or not len(results):
        return Faulty()
    # A match that others forfeited shows nothing of the bot that was left.
    played_out = results.faulted.sum(axis=1, keepdims=True) < results.players - 1
    faults, finished = (
        np.bincount(results.bots[seats], minlength=results.bots.max() + 1)
        for seats in (results.faulted, played_out & ~results.faulted)
    )
    broken, failing = (
        np.flatnonzero(bots).tolist() for bots in ((faults > 0) & (finished == 0), faults > finished)
    )
    return Faulty(*(tuple(bots) if len(bots) > 1 else () for bots in (broken, failing)))


def with_ties(results: Results, broken: tuple[int, ...]) -> Results:
    """The results in which the broken bots of each match share the worst of their places."""
    if not broken:
        return results
    seats = np.isin(results.bots, broken)
    worst = results.ranks.max(axis=1, keepdims=True, where=seats, initial=results.ranks.min())
    return replace(results, ranks=np.where(seats, worst, results.ranks))
