"""Defines the keys of a bot and of its limits, in a config or in a bot.yaml."""

from typing import Annotated, Any

from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from tourney import _values
from tourney.config.base_form import Form, optional
from tourney.config.field_types import (
    MAX_MATCHES,
    TEXT,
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
    Size,
    Time,
    TimeOrZero,
    any_of,
    one_of,
    read_path,
    whole,
)
from tourney.config.forms.game import MAX_GAMES
from tourney.config.model import Limits

PLATFORMS = ("moodle", "canvas", "blackboard", "gradescope", "none")
HOUSE_BOTS = ("random", "greedy", "planner", "expert")
MAX_BOTS = 1000

# Any text may be a custom game's house bot. The list is for an editor to suggest.
_HOUSE_BOT = any_of({"enum": list(HOUSE_BOTS)}, TEXT)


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
