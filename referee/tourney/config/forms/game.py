"""Defines the keys of a game entry."""

from typing import Annotated

from pydantic import ConfigDict, Field

from tourney import _values
from tourney.config.base_form import NULL, Form, optional
from tourney.config.field_types import (
    BOOLEAN,
    TEXT,
    Name,
    ReadBy,
    Rules,
    Schema,
    StartField,
    Weight,
    any_of,
    in_any_spelling,
    list_of,
    matching,
    one_of,
    read_path,
    whole,
)
from tourney.engine import registry as games
from tourney.engine.base import Option
from tourney.model import RATED_BY, RatedBy

MAX_GAMES = 100


def _add_each_games_rules(schema: Schema) -> None:
    schema["allOf"] = []
    for game in map(games.get, games.NAMES):
        options = {name: _option_schema(option) for name, option in game.options.items()}
        players = {"minimum": game.players[0], "maximum": game.players[-1]}
        rules = {"properties": options, "additionalProperties": False}
        is_this_game = {"properties": {"game": in_any_spelling(game.name)}, "required": ["game"]}
        schema["allOf"].append(
            {"if": is_this_game, "then": {"properties": {"players": players, "rules": rules}}}
        )


def _option_schema(option: Option) -> Schema:
    if option.choices:
        accepted = in_any_spelling(*option.choices)
    elif option.numbers:
        number = whole(option.numbers[0], option.numbers[-1]).schema
        accepted = any_of(list_of(number) | {"maxItems": option.max_length}, number, matching("[0-9, ]*"))
    else:
        accepted = BOOLEAN.schema if isinstance(option.default, bool) else {}
    return {"description": option.help, "default": option.default} | any_of(accepted, NULL)


def _read_game(value: object) -> str:
    return (
        read_path(value) if games.is_file_name(_values.text(value).strip()) else _values.text(value).strip()
    )


# Any text may be a plug-in's name. The list is for an editor to suggest.
_GAME = any_of({"enum": list(games.NAMES)}, TEXT)


class GameForm(Form):
    """A game, with its table size and rule options. It is rated by itself."""

    model_config = ConfigDict(json_schema_extra=_add_each_games_rules)
    example = "game: pickomino"
    short_form = _GAME

    game: Annotated[str, ReadBy(_read_game, _GAME)] = Field(
        description="`balloon-cup`, `pinata`, `pickomino`, a Python file, a plug-in or `openspiel:NAME`."
    )
    name: Name | None = optional(None, "A unique name for this entry. Default: the game's name.")
    players: Annotated[int | None, whole(0, 1000)] = optional(
        None, "The number of seats at a table. Default: the fewest that the game allows."
    )
    rules: Rules = optional(dict, "The game's rule options.")
    start: StartField = optional(
        None,
        "Where matches begin: positions, a pattern of position files, `{random_moves: N}` or "
        "`initial`. Default: random openings if the game has no chance, or else `initial`.",
    )
    rate: Annotated[RatedBy | None, one_of("way to rate", RATED_BY)] = optional(
        None, "`wins`, or `points` to rate bots by their mean points. Default: the game's choice."
    )
    weight: Weight = optional(1.0, "How much this entry counts in `tourney grades`.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"game": value} if isinstance(value, str) else value
