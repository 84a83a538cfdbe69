"""Results made ready for rating, and the ratings fitted to them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tourney.ratings import bradley_terry, graph, order_free
from tourney.ratings.model import Estimate, Floats, Method, Results
from tourney.ratings.outcomes import Outcomes, numbered, totals
from tourney.ratings.uncertainty import Clusters, RatingErrors

SAME_RATING = 1e-4  # closer than a fit can tell apart


def win_chance(method: Method) -> Callable[[Floats], Floats]:
    """From a lead in rating to the chance of placing above the other bot."""
    return bradley_terry.win_chance if method == "bradley-terry" else order_free.win_chance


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
            bradley_terry.fit(self.outcomes) if method == "bradley-terry" else order_free.fit(self.outcomes)
        )
        self.groups = graph.groups(self.outcomes.all_links())
        self.errors = RatingErrors(self.fit, self.outcomes.by_seat(self.fit.slopes), self.clusters)

    @cached_property
    def scores(self) -> Floats:
        """By match and seat, the share of opponents beaten."""
        beaten = np.zeros(self.outcomes.bots.shape)
        for upper, lower, tied in self.outcomes.pairs():
            beaten[upper] += 1 - tied / 2
            beaten[lower] += tied / 2
        return self.outcomes.by_seat(beaten / (self.results.players - 1))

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
