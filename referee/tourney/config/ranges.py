"""Defines and parses the ranges of values that a tuning may try for a param."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from tourney import _values
from tourney._values import BadValue, Unquoted, quoted

MAX_TUNED = 200
_MAX_CHOICES = 100
_LARGEST_END = 1e15
_END = r"[-+]?(?:[0-9][0-9_]*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SPAN = re.compile(rf"({_END}) *\.\. *({_END})( *: *log)?", re.IGNORECASE)
_LOOKS_LIKE_A_SPAN = re.compile(rf"[^/\\]*\.\.[^/\\]*|{_END} *(?:-|:|to|…) *{_END}(?::.*)?")
_FORMS = "Write LOW..HIGH, LOW..HIGH:log or a,b,c."


@dataclass(frozen=True)
class Span:
    """A range of numbers from `low` to `high`, which are whole if both ends are.

    A place in the range is from 0 to 1.
    """

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def __contains__(self, value: object) -> bool:
        return is_number(value) and self.low <= value <= self.high  # type: ignore[operator]

    def place(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def exact(self, place: float) -> float:
        if self.log:
            return float(self.low * (self.high / self.low) ** place)
        return self.low + place * (self.high - self.low)

    def value(self, place: float) -> float:
        """Return the value at a place, with only the digits that a thousandth of the span would change."""
        exact = self.exact(place)
        if self.whole:
            return min(max(math.floor(exact + 0.5), self.low), self.high)
        step = self.exact(place + 0.001) - exact or self.high - self.low
        return min(max(round(exact, math.ceil(-math.log10(step))), self.low), self.high) + 0.0

    @property
    def middle(self) -> float:
        return self.value(0.5)

    @property
    def written(self) -> str:
        return f"{self.low!r}..{self.high!r}{':log' if self.log else ''}"


@dataclass(frozen=True)
class Choice:
    """A range that is a set of JSON values to choose from, in no order."""

    values: tuple[Any, ...]

    def __contains__(self, value: object) -> bool:
        return any(_same(value, each) for each in self.values)

    def index(self, value: object) -> int:
        return next(index for index, each in enumerate(self.values) if _same(value, each))

    @property
    def middle(self) -> Any:
        return self.values[(len(self.values) - 1) // 2]

    @property
    def written(self) -> list[Any]:
        return list(self.values)


Range = Span | Choice


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_one_value(value: object) -> bool:
    """Tell whether a value of a document is one plain value, and neither a range nor a mistyped range."""
    if isinstance(value, str):
        return "," not in value and not _LOOKS_LIKE_A_SPAN.fullmatch(value)
    return isinstance(value, dict)


def read_range(value: object) -> Range:
    """Parse a value of a document as a span or a choice. Raises BadValue."""
    if isinstance(value, list):
        return _choice(_values.json_value(value))
    if isinstance(value, str) and (found := _SPAN.fullmatch(value.strip())):
        return _span(*(_values.json_value(Unquoted(end)) for end in found.groups()[:2]), log=bool(found[3]))
    if isinstance(value, str) and "," in value:
        words = [word.strip() for word in value.split(",")]
        if all(word and is_one_value(word) for word in words):
            return _choice([_values.json_value(Unquoted(word)) for word in words])
    raise BadValue(f"Expected a range, not {quoted(value)}. {_FORMS}")


def read_ranges(value: object) -> dict[str, Any]:
    """Check the key `tune` of a bot, and return its ranges as they are stored."""
    stored = {}
    for name, written in _values.mapping(value, "risk: 0.0..1.0").items():
        with _values.inside(name):
            stored[str(name)] = read_range(written).written
    return stored


def from_written(written: object) -> Range:
    """Parse a range back from the text or list that its property `written` gives."""
    return Choice(tuple(written)) if isinstance(written, list | tuple) else read_range(written)


def _span(low: object, high: object, *, log: bool) -> Span:
    if not all(isinstance(end, int | float) and abs(end) <= _LARGEST_END for end in (low, high)):
        raise BadValue(f"The ends of a range must be numbers from -{_LARGEST_END:g} to {_LARGEST_END:g}.")
    assert isinstance(low, int | float) and isinstance(high, int | float)
    if not low < high:
        raise BadValue(f"A range's first end must be below its second, and {low} is not below {high}.")
    if log and low < 1 / _LARGEST_END**2:
        raise BadValue(f"A log scale must begin above 0, not at {low}.")
    return Span(low, high, log) if type(low) is type(high) else Span(float(low), float(high), log)


def _choice(values: list[Any]) -> Choice:
    if not 2 <= len(values) <= _MAX_CHOICES:
        raise BadValue(f"A choice needs from 2 to {_MAX_CHOICES} values, not {len(values):,}.")
    for index, value in enumerate(values):
        if value in Choice(tuple(values[:index])):
            raise BadValue(f"This choice has {json.dumps(value)} twice. Remove one.")
    return Choice(tuple(values))


def _same(one: object, other: object) -> bool:
    """Tell whether two values are equal as a bot sees them.

    Python calls True and 1 equal, and a bot does not.
    """
    return one == other and isinstance(one, bool) == isinstance(other, bool)
