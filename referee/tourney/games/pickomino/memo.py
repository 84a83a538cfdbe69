"""A cache for the few functions that the referee calls several times a move."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class _Memo(dict[Key, Value]):
    __slots__ = ("function",)
    function: Callable[[Key], Value]

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.function(key)
        return value


def memo(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """`functools.cache` for one argument, at a third of the cost of a call. The game must bound its keys."""
    known: _Memo[Key, Value] = _Memo()
    known.function = function
    return known.__getitem__
