"""Finds the matches that only repeat an earlier one, and so are no further evidence.

Bots that choose at random also play a tiny game the same way now and then. Such a match is a new sample.
So a match is a repeat only at a table whose matches from one start hardly ever differ.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tourney.ratings.model import Booleans, Results

_RANDOM_SHARE = 0.1
"""The share of matches that must differ from the last of the same start for bots to count as random."""
_MATCHES_TO_RUN_OUT = 32
_PLAYS_TO_RUN_OUT = 3
"""How often each match is played on average before the bots count as having no new ones.

By then 95% of the possible matches have been met.
"""

Table = frozenset[int]


class Sighting(NamedTuple):
    """One match as `RepeatFinder` read it: its table, and whether it was seen before."""

    table: Table
    was_seen: bool
    """Whether the same bots, in the same seats, have played the same steps before."""


class RepeatFinder:
    """Reads matches in their order, and learns which tables repeat themselves."""

    def __init__(self) -> None:
        self._seen: set[tuple[int, ...]] = set()
        self._last: dict[tuple[int, ...], int] = {}
        self._compared: Counter[Table] = Counter()
        self._differed: Counter[Table] = Counter()

    def read(self, results: Results) -> Iterator[Sighting]:
        """Take in the matches one by one. `results` must have their courses."""
        assert results.courses is not None
        faulted = [False] * len(results) if results.faulted is None else map(any, results.faulted.tolist())
        rows = zip(results.bots.tolist(), results.courses.tolist(), faulted, strict=True)
        for bots, (beginning, steps), has_fault in rows:
            table, start = frozenset(bots), (beginning, *bots)
            # A timeout makes a match differ, though no bot chose at random.
            if not has_fault:
                if start in self._last:
                    self._compared[table] += 1
                    self._differed[table] += steps != self._last[start]
                self._last[start] = steps
            was_seen = bool(steps) and (steps, *bots) in self._seen
            self._seen.add((steps, *bots))
            yield Sighting(table, was_seen)

    def is_repeat(self, sighting: Sighting) -> bool:
        """Tell whether a match is a repeat, by all that has been read so far."""
        table = sighting.table
        return sighting.was_seen and self._differed[table] <= _RANDOM_SHARE * self._compared[table]


def find_repeats(results: Results) -> Booleans | None:
    """Return whether each match is a repeat, or None if none is."""
    if results.courses is None or not results.courses[:, 1].any():
        return None
    finder = RepeatFinder()
    repeats = np.array(list(map(finder.is_repeat, list(finder.read(results)))))
    return repeats if repeats.any() else None


def has_run_out(matches: int, repeats: int) -> bool:
    """Tell whether so many of these matches were repeats that more would bring next to nothing new."""
    return matches >= max(_MATCHES_TO_RUN_OUT, _PLAYS_TO_RUN_OUT * (matches - repeats))


def bots_that_have_run_out(results: Results) -> set[int]:
    """Return the bots of which more matches would tell next to nothing."""
    if results.repeats is None:
        return set()
    matches = Counter(results.bots.ravel().tolist())
    repeats = Counter(results.bots[results.repeats].ravel().tolist())
    return {bot for bot in repeats if has_run_out(matches[bot], repeats[bot])}
