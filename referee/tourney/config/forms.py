"""The keys of a config and of a bot.yaml, as pydantic models. They also give the JSON Schema.

To add a key, add a field here. Its value reaches the field of the same name in model.py, if there is one.
"""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    ConfigDict,
    Field,
    GetPydanticSchema,
)
from pydantic_core import core_schema

from tourney import _values
from tourney._text import spelt_like
from tourney._values import BadValue, quoted
from tourney.config.base_form import NULL, Form, optional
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
from tourney.game import _registry as games
from tourney.game._engine import Option
from tourney.model import METHODS, Method

HOUSE_BOTS = ("random", "greedy", "planner", "expert")
SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss")
MAX_BOTS = 1000
MAX_GAMES = 100
MAX_MATCHES = 10**9
ANY_LOOPBACK_PORT = "127.0.0.1:0"

Matches = Annotated[int, whole(1, MAX_MATCHES)]


class LimitsForm(Form):
    """Limits on a bot's time, memory and faults."""

    example = "move: 1s"

    move: Time = optional(Limits.move, "The time for one move.")
    bank: TimeOrZero = optional(Limits.bank, "The overtime of a match.")
    end: TimeOrZero = optional(
        Limits.end, "The time for dealing with the end of a match, charged to no move."
    )
    startup: Time = optional(Limits.startup, "The time from a bot's start to its Hello.")
    build: Time = optional(Limits.build, "The time for a bot's build.")
    memory: Size = optional(Limits.memory, "For a process and its children.")
    processes: Annotated[int, whole(1, 10**6)] = optional(
        Limits.processes, "A bot's processes and threads in the sandbox."
    )
    open_matches: Annotated[int, whole(1, 10**5)] = optional(
        Limits.open_matches, "The most that a process plays at once; 1 turns batching off."
    )
    faults_in_a_row: Annotated[int, whole(0, MAX_MATCHES)] = optional(
        Limits.faults_in_a_row, "So many withdraw a bot from a game; 0 means never."
    )
    fresh_process: Boolean = optional(Limits.fresh_process, "Start the bot anew for each match.")
    size: Size = optional(Limits.size, "For all of a bot's files.")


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
    name: Name | None = optional(None, "A unique name for this entry; by default the game's.")
    players: Annotated[int | None, whole(0, 1000)] = optional(
        None, "The seats at a table; by default the fewest."
    )
    rules: Rules = optional(dict, "The game's rule options.")
    weight: Weight = optional(1.0, "How much it counts in `tourney grades`.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"game": value} if isinstance(value, str) else value


class BotForm(Form):
    """A bot. A bot.yaml holds these keys too."""

    example = "script: bot.py"

    name: Name | None = optional(None, "A unique name; by default that of its file, folder or house bot.")
    house: Annotated[str | None, ReadBy(_values.text, _HOUSE_BOT)] = optional(
        None, "A bot that comes with tourney, or with a custom game."
    )
    script: FilePath | None = optional(None, "A Python file.")
    python: FilePath | None = optional(
        None, "The interpreter or virtualenv for the script; by default tourney's own."
    )
    command: Command = optional((), "A program and its arguments.")
    remote: Boolean = optional(False, "The bot is not started, but connects by itself.")
    protocol: Annotated[str, one_of("protocol", ("grpc", "stdio"))] = optional(
        "grpc", "How it talks: by gRPC, or in lines on stdin and stdout."
    )
    dir: FilePath | None = optional(None, "The working directory. The other keys override its bot.yaml.")
    build: Build = optional((), "Commands to run once before play, one on each line.")
    env: Environment = optional(dict, "Environment variables.")
    params: Params = optional(dict, "Settings that the bot gets as JSON.")
    tune: Ranges = optional(
        dict, "For `tourney tune`, each param's range: LOW..HIGH, LOW..HIGH:log or a list."
    )
    games: Annotated[list[Name], OneOrMore(MAX_GAMES)] = optional(
        list, "The games that it plays; by default all."
    )
    files: Annotated[list[FilePath], OneOrMore(1000)] = optional(
        list, "Patterns of the files that its fingerprint covers."
    )
    limits: LimitsForm = optional(LimitsForm.model_construct, "Its own limits, on top of the tournament's.")
    max_processes: Annotated[int | None, whole(1, 10**6)] = optional(
        None, "The most copies of it that run at once."
    )


class ListedBotForm(BotForm):
    """A bot, or with `glob` all the bots that match a pattern."""

    short_form = _HOUSE_BOT

    glob: FilePath | None = optional(
        None, "A pattern of Python files and folders. The other keys hold for each."
    )
    names: Expression | None = optional(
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

    gauntlet: Annotated[list[Name], OneOrMore(MAX_BOTS)] = optional(
        list, "Only the tables with one of these bots."
    )
    sample: SampleForm | None = optional(None, "A balanced sample of all the tables.")
    swiss: SwissForm | None = optional(None, "Rounds in which bots of like standing meet.")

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
    short_form: ClassVar[Schema] = {"type": ["string", "integer"]}

    address: Address = optional(ANY_LOOPBACK_PORT, "HOST:PORT; port 0 is any.")
    certificate: FilePath | None = optional(
        None, "The TLS certificate chain, a PEM file. Needed beyond loopback."
    )
    key: FilePath | None = optional(None, "The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: Name | None = optional(None, "The tournament's name; by default the file's.")
    games: Annotated[list[GameForm], OneOrMore(MAX_GAMES)] = optional(list, "The games to play.")
    bots: Annotated[list[ListedBot], OneOrMore(MAX_BOTS)] = optional(
        list, "House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys."
    )
    schedule: ScheduleForm = optional(ScheduleForm.model_construct, "Which tables play; by default all.")
    matches: Matches = optional(Config.matches, "The matches of each table, rounded up to whole rotations.")
    seed: Annotated[int | None, whole(0, 2**128 - 1)] = optional(None, "Fixes the deals; by default random.")
    limits: LimitsForm = optional(LimitsForm.model_construct, "The limits of every bot.")
    workers: Annotated[int | None, or_auto(whole(1, 4096))] = optional(
        None, "Worker processes; auto is one a core."
    )
    luck: Annotated[bool | None, or_auto(BOOLEAN)] = optional(
        None, "Whether to measure the luck of each match."
    )
    method: Annotated[Method | None, one_of("method", METHODS)] = optional(
        None, "How to rate the results; `adjusted` measures luck and takes it out."
    )
    contest: Boolean = optional(False, "Close the ways to cheat, for bots that you do not trust.")
    sandbox: Boolean | None = optional(None, "Build and run bots in a sandbox; by default only in a contest.")
    build_network: Boolean = optional(False, "Give builds in the sandbox the network.")
    listen: ListenForm | None = optional(None, "Where remote bots connect.")


def _read_league_schedule(value: object) -> str:
    word = next(iter(value), "") if isinstance(value, dict) else value
    if kind := spelt_like(_values.text(word), ("adaptive", "round-robin")):
        return kind
    raise BadValue(f"A league's schedule is adaptive or round-robin, not {quoted(word)}.")


_LeagueSchedule = Annotated[Literal["adaptive", "round-robin"], ReadBy(_read_league_schedule, TEXT)]


class LeagueForm(ConfigForm):
    """A league."""

    example = "games: [pickomino]"

    schedule: _LeagueSchedule = optional(  # type: ignore[assignment]
        "adaptive", "Whether the league chooses its matches, or every table plays `matches`."
    )
    anchor: Name | None = optional(
        None, "The bot whose rating is held fixed; by default planner, or the first."
    )
