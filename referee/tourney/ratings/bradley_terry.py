"""Fits the model of Bradley and Terry (1952) on the Elo scale.

A match counts as a game between every two seats.
"""

import math

import numpy as np

from tourney.ratings.model import Floats
from tourney.ratings.outcomes import Fit, Outcomes

MU = 0.0

_PER_ELO = math.log(10) / 400
_PRIOR = 1 / 400**2  # the precision of a prior around 0, which keeps an unbeaten bot finite
_TOLERANCE = 1e-6
_MAX_STEP = 200.0
_MAX_ROUNDS = 300


def win_chance(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead * _PER_ELO / 2)) / 2)


def lead_for(chance: float) -> float:
    """Return the lead in rating that gives this chance of placing above the other bot."""
    return math.log(chance / (1 - chance)) / _PER_ELO


def even_link(players: int) -> float:
    """Return what one match adds to the precision of the gap between two equal bots in it."""
    return 3 / (players + 1) * _PER_ELO**2 / 4


def fit(outcomes: Outcomes) -> Fit:
    """Fit the ratings: the posterior mode, by Newton's method. A tie is half a win."""
    # The games within a match are not independent; with this weight they hold as much evidence as it does.
    weight = 3 / (outcomes.players + 1)
    prior = _PRIOR * np.eye(outcomes.bot_count)
    mu = np.zeros(outcomes.bot_count)

    for _ in range(_MAX_ROUNDS):
        slopes, precision = np.zeros(outcomes.bots.shape), prior.copy()
        for upper, lower, tied in outcomes.pairs():
            expected = win_chance(mu[outcomes.bots[upper]] - mu[outcomes.bots[lower]])
            surprise = weight * _PER_ELO * (1 - tied / 2 - expected)
            slopes[upper] += surprise
            slopes[lower] -= surprise
            precision += outcomes.links(upper, lower, weight * _PER_ELO**2 * expected * (1 - expected))
        step = np.linalg.solve(precision, outcomes.by_bot(slopes) - _PRIOR * mu)
        longest = np.abs(step).max()
        mu = mu + step * _MAX_STEP / max(longest, _MAX_STEP)
        if longest < _TOLERANCE:
            break

    sigma = np.diag(precision) ** -0.5
    return Fit(mu, sigma, slopes, precision, prior + even_link(outcomes.players) * outcomes.all_links())
