"""Counts pieces by kind, for the games' arrays."""

from collections.abc import Callable, Iterable


def tally(kinds: Iterable[int]) -> Callable[..., list[int]]:
    """A function from heaps of pieces to their counts: a row for each heap, a column for each kind."""
    column = {kind: place for place, kind in enumerate(kinds)}
    width = len(column)

    def count(*heaps: Iterable[int]) -> list[int]:
        counts = [0] * (width * len(heaps))
        for row, heap in enumerate(heaps):
            for piece in heap:
                counts[row * width + column[piece]] += 1
        return counts

    return count
