"""Estimates how much each param mattered, from the pairs of candidates that were compared."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from tourney.config.ranges import Choice, Range
from tourney.tuning.optimiser import Floats, Pair, luck_weight

# The chance that any of a tuning's idle params is said to matter. The search chases noise, which makes
# that about twice as likely as the plain test says.
_FALSE_ALARMS = 0.05 / 2
_FEWEST_DEALS_A_TERM = 5
# A regression takes memory by the square of its terms, and time by their cube.
_MOST_TERMS = 500


class Effect(NamedTuple):
    """How much one param changed the score."""

    size: float
    """The difference in score between the best and the worst of the values that were tried, by the fit."""
    mattered: bool
    """Whether the effect is larger than noise would give."""


def effects(ranges: Sequence[Range], pairs: Sequence[Pair]) -> list[Effect]:
    """Estimate each param's effect, by a regression with a parabola for a number and a level for a choice.

    With too many terms for one regression, each param gets its own, and the other params count as noise.
    """
    if not pairs:
        return [Effect(0.0, False)] * len(ranges)
    columns = list(zip(*(values for pair in pairs for values in (pair.first, pair.second)), strict=True))
    terms = map(_terms, ranges, columns)
    level = _FALSE_ALARMS / len(ranges)
    if sum(len(each.values) if isinstance(each, Choice) else 2 for each in ranges) <= _MOST_TERMS:
        return _regress(list(terms), pairs, level)
    return [effect for each in terms for effect in _regress([each], pairs, level)]


def _regress(terms: Sequence[Floats], pairs: Sequence[Pair], level: float) -> list[Effect]:
    """Fit the terms of some params to the leads. `level` is the chance of a false alarm for each param."""
    deals = np.array([len(pair.leads) for pair in pairs])
    raw, luck = np.concatenate([[pair.leads, pair.luck] for pair in pairs], axis=1)
    leads = raw - luck_weight(raw @ luck, luck @ luck) * luck
    design = np.hstack([each[::2] - each[1::2] for each in terms])
    products = (design.T * deals) @ design
    if len(leads) < _FEWEST_DEALS_A_TERM * np.linalg.matrix_rank(products):
        return [Effect(0.0, False)] * len(terms)
    inverse = np.linalg.pinv(products, hermitian=True, rcond=1e-9)
    starts = np.cumsum(deals) - deals
    fit = inverse @ design.T @ np.add.reduceat(leads, starts)
    errors = leads - np.repeat(design @ fit, deals)
    # Leads spread more where a candidate is poor, so each deal's own error goes into the covariance. The
    # mean error is mixed in for values that were tried only a few times.
    squares = np.maximum(np.add.reduceat(errors**2, starts), deals * np.mean(leads**2) / 2)
    covariance = inverse @ (design.T * squares) @ design @ inverse

    found, first = [], 0
    for each in terms:
        own = slice(first, first := first + each.shape[1])
        block = covariance[own, own]
        evidence = fit[own] @ np.linalg.pinv(block, hermitian=True, rcond=1e-9) @ fit[own]
        freedom = max(int(np.linalg.matrix_rank(design[:, own])), 1)
        size = min(float(np.ptp(each @ fit[own])), 1.0)
        found.append(Effect(size, bool(evidence > _chi_square_bound(freedom, level))))
    return found


def _terms(values: Range, tried: Sequence[Any]) -> Floats:
    if isinstance(values, Choice):
        return np.eye(len(values.values))[list(map(values.index, tried))]
    places = np.array(list(map(values.place, tried))) - 0.5
    return np.column_stack([places, places**2])


def _chi_square_bound(freedom: int, chance: float) -> float:
    """Return the value that is passed with this chance, by Wilson and Hilferty's approximation."""
    shift = 2 / (9 * freedom)
    return float(freedom * (1 - shift - NormalDist().inv_cdf(chance) * shift**0.5) ** 3)
