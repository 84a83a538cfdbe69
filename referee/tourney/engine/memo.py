"""Provides a cache for the innermost loop, where a dict's look-up costs a third of a call of `lru_cache`."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_LIMIT = 4096


class Memo(dict[Key, Value]):
    """Caches a function of one argument in a dict. The decorated function is called with square brackets."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _LIMIT:
            self.clear()
        value = self[key] = self._function(key)
        return value
