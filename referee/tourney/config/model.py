"""Defines the data of a tournament once its config has been read, and the JSON in which a run stores it.

These are plain dataclasses, since workers hold them too and must not pay for importing pydantic.
"""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from tourney._errors import InputError
from tourney._stored import MALFORMED, from_json_value
from tourney.engine import registry as games
from tourney.model import Method, PointRange, RatedBy, Start

MOST_FILES = 50_000
MOST_LEVELS = 50
"""The limits on the folder of an untrusted bot, beside `limits.size`."""
LEAST_SECRET_SEED = 2**64
"""The smallest seed that counts as secret. A bot could find a smaller seed by trying them all."""
INSTALL = ("tourney-install", "requirements.txt")
"""The build step that installs an entry's requirements into its folder `LIBRARIES`."""
LIBRARIES = ".libraries"
PLAY_PREFIX = "play-"
"""The prefix of the name of a run in which a person plays."""
LATE_ATTEMPT = "@2"
"""The suffix that marks a late entry's name, if a download also has an earlier entry of that entrant."""


@dataclass(frozen=True)
class Limits:
    """The limits on a bot's time, memory and faults. Times are in seconds and sizes in bytes."""

    move: float = 1.0
    bank: float = 5.0
    startup: float = 30.0
    build: float = 900.0
    memory: int = 2_000_000_000
    processes: int = 256
    """The most processes and threads that one bot may have in a sandbox."""
    open_matches: int = 256
    faults_in_a_row: int = 10
    """The number of faults in a row that withdraws the bot from a game. With 0 it is never withdrawn."""
    fresh_process: bool = False
    """Whether the bot is started anew for each match."""
    size: int = 1_000_000_000
    """The most that a bot's files may hold in all."""
    end: float = 5.0
    """The time for dealing with the end of a match, which is charged to no move."""


@dataclass(frozen=True)
class GameEntry:
    """One game of a tournament, with its table size and rule options. Each entry is rated by itself."""

    name: str
    game: str
    players: int
    rules: Mapping[str, Any]
    """A value for every option of the game."""
    game_hash: str = ""
    """The hash that tells which version of a custom game this is. It is empty for a built-in game."""
    weight: float = 1.0
    """How much this entry counts in grades."""
    start: Start | None = None
    """Where the entry's matches begin. With None they begin at the initial position, and have no `Course`."""
    points: PointRange | None = None
    """The range of a seat's points if the entry is rated by points, and otherwise None."""

    @property
    def rate(self) -> RatedBy:
        return "points" if self.points else "wins"

    def __getstate__(self) -> dict[str, Any]:
        """Add the game's file to the pickled entry, so that any worker on any machine can play it."""
        return {**vars(self), "file": games.trusted_file(self.game_hash)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if file := state.pop("file"):
            games.trust(file)
        vars(self).update(state)


@dataclass(frozen=True)
class Receipt:
    """What is known of how an entry was handed in. All of it is private."""

    platform: str
    """The platform that named the entrant.

    It is "moodle", "canvas", "blackboard", "gradescope", "roster", or "other" for a platform that `names`
    describes. It is empty for an upload of an entrant that the organiser named.
    """
    id: str = ""
    """The platform's id of the student or group."""
    late: bool = False
    """Whether the platform marked the entry as late. Only Canvas has such a mark."""
    submitted: str = ""
    """When the entry was handed in, in ISO 8601, if the download says. Blackboard gives no time zone."""
    notes: tuple[str, ...] = ()
    """For an entry that was taken from a league, what the league's grades noted of how it was handed in."""

    def is_late(self, deadline: str) -> bool:
        """Tell whether the entry missed a deadline, if any. A bare time is in the deadline's zone."""
        if not (deadline and self.submitted):
            return bool(deadline) and self.late
        due, time = datetime.fromisoformat(deadline), datetime.fromisoformat(self.submitted)
        return self.late or time.replace(tzinfo=time.tzinfo or due.tzinfo) > due


@dataclass(frozen=True)
class Person:
    """A row of a contest's roster. All of it is private."""

    entrant: str
    """The name that their bot plays under, which the members of a team share."""
    name: str = ""
    id: str = ""
    email: str = ""
    team: str = ""


@dataclass(frozen=True)
class Bot:
    """One bot of a tournament, with all that is needed to build and start it.

    Exactly one of `house`, `script`, `command` and `remote` is set.
    """

    name: str
    dir: str = ""
    """The absolute working directory; empty for house and remote bots."""
    house: str | None = None
    script: str | None = None
    """The absolute path of the bot's Python file."""
    python: str | None = None
    """The absolute path of an interpreter, its symlink unresolved; None is tourney's own."""
    command: tuple[str, ...] = ()
    remote: bool = False
    protocol: Literal["grpc", "stdio"] = "grpc"
    build: tuple[tuple[str, ...], ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """For a param, the range that a tuning tries, as it is written."""
    games: tuple[str, ...] = ()
    """The names of the game entries that the bot plays."""
    files: tuple[str, ...] = ()
    """Patterns, relative to `dir`, of what its fingerprint covers; empty for the default."""
    limits: Limits = Limits()
    """The bot's limits: those of the tournament, with the bot's own on top."""
    max_processes: int | None = None
    sandbox: bool = False
    """Whether the bot is built and run in the sandbox under any config. Its copies inherit this."""
    owns_dir: bool = False
    """Whether `dir` is the bot's own folder, and not just where its one file lies among others."""
    version: str = ""
    """A hash of the bot's files and of how it is run, filled in before play. It is empty for a remote bot."""
    source: str = field(default="", compare=False)
    """The folder or lone script that the bot was read from. It stays the same for a copy."""
    overrides: tuple[str, ...] = field(default=(), compare=False)
    """The bot's keys that were given from outside its bot.yaml, such as "command" or "params.risk"."""
    is_match: bool = field(default=False, compare=False)
    """Whether the bot was found by a `glob` pattern, and not listed by itself."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """Warnings about a contest's entry that do not keep it from playing."""
    sender: str = field(default="", compare=False)
    """What tells apart two bots of one name that a pattern found: the number on a platform, or the file."""
    receipt: Receipt | None = field(default=None, compare=False)
    """How the bot was handed in.

    It is set if a learning platform or a roster named the bot, or if it was uploaded.
    """
    league: str = field(default="", compare=False)
    """The absolute path of the league that the bot was taken from.

    The run keeps that league's aliases and addresses.
    """
    late: bool = False
    """Whether the bot came after the deadline. A run's schedule has no place for such a bot."""
    admitted: bool = False
    """Whether a ruling has let the bot play although it is late."""

    @property
    def is_held(self) -> bool:
        """Whether the bot is late and not yet admitted, so that it is stored but does not play."""
        return self.late and not self.admitted

    @property
    def attempt_of(self) -> str | None:
        """The entrant's name, if this is a download's late attempt beside one that came in time."""
        is_attempt = self.late and self.name.endswith(LATE_ATTEMPT)
        return self.name.removesuffix(LATE_ATTEMPT) if is_attempt else None


@dataclass(frozen=True)
class Schedule:
    """The kind of schedule that decides which bots meet, with its settings."""

    kind: Literal["round-robin", "gauntlet", "sample", "swiss", "knockout"] = "round-robin"
    challengers: tuple[str, ...] = ()
    matches_per_bot: int = 0
    rounds: int = 0
    first_matches_per_bot: int = 0
    """For a sample that was extended, the length that its tables were laid out for."""


@dataclass(frozen=True)
class LeftOut:
    """A contest's entry that could not be read, built or started."""

    name: str
    reason: str
    kind: str = ""
    """The stage at which the entry failed: "files", "build", "start", "league" or "top".

    It is public, and empty if unknown. The last two are a final's, and their `reason` is public too.
    """
    sender: str = field(default="", compare=False)
    receipt: Receipt | None = field(default=None, compare=False)
    """How the entry was handed in. This field and `sender` mean the same as those of `Bot`."""

    @property
    def public_reason(self) -> str:
        if self.kind in ("league", "top"):
            return self.reason
        return _PUBLIC_REASONS.get(self.kind, "It could not be read, built or started.")


_PUBLIC_REASONS = {
    "files": "Its files could not be taken as a bot.",
    "build": "Its build failed.",
    "start": "It did not start.",
}


def is_named_by_platform(entry: Bot | LeftOut) -> bool:
    """Tell whether a learning platform or a roster gave the entry its name, which is then a real person's."""
    # An entry that was stored without a receipt has a sender that is no path.
    return bool((entry.receipt and entry.receipt.platform) or (entry.sender and "/" not in entry.sender))


@dataclass(frozen=True)
class Listen:
    """The address and the TLS settings of the server to which remote bots connect."""

    address: str
    certificate: str | None = None
    key: str | None = None


@dataclass(frozen=True)
class Policy:
    """The safety and privacy rules that follow from who plays.

    Code asks for one of these, and never whether a config is a contest.

    The first two hold wherever an untrusted bot plays, which is one that is sandboxed or remote.
    In a contest all of them hold.
    """

    deal_per_match: bool
    """Whether each match has a deal of its own. Otherwise a table plays each deal from every seat."""
    secret_seed: bool
    """Whether the seed is shown only after the last match.

    A match that is played again is then dealt afresh.
    """
    bots_are_entries: bool
    """Whether other people handed the bots in.

    Each is held to its own folder and to the limits, and a copy plays.
    """
    pauses_bots: bool
    """Whether a bot's processes are stopped between its moves."""
    leaves_out_failures: bool
    """Whether a bot that cannot be read, built or started is left out, and the others play."""
    private_entries: bool
    """Whether what entrants wrote, such as source, params, notes and output, is hidden from others."""
    newest_only: bool
    """Whether only the newest working version of each entrant plays."""
    ranks_entrants: bool
    """Whether entrants are ranked and graded, and house bots stand beside them without a rank."""


@dataclass(frozen=True)
class Config:
    """A checked and frozen description of a tournament: its games, bots, schedule and limits."""

    name: str
    games: tuple[GameEntry, ...]
    bots: tuple[Bot, ...]
    seed: int
    schedule: Schedule = Schedule()
    matches: int = 200
    limits: Limits = Limits()
    workers: int | None = None
    """The number of worker processes. None means one for each core."""
    luck: bool | None = None
    """Whether to measure each match's luck. With None it is measured where that saves time."""
    method: Method | None = None
    """The rating method, unless a command asks for another. None means the default."""
    contest: bool = False
    sandbox: bool = False
    """Whether every bot is sandboxed. For one bot, ask `sandboxes`."""
    no_sandbox: bool = False
    """Whether the user has switched the sandbox off, even for the bots that ask for it."""
    build_network: bool = False
    public_names: bool = False
    """Whether the entrants that a platform has named appear in public by those names, and not by aliases."""
    roster_file: str = ""
    """The absolute path of the roster's CSV file."""
    roster: tuple[Person, ...] = ()
    deadline: str = ""
    """The deadline for entries, in ISO 8601 with a time zone. It is empty if there is none."""
    quota: int = 5
    """The most uploads of one entrant in 24 hours."""
    listen: Listen | None = None
    left_out: tuple[LeftOut, ...] = ()
    patterns: tuple[Mapping[str, Any], ...] = ()
    """The keys of a contest's patterns, each `glob` absolute, by which a league finds late entries."""

    @property
    def person(self) -> int | None:
        """The index of the person among the bots, if `tourney play` made this config."""
        if self.listen or not self.name.startswith(PLAY_PREFIX):
            return None
        return next((index for index, bot in enumerate(self.bots) if bot.remote), None)

    @property
    def notably_left_out(self) -> list[LeftOut]:
        """The left-out entries that get a warning. Those outside a final's `top` get none."""
        return [entry for entry in self.left_out if entry.kind != "top"]

    def sandboxes(self, bot: Bot) -> bool:
        """Tell whether the bot is built and run in the sandbox."""
        return self.sandbox or (bot.sandbox and not self.no_sandbox)

    @cached_property
    def needs_sandbox(self) -> bool:
        return self.sandbox or any(map(self.sandboxes, self.bots))

    @cached_property
    def policy(self) -> Policy:
        # A person's seat is remote too, but its config has no `listen`.
        has_remote_bots = self.listen is not None and any(bot.remote for bot in self.bots)
        untrusted = self.contest or self.needs_sandbox or has_remote_bots
        return Policy(
            deal_per_match=untrusted,
            secret_seed=untrusted,
            bots_are_entries=self.contest,
            pauses_bots=self.contest,
            leaves_out_failures=self.contest,
            private_entries=self.contest,
            newest_only=self.contest,
            ranks_entrants=self.contest,
        )


def secret_seed() -> int:
    """Draw a seed that no bot can guess."""
    return secrets.randbits(128)


def to_json(config: Config) -> str:
    """Return the config with every path resolved, so that reading it back needs no other file."""
    # The seed is text, since most readers of JSON would round 128 bits.
    return json.dumps(asdict(config) | {"seed": str(config.seed)})


def from_json(text: str) -> Config:
    """Read a config that `to_json` wrote. Missing keys take their defaults, and unknown ones are skipped."""
    try:
        config = from_json_value(Config, json.loads(text))
        entries = (replace(entry, rules=_with_tuples(entry.rules)) for entry in config.games)
        return replace(config, seed=int(config.seed), games=tuple(entries))
    except MALFORMED as error:
        raise InputError(f"The run's stored config is damaged ({error!r}). Restore it from a copy.") from None


def _with_tuples(rules: Mapping[str, Any]) -> dict[str, Any]:
    """Return rules as a config's reader makes them, which is with tuples where JSON has lists."""

    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in rules.items()}
