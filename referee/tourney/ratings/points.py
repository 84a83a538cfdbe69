"""Finds each bot's mean points against the whole field, for a game entry that is rated by points.

A seat's points are taken as what its bot earns, plus what each opponent gives away. Least squares finds both.
If every table has played as often, the result is the plain mean.

Points can have heavy tails: a rare match may outweigh hundreds. So the imagined deals of `uncertainty` swing
over the game's whole range, and an interval allows for a swing that has not been seen yet.
"""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from tourney.model import PointRange
from tourney.ratings.model import SAME_SCORE, Booleans, Estimate, Floats, Integers, Results
from tourney.ratings.outcomes import numbered, totals
from tourney.ratings.uncertainty import Clusters, Errors, moderated, score_estimates

WIDEST_VARIANCE = 1 / 4
"""The largest possible variance of a share, which is that of a share that is always 0 or 1."""


def in_points(shares: Estimate, points: PointRange) -> Estimate:
    """Turn an estimate in shares of the range into points."""
    return Estimate(*map(points.points, shares))


def margin_ratio(mean_square_lead: Floats) -> Floats:
    """Return the spread of a match's lead, as a ratio to that of a match which is either won or lost.

    The margin for "even" is multiplied by it. Leads are shares of the range. Where all matches were level,
    the ratio is 1, as it is for wins.
    """
    return np.where(mean_square_lead > 0, np.sqrt(mean_square_lead), 1.0)


class _Solution(NamedTuple):
    """A least squares fit. Its effects are what each bot earns, and then what each gives away."""

    means: Floats
    residuals: Floats
    """What the fit leaves unexplained, by match and seat."""
    influence: Floats
    """How each mean changes with the sum of the values that bear on each effect."""
    gram: Floats


class PointsFit:
    """Each bot's mean points, as shares of the range. Bots are numbered by their order in `numbers`.

    Means are of all matches that were played. Errors come from those that are no repeats.
    """

    def __init__(self, played: Results, points: PointRange, numbers: Integers, groups: Integers) -> None:
        """Fit the bots' mean points. Bots with the same value in `groups` are linked by matches."""
        self.range = points
        self._numbers, self._players = numbers, played.players
        self._opponents = _opponents(groups, np.isin(numbers, played.entrants))
        different = played.without_repeats()
        fit = self._solve(different)
        self.shares = (fit if different is played else self._solve(played)).means.clip(0, 1)

        size, bots = len(numbers), np.searchsorted(numbers, different.bots)
        clusters = Clusters.of(numbered(different.deals)[1], np.hstack([bots, size + bots]))
        scatter = clusters.scatter(clusters.by_cell(_own_and_others(fit.residuals)))
        self._seen = fit.influence @ scatter @ fit.influence.T
        # The matches of an imagined deal swing together.
        self._modelled = fit.influence @ fit.gram @ fit.influence.T * WIDEST_VARIANCE * self._players
        self._deals, self._rotations = clusters.deals[:size], clusters.observations[:size] / self._players

        seats = self._shares_in(different).T
        square_leads = [np.mean((one - other) ** 2) for one, other in combinations(seats, 2)]
        self._margin_ratio = float(margin_ratio(np.asarray(np.mean(square_leads))))

    def estimates(self) -> list[Estimate]:
        """Return each bot's share with its 95% interval."""
        errors = self._errors(np.diag(self._seen), np.diag(self._modelled), np.arange(len(self.shares)))
        return score_estimates(self.shares, errors, self._rotations)

    def between(self, bots: Integers, others: Integers) -> tuple[Floats, Errors]:
        """Return each bot's share less that of the other, and its error."""
        leads = self.shares[bots] - self.shares[others]
        seen, modelled = (
            each[bots, bots] + each[others, others] - 2 * each[bots, others]
            for each in (self._seen, self._modelled)
        )
        least_known = np.where(self._deals[bots] < self._deals[others], bots, others)
        # What one bot gains in a swing, the other may lose.
        return np.where(np.abs(leads) > SAME_SCORE, leads, 0), self._errors(seen, 2 * modelled, least_known)

    def tolerance(self, margin: float) -> float:
        """Return the gap between the shares of two bots that are just even at one table."""
        at_one_table = 2 * margin * self._margin_ratio
        opponents = max(np.count_nonzero(self._opponents, axis=1).min(), 1)
        # Each meets the other at only some of its tables.
        return float(at_one_table * (1 - 1 / self._players) * (1 + 1 / opponents))

    def _errors(self, seen: Floats, modelled: Floats, least_known: Integers) -> Errors:
        deals = self._deals[least_known]
        return moderated(np.maximum(seen, 0), modelled, deals, self._rotations[least_known] / deals)

    def _shares_in(self, results: Results) -> Floats:
        return np.asarray(self.range.share(results.points))

    def _solve(self, results: Results) -> _Solution:
        size, others = len(self._numbers), self._players - 1
        bots, shares = np.searchsorted(self._numbers, results.bots), self._shares_in(results)
        seated = np.diag(np.bincount(bots.ravel(), minlength=size))
        met = sum(
            np.bincount(one * size + other, minlength=size**2) for one, other in permutations(bots.T, 2)
        )
        met = np.reshape(met, (size, size))
        gram = np.block([[seated, met], [met, others * seated + (others - 1) * met]]).astype(np.float64)
        # Some effects cannot be told apart, such as all earning more and all giving more away.
        inverse = np.linalg.pinv(gram, 1e-11, hermitian=True)

        level = shares.mean()
        effects = inverse @ totals(np.hstack([bots, size + bots]), _own_and_others(shares - level), 2 * size)
        earned, given = effects[bots], effects[size + bots]
        fitted = level + earned + given.sum(axis=1, keepdims=True) - given
        against_field = np.hstack([np.eye(size), others * self._opponents])
        return _Solution(level + against_field @ effects, shares - fitted, against_field @ inverse, gram)


def _own_and_others(values: Floats) -> Floats:
    """Return, by match, each seat's value, and then for each seat the sum of the others' values."""
    return np.hstack([values, values.sum(axis=1, keepdims=True) - values])


def _opponents(groups: Integers, still_plays: Booleans) -> Floats:
    """Return each bot's weights for its opponents: those of its group that still play, or else all of it."""
    linked = (groups[:, None] == groups) & ~np.eye(len(groups), dtype=np.bool_)
    playing = linked & still_plays
    chosen = np.where(playing.any(axis=1, keepdims=True), playing, linked)
    return np.asarray(chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1))
