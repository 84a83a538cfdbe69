"""Results made ready for rating, and the ratings fitted to them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tourney.model import Method
from tourney.ratings import bradley_terry, trueskill_fit
from tourney.ratings.adjusted import luck_in_fit
from tourney.ratings.faults import with_ties
from tourney.ratings.model import Estimate, Floats, Integers, Results
from tourney.ratings.outcomes import Outcomes, numbered, totals
from tourney.ratings.uncertainty import Clusters, RatingErrors

SAME_RATING = 1e-4  # closer than a fit can tell apart


def win_chance(method: Method) -> Callable[[Floats], Floats]:
    """The function from a lead in rating to the chance of placing above the other bot."""
    return bradley_terry.win_chance if method == "bradley-terry" else trueskill_fit.win_chance


class Field:
    """One or more matches. Within a field, bots and deals are numbered from 0 without gaps."""

    def __init__(self, results: Results, method: Method, broken: tuple[int, ...] = ()) -> None:
        self.results = results = with_ties(results, broken)
        self.method = method
        self.model = bradley_terry if method == "bradley-terry" else trueskill_fit
        numbers, self.bots = numbered(results.bots)
        self.numbers: list[int] = numbers.tolist()
        """For each bot of the field, its number in the results."""
        self.broken = np.flatnonzero(np.isin(numbers, broken))
        self.deals = numbered(results.deals)[1]
        self.outcomes = Outcomes.of(self.bots, results.ranks)
        self.clusters = Clusters.of(self.deals, self.bots)
        self.groups = _linked_groups(self.outcomes.all_links())

        ties = trueskill_fit.tie_share(self.outcomes, self.broken.tolist())
        self.fit = (
            bradley_terry.fit(self.outcomes)
            if method == "bradley-terry"
            else trueskill_fit.fit(self.outcomes, ties)
        )
        slopes, noise_left = self.outcomes.by_seat(self.fit.slopes), np.ones(len(numbers))
        if method == "adjusted" and results.luck is not None:
            luck, noise_left, widening = luck_in_fit(self.fit.mu, slopes, results.luck, self.clusters)
            self.fit = trueskill_fit.fit(self.outcomes, ties, luck=totals(self.bots, luck, len(numbers)))
            slopes = (self.outcomes.by_seat(self.fit.slopes) - luck) * widening
        self.errors = RatingErrors(self.fit, slopes, self.clusters, noise_left)

    @cached_property
    def scores(self) -> Floats:
        """By match and seat, the share of opponents beaten."""
        return self.outcomes.by_seat(self.outcomes.scores)

    def estimates(self, mu: Floats, anchor: int | None = None) -> list[Estimate]:
        """Each bot's rating and range. If `mu` holds online ratings, the fit's ranges stretch to hold them.

        The anchor gets a newcomer's rating, and the ratings and ranges of its group are relative to it.
        """
        groups = self.groups
        offsets = totals(groups, mu - self.fit.mu, len(mu))[groups] / np.bincount(groups)[groups]
        mu, centres = mu.copy(), self.fit.mu + offsets
        half_widths = self.errors.against_field(groups).half_widths
        held = self.numbers.index(anchor) if anchor in self.numbers else None
        if held is not None:
            linked = np.flatnonzero(groups == groups[held])
            for ratings in (mu, centres):
                ratings[linked] = ratings[linked] - ratings[held] + self.model.MU
            half_widths[linked] = self.errors.between(linked, np.full_like(linked, held)).half_widths
            half_widths[held] = 0
        lows, highs = np.minimum(centres - half_widths, mu), np.maximum(centres + half_widths, mu)
        if (broken := self.broken).size:
            # They may have met different opponents, which is no ground for an order either.
            mu[broken] = self.model.MU if held in broken.tolist() else mu[broken].mean()
            lows[broken], highs[broken] = lows[broken].min(), highs[broken].max()
        return list(map(Estimate, mu.tolist(), lows.tolist(), highs.tolist()))


def _linked_groups(links: Floats) -> Integers:
    """For each bot, the lowest bot that a chain of matches links it to."""
    linked = links != 0
    lowest = np.arange(len(links))
    while True:
        lower = np.where(linked, lowest, lowest[:, None]).min(axis=1)
        if (lower == lowest).all():
            return lowest
        lowest = lower[lower]
