"""Prepares results for rating, and fits the ratings to them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tourney.model import Method
from tourney.ratings import bradley_terry, trueskill_fit
from tourney.ratings.adjusted import luck_in_fit
from tourney.ratings.faults import with_ties
from tourney.ratings.model import Estimate, Floats, Integers, Results
from tourney.ratings.outcomes import Outcomes, numbered, totals
from tourney.ratings.points import PointsFit, in_points
from tourney.ratings.uncertainty import Clusters, Errors, RatingErrors

SAME_RATING = 1e-4  # closer than a fit can tell apart


def win_chance(method: Method) -> Callable[[Floats], Floats]:
    """Return the function from a lead in rating to the chance of placing above the other bot."""
    return bradley_terry.win_chance if method == "bradley-terry" else trueskill_fit.win_chance


class Field:
    """Some matches, and the ratings fitted to them. Bots and deals are numbered from 0 without gaps.

    Matches that only repeat an earlier one are left out.
    """

    def __init__(
        self, results: Results, method: Method, broken: tuple[int, ...] = (), *, weighs_tables: bool = False
    ) -> None:
        self.played = with_ties(results, broken)
        """All the matches that were played, including those that only repeat another."""
        self.results = results = self.played.without_repeats()
        self.method = method
        self.model = bradley_terry if method == "bradley-terry" else trueskill_fit
        numbers, self.bots = numbered(results.bots)
        self.numbers: list[int] = numbers.tolist()
        """For each bot of the field, its number in the results."""
        self.broken = np.flatnonzero(np.isin(numbers, broken))
        self.deals = numbered(results.deals)[1]
        self.outcomes = Outcomes.of(self.bots, results.ranks)
        self.clusters = Clusters.of(self.deals, self.bots)
        self.groups = linked_groups(self.outcomes.all_links())

        ties = trueskill_fit.tie_share(self.outcomes, self.broken.tolist())
        self.fit = (
            bradley_terry.fit(self.outcomes)
            if method == "bradley-terry"
            else trueskill_fit.fit(self.outcomes, ties)
        )
        slopes, noise_left = self.outcomes.by_seat(self.fit.slopes), np.ones(len(numbers))
        if method == "adjusted" and results.luck is not None:
            luck, noise_left, widening, weights = luck_in_fit(
                self.fit.mu, slopes, results.luck, self.clusters, weighs_tables=weighs_tables
            )
            lucks = totals(self.bots, weights * luck, len(numbers))
            self.fit = trueskill_fit.fit(self.outcomes.weighted(weights), ties, luck=lucks)
            slopes = (self.outcomes.by_seat(self.fit.slopes) - luck) * weights * widening
        self.errors = RatingErrors(self.fit, slopes, self.clusters, noise_left)
        points = results.point_range
        self.points = PointsFit(self.played, points, numbers, self.groups) if points else None

    def leads(self, bots: Integers, others: Integers) -> tuple[Floats, Errors]:
        """Return each bot's lead over the other, and its error: in points if they count, else in rating."""
        if self.points:
            return self.points.between(bots, others)
        leads = self.fit.mu[bots] - self.fit.mu[others]
        return np.where(np.abs(leads) > SAME_RATING, leads, 0), self.errors.between(bots, others)

    def tolerance(self, margin: float) -> float:
        """Return the lead within which two bots are even."""
        return self.points.tolerance(margin) if self.points else self.model.lead_for(0.5 + margin)

    def point_shares(self) -> list[Estimate]:
        """Return each bot's mean points as a share of the range, or nothing unless points count."""
        shares = self.points.estimates() if self.points else []
        if shares and (broken := self.broken.tolist()):
            values, lows, highs = zip(*(shares[bot] for bot in broken), strict=True)
            shared = Estimate(min(values), min(lows), max(highs))
            shares = [shared if bot in broken else own for bot, own in enumerate(shares)]
        return shares

    def mean_points(self) -> list[Estimate]:
        """Return `point_shares` as points."""
        return [in_points(each, self.points.range) for each in self.point_shares()] if self.points else []

    @cached_property
    def scores(self) -> Floats:
        """The share of opponents beaten, by match and seat."""
        return self.outcomes.by_seat(self.outcomes.scores)

    def estimates(self, mu: Floats, anchor: int | None = None) -> list[Estimate]:
        """Return each bot's rating and range. The fit's ranges stretch to hold `mu`, if that is online.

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


def linked_groups(links: Floats) -> Integers:
    """Return, for each bot, the lowest bot that a chain of matches links it to."""
    linked = links != 0
    lowest = np.arange(len(links))
    while True:
        lower = np.where(linked, lowest, lowest[:, None]).min(axis=1)
        if (lower == lowest).all():
            return lowest
        lowest = lower[lower]
