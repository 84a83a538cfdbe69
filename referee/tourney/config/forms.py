"""The keys of a config and of a bot.yaml. These models check what is written and generate the JSON Schema."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import CoreSchema, core_schema

from tourney import games
from tourney._errors import InputError
from tourney.config import command_lines, values
from tourney.config.command_lines import Words
from tourney.config.model import Config, Limits
from tourney.config.places import Place, Refusal, shown, unknown

HOUSE_BOTS = ("random", "greedy", "planner", "expert")
SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss")
MAX_BOTS = 1000
MAX_GAMES = 100
MAX_MATCHES = 10**9
MAX_ROUNDS = 1000
_MAX_ERRORS = 10


@dataclass(frozen=True)
class Reads:
    """An annotation: a function reads the value, and `shape` says what the JSON Schema accepts for it."""

    read: Callable[[Any], Any]
    shape: str

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        return {"shape": self.shape}


@dataclass(frozen=True)
class OneOrMore:
    """An annotation of a list: its brackets may be left out round a single item."""

    most: int

    def listed(self, value: object) -> list[object]:
        items = value if isinstance(value, list) else [value]
        if not 0 < len(items) <= self.most:
            raise Refusal(f"Expected 1 to {self.most:,} items, not {len(items):,}.")
        return items

    def __get_pydantic_core_schema__(self, kind: object, schema_of: Any) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.listed, schema_of(kind))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, describe: Any) -> dict[str, Any]:
        several = describe(schema)
        return {"anyOf": [several | {"minItems": 1, "maxItems": self.most}, several["items"]]}


def _whole(least: int, most: int) -> Reads:
    return Reads(partial(values.whole, least=least, most=most), "count" if least else "count or zero")


def _one_of(kind: str, choices: tuple[str, ...]) -> Reads:
    return Reads(partial(values.choice, kind=kind, choices=choices), kind)


def _or_auto(reads: Reads) -> Reads:
    return Reads(lambda value: None if values.is_auto(value) else reads.read(value), f"{reads.shape} or auto")


def _key(help: str, default: object = None) -> Any:
    return Field(default, description=help)


_BOOLEAN = Reads(values.boolean, "boolean")
Boolean = Annotated[bool, _BOOLEAN]
Name = Annotated[str, Reads(values.name, "text")]
Names = Annotated[list[Name], OneOrMore(MAX_BOTS)]
PathText = Annotated[str, Reads(values.path, "text")]
Seconds = Annotated[float, Reads(values.seconds, "time")]
Matches = Annotated[int, _whole(1, MAX_MATCHES)]


class Form(BaseModel):
    """A set of keys. A key with no value counts as left out, and `model_fields_set` holds the others."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    example: ClassVar[str]

    @classmethod
    def read(cls, place: Place) -> Self:
        try:
            return cls.model_validate(place.value)
        except ValidationError as error:
            lines = [str(_explained(detail, place)) for detail in error.errors()[:_MAX_ERRORS]]
            raise InputError("\n".join(dict.fromkeys(lines))) from None

    @classmethod
    def long_form(cls, value: object) -> object:
        """The keys that a short form stands for."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> dict[str, Any]:
        given = values.keys(cls.long_form(value), cls.example)
        for key in given:
            if key not in cls.model_fields:
                raise Refusal(unknown("key", key, cls.model_fields), key)
        return {key: part for key, part in given.items() if not _is_left_out(key, part)}

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self if key in self.model_fields_set}


def _is_left_out(key: str, value: Any) -> bool:
    is_called_null = key == "name" and isinstance(value, str) and value.isalpha()
    return values.is_null(value) and not is_called_null


def _explained(detail: Any, place: Place) -> InputError:
    steps = detail["loc"]
    if detail["type"] == "missing":
        return place.error(f"The key {shown(steps[-1])} is missing or empty. Give it a value.", *steps)
    cause = detail.get("ctx", {}).get("error", detail["msg"])
    return place.error(str(cause), *steps, *getattr(cause, "steps", ()))


class LimitsForm(Form):
    """Limits on a bot's time, memory and faults."""

    example = "move: 1s"

    move: Seconds = _key("The time for one move.", Limits.move)
    bank: Annotated[float, Reads(partial(values.seconds, may_be_zero=True), "time")] = _key(
        "The overtime for a whole match.", Limits.bank
    )
    startup: Seconds = _key("The time from a bot's start to its Hello.", Limits.startup)
    build: Seconds = _key("The time for a bot's build.", Limits.build)
    memory: Annotated[int, Reads(values.memory, "size")] = _key(
        "The memory of a bot's process and its children.", Limits.memory
    )
    processes: Annotated[int, _whole(1, 10**6)] = _key(
        "The processes and threads of a bot in the sandbox.", Limits.processes
    )
    open_matches: Annotated[int, _whole(1, 10**5)] = _key(
        "The matches that a process plays at once; 1 turns batching off.", Limits.open_matches
    )
    faults_in_a_row: Annotated[int, _whole(0, MAX_MATCHES)] = _key(
        "So many faulty matches in a row withdraw a bot from a game; 0 means never.", Limits.faults_in_a_row
    )


class GameForm(Form):
    """A game, with its table size and rule options. It is rated by itself."""

    example = "game: pickomino"

    game: Annotated[str, _one_of("game", games.NAMES)] = _key("The game.", ...)
    name: Name | None = _key("A unique name for this entry; by default the game's.")
    players: Annotated[int, _whole(0, 1000)] = _key("The seats at a table.", 2)
    rules: Annotated[dict[str, Any], Reads(partial(values.keys, example="option: value"), "keys")] = _key(
        "The game's rule options.", {}
    )

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"game": value} if isinstance(value, str) else value


class BotForm(Form):
    """A bot. A bot.yaml holds these keys too."""

    example = "script: bot.py"

    name: Name | None = _key("A unique name; by default that of its file, folder or house bot.")
    house: Annotated[str, _one_of("house bot", HOUSE_BOTS)] | None = _key("A bot that comes with tourney.")
    script: PathText | None = _key("A Python file.")
    python: PathText | None = _key("The interpreter or virtualenv for the script; by default tourney's own.")
    command: Annotated[Words, Reads(command_lines.command, "command")] = _key(
        "The program and its arguments. No shell runs it.", ()
    )
    remote: Boolean = _key("The bot is not started, but connects by itself.", False)
    dir: PathText | None = _key("The working directory. The other keys override its bot.yaml.")
    build: Annotated[tuple[Words, ...], Reads(command_lines.build_steps, "steps")] = _key(
        "Commands to run once before play, one on each line.", ()
    )
    env: Annotated[dict[str, str], Reads(values.environment, "variables")] = _key("Its environment.", {})
    params: Annotated[dict[str, Any], Reads(values.params, "keys")] = _key(
        "Settings that the bot gets as JSON.", {}
    )
    games: Names | None = _key("The games or game entries that it plays; by default all.")
    files: Annotated[list[PathText], OneOrMore(1000)] | None = _key(
        "Patterns, relative to its folder, of the files that its fingerprint covers."
    )
    limits: LimitsForm | None = _key("Its own limits, on top of the tournament's.")
    max_processes: Annotated[int, _whole(1, 10**6)] | None = _key("The most copies of it that run at once.")


class ListedBotForm(BotForm):
    """A bot, or with `glob` all the bots that match a pattern."""

    glob: PathText | None = _key("A pattern of Python files and folders. The other keys hold for each.")


class SampleForm(Form):
    """A balanced sample of all the tables."""

    example = "matches_per_bot: 500"

    matches_per_bot: Matches = _key("The matches of each bot in each game, rounded up.", ...)


class SwissForm(Form):
    """Rounds in which bots of like standing meet."""

    example = "rounds: 9"

    rounds: Annotated[int, _whole(1, MAX_ROUNDS)] = _key("The number of rounds.", ...)


class ScheduleForm(Form):
    """Which tables play. Give one key."""

    example = "swiss: {rounds: 9}"

    gauntlet: Names | None = _key("Only the tables that seat one of these bots.")
    sample: SampleForm | None = _key("A balanced sample of all the tables.")
    swiss: SwissForm | None = _key("Rounds in which bots of like standing meet.")

    @classmethod
    def long_form(cls, value: object) -> object:
        if isinstance(value, dict) and len(value) != 1:
            raise Refusal(f"Give one schedule of: {', '.join(SCHEDULES)}.")
        word, settings = next(iter(value.items())) if isinstance(value, dict) else (value, "")
        kind = values.choice(word, "schedule", SCHEDULES)
        is_bare = not settings or values.is_null(settings)
        if kind == "round-robin":
            if not is_bare:
                raise Refusal("A round robin has no settings. Write `schedule: round-robin`.")
            return {}
        if is_bare:
            examples = {"gauntlet": "[mine]", "sample": "{matches_per_bot: 500}", "swiss": "{rounds: 9}"}
            raise Refusal(f"This schedule needs settings, as in `schedule: {{{kind}: {examples[kind]}}}`.")
        return {kind: settings}


def _address(value: object) -> str:
    found = re.fullmatch(r"(?:(\[[0-9a-fA-F:.]+\]|[\w.-]+):)?([0-9]{1,5})", values.text(value).strip())
    if not found or int(found[2]) > 65535:
        raise Refusal(f"Expected HOST:PORT, such as 127.0.0.1:7000 or [::1]:7000, not {shown(value)}.")
    return f"{found[1] or '127.0.0.1'}:{int(found[2])}"


class ListenForm(Form):
    """Where remote bots connect."""

    example = "address: 127.0.0.1:7000"

    address: Annotated[str, Reads(_address, "text")] = _key("HOST:PORT; port 0 is any.", "127.0.0.1:0")
    certificate: PathText | None = _key("The TLS certificate chain, a PEM file. Needed beyond loopback.")
    key: PathText | None = _key("The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


def _listed_bot(value: object) -> object:
    """Text is kept for later: whether it is a house bot, a file or a pattern depends on the disk."""
    return values.path(value) if isinstance(value, str) else ListedBotForm.model_validate(value)


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: Name | None = _key("The tournament's name; by default the file's.")
    games: Annotated[list[GameForm], OneOrMore(MAX_GAMES)] = _key("The games to play.", [])
    bots: Annotated[list[Annotated[str | ListedBotForm, Reads(_listed_bot, "bot")]], OneOrMore(MAX_BOTS)] = (
        _key("House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys.", [])
    )
    schedule: ScheduleForm | None = _key("Which tables play; by default round-robin.")
    matches: Matches = _key("The matches of each table, rounded up to whole rotations.", Config.matches)
    seed: Annotated[int, _whole(0, 2**128 - 1)] | None = _key("Fixes the deals; by default random.")
    limits: LimitsForm | None = _key("The limits of every bot.")
    workers: Annotated[int | None, _or_auto(_whole(1, 4096))] = _key("Worker processes; auto is one a core.")
    luck: Annotated[bool | None, _or_auto(_BOOLEAN)] = _key("Whether to measure the luck of each match.")
    contest: Boolean = _key("Close the ways to cheat, for bots that you do not trust.", False)
    sandbox: Boolean | None = _key("Build and run bots in a sandbox; by default only in a contest.")
    build_network: Boolean = _key("Give builds in the sandbox the network.", False)
    listen: ListenForm | None = _key("Where remote bots connect.")
