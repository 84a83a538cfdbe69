"""Defines what a runner and its workers tell each other, as plain data."""

import pickle
from collections.abc import Iterator, Mapping
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, NamedTuple

from tourney.config.model import Config, Listen
from tourney.engine import crashes
from tourney.engine.repeats import Transcripts
from tourney.model import Fixture, Incident, Played


class Guests(NamedTuple):
    """Bots that someone else starts: remote ones, and attached ones, whose clocks are stopped."""

    listen: Listen
    tokens: Mapping[int, str]
    attached: frozenset[int]


class Debugging(NamedTuple):
    """How a rerun's one match waits for a debugger."""

    pause_at: int
    """The number of the move before which the match waits for a `GoOn`."""
    by_pid: tuple[str, ...] = ()
    """The names of the bots that tourney starts, and that the user attaches to. They have no clock."""
    stored_match: str = ""
    """The match that is played again, as RUN:MATCH."""
    stored_events: tuple[bytes, ...] = ()
    """That match's encoded events."""


class Setup(NamedTuple):
    """The run that an order belongs to. With it, a worker can serve one run after another."""

    config: Config
    worker: int = 0
    max_live_bots: int = 1
    run: Path | None = None
    """The folder in which bots' output is saved, and which a sandbox hides."""
    echo: bool = False
    guests: Guests | None = None
    debugging: Debugging | None = None


class TryBots(NamedTuple):
    """The order to start these bots, and keep them for later. It is the first order of every run."""

    setup: Setup
    bots: tuple[int, ...]


class Unit(NamedTuple):
    """The order to play some matches of one game entry between the same bots."""

    setup: Setup
    fixtures: tuple[Fixture, ...]
    luck: bool
    seconds: float
    """The time after which no more matches are opened, and the rest are left to the runner."""
    withdrawn: Mapping[int, int] | None = None
    """For a bot, the id of the last match that it may play."""
    unbatched: frozenset[int] = frozenset()
    redeal: int = 0


class Stop(NamedTuple):
    """The order to abandon the unit that is being played, and keep its bots."""


class GoOn(NamedTuple):
    """The order to go on with the match that has paused."""


class Leave(NamedTuple):
    """The order to stop playing, give the bots time to finish with their last matches, and exit."""


class Tried(NamedTuple):
    """The report that answers `TryBots`. It says why the bots that did not start failed."""

    failures: Mapping[int, str]
    accept_params: frozenset[int] = frozenset()
    """The bots that take new params with each match."""
    transcripts: Transcripts = frozenset()


class News(NamedTuple):
    """What has happened in a unit since its last report."""

    played: list[Played]
    incidents: list[Incident]
    died: frozenset[int]
    """The bots that failed with several matches open."""


class Done(NamedTuple):
    """The report that the unit is over. A match that no `News` has brought was not played."""

    seconds: float
    worth_opening: int = 1
    """How many matches of these bots could be played side by side, which saves round trips."""
    dropped_metrics: Mapping[int, str] | None = None
    """For each bot that had a metric dropped, the first reason."""


class Listening(NamedTuple):
    """The report of the address at which the worker listens for guests."""

    address: str


class Presence(NamedTuple):
    """The report of whether a guest's matches can be played now."""

    bot: int
    ready: bool


class Notice(NamedTuple):
    """Something for the user to read."""

    text: str
    is_warning: bool = False


class Paused(NamedTuple):
    """The report that the match waits before a move."""

    move: int
    processes: Mapping[str, list[str]]
    """For each bot that the user attaches to by its pid, its processes, each as "pid (name)"."""
    differs_from: str = ""
    """The stored position as RUN:MATCH:MOVE, if the match has gone another way."""


class Broken(NamedTuple):
    """The report that the run cannot go on, and no bot is to blame."""

    message: str
    is_bug: bool
    is_bad_input: bool = False


class Died(NamedTuple):
    """The report that the worker is gone. The next order starts a new one."""

    cause: str


Order = TryBots | Unit
Report = Tried | News | Done | Listening | Presence | Notice | Paused | Broken | Died

GREETING = b"\0worker\n"
"""The marker that a worker sends before its first report.

All before it is what Python printed while starting.
"""


def machine_failure(cause: str) -> Broken:
    """Report a failure of the machine that another try would only repeat."""
    return Broken(f"this machine cannot play the matches, and no bot is blamed: {cause}", is_bug=False)


def write(pipe: IO[bytes], message: Order | Stop | GoOn | Leave | Report) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def read(pipe: IO[bytes]) -> Any:
    """Return the next message, or None once the other side is gone."""
    try:
        return pickle.load(pipe)
    except (EOFError, OSError, pickle.UnpicklingError):
        return None


def read_reports(pipe: BufferedReader) -> Iterator[Report]:
    """Yield a worker's reports, until it is gone or has crashed."""
    while pipe.peek(1).startswith(pickle.PROTO) and (report := read(pipe)) is not None:
        yield report


def place_of_crash(pipe: BufferedReader) -> str:
    """Name the innermost calls in the stack that `faulthandler` writes after a worker's last report."""
    return crashes.place_of_crash(pipe.read(1 << 16))
