"""Stands in for real matches: a surface of strengths and a model of the noise, both fitted to a survey."""

import math
from itertools import product

import numpy as np

from benchmarks.tuning.problems import LIVE, planner_place, start_place
from tourney.tuning.optimiser import Floats, luck_weight

_FEATURES = 400
_LENGTHS, _RIDGES = (0.5, 0.8, 1.3), (0.03, 0.1, 0.3, 1.0)
_ITERATIONS = 4
_DISTANCE_BINS = 4


class Surrogate:
    """A candidate is a place from 0 to 1 for each of the first `params` dials. Arrays may hold many."""

    def __init__(self, game: str, params: int, rows: Floats) -> None:
        self.game, self.params = game, params
        self.start = start_place(game)[:params]
        self._rest = planner_place(game)[params:LIVE]
        against, first, second = rows[:, 0] == 1, rows[:, 1 : 1 + LIVE], rows[:, 1 + LIVE : -2]
        raw, luck = rows[:, -2], rows[:, -2] - rows[:, -1]
        leads = raw - luck_weight(float(raw @ luck), float(luck @ luck)) * luck
        spreads = np.where(against, leads[against].std(), leads[~against].std())
        self._fit(first, second, leads, 1 / spreads)
        self._planner = self._strength(planner_place(game)[:LIVE])

        # What is left of a deal's lead, by how far apart the candidates are.
        means = _lead(self._strength(first) - self._strength(second))
        errors = (leads - means) / _evenness(means)
        distances = np.linalg.norm(first - second, axis=1)
        self._noise = {}
        for is_against in (False, True):
            own = np.flatnonzero(against == is_against)
            bins = np.array_split(own[distances[own].argsort()], 1 if is_against else _DISTANCE_BINS)
            self._noise[is_against] = [distances[b].mean() for b in bins], [errors[b].std() for b in bins]
        self.match_noise = float(self._noise[True][1][0]) / 2**0.5
        """That of one match against `planner`, on a deal that all share and with the luck taken out."""

        self._start_score = float(self.score(self.start))
        self.best_score = self._best_score()

    def score(self, places: Floats) -> Floats:
        """Against `planner`."""
        return 0.5 + _lead(self._strength(self._live(places)) - self._planner)

    def regained(self, places: Floats) -> Floats:
        """The share of the score that the start had lost."""
        return (self.score(places) - self._start_score) / (self.best_score - self._start_score)

    def chance(self, first: Floats, second: Floats) -> Floats:
        """That the first wins a match against the second."""
        return 0.5 + _lead(self._strength(self._live(first)) - self._strength(self._live(second)))

    def deal(self, first: Floats, second: Floats, against: bool, rng: np.random.Generator) -> Floats:
        """The first one's lead in two matches on a shared deal, with the luck taken out."""
        mean = self.score(first) - self.score(second) if against else self.chance(first, second) - 0.5
        distance = np.linalg.norm(self._live(first) - self._live(second), axis=-1)
        return rng.normal(mean, np.interp(distance, *self._noise[against]) * _evenness(mean))

    def _fit(self, first: Floats, second: Floats, leads: Floats, weights: Floats) -> None:
        """Ridge regression on random waves, which is a Gaussian process, with the likeliest smoothness."""
        rng = np.random.default_rng(0)
        waves, self._phases = rng.normal(size=(LIVE, _FEATURES)), rng.uniform(0, 2 * np.pi, _FEATURES)
        fits = []
        for length, size in product(_LENGTHS, _RIDGES):
            self._waves = waves / length
            gaps, fit = self._features(first) - self._features(second), np.zeros(_FEATURES)
            for _ in range(_ITERATIONS):
                means = _lead(gaps @ fit)
                scales = weights / _evenness(means)
                design = gaps * (scales * (1 - 4 * means**2))[:, None]
                precision = design.T @ design + np.eye(_FEATURES) / size**2
                fit[:] = np.linalg.solve(precision, design.T @ (design @ fit + scales * (leads - means)))
            misfit = np.sum((weights * (leads - _lead(gaps @ fit))) ** 2) + fit @ fit / size**2
            evidence = -misfit - np.linalg.slogdet(precision * size**2)[1]
            fits.append((evidence, self._waves, fit))
        _, self._waves, self._heights = max(fits, key=lambda each: each[0])

    def _features(self, places: Floats) -> Floats:
        waves: Floats = np.cos((places @ self._waves + self._phases).astype(np.float32)).astype(np.float64)
        return waves * math.sqrt(2 / _FEATURES)

    def _strength(self, places: Floats) -> Floats:
        return self._features(places) @ self._heights

    def _live(self, places: Floats) -> Floats:
        rest = np.broadcast_to(self._rest, (*places.shape[:-1], len(self._rest)))
        return np.concatenate([places[..., :LIVE], rest], axis=-1)

    def _best_score(self) -> float:
        rng, best = np.random.default_rng(0), np.full(self.params, 0.5)
        for radius in np.geomspace(0.5, 0.005, 12):
            tried = np.clip([best, *rng.normal(best, radius, (500, self.params))], 0, 1)
            best = tried[self.score(tried).argmax()]
        return float(self.score(best))


def _lead(gap: Floats) -> Floats:
    """The score above a half, of a candidate that is so much stronger."""
    return np.tanh(2 * gap) / 2


def _evenness(lead: Floats) -> Floats:
    """The spread of results where one candidate has this lead, over that between equals."""
    return np.sqrt(np.maximum(1 - 4 * lead**2, 0.1))
