"""Chooses the candidates to try, and estimates the best params from how they fared. It does no I/O.

Numbers are tuned by a mirrored evolution strategy: two candidates lie on opposite sides of a centre, which
moves towards the one that did better. Steps are divided by the observed spread of the results, so there
are no gains to set. Choices are tuned by Thompson sampling. benchmarks/tuning compares it with others.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.config.ranges import Choice, Range, Span, is_number

Values = tuple[Any, ...]
"""A value for each tuned param."""
Floats = NDArray[np.float64]

LAG = 2
"""How many of the latest generations are ignored when the next is chosen, so that no worker waits."""

# Lengths are shares of a param's span. Both shrink once the deals played pass _SETTLING_DEALS.
_RADIUS, _RADIUS_DECAY = 0.25, 0.15
_STEP, _STEP_DECAY = 0.04, 0.6
_SETTLING_DEALS = 50
_LONGEST_MOVE = 0.125
# The estimate is a mean of the centres, weighted by this power of the deals played.
_RECENCY_EXPONENT = 2
# A slope is clear at so many standard errors. If it turns within so many generations, the centre overshot.
_CLEAR, _SOON = 2.3, 10
_SMALLEST_SCALE = 0.01
_SMALLEST_GENERATION = 8
_GENERATIONS_TO_DOUBLE = 24
_MOST_PAIRS = 64


class Pair(NamedTuple):
    """Two candidates that were compared, with the first one's lead in each deal and luck's part in that."""

    first: Values
    second: Values
    leads: list[float]
    luck: list[float]


def generation_size(deals_before: int) -> int:
    """Return the next generation's deals. They grow, so a long tuning batches well and can fill a cluster.

    At first 48 matches are open at a time, and later about a twelfth of those played.
    """
    return max(_SMALLEST_GENERATION, round(deals_before * math.log(2) / _GENERATIONS_TO_DOUBLE))


def deals_by_pair(deals: int, *, restarts: bool) -> list[int]:
    """Share out a generation. If each candidate costs a new process, there are few, and they play longer."""
    pairs = min(deals, round(math.sqrt(deals / 4)) or 1) if restarts else min(deals, _MOST_PAIRS)
    return [deals // pairs + (pair < deals % pairs) for pair in range(pairs)]


def luck_weight(products: float, squares: float) -> float:
    """Return the share of the measured luck to take out. With a weak value function, that is below 1."""
    return min(max(products / squares, 0.0), 1.0) if squares else 0.0


class Optimiser:
    """Proposes pairs of candidates, and estimates the best params from their results.

    Its state follows from the generations that it was told of, and asking changes nothing.
    """

    def __init__(self, ranges: Sequence[Range], start: Values, *, by_points: bool = False) -> None:
        self._searches = [
            _SpanSearch(each, value) if isinstance(each, Span) else _ChoiceSearch(each, value, by_points)
            for each, value in zip(ranges, start, strict=True)
        ]
        self._deals = 0
        self._moments = np.zeros((2, 2))
        """The sums of the products of lead and luck, in which older generations count for less."""
        self._weight = 0.0
        self._widening = 1.0

    def ask(self, pairs: int, rng: np.random.Generator) -> list[tuple[Values, Values]]:
        radius = self._widening * _RADIUS * self._slowing(_RADIUS_DECAY)
        columns = [search.ask(pairs, radius, rng) for search in self._searches]
        return [tuple(zip(*row, strict=True)) for row in zip(*columns, strict=True)]  # type: ignore[misc]

    def tell(self, generation: Sequence[Pair]) -> None:
        results = np.concatenate([[pair.leads, pair.luck] for pair in generation], axis=1)
        deals = results.shape[1]
        self._deals += deals
        kept = (1 - deals / self._deals) ** _RECENCY_EXPONENT
        self._moments = kept * self._moments + results @ results.T
        self._weight = kept * self._weight + deals
        mix = np.array([1, -luck_weight(self._moments[0, 1], self._moments[1, 1])])
        spread = math.sqrt(max(mix @ self._moments @ mix, 0) / self._weight) or 1.0
        leads = np.array([mix @ [sum(pair.leads), sum(pair.luck)] for pair in generation]) / spread
        # Where all candidates play alike, or all fault alike, only a wider look can find a slope.
        self._widening = max(self._widening / 2, 1.0) if results.any() else min(2 * self._widening, 8.0)
        lesson = _Lesson(leads, [len(pair.leads) for pair in generation], kept)
        for index, search in enumerate(self._searches):
            tried = [(pair.first[index], pair.second[index]) for pair in generation]
            search.tell(tried, lesson, _STEP * self._slowing(_STEP_DECAY))

    @property
    def estimate(self) -> Values:
        """The best params as estimated now.

        They are not the best candidate seen, which is mostly the luckiest.
        """
        return tuple(search.estimate for search in self._searches)

    def _slowing(self, decay: float) -> float:
        return float((1 + self._deals / _SETTLING_DEALS) ** -decay)


class _Lesson(NamedTuple):
    leads: Floats
    """For each pair, the sum of the leads over its deals, in units of one deal's spread."""
    deals: Sequence[int]
    kept: float
    """How much all earlier generations still count."""


class _SpanSearch:
    def __init__(self, span: Span, start: object) -> None:
        self._span = span
        self._centre = self._mean = span.place(start) if is_number(start) else 0.5  # type: ignore[arg-type]
        self._scale = 1.0
        """The scale of the search's radius and steps. It falls where clear results show a narrow peak."""
        self._clear_slopes = 0
        """How many clear slopes in a row had one sign, as a number with that sign."""
        self._since_clear = 0

    def ask(self, pairs: int, radius: float, rng: np.random.Generator) -> list[tuple[float, float]]:
        span, radius = self._span, radius * self._scale
        low, high = span.value(self._centre - radius), span.value(self._centre + radius)
        if low == high and span.whole:
            low = min(math.floor(span.exact(self._centre)), span.high - 1)
            high = low + 1
        return [(high, low) if rises else (low, high) for rises in rng.random(pairs) < 0.5]

    def tell(self, tried: Sequence[tuple[float, float]], lesson: _Lesson, step: float) -> None:
        slope = float(np.sign([first - second for first, second in tried]) @ lesson.leads)
        variance = float(sum(lesson.deals))
        if max(lesson.deals) > 1:
            # The deals of one pair share the other params' part in their leads, so they say less.
            variance = max(variance, float(lesson.leads @ lesson.leads))
        self._rescale(slope / math.sqrt(variance))
        move = self._scale * min(max(step * slope, -_LONGEST_MOVE), _LONGEST_MOVE)
        self._centre = min(max(self._centre + move, 0.0), 1.0)
        self._mean += (1 - lesson.kept) * (self._centre - self._mean)

    def _rescale(self, standard_errors: float) -> None:
        self._since_clear += 1
        if abs(standard_errors) < _CLEAR:
            return
        sign = 1 if standard_errors > 0 else -1
        if sign * self._clear_slopes < 0:
            self._clear_slopes = 0
            if self._since_clear <= _SOON:
                self._scale = max(self._scale / 2, _SMALLEST_SCALE)
        self._clear_slopes += sign
        self._since_clear = 0
        if self._centre == (sign > 0):  # It is at the span's end, so the best value is there or just inside.
            self._scale = max(self._scale / 1.5, _SMALLEST_SCALE)
        elif abs(self._clear_slopes) > 2 * LAG + 2:  # The best value is still far off.
            self._scale = min(self._scale * 1.5, 1.0)

    @property
    def estimate(self) -> float:
        return self._span.value(self._mean)


class _ChoiceSearch:
    """Fits a strength to each value, by regression on the leads, and pits the likely best against a rival."""

    def __init__(self, choice: Choice, start: object, by_points: bool) -> None:
        self._choice, self._by_points = choice, by_points
        size = len(choice.values)
        self._start = choice.index(start if start in choice else choice.middle)
        self._meetings = np.zeros((size, size))
        self._leads = np.zeros(size)

    def ask(self, pairs: int, radius: float, rng: np.random.Generator) -> list[tuple[Any, Any]]:
        strengths, covariance = self._fit()
        # Drawn wider than the fit says, since what is best depends on the other params, which are moving.
        noise = 2 * rng.standard_normal((2 * pairs, len(strengths))) @ np.linalg.cholesky(covariance).T
        picks = (strengths + noise).argmax(axis=1).reshape(pairs, 2)
        if self._by_points:
            # A value may lose a little in most deals and gain much in a few, so none is ever given up.
            any_value = rng.integers(len(strengths), size=pairs)
            picks[:, 1] = np.where(picks[:, 0] == picks[:, 1], any_value, picks[:, 1])
        return [(self._choice.values[first], self._choice.values[second]) for first, second in picks]

    def tell(self, tried: Sequence[tuple[Any, Any]], lesson: _Lesson, step: float) -> None:
        rows = np.eye(len(self._leads))[[list(map(self._choice.index, values)) for values in tried]]
        contrasts = rows[:, 0] - rows[:, 1]
        kept = math.sqrt(lesson.kept)
        self._meetings = kept * self._meetings + (contrasts.T * lesson.deals) @ contrasts
        self._leads = kept * self._leads + lesson.leads @ contrasts

    @property
    def estimate(self) -> Any:
        """The best value as estimated now.

        The starting value keeps its place until another is ahead of it by a standard error.
        """
        strengths, covariance = self._fit()
        start = self._start
        variances = covariance.diagonal() + covariance[start, start] - 2 * covariance[start]
        safe_leads = strengths - strengths[start] - np.sqrt(np.maximum(variances, 0))
        return self._choice.values[safe_leads.argmax()]

    def _fit(self) -> tuple[Floats, Floats]:
        covariance = np.linalg.inv(self._meetings + np.eye(len(self._leads))).astype(np.float64)
        return covariance @ self._leads, covariance
