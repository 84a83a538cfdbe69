"""Fits TrueSkill (Herbrich, Minka and Graepel 2006) to all matches at once, by expectation propagation.

This is TrueSkill Through Time (Dangauthier and others 2007) with one time step, and three changes:
- Equal outcomes share one factor, whose messages count once for each match.
- Bots that tie share one performance, give or take the draw margin. The original compares neighbours in a
  list, and so depends on its order.
- The means move by Newton's method. Message passing has the same fixed point, but the more matches there
  are, the more slowly it shifts bots that have mostly met each other.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np

from tourney.ratings import normal
from tourney.ratings.model import Floats
from tourney.ratings.outcomes import Fit, Outcomes

MU = 25.0
SIGMA = MU / 3
BETA = SIGMA / 2

_TIE_PRECISION = 1e12  # the precision with which a tie holds two performances together
_TOLERANCE = 1e-5
_MAX_ROUNDS = 500
_MAX_STEP = BETA
_SLOWEST_PACE = 1 / 8


def win_chance(lead: Floats) -> Floats:
    return normal.cdf(lead / (math.sqrt(2) * BETA))


def lead_for(chance: float) -> float:
    """Return the lead in rating that gives this chance of placing above the other bot."""
    return NormalDist().inv_cdf(chance) * math.sqrt(2) * BETA


def tie_share(outcomes: Outcomes, broken: Sequence[int] = ()) -> float:
    """Return the share of pairs that tied. One untied pair is added, so that it stays below 1.

    Pairs of broken bots are left out, since their ties say nothing of the game.
    """
    is_broken = np.isin(outcomes.bots, broken)
    ties, pairs = 0.0, 1.0
    for upper, lower, tied in outcomes.pairs():
        counts = outcomes.counts * ~(is_broken[upper] & is_broken[lower])
        ties, pairs = ties + counts[tied].sum(), pairs + counts.sum()
    return float(ties / pairs)


def even_link(players: int) -> float:
    """Return what one match adds to the precision of the gap between two equal bots in it.

    It is exact for two players, and within 1% for more.
    """
    return 3 / (math.pi * (players + 1) * BETA**2)


class _Factors:
    """For each outcome, a chain of performances from first to last, with a Gaussian site on each gap.

    Gaussians are held as (precision, precision * mean) along the first axis, so that products are sums.
    """

    def __init__(self, outcomes: Outcomes, draw_probability: float) -> None:
        self.margin = lead_for((draw_probability + 1) / 2)
        self.tied = outcomes.levels[1:] == outcomes.levels[:-1]
        in_tie = np.pad(self.tied, ((1, 0), (0, 0))) | np.pad(self.tied, ((0, 1), (0, 0)))
        # A gap that is uniform within the margin has the variance margin² / 3, half for each side.
        self.noise = BETA**2 + in_tie * self.margin**2 / 6
        self.sites = np.stack([self.tied * _TIE_PRECISION, np.zeros(self.tied.shape)])

    def refit(self, mean: Floats, variance: Floats) -> Floats:
        """Fit the sites to these beliefs about the skills; return the precision of each message back."""
        own = np.stack([np.ones_like(mean), mean]) / (variance + self.noise)
        from_below = self._from_below(own)
        from_above = np.zeros_like(own)
        for gap in range(len(self.tied)):
            upper = own[:, gap] + from_above[:, gap]
            self._match_moments(gap, upper, own[:, gap + 1] + from_below[:, gap + 1])
            from_above[:, gap + 1] = self._across(gap, upper, -1)
        others = from_above[0] + self._from_below(own)[0]
        return np.asarray(others / (1 + others * self.noise))

    def derivatives(self, skills: Floats) -> tuple[Floats, dict[tuple[int, int], Floats]]:
        """Return the log-likelihood's slope by each skill, and its curvature by each gap in skill."""
        own = np.stack([np.ones_like(skills), skills]) / self.noise
        below = own + self._from_below(own)
        from_above = np.zeros_like(own)
        for gap in range(len(self.tied)):
            from_above[:, gap + 1] = self._across(gap, own[:, gap] + from_above[:, gap], -1)
        precision, shift = below + from_above
        # Performances form a Markov chain, so that their covariances are products along it.
        carried = self.sites[0] / (self.sites[0] + below[0, 1:])
        curvatures = {
            (i, j): own[0, i] * own[0, j] * carried[i:j].prod(axis=0) / precision[i]
            for i, j in combinations(range(len(skills)), 2)
        }
        slopes = (shift / precision - skills) / self.noise
        return slopes - slopes.mean(axis=0), curvatures  # they sum to 0, but for rounding

    def _from_below(self, own: Floats) -> Floats:
        messages = np.zeros_like(own)
        for gap in reversed(range(len(self.tied))):
            messages[:, gap] = self._across(gap, own[:, gap + 1] + messages[:, gap + 1], +1)
        return messages

    def _across(self, gap: int, belief: Floats, direction: int) -> Floats:
        """Return what a belief about one side of a gap says of the other side."""
        precision, shift = self.sites[:, gap]
        message = precision * belief
        message[1] += direction * belief[0] * shift
        return np.asarray(message / (precision + belief[0]))

    def _match_moments(self, gap: int, upper: Floats, lower: Floats) -> None:
        """Match the moments of a gap that is known to exceed the margin: v and w of the paper's table 1."""
        mean = upper[1] / upper[0] - lower[1] / lower[0]
        variance = 1 / upper[0] + 1 / lower[0]
        deviation = np.sqrt(variance)
        lead = (mean - self.margin) / deviation
        v = normal.hazard(lead)
        w = v * (v + lead)
        site = np.stack([w, w * mean + v * deviation]) / (variance * (1 - w))
        np.copyto(self.sites[:, gap], site, where=~self.tied[gap])


def fit(
    outcomes: Outcomes,
    draw_probability: float | None = None,
    prior_mu: Floats | float = MU,
    prior_sigma: Floats | float = SIGMA,
    luck: Floats | float = 0.0,
) -> Fit:
    """Fit the ratings. The draw probability is by default the share of ties in these outcomes.

    `luck` is, for each bot, the part of the log-likelihood's slope that is to be left out of the fit.
    """
    factors = _Factors(outcomes, tie_share(outcomes) if draw_probability is None else draw_probability)
    bots = outcomes.bots
    prior = np.ones(outcomes.bot_count) / prior_sigma**2
    mu = np.zeros(outcomes.bot_count) + prior_mu
    # An outcome's message to a bot is held as its precision, and its slope at `mu`.
    weights, slopes = np.full(bots.shape, 0.5 / BETA**2), np.zeros(bots.shape)
    belief = prior + outcomes.by_bot(weights)
    own_part = np.minimum(outcomes.counts, 1)  # A weighted match can count less than once.
    caught_up, pace, pull = 1.0, 1.0, np.zeros_like(mu)

    for _ in range(_MAX_ROUNDS):
        cavity = 1 / (belief[bots] - own_part * weights)
        refitted = factors.refit(mu[bots] - cavity * own_part * slopes, cavity)
        slopes, curvatures = factors.derivatives(mu[bots])
        precision = np.diag(prior) + sum(outcomes.links(*pair, link) for pair, link in curvatures.items())
        step = np.linalg.solve(precision, outcomes.by_bot(slopes) - luck - prior * (mu - prior_mu))
        step *= _MAX_STEP / max(_MAX_STEP, np.ptp(step[bots], axis=0).max())
        mu = mu + step
        for (upper, lower), link in curvatures.items():
            change = link * (step[bots[upper]] - step[bots[lower]])
            slopes[upper] -= change
            slopes[lower] += change

        # Round unbeaten bots, variances can swing for ever. So they move only once the means have
        # caught up with their last move, and by less each time they swing back.
        moved = np.abs(step).max()
        if moved < max(caught_up, _TOLERANCE):
            before, pull = pull, (prior + outcomes.by_bot(refitted)) ** -0.5 - belief**-0.5
            if pull @ before < -(before @ before) / 2:
                pace = max(pace / 2, _SLOWEST_PACE)
            weights += pace * (refitted - weights)
            belief = prior + outcomes.by_bot(weights)
            if max(moved, np.abs(pull).max()) < _TOLERANCE:
                break
            caught_up = np.abs(pull).max() / 10

    even_precision = np.diag(prior) + even_link(outcomes.players) * outcomes.all_links()
    return Fit(mu, belief**-0.5, slopes, precision, even_precision)
