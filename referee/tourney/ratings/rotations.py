"""Finds rotations: the consecutive matches in which each bot of a table takes every seat once.

A rotation is one sample. Its matches share a deal, or else each has its own, as untrusted bots need.
"""

import numpy as np

from tourney.ratings.model import Booleans, Integers, Results
from tourney.ratings.outcomes import numbered


def whole_rotations(results: Results, used_deals: set[int]) -> Integers:
    """Return the rows that make whole rotations. A deal counts once, so theirs are added to `used_deals`."""
    players, bots = results.players, results.bots
    next_seat = np.arange(1, players + 1) % players
    turns_on = (bots[1:] == bots[:-1, next_seat]).all(axis=1).tolist()
    deals = results.deals.tolist()
    starts, row = [], 0
    while row + players <= len(deals):
        own = set(deals[row : row + players])
        if all(turns_on[row : row + players - 1]) and len(own) in (1, players) and used_deals.isdisjoint(own):
            starts.append(row)
            used_deals |= own
            row += players
        else:
            row += 1
    return (np.array(starts, dtype=np.int64)[:, None] + np.arange(players)).ravel()


def table_numbers(bots: Integers) -> Integers:
    """Return, for each match, a number from 0 that it shares with the matches of the same bots."""
    tables = np.zeros(len(bots), dtype=np.int64)
    for seated in np.sort(bots).T:
        tables = numbered(tables * (bots.max() + 1) + seated)[1]
    return tables


def played_alike(rotations: Results) -> Booleans:
    """Return, by rotation, whether each seat had the same rank, points and moves whichever bot sat in it."""
    players = rotations.players
    if rotations.points is None or rotations.moves is None:
        return np.zeros(len(rotations) // players, dtype=np.bool_)
    figures = np.hstack([rotations.ranks, rotations.points, rotations.moves]).reshape(
        -1, players, 3 * players
    )
    return np.asarray((figures == figures[:, :1]).all(axis=(1, 2)))
