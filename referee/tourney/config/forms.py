"""The keys of a config and of a bot.yaml. These forms check what is written, and generate the JSON Schema."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic_core import CoreSchema

from tourney.config import command_lines, values
from tourney.config.command_lines import Words
from tourney.config.model import Config, Limits
from tourney.config.places import Refusal
from tourney.config.validation import Form, key, one_or_more, read_by
from tourney.game import _registry as games

HOUSE_BOTS = ("random", "greedy", "planner", "expert")
SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss")
MAX_BOTS = 1000
MAX_GAMES = 100
MAX_MATCHES = 10**9
ANY_LOOPBACK_PORT = "127.0.0.1:0"


def _whole(least: int, most: int) -> CoreSchema:
    return read_by(partial(values.whole, least=least, most=most), "count" if least else "count-or-zero")


def _one_of(kind: str, choices: tuple[str, ...]) -> CoreSchema:
    return read_by(partial(values.choice, kind=kind, choices=choices), kind.replace(" ", "-"))


def _or_auto(read: Callable[[Any], Any], shape: str) -> CoreSchema:
    def read_or_auto(value: object) -> Any:
        try:
            return None if values.is_auto(value) else read(value)
        except Refusal as refusal:
            raise Refusal(f"{refusal} It may also be auto.") from None

    return read_by(read_or_auto, f"{shape}-or-auto")


_BOOLEAN = read_by(values.boolean, "boolean")
_NAME = read_by(values.name, "text")
_PATH = read_by(values.path, "text")
_TIME = read_by(values.seconds, "time")
_MATCHES = _whole(1, MAX_MATCHES)


class LimitsForm(Form):
    """Limits on a bot's time, memory and faults."""

    example = "move: 1s"

    move: float = key(_TIME, "The time for one move.", Limits.move)
    bank: float = key(
        read_by(partial(values.seconds, may_be_zero=True), "time"), "The overtime of a match.", Limits.bank
    )
    startup: float = key(_TIME, "The time from a bot's start to its Hello.", Limits.startup)
    build: float = key(_TIME, "The time for a bot's build.", Limits.build)
    memory: int = key(read_by(values.memory, "size"), "For a process and its children.", Limits.memory)
    processes: int = key(_whole(1, 10**6), "A bot's processes and threads in the sandbox.", Limits.processes)
    open_matches: int = key(
        _whole(1, 10**5), "The most that a process plays at once; 1 turns batching off.", Limits.open_matches
    )
    faults_in_a_row: int = key(
        _whole(0, MAX_MATCHES), "So many withdraw a bot from a game; 0 means never.", Limits.faults_in_a_row
    )
    fresh_process: bool = key(_BOOLEAN, "Start the bot anew for each match.", Limits.fresh_process)
    size: int = key(read_by(values.memory, "size"), "For all of a bot's files.", Limits.size)


class GameForm(Form):
    """A game, with its table size and rule options. It is rated by itself."""

    example = "game: pickomino"

    game: str = key(_one_of("game", games.NAMES), "The game.", required=True)
    name: str | None = key(_NAME, "A unique name for this entry; by default the game's.")
    players: int = key(_whole(0, 1000), "The seats at a table.", 2)
    rules: dict[str, Any] = key(
        read_by(partial(values.keys, example="option: value"), "keys"), "The game's rule options.", {}
    )

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"game": value} if isinstance(value, str) else value


class BotForm(Form):
    """A bot. A bot.yaml holds these keys too."""

    example = "script: bot.py"

    name: str | None = key(_NAME, "A unique name; by default that of its file, folder or house bot.")
    house: str | None = key(_one_of("house bot", HOUSE_BOTS), "A bot that comes with tourney.")
    script: str | None = key(_PATH, "A Python file.")
    python: str | None = key(_PATH, "The interpreter or virtualenv for the script; by default tourney's own.")
    command: Words = key(read_by(command_lines.command, "command"), "A program and its arguments.", ())
    remote: bool = key(_BOOLEAN, "The bot is not started, but connects by itself.", False)
    dir: str | None = key(_PATH, "The working directory. The other keys override its bot.yaml.")
    build: tuple[Words, ...] = key(
        read_by(command_lines.build_steps, "steps"), "Commands to run once before play, one on each line.", ()
    )
    env: dict[str, str] = key(read_by(values.environment, "variables"), "Environment variables.", {})
    params: dict[str, Any] = key(read_by(values.params, "keys"), "Settings that the bot gets as JSON.", {})
    games: list[str] = key(one_or_more(_NAME, MAX_GAMES), "The games that it plays; by default all.", [])
    files: list[str] = key(one_or_more(_PATH, 1000), "Patterns of the files that its fingerprint covers.", [])
    limits: LimitsForm = key(LimitsForm.reader(), "Its own limits, on top of the tournament's.", LimitsForm())
    max_processes: int | None = key(_whole(1, 10**6), "The most copies of it that run at once.")


class ListedBotForm(BotForm):
    """A bot, or with `glob` all the bots that match a pattern."""

    glob: str | None = key(_PATH, "A pattern of Python files and folders. The other keys hold for each.")


class SampleForm(Form):
    """A balanced sample of all the tables."""

    example = "matches_per_bot: 500"

    matches_per_bot: int = key(_MATCHES, "The matches of each bot in each game, rounded up.", required=True)


class SwissForm(Form):
    """Rounds in which bots of like standing meet."""

    example = "rounds: 9"

    rounds: int = key(_whole(1, 1000), "The number of rounds.", required=True)


class ScheduleForm(Form):
    """Which tables play. Give one key."""

    example = "swiss: {rounds: 9}"

    gauntlet: list[str] = key(one_or_more(_NAME, MAX_BOTS), "Only the tables with one of these bots.", [])
    sample: SampleForm | None = key(SampleForm.reader(), "A balanced sample of all the tables.")
    swiss: SwissForm | None = key(SwissForm.reader(), "Rounds in which bots of like standing meet.")

    @classmethod
    def long_form(cls, value: object) -> object:
        if isinstance(value, list) or (isinstance(value, dict) and len(value) != 1):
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


class ListenForm(Form):
    """Where remote bots connect."""

    example = "address: 127.0.0.1:7000"

    address: str = key(read_by(values.address, "text"), "HOST:PORT; port 0 is any.", ANY_LOOPBACK_PORT)
    certificate: str | None = key(_PATH, "The TLS certificate chain, a PEM file. Needed beyond loopback.")
    key: str | None = key(_PATH, "The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


def _listed_bot(value: object) -> Any:
    """Text is kept for later: whether it is a house bot, a file or a pattern depends on the disk."""
    return values.path(value) if isinstance(value, str) else ListedBotForm.validator().validate_python(value)


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: str | None = key(_NAME, "The tournament's name; by default the file's.")
    games: list[GameForm] = key(one_or_more(GameForm.reader(), MAX_GAMES), "The games to play.", [])
    bots: list[str | ListedBotForm] = key(
        one_or_more(read_by(_listed_bot, "bot"), MAX_BOTS),
        "House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys.",
        [],
    )
    schedule: ScheduleForm = key(ScheduleForm.reader(), "Which tables play; by default all.", ScheduleForm())
    matches: int = key(_MATCHES, "The matches of each table, rounded up to whole rotations.", Config.matches)
    seed: int | None = key(_whole(0, 2**128 - 1), "Fixes the deals; by default random.")
    limits: LimitsForm = key(LimitsForm.reader(), "The limits of every bot.", LimitsForm())
    workers: int | None = key(
        _or_auto(partial(values.whole, least=1, most=4096), "count"), "Worker processes; auto is one a core."
    )
    luck: bool | None = key(_or_auto(values.boolean, "boolean"), "Whether to measure the luck of each match.")
    contest: bool = key(_BOOLEAN, "Close the ways to cheat, for bots that you do not trust.", False)
    sandbox: bool | None = key(_BOOLEAN, "Build and run bots in a sandbox; by default only in a contest.")
    build_network: bool = key(_BOOLEAN, "Give builds in the sandbox the network.", False)
    listen: ListenForm | None = key(ListenForm.reader(), "Where remote bots connect.")
