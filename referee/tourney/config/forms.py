"""Defines the keys of a config and of a bot.yaml, as pydantic models. They also give the JSON Schema.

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
    Deadline,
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
    StartField,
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
from tourney.engine import registry as games
from tourney.engine.base import Option
from tourney.model import METHODS, RATED_BY, Method, RatedBy

PLATFORMS = ("moodle", "canvas", "blackboard", "gradescope", "none")
HOUSE_BOTS = ("random", "greedy", "planner", "expert")
SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss", "knockout")
MAX_BOTS = 1000
MAX_GAMES = 100
MAX_MATCHES = 10**9
ANY_LOOPBACK_PORT = "127.0.0.1:0"

Matches = Annotated[int, whole(1, MAX_MATCHES)]


class LimitsForm(Form):
    """Limits on a bot's time, memory and faults."""

    example = "move: 1s"

    move: Time = optional(Limits.move, "The time for one move.")
    bank: TimeOrZero = optional(Limits.bank, "The overtime of a whole match. It may be 0.")
    end: TimeOrZero = optional(
        Limits.end, "The time for handling the end of a match, which is charged to no move. It may be 0."
    )
    startup: Time = optional(Limits.startup, "The time from a bot's start to its Hello.")
    build: Time = optional(Limits.build, "The time for a bot's build.")
    memory: Size = optional(Limits.memory, "The memory of a bot's process and its children.")
    processes: Annotated[int, whole(1, 10**6)] = optional(
        Limits.processes, "The number of a bot's processes and threads in the sandbox."
    )
    open_matches: Annotated[int, whole(1, 10**5)] = optional(
        Limits.open_matches, "The number of matches that one process plays at once. 1 turns batching off."
    )
    faults_in_a_row: Annotated[int, whole(0, MAX_MATCHES)] = optional(
        Limits.faults_in_a_row,
        "After this many faulty matches in a row, a bot is withdrawn from that game. 0 means never.",
    )
    fresh_process: Boolean = optional(
        Limits.fresh_process, "Start the bot anew for each match. Remote and attached bots are not restarted."
    )
    size: Size = optional(
        Limits.size, "The size of all of a bot's files, where tourney hashes, copies or unpacks them."
    )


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


class BotForm(Form):
    """A bot. A bot.yaml holds these keys too."""

    example = "script: bot.py"

    name: Name | None = optional(
        None,
        "A name that is unique in any letter case. Default: the name of the folder, script or house bot.",
    )
    house: Annotated[str | None, ReadBy(_values.text, _HOUSE_BOT)] = optional(
        None, "A bot that comes with tourney, or with a custom game."
    )
    script: FilePath | None = optional(None, "A Python file.")
    python: FilePath | None = optional(
        None,
        "The script's interpreter: a path, a virtualenv or a program on the PATH. It needs grpcio and"
        " protobuf. Default: tourney's own.",
    )
    command: Command = optional((), "A program and its arguments, as a string or a list of words.")
    remote: Boolean = optional(False, "`true` for a bot that connects by itself.")
    protocol: Annotated[str, one_of("protocol", ("grpc", "stdio"))] = optional(
        "grpc", "`grpc`, or `stdio` for a bot that talks in lines on stdin and stdout."
    )
    dir: FilePath | None = optional(
        None, "The working directory. Default: the script's folder, or else the config's."
    )
    build: Build = optional((), "Commands to run once before play, one on each line.")
    env: Environment = optional(dict, "Environment variables.")
    params: Params = optional(dict, "Settings that the bot gets as JSON, in `TOURNEY_PARAMS`.")
    tune: Ranges = optional(
        dict, "Each param's range for `tourney tune`: `LOW..HIGH`, `LOW..HIGH:log` or a list."
    )
    games: Annotated[list[Name], OneOrMore(MAX_GAMES)] = optional(
        list, "The game entries that the bot plays. A game's name stands for all its entries. Default: all."
    )
    files: Annotated[list[FilePath], OneOrMore(1000)] = optional(
        list,
        "Patterns, relative to `dir`, of files that always count towards the bot's version. A run "
        "then watches only these and the script for changes.",
    )
    limits: LimitsForm = optional(
        LimitsForm.model_construct, "The bot's own limits, on top of the tournament's."
    )
    max_processes: Annotated[int | None, whole(1, 10**6)] = optional(
        None, "The most processes of this bot that run at once."
    )
    sandbox: Boolean | None = optional(
        None,
        "`true` builds and runs this bot and its copies in the sandbox. `false` lifts that from a "
        "copy, except in the bot's own bot.yaml.",
    )


class ListedBotForm(BotForm):
    """A bot, or with `glob` all the bots that match a pattern."""

    short_form = _HOUSE_BOT

    glob: FilePath | None = optional(
        None, "A pattern of Python files and folders. The other keys hold for each match."
    )
    names: Expression | None = optional(
        None,
        "With `glob`, a regular expression. Its first group finds the bot's name in a file's name. "
        "Files that get one name form one entry.",
    )
    platform: Annotated[str | None, one_of("platform", PLATFORMS)] = optional(
        None,
        "With `glob`, the learning platform that named the files: `moodle`, `canvas`, `blackboard`, "
        "`gradescope` or `none`. Default: it is recognised.",
    )
    league: FilePath | None = optional(
        None, "A league's folder. It stands for each entrant's last working version, the best first."
    )
    top: Annotated[int | None, whole(1, MAX_BOTS)] = optional(
        None, "With `league`, the number of best entrants to take."
    )


def _word_or_keys(value: object, read_keys: core_schema.ValidatorFunctionWrapHandler) -> Any:
    """Read an item of `bots`, which is one word or a set of keys.

    A word is kept for later, since the disk decides whether it is a house bot, a file or a pattern.
    """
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
    short_form = in_any_spelling("round-robin", "knockout")

    gauntlet: Annotated[list[Name], OneOrMore(MAX_BOTS)] = optional(
        list, "Only the tables with one of these bots."
    )
    sample: SampleForm | None = optional(None, "A balanced sample of all the tables.")
    swiss: SwissForm | None = optional(None, "Rounds in which bots of like standing meet.")
    knockout: Boolean = optional(False, "Ties of two bots, whose winners go on. It needs no value.")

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
        if kind == "knockout" and is_bare:
            return {kind: _values.from_python(True)}
        if is_bare:
            examples = {"gauntlet": "[mine]", "sample": "{matches_per_bot: 500}", "swiss": "{rounds: 9}"}
            raise BadValue(f"This schedule needs settings, as in `schedule: {{{kind}: {examples[kind]}}}`.")
        return {kind: settings}


class ListenForm(Form):
    """Where remote bots connect."""

    example = "address: 127.0.0.1:7000"
    short_form: ClassVar[Schema] = {"type": ["string", "integer"]}

    address: Address = optional(
        ANY_LOOPBACK_PORT, "`HOST:PORT`, or a port of 127.0.0.1. Port 0 is any free port."
    )
    certificate: FilePath | None = optional(
        None, "The TLS certificate chain, a PEM file. An address beyond loopback needs it."
    )
    key: FilePath | None = optional(None, "The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: Name | None = optional(None, "The name of the run's folder and report. Default: the file's name.")
    games: Annotated[list[GameForm], OneOrMore(MAX_GAMES)] = optional(list, "The game entries to play.")
    bots: Annotated[list[ListedBot], OneOrMore(MAX_BOTS)] = optional(
        list, "House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys."
    )
    schedule: ScheduleForm = optional(
        ScheduleForm.model_construct, "Which tables play. Default: `round-robin`."
    )
    matches: Matches = optional(
        Config.matches,
        "The matches of each table, rounded up to whole seat rotations. In a Swiss it counts for each"
        " round. A sample ignores it.",
    )
    seed: Annotated[int | None, whole(0, 2**128 - 1)] = optional(
        None,
        "The seed that fixes the deals and the schedule, below 2^128. With untrusted bots it must be "
        "at least 2^64. Default: a random seed, which is stored.",
    )
    limits: LimitsForm = optional(LimitsForm.model_construct, "The limits of every bot.")
    workers: Annotated[int | None, or_auto(whole(1, 4096))] = optional(
        None, "The number of worker processes. Default: `auto`, which is one for each core."
    )
    luck: Annotated[bool | None, or_auto(BOOLEAN)] = optional(
        None,
        "Whether to measure each match's luck. Default: `auto`, which measures it where that saves time.",
    )
    method: Annotated[Method | None, one_of("method", METHODS)] = optional(
        None,
        "The rating method: `trueskill`, `adjusted`, `online` or `bradley-terry`. `adjusted` turns "
        "`luck` on. Default: `trueskill`.",
    )
    contest: Boolean = optional(False, "`true` closes the ways to cheat, for bots that you do not trust.")
    sandbox: Boolean | None = optional(
        None,
        "`true` builds and runs all bots in the sandbox. `false` also lifts it from copies of "
        "sandboxed bots. Default: on in a contest.",
    )
    build_network: Boolean = optional(False, "Let builds in the sandbox download from the web.")
    public_names: Boolean = optional(
        False, "Show the names that a platform gave on public pages, instead of aliases."
    )
    roster: FilePath | None = optional(
        None,
        "A CSV file of who may enter a contest. Its columns are `name`, and optionally `id`, `email` "
        "and `team`.",
    )
    deadline: Deadline | None = optional(
        None,
        "A contest's deadline with its time zone, such as `2027-03-01T17:00+09:00`. A later entry "
        "plays only after `tourney admit`.",
    )
    quota: Annotated[int, whole(1, 10_000)] = optional(
        Config.quota, "The most uploads of one entrant to `tourney serve` in 24 hours."
    )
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
        "adaptive",
        "With `adaptive` the league chooses its matches. With `round-robin` every table plays `matches`.",
    )
    anchor: Name | None = optional(
        None,
        "The version whose rating is held fixed. Default: `planner`, or else the first house bot, or "
        "else the first bot.",
    )
