"""Folds matches with the same bots in the same places into one outcome with a count."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tourney.model import share_beaten
from tourney.ratings.model import Floats, Integers


def numbered(keys: Integers) -> tuple[Integers, Integers]:
    """Return the distinct keys in order, and for each key its index among them."""
    if keys.size and keys.min() >= 0 and keys.max() < 4 * keys.size:
        present = np.bincount(keys.ravel()) > 0  # several times faster than sorting
        return np.flatnonzero(present), (present.cumsum() - 1)[keys]
    distinct, index = np.unique(keys, return_inverse=True)
    return distinct, index.reshape(keys.shape)


def totals(index: Integers, values: Floats, size: int) -> Floats:
    """Return the sum of the values that go with each index."""
    return np.asarray(np.bincount(index.ravel(), values.ravel(), size), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The distinct results of some matches. Arrays go by place, best first, and then by outcome."""

    bot_count: int
    bots: Integers
    levels: Integers
    """The level of each place: 0 for the best, then rising by one. Bots that tied have the same level."""
    counts: Floats
    cells: Integers
    """For each match and seat, where it is in the flattened arrays."""

    @classmethod
    def of(cls, bots: Integers, ranks: Integers) -> Self:
        """Fold one or more matches, whose bots must be numbered from 0 without gaps."""
        bot_count = int(bots.max()) + 1
        seats = np.argsort(ranks * bot_count + bots, axis=1, kind="stable")
        placed = np.take_along_axis(bots, seats, axis=1)
        sorted_ranks = np.take_along_axis(ranks, seats, axis=1)
        steps = np.diff(sorted_ranks, axis=1, prepend=sorted_ranks[:, :1]) > 0

        outcome = np.zeros(len(bots), dtype=np.int64)
        for digit in (2 * placed + steps).T:
            outcome = numbered(outcome * 2 * bot_count + digit)[1]
        counts = np.bincount(outcome)
        example = np.empty_like(counts)
        example[outcome] = np.arange(len(bots))

        cells = np.empty_like(seats)
        np.put_along_axis(cells, seats, outcome[:, None] + len(counts) * np.arange(bots.shape[1]), axis=1)
        levels = steps[example].cumsum(axis=1)
        return cls(bot_count, placed[example].T.copy(), levels.T.copy(), counts.astype(np.float64), cells)

    @property
    def players(self) -> int:
        return len(self.bots)

    @property
    def scores(self) -> Floats:
        """For each place and outcome, the share of opponents beaten."""
        return np.array([share_beaten(list(self.levels), place) for place in range(self.players)])

    def weighted(self, weights: Floats) -> Self:
        """Return the outcomes with each match counted by its weight."""
        size = len(self.counts)
        return replace(self, counts=totals(self.cells[:, 0] % size, weights, size))

    def pairs(self) -> Iterator[tuple[int, int, NDArray[np.bool_]]]:
        """Yield every two places, the upper first, and in which outcomes they tied."""
        for upper, lower in combinations(range(self.players), 2):
            yield upper, lower, self.levels[upper] == self.levels[lower]

    def by_bot(self, values: Floats) -> Floats:
        """Return the sum over each bot's matches of a value given for each place and outcome."""
        return totals(self.bots, values * self.counts, self.bot_count)

    def by_seat(self, values: Floats) -> Floats:
        """Lay out by match and seat a value that is given for each place and outcome."""
        return values.ravel()[self.cells]

    def links(self, upper: int, lower: int, weights: Floats | float = 1.0) -> Floats:
        """Return the graph Laplacian that links the bots in two places, with a weight for each outcome."""
        size = self.bot_count
        pair = self.bots[upper] * size + self.bots[lower]
        between = totals(pair, weights * self.counts, size * size).reshape(size, size)
        between = between + between.T
        return np.asarray(np.diag(between.sum(axis=1)) - between)

    def all_links(self) -> Floats:
        """Return the graph Laplacian of who has met whom, and how often."""
        return np.asarray(sum(self.links(upper, lower) for upper, lower, _ in self.pairs()))


@dataclass(frozen=True, eq=False)
class Fit:
    """A model fitted to outcomes, with what is needed to tell its error."""

    mu: Floats
    sigma: Floats
    slopes: Floats
    """For each place and outcome, the derivative of the log-likelihood by that bot's rating."""
    precision: Floats
    """The negative Hessian of the log-posterior, bot by bot."""
    even_precision: Floats
    """What that would be if all bots were equal, which is when a match tells most."""
