"""The keys of a config and of a bot.yaml, as pydantic models. They also give the JSON Schema.

To add a key, add a field here. Its value reaches the field of the same name in model.py, if there is one.
"""

from copy import deepcopy
from dataclasses import fields
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from tourney import _values
from tourney._errors import InputError
from tourney._text import spelt_like, unknown
from tourney._values import BadValue, quoted
from tourney.config.field_types import (
    BOOLEAN,
    TEXT,
    Address,
    Boolean,
    Build,
    Command,
    Environment,
    Expression,
    FilePath,
    Name,
    OneOrMore,
    Params,
    Ranges,
    ReadBy,
    Rules,
    Schema,
    Size,
    Time,
    TimeOrZero,
    Weight,
    any_of,
    in_any_spelling,
    list_of,
    matching,
    one_of,
    or_auto,
    read_path,
    whole,
)
from tourney.config.model import Config, Limits
from tourney.config.places import Place
from tourney.game import _registry as games
from tourney.game._engine import Option
from tourney.model import METHODS, Method

HOUSE_BOTS = ("random", "greedy", "planner", "expert")
SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss")
MAX_BOTS = 1000
MAX_GAMES = 100
MAX_MATCHES = 10**9
ANY_LOOPBACK_PORT = "127.0.0.1:0"
_MAX_ERRORS = 10
_NULL = {"type": "null"}

Matches = Annotated[int, whole(1, MAX_MATCHES)]


def _key(default: Any, description: str) -> Any:
    """A field with a default, which is made anew for each form if it is a function."""
    if callable(default):
        return Field(default_factory=default, description=description)
    return Field(default, description=description)


class Form(BaseModel):
    """A set of keys as the user wrote them. A key without a value counts as left out."""

    # Most commands need only one of the validators, so each is built when it is first used.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    example: ClassVar[str]
    """Shown when something else stands where these keys should."""
    short_form: ClassVar[Schema | None] = None
    """The JSON Schema of what may stand in place of the keys."""

    @classmethod
    def read(cls, place: Place) -> Self:
        """Raises InputError, with a line for each wrong value."""
        try:
            return cls.model_validate(place.value)
        except ValidationError as error:
            lines = [str(_explained(detail, place)) for detail in error.errors()[:_MAX_ERRORS]]
            raise InputError("\n".join(dict.fromkeys(lines))) from None

    @property
    def given(self) -> dict[str, Any]:
        """The keys that were written, with their values."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def given_for(self, dataclass: type) -> dict[str, Any]:
        """The written keys that are also fields of the dataclass."""
        names = {field.name for field in fields(dataclass)}
        return {name: value for name, value in self.given.items() if name in names}

    @classmethod
    def long_form(cls, value: object) -> object:
        """The keys that a short form stands for."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _keys_with_values(cls, value: object) -> dict[str, Any]:
        written = _values.mapping(cls.long_form(value), cls.example)
        for name in written:
            if name not in cls.model_fields:
                raise BadValue(unknown("key", name, cls.model_fields), name)
        return {name: part for name, part in written.items() if not _is_left_out(name, part)}

    @classmethod
    def __get_pydantic_json_schema__(cls, core: CoreSchema, handler: GetJsonSchemaHandler) -> Schema:
        schema = handler.resolve_ref_schema(handler(core))
        for name, field in cls.model_fields.items():
            accepted = schema["properties"][name]
            accepted = {
                word: part
                for word, part in accepted.items()
                if word not in ("title", "default", "description")
            }
            if not field.is_required() and _NULL not in accepted.get("anyOf", ()):
                accepted = any_of(accepted, _NULL)
            default = {"default": field.default} if isinstance(field.default, int | float | str) else {}
            schema["properties"][name] = {"description": field.description, **default, **accepted}
        return any_of(deepcopy(cls.short_form), schema) if cls.short_form else schema


def _is_left_out(name: str, value: Any) -> bool:
    is_called_null = name == "name" and isinstance(value, str) and value.isalpha()
    return _values.is_null(value) and not is_called_null


def _explained(detail: ErrorDetails, place: Place) -> InputError:
    steps = detail["loc"]
    if detail["type"] == "missing":
        return place.error(f"The key {quoted(steps[-1])} is missing or empty. Give it a value.", *steps)
    cause = detail.get("ctx", {}).get("error", detail["msg"])
    return place.error(str(cause), *steps, *getattr(cause, "steps", ()))


class LimitsForm(Form):
    """Limits on a bot's time, memory and faults."""

    example = "move: 1s"

    move: Time = _key(Limits.move, "The time for one move.")
    bank: TimeOrZero = _key(Limits.bank, "The overtime of a match.")
    end: TimeOrZero = _key(Limits.end, "The time for dealing with the end of a match, charged to no move.")
    startup: Time = _key(Limits.startup, "The time from a bot's start to its Hello.")
    build: Time = _key(Limits.build, "The time for a bot's build.")
    memory: Size = _key(Limits.memory, "For a process and its children.")
    processes: Annotated[int, whole(1, 10**6)] = _key(
        Limits.processes, "A bot's processes and threads in the sandbox."
    )
    open_matches: Annotated[int, whole(1, 10**5)] = _key(
        Limits.open_matches, "The most that a process plays at once; 1 turns batching off."
    )
    faults_in_a_row: Annotated[int, whole(0, MAX_MATCHES)] = _key(
        Limits.faults_in_a_row, "So many withdraw a bot from a game; 0 means never."
    )
    fresh_process: Boolean = _key(Limits.fresh_process, "Start the bot anew for each match.")
    size: Size = _key(Limits.size, "For all of a bot's files.")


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
    return {"description": option.help, "default": option.default} | any_of(accepted, _NULL)


def _read_game(value: object) -> str:
    return (
        read_path(value) if games.is_file_name(_values.text(value).strip()) else _values.text(value).strip()
    )


# Any text may be a plug-in's name or a custom game's house bot. The lists are for an editor to suggest.
_GAME = any_of({"enum": list(games.NAMES)}, TEXT)
_HOUSE_BOT = any_of({"enum": list(HOUSE_BOTS)}, TEXT)


class GameForm(Form):
    """A game, with its table size and rule options. It is rated by itself."""

    model_config = ConfigDict(json_schema_extra=_add_each_games_rules)
    example = "game: pickomino"
    short_form = _GAME

    game: Annotated[str, ReadBy(_read_game, _GAME)] = Field(
        description="A built-in or installed game, a Python file, or openspiel:NAME."
    )
    name: Name | None = _key(None, "A unique name for this entry; by default the game's.")
    players: Annotated[int | None, whole(0, 1000)] = _key(
        None, "The seats at a table; by default the fewest."
    )
    rules: Rules = _key(dict, "The game's rule options.")
    weight: Weight = _key(1.0, "How much it counts in `tourney grades`.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"game": value} if isinstance(value, str) else value


class BotForm(Form):
    """A bot. A bot.yaml holds these keys too."""

    example = "script: bot.py"

    name: Name | None = _key(None, "A unique name; by default that of its file, folder or house bot.")
    house: Annotated[str | None, ReadBy(_values.text, _HOUSE_BOT)] = _key(
        None, "A bot that comes with tourney, or with a custom game."
    )
    script: FilePath | None = _key(None, "A Python file.")
    python: FilePath | None = _key(
        None, "The interpreter or virtualenv for the script; by default tourney's own."
    )
    command: Command = _key((), "A program and its arguments.")
    remote: Boolean = _key(False, "The bot is not started, but connects by itself.")
    protocol: Annotated[str, one_of("protocol", ("grpc", "stdio"))] = _key(
        "grpc", "How it talks: by gRPC, or in lines on stdin and stdout."
    )
    dir: FilePath | None = _key(None, "The working directory. The other keys override its bot.yaml.")
    build: Build = _key((), "Commands to run once before play, one on each line.")
    env: Environment = _key(dict, "Environment variables.")
    params: Params = _key(dict, "Settings that the bot gets as JSON.")
    tune: Ranges = _key(dict, "For `tourney tune`, each param's range: LOW..HIGH, LOW..HIGH:log or a list.")
    games: Annotated[list[Name], OneOrMore(MAX_GAMES)] = _key(
        list, "The games that it plays; by default all."
    )
    files: Annotated[list[FilePath], OneOrMore(1000)] = _key(
        list, "Patterns of the files that its fingerprint covers."
    )
    limits: LimitsForm = _key(LimitsForm.model_construct, "Its own limits, on top of the tournament's.")
    max_processes: Annotated[int | None, whole(1, 10**6)] = _key(
        None, "The most copies of it that run at once."
    )


class ListedBotForm(BotForm):
    """A bot, or with `glob` all the bots that match a pattern."""

    short_form = _HOUSE_BOT

    glob: FilePath | None = _key(None, "A pattern of Python files and folders. The other keys hold for each.")
    names: Expression | None = _key(
        None, "With `glob`, a regular expression whose first group finds the bot's name in a file's."
    )


def _word_or_keys(value: object, read_keys: core_schema.ValidatorFunctionWrapHandler) -> Any:
    """A word is kept for later, since the disk decides whether it is a house bot, a file or a pattern."""
    return read_path(value) if isinstance(value, str) else read_keys(value)


ListedBot = Annotated[
    str | ListedBotForm,
    GetPydanticSchema(
        lambda _, handler: core_schema.no_info_wrap_validator_function(_word_or_keys, handler(ListedBotForm))
    ),
]


class SampleForm(Form):
    """A balanced sample of all the tables."""

    example = "matches_per_bot: 500"

    matches_per_bot: Matches = Field(description="The matches of each bot in each game, rounded up.")


class SwissForm(Form):
    """Rounds in which bots of like standing meet."""

    example = "rounds: 9"

    rounds: Annotated[int, whole(1, 1000)] = Field(description="The number of rounds.")


class ScheduleForm(Form):
    """Which tables play. Give one key."""

    model_config = ConfigDict(
        json_schema_extra={
            "minProperties": 1,
            "maxProperties": 1,
            "patternProperties": {"^round[-_ ]?robin$": {"type": ["null", "object"], "maxProperties": 0}},
        }
    )
    example = "swiss: {rounds: 9}"
    short_form = in_any_spelling("round-robin")

    gauntlet: Annotated[list[Name], OneOrMore(MAX_BOTS)] = _key(
        list, "Only the tables with one of these bots."
    )
    sample: SampleForm | None = _key(None, "A balanced sample of all the tables.")
    swiss: SwissForm | None = _key(None, "Rounds in which bots of like standing meet.")

    @classmethod
    def long_form(cls, value: object) -> object:
        if isinstance(value, list) or (isinstance(value, dict) and len(value) != 1):
            raise BadValue(f"Give one schedule of: {', '.join(SCHEDULES)}.")
        word, settings = next(iter(value.items())) if isinstance(value, dict) else (value, "")
        kind = _values.choice(word, "schedule", SCHEDULES)
        is_bare = not settings or _values.is_null(settings)
        if kind == "round-robin":
            if not is_bare:
                raise BadValue("A round robin has no settings. Write `schedule: round-robin`.")
            return {}
        if is_bare:
            examples = {"gauntlet": "[mine]", "sample": "{matches_per_bot: 500}", "swiss": "{rounds: 9}"}
            raise BadValue(f"This schedule needs settings, as in `schedule: {{{kind}: {examples[kind]}}}`.")
        return {kind: settings}


class ListenForm(Form):
    """Where remote bots connect."""

    example = "address: 127.0.0.1:7000"
    short_form = {"type": ["string", "integer"]}

    address: Address = _key(ANY_LOOPBACK_PORT, "HOST:PORT; port 0 is any.")
    certificate: FilePath | None = _key(
        None, "The TLS certificate chain, a PEM file. Needed beyond loopback."
    )
    key: FilePath | None = _key(None, "The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: Name | None = _key(None, "The tournament's name; by default the file's.")
    games: Annotated[list[GameForm], OneOrMore(MAX_GAMES)] = _key(list, "The games to play.")
    bots: Annotated[list[ListedBot], OneOrMore(MAX_BOTS)] = _key(
        list, "House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys."
    )
    schedule: ScheduleForm = _key(ScheduleForm.model_construct, "Which tables play; by default all.")
    matches: Matches = _key(Config.matches, "The matches of each table, rounded up to whole rotations.")
    seed: Annotated[int | None, whole(0, 2**128 - 1)] = _key(None, "Fixes the deals; by default random.")
    limits: LimitsForm = _key(LimitsForm.model_construct, "The limits of every bot.")
    workers: Annotated[int | None, or_auto(whole(1, 4096))] = _key(
        None, "Worker processes; auto is one a core."
    )
    luck: Annotated[bool | None, or_auto(BOOLEAN)] = _key(None, "Whether to measure the luck of each match.")
    method: Annotated[Method | None, one_of("method", METHODS)] = _key(
        None, "How to rate the results; `adjusted` measures luck and takes it out."
    )
    contest: Boolean = _key(False, "Close the ways to cheat, for bots that you do not trust.")
    sandbox: Boolean | None = _key(None, "Build and run bots in a sandbox; by default only in a contest.")
    build_network: Boolean = _key(False, "Give builds in the sandbox the network.")
    listen: ListenForm | None = _key(None, "Where remote bots connect.")


def _read_league_schedule(value: object) -> str:
    word = next(iter(value), "") if isinstance(value, dict) else value
    if kind := spelt_like(_values.text(word), ("adaptive", "round-robin")):
        return kind
    raise BadValue(f"A league's schedule is adaptive or round-robin, not {quoted(word)}.")


_LeagueSchedule = Annotated[Literal["adaptive", "round-robin"], ReadBy(_read_league_schedule, TEXT)]


class LeagueForm(ConfigForm):
    """A league."""

    example = "games: [pickomino]"

    schedule: _LeagueSchedule = _key(  # type: ignore[assignment]
        "adaptive", "Whether the league chooses its matches, or every table plays `matches`."
    )
    anchor: Name | None = _key(None, "The bot whose rating is held fixed; by default planner, or the first.")
