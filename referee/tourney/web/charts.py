"""Computes the geometry of the overview's charts. Places are percentages, so that a chart fits any width."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tourney.ratings import Estimate, Snapshot

_MOST_TICKS = 6
# As many as the styles have colours and dashes for.
MOST_LINES = 8


@dataclass(frozen=True)
class Axis:
    """A chart's linear axis, from `low` to `high`."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> Self:
        ordered = sorted(values) or [0.0]
        margin = (ordered[-1] - ordered[0]) * 0.06 or 1.0
        return cls(ordered[0] - margin, ordered[-1] + margin)

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self) -> list[float]:
        """Return a few round numbers."""
        rough = (self.high - self.low) / _MOST_TICKS
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [
            round(step * n, 9) for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]


class RatingLine(NamedTuple):
    """One bot's line in the chart of ratings over time, with the band of its interval, as SVG paths."""

    bot: int
    path: str
    band: str


class History(NamedTuple):
    """The chart of ratings over time: its two axes, and a line for each bot."""

    across: Axis
    up: Axis
    lines: list[RatingLine]


def history_chart(snapshots: Sequence[Snapshot], bots: Sequence[int]) -> History | None:
    """Return a line for each of the first bots, which come best first, or None if there is too little."""
    if len(snapshots) < 2:
        return None
    bots = [bot for bot in bots if bot in snapshots[-1].mu][:MOST_LINES]
    # The first few matches swing wildly, and would flatten all the rest.
    steady = [
        estimate
        for snapshot in snapshots
        if snapshot.matches >= snapshots[-1].matches / 10
        for bot, estimate in snapshot.mu.items()
        if bot in bots
    ]
    final = [end for bot in bots for end in snapshots[-1].mu[bot]]
    across, up = Axis(0, snapshots[-1].matches), Axis.around([*(each.value for each in steady), *final])

    def points(bot: int, part: str) -> list[str]:
        return [
            f"{across.place(snapshot.matches)} {100 - up.place(getattr(snapshot.mu[bot], part)):.2f}"
            for snapshot in snapshots
            if bot in snapshot.mu
        ]

    lines = [
        RatingLine(bot, _path(points(bot, "value")), _path(points(bot, "low") + points(bot, "high")[::-1]))
        for bot in bots
    ]
    return History(across, up, lines)


class VersionsChart(NamedTuple):
    """An entrant's ratings by the numbers of its versions, with SVG paths for them and their intervals."""

    across: Axis
    up: Axis
    points: Mapping[int, Estimate]
    path: str
    ranges: str


def progress_chart(ratings: Mapping[int, Estimate]) -> VersionsChart:
    across = Axis.around([min(ratings) - 0.2, max(ratings) + 0.2])
    up = Axis.around(end for rating in ratings.values() for end in rating)

    def point(revision: int, value: float) -> str:
        return f"{across.place(revision)} {100 - up.place(value):.2f}"

    path = _path([point(revision, rating.value) for revision, rating in ratings.items()])
    ranges = [
        _path([point(revision, each.low), point(revision, each.high)]) for revision, each in ratings.items()
    ]
    return VersionsChart(across, up, ratings, path, "".join(ranges))


def _path(points: Sequence[str]) -> str:
    return "M" + "L".join(points)


class MoveTimes(NamedTuple):
    """A bot's mean time for a move, in microseconds, as it varies from match to match."""

    bot: int
    quick: float
    """The 5th percentile."""
    median: float
    slow: float
    """The 95th percentile."""
    slowest: float
    slowest_match: int


def move_times(matches: NDArray[np.void]) -> list[MoveTimes]:
    """Measure the times in a store's columns, and return the quickest bot first."""
    rows, seats = np.nonzero(matches["moves"])
    bots = matches["bots"][rows, seats]
    means = np.maximum(matches["thinking_us"][rows, seats] / matches["moves"][rows, seats], 1)
    found = []
    for bot in np.unique(bots).tolist():
        own = np.flatnonzero(bots == bot)
        quick, median, slow = np.percentile(means[own], [5, 50, 95]).tolist()
        worst = own[means[own].argmax()]
        found.append(
            MoveTimes(bot, quick, median, slow, float(means[worst]), int(matches["id"][rows[worst]]))
        )
    return sorted(found, key=lambda times: times.median)


class TimeAxis:
    """A logarithmic axis over microseconds."""

    def __init__(self, move_times: Sequence[MoveTimes]) -> None:
        self._first = math.floor(math.log10(min(times.quick for times in move_times)))
        self._last = max(math.ceil(math.log10(max(times.slow for times in move_times))), self._first + 1)

    def place(self, microseconds: float) -> float:
        return Axis(self._first - 0.25, self._last + 0.25).place(math.log10(microseconds))

    def ticks(self) -> list[float]:
        return [
            10.0**power for power in range(self._first, self._last + 1, 1 + (self._last - self._first) // 4)
        ]
