"""A tournament once it has been read, and the JSON in which a run stores it.

These are plain dataclasses, since workers hold them too and must not pay for importing pydantic.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeVar

from tourney._errors import InputError
from tourney.game import _registry as games
from tourney.model import Method

MOST_FILES = 50_000
MOST_LEVELS = 50
"""The bounds on the folder of a stranger's bot, beside `limits.size`."""
INSTALL = ("tourney-install", "requirements.txt")
"""The build step that installs an entry's requirements into its folder `LIBRARIES`."""
LIBRARIES = ".libraries"


@dataclass(frozen=True)
class Limits:
    """Times are in seconds and sizes in bytes."""

    move: float = 1.0
    bank: float = 5.0
    startup: float = 30.0
    build: float = 900.0
    memory: int = 2_000_000_000
    processes: int = 256
    """Processes and threads of one bot in a sandbox."""
    open_matches: int = 256
    faults_in_a_row: int = 10
    """So many withdraw the bot from a game; 0 means never."""
    fresh_process: bool = False
    """Whether the bot is started anew for each match."""
    size: int = 1_000_000_000
    """The most that a bot's files may hold in all."""
    end: float = 5.0
    """The time for dealing with the end of a match, which is charged to no move."""


@dataclass(frozen=True)
class GameEntry:
    name: str
    game: str
    players: int
    rules: Mapping[str, Any]
    """A value for every option of the game."""
    game_hash: str = ""
    """Which version of a custom game it is; empty for a built-in one."""
    weight: float = 1.0
    """How much it counts in grades."""

    def __getstate__(self) -> dict[str, Any]:
        """A pickled entry takes its game's file along, so that any worker on any machine can play it."""
        return {**vars(self), "file": games.trusted_file(self.game_hash)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if file := state.pop("file"):
            games.trust(file)
        vars(self).update(state)


@dataclass(frozen=True)
class Bot:
    """Exactly one of `house`, `script`, `command` and `remote` is set."""

    name: str
    dir: str = ""
    """The absolute working directory; empty for house and remote bots."""
    house: str | None = None
    script: str | None = None
    """An absolute path."""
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
    """The names of the game entries that it plays."""
    files: tuple[str, ...] = ()
    """Patterns, relative to `dir`, of what its fingerprint covers; empty for the default."""
    limits: Limits = Limits()
    """The tournament's, with this bot's own on top."""
    max_processes: int | None = None
    owns_dir: bool = False
    """Whether `dir` is the bot's own folder, and not just where its one file lies among others."""
    version: str = ""
    """A hash of its files and of how it is run, filled in before play. Empty for a remote bot."""
    source: str = field(default="", compare=False)
    """The folder or lone script that it was read from. It stays the same for a copy."""
    overrides: tuple[str, ...] = field(default=(), compare=False)
    """The keys given from outside its bot.yaml, such as "command" or "params.risk"."""
    is_match: bool = field(default=False, compare=False)
    """Whether a pattern found it."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What is odd about a contest's entry, though it plays."""
    sender: str = field(default="", compare=False)
    """What tells a pattern's match from another of its name: its number on a platform, or its file."""


@dataclass(frozen=True)
class Schedule:
    kind: Literal["round-robin", "gauntlet", "sample", "swiss", "listed"] = "round-robin"
    challengers: tuple[str, ...] = ()
    matches_per_bot: int = 0
    rounds: int = 0
    first_matches_per_bot: int = 0
    """For a sample that was extended, the length that its tables were laid out for."""
    tables: tuple[tuple[int, ...], ...] = ()
    """For a league's run, whose kind is "listed": the bots of each table. It plays its one of `deals`."""
    deals: tuple[int, ...] = ()
    first_deal: int = 0
    """Where the deals of a contest begin, which has one for each match."""


@dataclass(frozen=True)
class LeftOut:
    """A contest's entry that could not be read, built or started."""

    name: str
    reason: str
    kind: str = ""
    """Where it failed: "files", "build" or "start". Unlike the reason, it is public. Empty if unknown."""
    sender: str = field(default="", compare=False)
    """As for a bot."""

    @property
    def public_reason(self) -> str:
        return _PUBLIC_REASONS.get(self.kind, "It could not be read, built or started.")


_PUBLIC_REASONS = {
    "files": "Its files could not be taken as a bot.",
    "build": "Its build failed.",
    "start": "It did not start.",
}


@dataclass(frozen=True)
class Listen:
    """Where remote bots connect."""

    address: str
    certificate: str | None = None
    key: str | None = None


@dataclass(frozen=True)
class Config:
    name: str
    games: tuple[GameEntry, ...]
    bots: tuple[Bot, ...]
    seed: int
    schedule: Schedule = Schedule()
    matches: int = 200
    limits: Limits = Limits()
    workers: int | None = None
    """None is one for each core."""
    luck: bool | None = None
    """Whether to measure each match's luck; None is where that saves time."""
    method: Method | None = None
    """How its tables are rated unless a command says otherwise; None is the default."""
    contest: bool = False
    sandbox: bool = False
    build_network: bool = False
    listen: Listen | None = None
    left_out: tuple[LeftOut, ...] = ()
    patterns: tuple[Mapping[str, Any], ...] = ()
    """The keys of a contest's patterns, each `glob` absolute, by which a league finds late entries."""


_Part = TypeVar("_Part", Bot, Config, GameEntry, LeftOut, Limits, Listen, Schedule)


def to_json(config: Config) -> str:
    """The config with every path resolved, so that reading it back needs no other file."""
    # The seed is text, since most readers of JSON would round 128 bits.
    return json.dumps(asdict(config) | {"seed": str(config.seed)})


def from_json(text: str) -> Config:
    """Keys that are missing take their defaults, and keys from a later version are passed over."""
    try:
        stored = json.loads(text)
        return _part(
            Config,
            stored,
            seed=int(stored["seed"]),
            games=tuple(map(_game_entry, stored["games"])),
            bots=tuple(map(_bot, stored["bots"])),
            schedule=_part(Schedule, stored.get("schedule", {})),
            limits=_part(Limits, stored.get("limits", {})),
            listen=_part(Listen, stored["listen"]) if stored.get("listen") else None,
            left_out=tuple(_part(LeftOut, entry) for entry in stored.get("left_out", ())),
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"The run's stored config is damaged ({error!r}). Restore it from a copy.") from None


def _game_entry(stored: Mapping[str, Any]) -> GameEntry:
    return _part(GameEntry, stored, rules={key: _frozen(value) for key, value in stored["rules"].items()})


def _bot(stored: Mapping[str, Any]) -> Bot:
    return _part(Bot, stored, limits=_part(Limits, stored.get("limits", {})))


def _part(kind: type[_Part], stored: Mapping[str, Any], **ready: Any) -> _Part:
    known = {field.name: _frozen(stored[field.name]) for field in fields(kind) if field.name in stored}
    return kind(**known | ready)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
