"""Defines the types of a config's values. Each has a function that reads it, and a schema for editors."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from tourney import _values
from tourney._values import BadValue, quoted
from tourney.config import commands
from tourney.config.names import read_name
from tourney.config.ranges import read_ranges
from tourney.config.yaml_file import DoubleQuoted

MAX_MATCHES = 10**9
MAX_VARIABLE = 30_000
"""The most characters in one environment variable, params among them. Windows takes no more than 32,767."""
_SET_BY_TOURNEY = ("TOURNEY_ADDRESS", "TOURNEY_SOCKET", "TOURNEY_TOKEN", "TOURNEY_PARAMS")

Schema = dict[str, Any]


@dataclass(eq=False)
class ReadBy:
    """Annotates a type with the function that reads it, and the JSON Schema of what that accepts."""

    read: Callable[[Any], Any]
    schema: Schema

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> Schema:
        return deepcopy(self.schema)


@dataclass(eq=False)
class OneOrMore:
    """Annotates a list whose brackets may be left out round a single item."""

    most: int

    def _listed(self, value: object) -> list[object]:
        items = value if isinstance(value, list) else [value]
        if not items:
            raise BadValue("This list is empty. Give it an item.")
        if len(items) > self.most:
            raise BadValue(f"This list has {len(items):,} items, and the limit is {self.most:,}.")
        return items

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._listed, handler(source))

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> Schema:
        several: Schema = handler(core) | {"minItems": 1, "maxItems": self.most}
        return any_of(several, several["items"])


def any_of(*choices: Schema) -> Schema:
    return {"anyOf": [part for choice in choices for part in choice.get("anyOf", [choice])]}


def matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def in_any_spelling(*words: str) -> Schema:
    """Return a JSON Schema that accepts the words in any case or spacing.

    Its patterns have no flag to ignore case.
    """
    variants = {"-": "[-_ ]?", "n": "[nNñÑ]"}
    spelt = ("".join(variants.get(char, f"[{char}{char.upper()}]") for char in word) for word in words)
    return any_of({"enum": list(words)}, matching("|".join(spelt)))


_MOST_RANDOM_MOVES = 1000
TEXT = {"type": ["string", "number", "boolean"]}
_NUMBER = r"\+?[0-9_.]+(?:[eE][-+]?[0-9]+)?"
_COMMAND = any_of(TEXT, list_of(TEXT))
_TIME = any_of({"type": "number", "minimum": 0}, matching(rf"{_NUMBER}|(?:{_NUMBER} *[a-zA-Zµμ]+ *)+"))
_SIZE = any_of({"type": "number", "minimum": 10**6}, matching(rf"{_NUMBER} *[kmgtKMGT]?[iI]?[bB]?"))
_VARIABLES = {"type": "object", "additionalProperties": {"type": [*TEXT["type"], "null"]}}
BOOLEAN = ReadBy(_values.boolean, any_of({"type": "boolean"}, in_any_spelling(*_values.BOOLEANS)))


def whole(least: int, most: int) -> ReadBy:
    # Editors would round a bound beyond 53 bits.
    number = {"type": "integer", "minimum": least} | ({"maximum": most} if most < 2**53 else {})
    written = matching(rf"{_NUMBER}|[0-9]+(?:[, ][0-9]{{3}})+|0x[0-9a-fA-F]+")
    return ReadBy(lambda value: _values.whole_number(value, least, most), any_of(number, written))


def one_of(kind: str, choices: Sequence[str]) -> ReadBy:
    """Return a reader that accepts one of the choices.

    `kind` is what an error calls the value, as in "There is no house bot 'x'".
    """
    return ReadBy(lambda value: _values.choice(value, kind, choices), in_any_spelling(*choices))


def or_auto(other: ReadBy) -> ReadBy:
    """Return a reader like `other` that also accepts the word `auto`, which it reads as None."""

    def read(value: object) -> Any:
        try:
            return None if _values.lowered(value) == "auto" else other.read(value)
        except BadValue as error:
            raise BadValue(f"{error} It may also be auto.") from None

    return ReadBy(read, any_of(other.schema, in_any_spelling("auto")))


def read_path(value: object) -> str:
    # In "bots\new.py" nobody means a line break.
    if isinstance(value, DoubleQuoted) and not value.isprintable():
        value = value.typed
    if not (written := _values.text(value).strip()) or len(written) > 4096:
        raise BadValue(f"Expected a path, not {quoted(value)}.")
    return written


WrittenStart = int | tuple[str, ...]
"""A config's `start` as it was read.

It is a number of random moves, which is 0 for `initial`, or else positions and patterns of their files.
"""


def read_start(value: object) -> WrittenStart:
    if isinstance(value, dict):
        if list(value) != ["random_moves"]:
            raise BadValue("Expected {random_moves: N}, with a space after the colon and no other key.")
        with _values.inside("random_moves"):
            return _values.whole_number(value["random_moves"], 0, _MOST_RANDOM_MOVES)
    if _values.lowered(value) == "initial":
        return 0
    if number := re.fullmatch(r"(?:random_moves *[=:] *)?([0-9]{1,9})", _values.lowered(value)):
        raise BadValue(f"For random moves, write {{random_moves: {number[1]}}}, with the braces.")
    if value == []:
        raise BadValue("This list is empty. Give it a position.")
    return tuple(map(read_path, value if isinstance(value, list) else [value]))


def _read_expression(value: object) -> str:
    written = _values.text(
        value.typed if isinstance(value, DoubleQuoted) and not value.isprintable() else value
    )
    try:
        groups = re.compile(written).groups
    except (re.error, RecursionError, OverflowError) as error:
        raise BadValue(f"{quoted(written)} is no regular expression: {error}.") from None
    if not groups:
        raise BadValue(f"{quoted(written)} has no group. Put brackets round the name, as in '^(.+?)_'.")
    return written


def _read_weight(value: object) -> float:
    with suppress(ValueError):
        if 0 <= (weight := float(_values.lowered(value))) <= 1e6:
            return weight
    raise BadValue(f"Expected a number from 0 to 1,000,000, not {quoted(value)}.")


def _read_deadline(value: object) -> str:
    written = _values.text(value).strip().upper()
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" *(UTC|GMT|Z)$", "Z", re.sub(r" +(?=[+-])", "", written)))
        # Python would take the date 2027-03-01+09:00 for nine o'clock.
        if time.tzinfo and re.search(r"\d[T ]\d", written):
            return time.isoformat()
    raise BadValue(f"Expected a date, a time and a zone, as in 2027-03-01T17:00+09:00, not {quoted(value)}.")


def read_address(value: object) -> str:
    found = re.fullmatch(r"(?:(\[[0-9a-f:.]+\]|[0-9a-z_.-]+):)?([0-9]{1,5})", _values.lowered(value))
    if not found or int(found[2]) > 65535:
        raise BadValue(f"Expected HOST:PORT, such as 127.0.0.1:7000 or [::1]:7000, not {quoted(value)}.")
    return f"{found[1] or '127.0.0.1'}:{int(found[2])}"


def _read_environment(value: object) -> dict[str, str]:
    variables = {}
    for variable, setting in _values.mapping(value, "RUST_LOG: info").items():
        with _values.inside(variable):
            if not variable or "=" in _values.text(variable):
                raise BadValue("A variable's name cannot be empty or hold =. Write `NAME: value`.")
            if variable.upper() in _SET_BY_TOURNEY:
                raise BadValue("tourney sets this variable itself. Give the bot its settings as `params`.")
            variables[variable] = _values.text(setting)
    return _fitting(variables)


def read_params(value: object) -> dict[str, Any]:
    return _fitting(_values.json_value(_values.mapping(value, "risk: 0.3")))


def _fitting(settings: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(settings)) > MAX_VARIABLE:
        raise BadValue(f"This is over the limit of {MAX_VARIABLE:,} characters. Put the data in a file.")
    return settings


Matches = Annotated[int, whole(1, MAX_MATCHES)]
Boolean = Annotated[bool, BOOLEAN]
Name = Annotated[str, ReadBy(read_name, TEXT)]
FilePath = Annotated[str, ReadBy(read_path, TEXT)]
Expression = Annotated[str, ReadBy(_read_expression, TEXT)]
Weight = Annotated[float, ReadBy(_read_weight, any_of({"type": "number", "minimum": 0}, matching(_NUMBER)))]
Address = Annotated[str, ReadBy(read_address, TEXT)]
Deadline = Annotated[str, ReadBy(_read_deadline, TEXT)]
Time = Annotated[float, ReadBy(_values.seconds, _TIME)]
TimeOrZero = Annotated[float, ReadBy(lambda value: _values.seconds(value, may_be_zero=True), _TIME)]
Size = Annotated[int, ReadBy(_values.size, _SIZE)]
Command = Annotated[commands.Words, ReadBy(commands.command, _COMMAND)]
Build = Annotated[tuple[commands.Words, ...], ReadBy(commands.build_steps, any_of(TEXT, list_of(_COMMAND)))]
Environment = Annotated[dict[str, str], ReadBy(_read_environment, _VARIABLES)]
Params = Annotated[dict[str, Any], ReadBy(read_params, {"type": "object"})]
_RANGES = {"type": "object", "additionalProperties": {"type": ["string", "array"]}}
Ranges = Annotated[dict[str, Any], ReadBy(read_ranges, _RANGES)]
Rules = Annotated[
    dict[str, Any], ReadBy(lambda value: _values.mapping(value, "option: value"), {"type": "object"})
]
_RANDOM_MOVES = {
    "type": "object",
    "properties": {"random_moves": whole(0, _MOST_RANDOM_MOVES).schema},
    "required": ["random_moves"],
    "additionalProperties": False,
}
StartField = Annotated[WrittenStart | None, ReadBy(read_start, any_of(TEXT, list_of(TEXT), _RANDOM_MOVES))]
