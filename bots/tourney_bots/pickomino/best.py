"""Picks a move by its value, the same on every machine."""

from collections.abc import Sequence

# Far above the noise of floating point, which differs between machines.
_EQUAL = 1e-9


def best_move(values: Sequence[float]) -> int:
    """Return the index of the best move.

    Of equally good moves it takes the last: the higher face, and stopping before rolling.
    """
    good_enough = max(values) - _EQUAL
    return max(index for index, value in enumerate(values) if value >= good_enough)
