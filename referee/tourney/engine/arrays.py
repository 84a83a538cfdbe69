"""Defines the layout of a game as arrays of numbers, and helpers with which the games fill those arrays."""

from array import array
from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple, cast

from tourney.engine.memo import Memo
from tourney.engine.state import State


class Part(NamedTuple):
    """A stretch of an observation array, which holds whole numbers from 0 to `high`."""

    name: str
    shape: tuple[int, ...]
    high: int


class Arrays(NamedTuple):
    """Describes how a game is written as arrays for `tourney.envs`.

    Trained policies depend on all of it, so it never changes.
    """

    parts: Sequence[Part]
    action_count: int
    typecode: str
    """A type of the `array` module that holds every number."""
    numbers: Callable[[Any, int], bytes | bytearray]
    """Returns what a seat may know of a position: the parts, row after row, as the bytes of such an array."""
    actions: Callable[[Any], list[int]]
    """Returns a different action for each of a position's legal moves, in their order."""
    known: Callable[[Any], State]
    """Returns as much of a position as a view message shows. That serves only `numbers` and `actions`."""

    @property
    def size(self) -> int:
        return sum(prod(part.shape) for part in self.parts)


def starts_of(parts: Sequence[Part]) -> Any:
    """Return where each part of an observation starts, as a named tuple that compiled code can read."""
    starts = accumulate((prod(part.shape) for part in parts[:-1]), initial=0)
    return cast(Any, namedtuple)("Starts", [part.name for part in parts])(*starts)


def tally(kinds: Iterable[int], typecode: str) -> Memo[Iterable[int], bytes]:
    """Make a cache that counts a heap's pieces of each kind, as the bytes of an array of that type."""
    column = {kind: place for place, kind in enumerate(kinds)}
    zeros = array(typecode, [0] * len(column))

    def count(heap: Iterable[int]) -> bytes:
        counts = zeros[:]
        for piece in heap:
            counts[column[piece]] += 1
        return counts.tobytes()

    return Memo(count)
