"""The verdict on a league's new version: the duel's test, on fresh deals that seated the old one too."""

from typing import NamedTuple

import numpy as np

from tourney.model import share_beaten
from tourney.ratings.faults import faulty_bots
from tourney.ratings.model import Floats, Integers, Results
from tourney.ratings.sequential import DEFAULT_ERROR, DEFAULT_MARGIN, Evidence, SequentialTest

# As in a duel, two bots that both fault are given up on after so many matches.
_MATCHES_TO_GIVE_UP = 12


class Comparison(NamedTuple):
    evidence: Evidence
    """The new version is the first bot."""
    matches: int
    """Those that the test has read. It reads none after its verdict."""
    raw_score: float
    neither_plays: bool
    """Whether both bots fault and neither finishes a match, so that there can be no verdict."""


def compare(
    results: Results,
    new: int,
    old: int,
    *,
    margin: float = DEFAULT_MARGIN,
    error: float = DEFAULT_ERROR,
    adjusted: bool = False,
) -> Comparison:
    """Test `new` against `old`. Further rows never change a verdict.

    Give it only fresh deals: `old` was chosen by the earlier ones, and `new` may have been fitted to them.
    """
    shared = results[np.flatnonzero((results.bots == new).any(axis=1) & (results.bots == old).any(axis=1))]
    fresh = shared[_whole_rotations(shared)]
    test = SequentialTest(margin, error)
    if {new, old} <= set(faulty_bots(fresh).broken):
        return Comparison(test.evidence, len(fresh), 0.5, len(fresh) >= _MATCHES_TO_GIVE_UP)

    def half_lead(values: Floats) -> Floats:
        """By deal, half of what the new version got more than the old."""
        lead = values[fresh.bots == new] - values[fresh.bots == old]
        return np.asarray(lead.reshape(-1, fresh.players).mean(axis=1) / 2)

    ranks = list(fresh.ranks.T)
    raw = 0.5 + half_lead(np.column_stack([share_beaten(ranks, seat) for seat in range(fresh.players)]))
    test.add(raw - half_lead(np.nan_to_num(fresh.luck)) if adjusted and fresh.luck is not None else raw)
    raw_score = float(raw[: test.deals].mean()) if test.deals else 0.5
    return Comparison(test.evidence, test.deals * fresh.players, raw_score, False)


def _whole_rotations(results: Results) -> Integers:
    """The rows in which a table played a deal in every rotation of the seats. A deal counts only once.

    In a contest each match has a deal of its own, and the rotation is the sample all the same.
    """
    players = results.players
    turns_on = (results.bots[1:] == np.roll(results.bots[:-1], -1, axis=1)).all(axis=1).tolist()
    deals = results.deals.tolist()
    starts, used, row = [], set[int](), 0
    while row + players <= len(deals):
        own = set(deals[row : row + players])
        if all(turns_on[row : row + players - 1]) and len(own) in (1, players) and used.isdisjoint(own):
            starts.append(row)
            used |= own
            row += players
        else:
            row += 1
    return (np.array(starts, dtype=np.int64)[:, None] + np.arange(players)).ravel()
