"""The shape of a field: who is linked to whom by matches, and who beats whom in a ring."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tourney.ratings.model import Floats, Integers


def groups(links: Floats) -> Integers:
    """For each bot, the lowest bot that a chain of matches links it to."""
    linked = links != 0
    lowest = np.arange(len(links))
    while True:
        lower = np.where(linked, lowest, lowest[:, None]).min(axis=1)
        if (lower == lowest).all():
            return lowest
        lowest = lower[lower]


def cycles(wins: Iterable[tuple[int, int]]) -> tuple[tuple[int, ...], ...]:
    """From (winner, loser) pairs, a shortest ring through each bot that is in one; short rings first."""
    beaten: dict[int, list[int]] = {}
    for winner, loser in sorted(wins):
        beaten.setdefault(winner, []).append(loser)
    rings: list[tuple[int, ...]] = []
    for bot in beaten:
        if not any(bot in ring for ring in rings) and (found := _shortest_ring(bot, beaten)):
            rings.append(found)
    return tuple(sorted(rings, key=len))


def _shortest_ring(start: int, beaten: Mapping[int, Sequence[int]]) -> tuple[int, ...] | None:
    paths: deque[tuple[int, ...]] = deque([(start,)])
    reached = {start}
    while paths:
        path = paths.popleft()
        for bot in beaten.get(path[-1], ()):
            if bot == start:
                return path
            if bot not in reached:
                reached.add(bot)
                paths.append((*path, bot))
    return None
