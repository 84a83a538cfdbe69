"""Results made ready for rating, and the ratings fitted to them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tourney.ratings import bradley_terry, trueskill_fit
from tourney.ratings.model import Estimate, Floats, Integers, Method, Results
from tourney.ratings.outcomes import Outcomes, numbered, totals
from tourney.ratings.uncertainty import Clusters, RatingErrors

SAME_RATING = 1e-4  # closer than a fit can tell apart


def win_chance(method: Method) -> Callable[[Floats], Floats]:
    """From a lead in rating to the chance of placing above the other bot."""
    return bradley_terry.win_chance if method == "bradley-terry" else trueskill_fit.win_chance


def linked_groups(links: Floats) -> Integers:
    """For each bot, the lowest bot that a chain of matches links it to."""
    linked = links != 0
    lowest = np.arange(len(links))
    while True:
        lower = np.where(linked, lowest, lowest[:, None]).min(axis=1)
        if (lower == lowest).all():
            return lowest
        lowest = lower[lower]


class Field:
    """One or more matches. Within a field, bots and deals are numbered from 0 without gaps."""

    def __init__(self, results: Results, method: Method) -> None:
        self.results = results
        self.method = method
        entrants, self.bots = numbered(results.bots)
        self.entrants: list[int] = entrants.tolist()
        """For each bot of the field, its number in the results."""
        self.deals = numbered(results.deals)[1]
        self.outcomes = Outcomes.of(self.bots, results.ranks)
        self.clusters = Clusters.of(self.deals, self.bots)
        self.fit = (
            bradley_terry.fit(self.outcomes)
            if method == "bradley-terry"
            else trueskill_fit.fit(self.outcomes)
        )
        self.groups = linked_groups(self.outcomes.all_links())
        self.errors = RatingErrors(self.fit, self.outcomes.by_seat(self.fit.slopes), self.clusters)

    @cached_property
    def scores(self) -> Floats:
        """By match and seat, the share of opponents beaten."""
        return self.outcomes.by_seat(self.outcomes.scores)

    def intervals(self, mu: Floats) -> list[Estimate]:
        """The fit's intervals, stretched to hold `mu`: online ratings stray with the order of the matches."""
        offsets = (
            totals(self.groups, mu - self.fit.mu, len(mu))[self.groups]
            / np.bincount(self.groups)[self.groups]
        )
        centres = self.fit.mu + offsets
        half_widths = self.errors.against_field(self.groups).half_widths
        lows, highs = np.minimum(centres - half_widths, mu), np.maximum(centres + half_widths, mu)
        return list(map(Estimate, mu.tolist(), lows.tolist(), highs.tolist()))
