"""Reads single values as people type them, in a config, on a command line or from Python.

A document is a tree of dicts, lists and text. A scalar stays text until its reader says what it is, which is
how `007` can be a name in one place and a number in another. Each reader returns a value or raises BadValue.
"""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from tourney._text import printable, shortened, spelt_like, unknown

MAX_DEPTH = 20
MAX_EXPANDED = 500_000
"""The most characters and values in a document, with every alias written out."""
TOO_DEEP = f"This is nested more than {MAX_DEPTH} levels deep, which is the limit."

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = ("", "~", "null", "Null", "NULL")

_DIGITS = r"[0-9]{1,400}(?:_[0-9]{1,20}){0,20}"
_NUMBER = rf"(?:{_DIGITS}(?:\.[0-9]{{0,400}})?|\.[0-9]{{1,400}})(?:[eE][-+]?[0-9]{{1,4}})?"
_THOUSANDS = r"[1-9][0-9]{0,2}(?:[, \xa0\u202f][0-9]{3}){1,12}"
_AMOUNT = re.compile(rf"\+?({_NUMBER})\s*([a-zμ]*)\s*")

_SECONDS = {
    unit: Decimal(seconds)
    for seconds, units in {
        "0.000001": ("us", "μs"),
        "0.001": ("ms", "msec", "millisecond", "milliseconds"),
        "1": ("s", "sec", "secs", "second", "seconds"),
        "60": ("m", "min", "mins", "minute", "minutes"),
        "3600": ("h", "hr", "hour", "hours"),
    }.items()
    for unit in units
}
_BYTES = {"b": Decimal(1)} | {
    prefix + ending: Decimal(base**power)
    for power, prefix in enumerate("kmgt", 1)
    for ending, base in {"": 1000, "b": 1000, "i": 1024, "ib": 1024}.items()
}

PathPart = str | int
"""One step of a path into a document: a key or a list index."""


class Unquoted(str):
    """A scalar without quotes, which may stand for a number, a boolean or null."""


class BadValue(ValueError):
    """A wrong value, raised by code that does not know its file or line. `steps` lead to the wrong part."""

    def __init__(self, cause: str, *steps: PathPart) -> None:
        # pydantic fails on a message that cannot be encoded.
        super().__init__(printable(cause))
        self.steps = steps


@contextmanager
def inside(step: PathPart) -> Iterator[None]:
    """Add the step to the path of any BadValue that is raised while one part of a value is read."""
    try:
        yield
    except BadValue as error:
        raise BadValue(str(error), step, *error.steps) from None


def quoted(value: object) -> str:
    """Return a value in the form in which an error message quotes it."""
    if isinstance(value, str):
        return f"'{shortened(value)}'" if value else "nothing"
    return "a list" if isinstance(value, list) else "a set of keys"


def is_null(value: object) -> bool:
    return isinstance(value, Unquoted) and value in _NULLS


def text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValue(f"Expected text, not {quoted(value)}. If it is text, quote it.")
    if re.search("[\0\ud800-\udfff]", value):
        raise BadValue(f"{quoted(value)} holds a null or half a character. Remove it.")
    return str(value)


def choice(value: object, kind: str, choices: Sequence[str]) -> str:
    if (chosen := spelt_like(text(value), choices)) is None:
        raise BadValue(unknown(kind, text(value), choices))
    return chosen


def boolean(value: object) -> bool:
    if (word := lowered(value)) not in BOOLEANS:
        raise BadValue(f"Expected true or false, not {quoted(value)}.")
    return BOOLEANS[word]


def whole_number(value: object, least: int, most: int) -> int:
    word, number = lowered(value), None
    if re.fullmatch(_THOUSANDS, word):
        number = Decimal(re.sub("[^0-9]", "", word))
    elif re.fullmatch("0x[0-9a-f]{1,60}", word):
        number = Decimal(int(word, 16))
    elif re.fullmatch(rf"[-+]?{_NUMBER}", word):
        number = Decimal(word)
    if number is None or not least <= number <= most or number != int(number):
        bound = f"{most:,}" if most < 2**64 else f"2^{most.bit_length()} - 1"
        raise BadValue(f"Expected a whole number from {least} to {bound}, not {quoted(value)}.")
    return int(number)


def seconds(value: object, *, may_be_zero: bool = False) -> float:
    amount = _amount(value, _SECONDS)
    if amount is None:
        raise BadValue(f"Expected a time such as 500ms, 2s, 1m30s or 0.5 (seconds), not {quoted(value)}.")
    # The protocol counts milliseconds in 32 bits.
    if not (0 if may_be_zero else Decimal("0.001")) <= amount <= 1000 * 3600:
        raise BadValue(f"Expected a time from {'0' if may_be_zero else '1ms'} to 1000h, not {quoted(value)}.")
    return float(amount)


def size(value: object) -> int:
    amount = _amount(value, _BYTES)
    if amount is None:
        raise BadValue(f"Expected a size such as 512MiB or 2GB, not {quoted(value)}.")
    if not 10**6 <= amount <= 10**15:
        raise BadValue(f"Expected 1MB to 1000TB, not {quoted(value)}. A number without a unit counts bytes.")
    return int(amount)


def _amount(value: object, units: Mapping[str, Decimal]) -> Decimal | None:
    """Parse an amount: a number of the base unit, or a sum of numbers with units, the largest unit first."""
    word = lowered(value)
    if re.fullmatch(rf"\+?{_NUMBER}", word):
        return Decimal(word)
    total, position, previous = Decimal(0), 0, Decimal("Infinity")
    while (part := _AMOUNT.match(word, position)) and units.get(part[2], previous) < previous:
        previous, position = units[part[2]], part.end()
        total += Decimal(part[1]) * previous
    return total if word and position == len(word) else None


def lowered(value: object) -> str:
    """Return the text stripped and in lower case, or "" if the value is not text."""
    return value.strip().casefold() if isinstance(value, str) else ""


def mapping(value: object, example: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        hint = " Put a space after each colon." if isinstance(value, str) and ":" in value else ""
        raise BadValue(f"Expected keys and values, such as `{example}`, not {quoted(value)}.{hint}")
    return value


def json_value(value: Any, *steps: PathPart) -> Any:
    """Reads a value of no fixed type, as YAML 1.2 does."""
    if isinstance(value, dict):
        return {key: json_value(part, *steps, key) for key, part in value.items()}
    if isinstance(value, list):
        return [json_value(part, *steps, index) for index, part in enumerate(value)]
    if not isinstance(value, Unquoted):
        return str(value)
    word = value.lower()
    if is_null(value):
        return None
    if word in ("true", "false"):
        return word == "true"
    if re.fullmatch(rf"[-+]?{_DIGITS}", word):
        return int(word)
    if re.fullmatch("0x[0-9a-f]{1,60}|0o[0-7]{1,60}", word):
        return int(word, 0)
    is_number = re.fullmatch(rf"[-+]?{_NUMBER}", word)
    if re.fullmatch(r"[-+]?\.(nan|inf)", word) or (is_number and math.isinf(float(word))):
        raise BadValue(f"Params travel as JSON, which has no {quoted(value)}. Give a finite number.", *steps)
    return float(word) if is_number else str(value)


def from_python(whole: object) -> Any:
    """Return the document that the same values would give if they were written in YAML."""
    length = 0

    def convert(value: Any, *steps: PathPart) -> Any:
        nonlocal length
        if hasattr(value, "__array__") and hasattr(value, "tolist"):
            value = value.tolist()
        length += len(value) if isinstance(value, Sized) else 1
        if length > MAX_EXPANDED:
            raise BadValue(f"This is over the limit of {MAX_EXPANDED:,} characters. Keep data in files.")
        if len(steps) > MAX_DEPTH:
            raise BadValue(TOO_DEEP, *steps)
        if isinstance(value, list | tuple | range):
            return [convert(item, *steps, index) for index, item in enumerate(value)]
        if not isinstance(value, Mapping):
            return _scalar(value, steps)
        converted = {}
        for original, part in value.items():
            if (key := str(_scalar(original, steps))) in converted:
                raise BadValue("This key is there twice. Remove one.", *steps, key)
            converted[key] = convert(part, *steps, key)
        return converted

    return convert(whole)


def _scalar(value: object, steps: tuple[PathPart, ...]) -> str:
    match value:
        case None:
            return Unquoted("")
        case bool():
            return Unquoted(str(value).lower())
        case Unquoted():
            return value
        case str():
            return str.__str__(value)
        case os.PathLike():
            return os.fsdecode(value)
        case Integral() if int(value).bit_length() <= 1000:
            return Unquoted(int(value))
        case Integral():
            raise BadValue("This number is too large.", *steps)
        case float() if not math.isfinite(value):
            return Unquoted(str(value).replace("nan", ".nan").replace("inf", ".inf"))
        case Real():
            return Unquoted(float(value))
    raise BadValue(f"A value of type {type(value).__name__} cannot be used. Give text or a number.", *steps)
