"""What the games' arrays share: the places of parts, and counts of pieces."""

from array import array
from collections import namedtuple
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod
from typing import Any, cast

from tourney.game._engine import Part
from tourney.game._memo import Memo


def starts_of(parts: Sequence[Part]) -> Any:
    """Where each part of an observation starts, as a named tuple, which compiled code can read too."""
    starts = accumulate((prod(part.shape) for part in parts[:-1]), initial=0)
    return cast(Any, namedtuple)("Starts", [part.name for part in parts])(*starts)


def tally(kinds: Iterable[int], typecode: str) -> Memo[Iterable[int], bytes]:
    """For a heap of pieces, how many it has of each kind, as the bytes of an array of that type."""
    column = {kind: place for place, kind in enumerate(kinds)}
    zeros = array(typecode, [0] * len(column))

    def count(heap: Iterable[int]) -> bytes:
        counts = zeros[:]
        for piece in heap:
            counts[column[piece]] += 1
        return counts.tobytes()

    return Memo(count)
