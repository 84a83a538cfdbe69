"""Rates by classic TrueSkill: the `trueskill` package with its defaults, one match after another."""

import warnings
from typing import Any

import numpy as np

from tourney.ratings import trueskill_fit
from tourney.ratings.model import Floats, Results
from tourney.ratings.outcomes import Outcomes

Rating = Any
"""A `trueskill.Rating`."""


class Online:
    """Keeps classic TrueSkill ratings, and updates them one match at a time."""

    def __init__(self) -> None:
        # Imported here so that the other methods do without it. Its docstrings have invalid escapes, of which
        # Python warns when it compiles them.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*invalid escape sequence")
            import trueskill

        self._model = trueskill.TrueSkill()
        self._newcomer = self._model.create_rating()
        self._ratings: dict[int, Rating] = {}

    def add(self, results: Results) -> None:
        for bots, ranks in zip(results.bots.tolist(), results.ranks.tolist(), strict=True):
            before = [self._ratings.get(bot, self._newcomer) for bot in bots]
            self._ratings.update(zip(bots, self.after_match(before, ranks), strict=True))

    def figures(self, bots: list[int]) -> tuple[Floats, Floats]:
        """Return the mu of each of these bots, and the sigma of each."""
        ratings = [self._ratings[bot] for bot in bots]
        return np.array([rating.mu for rating in ratings]), np.array([rating.sigma for rating in ratings])

    def after_match(self, before: list[Rating], ranks: list[int]) -> list[Rating]:
        try:
            return [rating for (rating,) in self._model.rate([(rating,) for rating in before], ranks)]
        except (FloatingPointError, ZeroDivisionError):
            # The package underflows on an extreme upset. This is the same update, computed another way.
            fit = trueskill_fit.fit(
                Outcomes.of(np.arange(len(ranks))[None], np.array([ranks])),
                self._model.draw_probability,
                np.array([rating.mu for rating in before]),
                np.hypot([rating.sigma for rating in before], self._model.tau),
            )
            return list(map(self._model.create_rating, fit.mu.tolist(), fit.sigma.tolist()))
