"""Notices when a game entry is rated by wins, and its points tell another story beyond chance."""

import math
from dataclasses import replace
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tourney.model import Finding, PointRange
from tourney.ratings.field import linked_groups
from tourney.ratings.model import Floats, Ratings, Results
from tourney.ratings.outcomes import Outcomes, numbered
from tourney.ratings.points import PointsFit
from tourney.ratings.scores import clear_deviate

# The points must favour a bot by so many standard errors, while the wins favour it by less than so many.
_CLEAR_Z, _HINTED_Z = 3.0, 1.0
# These keep the check cheap, as every table makes it.
_MOST_BOTS, _MOST_MATCHES = 20, 20_000


class Disagreement(NamedTuple):
    """Two bots, of which the points favour the first and the wins do not."""

    bot: int
    other: int
    points: float
    other_points: float


def disagreement_in(results: Results, ratings: Ratings) -> Disagreement | None:
    """Return the clearest disagreement among the best bots of a table, if there is one."""
    order = [row.bot for row in ratings.rows[:_MOST_BOTS]]
    results = results[-_MOST_MATCHES:]
    counts = np.isin(results.bots, order).all(axis=1)
    if results.faulted is not None:
        counts &= ~results.faulted.any(axis=1)
    if results.repeats is not None:
        counts &= ~results.repeats
    results = replace(results[np.flatnonzero(counts)], repeats=None)
    if (
        ratings.by_points
        or results.points is None
        or not _say_more_than_ranks(results.points, results.scores)
    ):
        return None
    numbers, bots = numbered(results.bots)
    groups = linked_groups(Outcomes.of(bots, results.ranks).all_links())
    seen_range = PointRange(float(results.points.min()), float(results.points.max()))
    fit = PointsFit(results, seen_range, numbers, groups)

    places = [order.index(number) for number in numbers]
    unclear = {(gap.upper, gap.lower) for gap in ratings.gaps if gap.chance < NormalDist().cdf(_HINTED_Z)}
    pairs = [
        (bot, other)
        for bot, other in permutations(range(len(numbers)), 2)
        if groups[bot] == groups[other]
        and (places[bot] > places[other] or (numbers[bot], numbers[other]) in unclear)
    ]
    if not pairs:
        return None
    leads, errors = fit.between(*np.array(pairs).T)
    z = errors.z(leads)
    if z.max() < max(_CLEAR_Z, clear_deviate(len(pairs))):
        return None
    bot, other = pairs[z.argmax()]
    means = (seen_range.points(float(fit.shares[each])) for each in (bot, other))
    return Disagreement(int(numbers[bot]), int(numbers[other]), *means)


def _say_more_than_ranks(points: Floats, scores: Floats) -> bool:
    if not points.size or not 0 < np.ptp(points) < math.inf:
        return False
    return not np.allclose((points - points.min()) / np.ptp(points), scores)


class LeadsSoFar:
    """Sums the first bot's leads in a comparison by wins, both in points and in score."""

    def __init__(self) -> None:
        self._sums, self._squares = np.zeros(2), np.zeros(2)

    def add(self, in_points: Floats, in_score: Floats) -> None:
        """Take the leads of some rotations."""
        leads = np.array([in_points, in_score])
        self._sums += leads.sum(axis=1)
        with np.errstate(over="ignore"):
            self._squares += (leads**2).sum(axis=1)

    def points_favour(self, finding: Finding) -> Finding | None:
        """Return the bot that the points favour beyond chance, unless the wins favour it too."""
        # A sum over the root of its squares stays small between equal bots, however heavy the tails.
        by_points, by_wins = self._sums / np.sqrt(np.maximum(self._squares, np.finfo(np.float64).tiny))
        favoured: Finding = "first" if by_points > 0 else "second"
        is_clear = abs(by_points) >= _CLEAR_Z and by_wins * np.sign(by_points) < _HINTED_Z
        return favoured if is_clear and favoured != finding else None
