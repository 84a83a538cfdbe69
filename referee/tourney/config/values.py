"""Reads single values as people type them. Each function takes a part of a document, or raises Refusal."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from tourney._text import spelt_like, unknown
from tourney.config.places import Bare, Escaped, Refusal, Step, shown

MAX_NAME = 100
MAX_VARIABLE = 30_000
"""Characters of one environment variable, params among them. Windows takes no more than 32,767."""

_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SET_BY_TOURNEY = ("TOURNEY_ADDRESS", "TOURNEY_TOKEN", "TOURNEY_PARAMS")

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


def is_null(value: object) -> bool:
    return isinstance(value, Bare) and value in _NULLS


def text(value: object) -> str:
    if not isinstance(value, str):
        raise Refusal(f"Expected text, not {shown(value)}. If it is text, quote it.")
    if re.search("[\0\ud800-\udfff]", value):
        raise Refusal(f"{shown(value)} holds a null or half a character. Remove it.")
    return str(value)


def name(value: object) -> str:
    stripped = unicodedata.normalize("NFC", text(value)).strip()
    if not 0 < len(stripped) <= MAX_NAME:
        raise Refusal(f"Expected a name of 1 to {MAX_NAME} characters, not {shown(value)}.")
    return stripped


def path(value: object) -> str:
    # In "bots\new.py" nobody means a line break.
    if isinstance(value, Escaped) and not value.isprintable():
        value = value.typed
    if not (written := text(value).strip()) or len(written) > 4096:
        raise Refusal(f"Expected a path, not {shown(value)}.")
    return written


def address(value: object) -> str:
    found = re.fullmatch(r"(?:(\[[0-9a-f:.]+\]|[0-9a-z_.-]+):)?([0-9]{1,5})", _word(value))
    if not found or int(found[2]) > 65535:
        raise Refusal(f"Expected HOST:PORT, such as 127.0.0.1:7000 or [::1]:7000, not {shown(value)}.")
    return f"{found[1] or '127.0.0.1'}:{int(found[2])}"


def choice(value: object, kind: str, choices: tuple[str, ...]) -> str:
    if (chosen := spelt_like(text(value), choices)) is None:
        raise Refusal(unknown(kind, text(value), choices))
    return chosen


def boolean(value: object) -> bool:
    if (word := _word(value)) not in _BOOLEANS:
        raise Refusal(f"Expected true or false, not {shown(value)}.")
    return _BOOLEANS[word]


def is_auto(value: object) -> bool:
    return _word(value) == "auto"


def whole(value: object, least: int, most: int) -> int:
    word, number = _word(value), None
    if re.fullmatch(_THOUSANDS, word):
        number = Decimal(re.sub("[^0-9]", "", word))
    elif re.fullmatch("0x[0-9a-f]{1,60}", word):
        number = Decimal(int(word, 16))
    elif re.fullmatch(rf"[-+]?{_NUMBER}", word):
        number = Decimal(word)
    if number is None or not least <= number <= most or number != int(number):
        bound = f"{most:,}" if most < 2**64 else f"2^{most.bit_length()} - 1"
        raise Refusal(f"Expected a whole number from {least} to {bound}, not {shown(value)}.")
    return int(number)


def seconds(value: object, *, may_be_zero: bool = False) -> float:
    amount = _amount(value, _SECONDS)
    if amount is None:
        raise Refusal(f"Expected a time such as 500ms, 2s, 1m30s or 0.5 (seconds), not {shown(value)}.")
    # The protocol counts milliseconds in 32 bits.
    if not (0 if may_be_zero else Decimal("0.001")) <= amount <= 1000 * 3600:
        raise Refusal(f"Expected a time from {'0' if may_be_zero else '1ms'} to 1000h, not {shown(value)}.")
    return float(amount)


def memory(value: object) -> int:
    amount = _amount(value, _BYTES)
    if amount is None:
        raise Refusal(f"Expected a size such as 512MiB or 2GB, not {shown(value)}.")
    if not 10**6 <= amount <= 10**15:
        raise Refusal(f"Expected 1MB to 1000TB, not {shown(value)}. A number without a unit counts bytes.")
    return int(amount)


def _amount(value: object, units: Mapping[str, Decimal]) -> Decimal | None:
    """A number of the base unit, or a sum of numbers with units, the largest unit first."""
    word = _word(value)
    if re.fullmatch(rf"\+?{_NUMBER}", word):
        return Decimal(word)
    total, position, previous = Decimal(0), 0, Decimal("Infinity")
    while (part := _AMOUNT.match(word, position)) and units.get(part[2], previous) < previous:
        previous, position = units[part[2]], part.end()
        total += Decimal(part[1]) * previous
    return total if word and position == len(word) else None


def _word(value: object) -> str:
    return value.strip().casefold() if isinstance(value, str) else ""


def keys(value: object, example: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        hint = " Put a space after each colon." if isinstance(value, str) and ":" in value else ""
        raise Refusal(f"Expected keys and values, such as `{example}`, not {shown(value)}.{hint}")
    return value


def environment(value: object) -> dict[str, str]:
    variables = {}
    for variable, setting in keys(value, "RUST_LOG: info").items():
        try:
            if not variable or "=" in text(variable):
                raise Refusal("A variable's name cannot be empty or hold =. Write `NAME: value`.")
            if variable.upper() in _SET_BY_TOURNEY:
                raise Refusal("tourney sets this variable itself. Give the bot its settings as `params`.")
            variables[variable] = text(setting)
        except Refusal as refusal:
            raise Refusal(str(refusal), variable) from None
    return _fitting(variables)


def params(value: object) -> dict[str, Any]:
    return _fitting(_json_value(keys(value, "risk: 0.3"), ()))


def _fitting(settings: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(settings)) > MAX_VARIABLE:
        raise Refusal(f"This is over the limit of {MAX_VARIABLE:,} characters. Put the data in a file.")
    return settings


def _json_value(value: Any, steps: tuple[Step, ...]) -> Any:
    """Where no key says what a scalar is, it means what YAML 1.2 says."""
    if isinstance(value, dict):
        return {key: _json_value(part, (*steps, key)) for key, part in value.items()}
    if isinstance(value, list):
        return [_json_value(part, (*steps, index)) for index, part in enumerate(value)]
    if not isinstance(value, Bare):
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
        raise Refusal(f"Params travel as JSON, which has no {shown(value)}. Give a finite number.", *steps)
    return float(word) if is_number else str(value)
