"""Traces how a run went: the ratings along the way, and the matches that went against them."""

import numpy as np

from tourney.model import Method
from tourney.ratings.faults import faulty_bots
from tourney.ratings.field import SAME_RATING, Field, win_chance
from tourney.ratings.model import Ratings, Results, Snapshot, Upset
from tourney.ratings.online import Online


def history(results: Results, method: Method = "trueskill", points: int = 30) -> tuple[Snapshot, ...]:
    """Return the ratings as the matches accumulate, at up to `points` moments, of which the last is now."""
    online, done = Online(), 0
    broken = faulty_bots(results).broken
    snapshots = []
    for end in _moments(results, points):
        field = Field(results[:end], method, broken)
        mu = field.fit.mu
        if method == "online":
            online.add(field.results[done:])
            mu, done = online.figures(field.numbers)[0], len(field.results)
        estimates = field.mean_points() or field.estimates(mu)
        snapshots.append(Snapshot(end, dict(zip(field.numbers, estimates, strict=True))))
    return tuple(snapshots)


def _moments(results: Results, points: int) -> list[int]:
    """Choose ends of deals, where seats are balanced. They are closer early on, when ratings move most."""
    if not len(results):
        return []
    ends = np.append(np.flatnonzero(np.diff(results.deals)) + 1, len(results))
    wanted = len(results) * (np.arange(1, points + 1) / points) ** 2
    return sorted(set(ends[np.searchsorted(ends, wanted)].tolist()))


def upsets(results: Results, ratings: Ratings, limit: int = 10) -> tuple[Upset, ...]:
    """Return the least likely wins, most surprising first. A table that goes by points has none."""
    if not len(results) or ratings.by_points:
        return ()
    by_bot = np.full(results.bots.max() + 1, np.nan)  # A match of a bot that has no row is no upset.
    for rating in ratings.rows:
        by_bot[rating.bot] = rating.mu
    mu = by_bot[results.bots]
    first = results.ranks == results.ranks.min(axis=1, keepdims=True)
    winners, losers = np.where(first, mu, np.inf), np.where(first, -np.inf, mu)
    leads = winners.min(axis=1) - losers.max(axis=1)
    if results.repeats is not None:
        leads[results.repeats] = np.nan
    rows = np.argsort(leads, kind="stable")[:limit]
    rows = rows[leads[rows] < -SAME_RATING]
    return tuple(
        Upset(
            row,
            int(results.bots[row, winners[row].argmin()]),
            int(results.bots[row, losers[row].argmax()]),
            chance,
        )
        for row, chance in zip(rows.tolist(), win_chance(ratings.method)(leads[rows]).tolist(), strict=True)
    )
