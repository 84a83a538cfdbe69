"""Takes luck out of a TrueSkill fit.

A fit is where the slopes of the log-likelihood sum to zero. Luck has a mean of zero, so any fixed linear
function of it can be taken from those slopes without bias. What is taken is the part of each slope that the
match's luck accounts for. The fit then has less noise, and so has each deal's term of its variance.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tourney.ratings import normal, trueskill_fit
from tourney.ratings.model import Floats, Integers
from tourney.ratings.outcomes import totals
from tourney.ratings.rotations import table_numbers
from tourney.ratings.uncertainty import Clusters

# The weight of luck is 1 until the deals show otherwise; this many of them count as much as that guess.
_PRIOR_DEALS = 4
# A table has the usual noise until its deals show otherwise; this many of them count as much as that guess.
_DEALS_OF_USUAL_NOISE = 20
_GREATEST_WEIGHT = 2.0
_WIDEST_LEAD = 6.0


class LuckInFit(NamedTuple):
    """What luck added to a fit, and what taking it out does to the errors."""

    slopes: Floats
    """By match and seat, the part of the slope that luck accounts for."""
    noise_left: Floats
    """For each bot, the share of a match's variance that luck does not account for."""
    widening: float
    """The factor on standard errors that pays for fitting the weight of luck to the same deals."""
    weights: Floats
    """How much each match counts in the fit."""


def luck_in_fit(
    mu: Floats, slopes: Floats, luck: Floats, clusters: Clusters, *, weighs_tables: bool
) -> LuckInFit:
    """Find what luck accounts for in the `slopes` of the raw fit `mu`. Both go by match and seat.

    If it `weighs_tables`, a match counts the more, the less noise its table has once the luck is out.
    """
    bots, players = clusters.subjects, slopes.shape[1]
    response = _response(mu, bots, np.nan_to_num(luck))
    explained = _weight(slopes, response, clusters) * response
    # One imagined match without luck keeps a few matches, or those of an unbeaten bot, from seeming exact.
    one_match = (players - 1) * trueskill_fit.even_link(players)
    rest = slopes - explained
    weights = _table_weights(slopes, rest, clusters, one_match) if weighs_tables else np.ones((len(bots), 1))
    left, whole = (
        totals(bots, squares, len(mu)) + one_match for squares in ((weights * rest) ** 2, weights * slopes**2)
    )
    # The weight uses up a degree of freedom, and its own error adds about as much again.
    samples = len(clusters.cell_deals) / players
    widening = math.sqrt(1 + 2 / samples) if explained.any() else 1.0
    return LuckInFit(explained, np.minimum(left / whole, 1), widening, weights)


def _table_weights(slopes: Floats, rest: Floats, clusters: Clusters, one_match: float) -> Floats:
    """Return a column with each match's weight: the noise of all tables, divided by that of its own.

    Noise is the share of the variance of the `slopes` that remains between deals in their `rest`. A deal's
    weight comes from the table's other deals. If its own result had a say, the fit would be biased.
    """
    bots, players = clusters.subjects, slopes.shape[1]
    # Each bot of each table is a subject.
    subjects = table_numbers(bots)[:, None] * players + np.argsort(np.argsort(bots, axis=1), axis=1)
    seated = Clusters.of(clusters.cell_deals[clusters.cells[:, 0]], subjects)
    # A table's own mean uses up one of its deals.
    freedom = (1 - 1 / seated.deals)[seated.cell_subjects]
    left, whole = seated.residuals(rest)[1] ** 2, seated.by_cell(slopes**2) * freedom
    usual = (left.sum() + one_match) / (whole.sum() + one_match)

    def in_other_deals(squares: Floats) -> Floats:
        others = seated.by_subject(squares)[seated.cell_subjects] - squares
        return np.asarray(others[seated.cells].sum(axis=1, keepdims=True))

    imagined = _DEALS_OF_USUAL_NOISE * players**2 * one_match
    return np.asarray(usual * (in_other_deals(whole) + imagined) / (in_other_deals(left) + usual * imagined))


def _response(mu: Floats, bots: Integers, luck: Floats) -> Floats:
    """Return how far luck moves each seat's slope, taking a match as a game between every two seats.

    It depends on the ratings alone. If it looked at who won, its mean would not be zero.
    """
    players, scale = bots.shape[1], math.sqrt(2) * trueskill_fit.BETA
    lead = np.minimum(np.abs(mu[:, None] - mu) / scale, _WIDEST_LEAD)
    variance = normal.cdf(lead) * normal.cdf(-lead)
    slope_by_score = np.exp(-(lead**2) / 2) / math.sqrt(2 * math.pi) / variance / scale
    # A value function supposes equal players, so it overstates what luck does to a one-sided match. This
    # is 0.97 of it where the favourite wins 70%, 0.6 at 90% and 0.08 at 99%, much as real runs show.
    trusted = 1 - (1 - 4 * variance) ** 2
    by_pair = slope_by_score * trusted * 3 / (players + 1)
    response = np.zeros(luck.shape)
    for one, other in combinations(range(players), 2):
        between = (luck[:, one] - luck[:, other]) * (players - 1) / players
        moved = by_pair[bots[:, one], bots[:, other]] * between
        response[:, one] += moved
        response[:, other] -= moved
    return response


def _weight(slopes: Floats, response: Floats, clusters: Clusters) -> float:
    """Return the multiple of the response that leaves the least variance between deals."""
    slopes, response = (clusters.residuals(values)[1] for values in (slopes, response))
    # Each bot counts by the variance of its rating, so that those with the most matches do not decide alone.
    counts = clusters.observations[clusters.cell_subjects] ** -1.0
    spread = float(counts @ response**2)
    if spread < 1e-18:
        return 1.0
    deals = float(clusters.cell_deals[-1])
    fitted = float(counts @ (slopes * response)) / spread
    weight = (deals * fitted + _PRIOR_DEALS) / (deals + _PRIOR_DEALS)
    return min(max(weight, 0.0), _GREATEST_WEIGHT)
