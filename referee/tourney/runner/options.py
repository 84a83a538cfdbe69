"""Defines how a run is played this time. None of it changes a result, so none of it is stored."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tourney.runner.pools.pool import Cluster, Pool
from tourney.store import RunReader
from tourney.worker.messages import Debugging, Paused


class Invitation(NamedTuple):
    """What a bot that someone else starts must find in its environment."""

    bot: str
    env: Mapping[str, str]
    attached: bool


class Observer:
    """Receives news of how a run is going. This base class ignores all of it."""

    def status(self, text: str) -> None:
        """Report that something slow has begun, or something else that is worth knowing."""

    def warn(self, text: str) -> None:
        """Report a problem that does not stop the run."""

    def invite(self, invitation: Invitation) -> None:
        """Report that the run now waits for this bot."""

    def wait_for_debugger(self, paused: Paused) -> None:
        """Report that the match has paused for a debugger. It goes on when this returns."""

    def idle(self) -> None:
        """Report that the runner has nothing to do while the bots start."""

    def started(self, run: RunReader, done: int) -> None:
        """Report that play begins. From now on an interruption leaves a run that can be resumed."""

    def expect(self, total: int) -> None:
        """Report how many matches the run is now likely to have, which a knockout and a ban can change."""

    def progress(self, done: int) -> None:
        """Report how many matches are stored so far."""


@dataclass(frozen=True)
class Options:
    """The settings of one call that plays a run, such as its workers and its time limit.

    They are not stored.
    """

    observer: Observer = field(default_factory=Observer)
    workers: int | None = None
    """The number of workers, in place of the config's."""
    attach: Collection[str] = ()
    """The names of bots that are not started, and whose clocks are stopped."""
    allow_changed: bool = False
    cluster: Cluster | None = None
    echo: bool = False
    """Whether to copy the bots' output to stderr."""
    pool: Pool | None = None
    """A pool from `open_pool`.

    The run borrows it, and leaves its workers and their bots warm for the next.
    """
    seconds: float | None = None
    """The time after which the run only finishes the deals that it has begun."""
    debugging: Debugging | None = None
    check_bots: Callable[[Sequence[int]], None] = lambda bots: None
    """A check that gets the bots of some results before those are stored.

    It raises if one of the bots has changed.
    """
