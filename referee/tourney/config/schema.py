"""Generates the JSON Schema that editors use to complete and check a config."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from tourney.config.forms import HOUSE_BOTS, BotForm, ConfigForm, ListedBotForm
from tourney.game import _registry as games
from tourney.game._engine import Engine, Option

Schema = dict[str, Any]


def _any_of(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def _matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _defined(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _in_any_spelling(*words: str) -> Schema:
    """A pattern of JSON Schema has no flag to ignore case."""
    variants = {"-": "[-_ ]?", "n": "[nNñÑ]"}
    spelt = (
        "".join(variants.get(letter, f"[{letter}{letter.upper()}]") for letter in word) for word in words
    )
    return _any_of({"enum": list(words)}, _matching("|".join(spelt)))


_TEXT = {"type": ["string", "number", "boolean"]}
_NUMBER = r"\+?[0-9_.]+(?:[eE][-+]?[0-9]+)?"
_WRITTEN_COUNT = _matching(rf"{_NUMBER}|[0-9]+(?:[, ][0-9]{{3}})+|0x[0-9a-fA-F]+")
_COUNT = _any_of({"type": "integer", "minimum": 1}, _WRITTEN_COUNT)
_BOOLEAN = _any_of({"type": "boolean"}, _in_any_spelling("true", "false", "yes", "no", "on", "off"))
_COMMAND = _any_of(_TEXT, _list_of(_TEXT))

# What each shape of forms.py accepts.
_SHAPES: dict[str, Schema] = {
    "text": _TEXT,
    "keys": {"type": "object"},
    "variables": {
        "type": "object",
        "additionalProperties": {"type": ["string", "number", "boolean", "null"]},
    },
    "boolean": _BOOLEAN,
    "boolean-or-auto": _any_of(_defined("boolean"), _in_any_spelling("auto")),
    "count": _COUNT,
    "count-or-auto": _any_of(_defined("count"), _in_any_spelling("auto")),
    "count-or-zero": _any_of({"type": "integer", "minimum": 0}, _WRITTEN_COUNT),
    "time": _any_of({"type": "number", "minimum": 0}, _matching(rf"{_NUMBER}|(?:{_NUMBER} *[a-zA-Zµμ]+ *)+")),
    "size": _any_of({"type": "number", "minimum": 10**6}, _matching(rf"{_NUMBER} *[kmgtKMGT]?[iI]?[bB]?")),
    "command": _COMMAND,
    "steps": _any_of(_TEXT, _list_of(_COMMAND)),
    "game": _in_any_spelling(*games.NAMES),
    "house-bot": _in_any_spelling(*HOUSE_BOTS),
    "bot": _any_of({"enum": list(HOUSE_BOTS)}, _TEXT, _defined("ListedBotForm")),
}
_SHORT_FORMS: dict[str, Schema] = {
    "GameForm": _defined("game"),
    "ScheduleForm": _in_any_spelling("round-robin"),
    "ListenForm": {"type": ["string", "integer"]},
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def function_plain_schema(self, schema: Any) -> Schema:
        return {"shape": schema["metadata"]["shape"]}

    def function_before_schema(self, schema: Any) -> Schema:
        """A list from `one_or_more`."""
        several = self.generate_inner(schema["schema"])
        return _any_of(several, several["items"])

    def function_wrap_schema(self, schema: Any) -> Schema:
        """A form."""
        about: Schema = schema["metadata"]["about"]
        return about | self.generate_inner(schema["schema"]) | {"additionalProperties": False}

    def typed_dict_field_schema(self, schema: Any) -> Schema:
        about: Schema = schema["metadata"]["about"]
        accepted = self.generate_inner(schema["schema"])
        return about | (accepted if schema["required"] else _any_of(accepted, {"type": "null"}))


def generate() -> str:
    """The text of config.schema.json."""
    forms = (ConfigForm, BotForm, ListedBotForm)
    _, generated = _Generator().generate_definitions([(form, "validation", form.reader()) for form in forms])
    definitions = _with_shapes(generated)
    definitions["GameForm"]["allOf"] = [_rules_of(games.get(name)) for name in games.NAMES]
    no_settings = {"^round[-_ ]?robin$": {"type": ["null", "object"], "maxProperties": 0}}
    definitions["ScheduleForm"] |= {"minProperties": 1, "maxProperties": 1, "patternProperties": no_settings}
    for name, short_form in _SHORT_FORMS.items():
        definitions[name] = _any_of(short_form, definitions[name])
    schema = {"$schema": _Generator.schema_dialect, **_defined("ConfigForm"), "$defs": definitions | _SHAPES}
    return json.dumps(schema, indent=1) + "\n"


def _with_shapes(part: Any) -> Any:
    """pydantic refuses a reference to what it has not defined, so those to shapes are put in afterwards."""
    if isinstance(part, list):
        return [_with_shapes(item) for item in part]
    if not isinstance(part, dict):
        return part
    rest = {key: _with_shapes(value) for key, value in part.items() if key != "shape"}
    return _defined(part["shape"]) | rest if "shape" in part else rest


def _rules_of(game: Engine) -> Schema:
    options = {key: _values_of(option) | {"description": option.help} for key, option in game.options.items()}
    players = {"minimum": game.players[0], "maximum": game.players[-1]}
    rules = {"properties": options, "additionalProperties": False}
    return {
        "if": {"properties": {"game": _in_any_spelling(game.name)}, "required": ["game"]},
        "then": {"properties": {"players": players, "rules": rules}},
    }


def _values_of(option: Option) -> Schema:
    if option.choices:
        accepted = _in_any_spelling(*option.choices)
    elif isinstance(option.default, bool):
        accepted = _defined("boolean")
    else:
        number = _defined("count-or-zero") | {"minimum": option.numbers[0], "maximum": option.numbers[-1]}
        accepted = _any_of(_list_of(number) | {"maxItems": option.max_length}, number, _matching("[0-9, ]*"))
    return _any_of(accepted, {"type": "null"}) | {"default": option.default}


if __name__ == "__main__":
    print(generate(), end="")
