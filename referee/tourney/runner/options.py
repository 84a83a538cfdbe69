"""How a run is played this time. None of it changes a result, so none of it is stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tourney.runner.pools.pool import Cluster, Pool
from tourney.store import RunReader


class Invitation(NamedTuple):
    """What a bot that someone else starts must find in its environment."""

    bot: str
    env: Mapping[str, str]
    attached: bool


class Observer:
    """Is told how a run is going. This one tells nobody."""

    def status(self, text: str) -> None:
        """Something that takes a while has begun, or is worth knowing."""

    def warn(self, text: str) -> None:
        """Something is not as the user would want it."""

    def invite(self, invitation: Invitation) -> None:
        """The run now waits for this bot."""

    def idle(self) -> None:
        """The runner has nothing to do while the bots start."""

    def started(self, run: RunReader, done: int) -> None:
        """Play begins. From now on an interruption leaves a run that can be resumed."""

    def progress(self, done: int) -> None:
        """So many matches are stored."""


@dataclass(frozen=True)
class Options:
    observer: Observer = field(default_factory=Observer)
    workers: int | None = None
    """Instead of the config's."""
    attach: Collection[str] = ()
    """The names of bots that are not started, and whose clocks are stopped."""
    allow_changed: bool = False
    cluster: Cluster | None = None
    echo: bool = False
    """Whether to copy the bots' output to stderr."""
    pool: Pool | None = None
    """From `open_pool`. The run borrows it, and leaves its workers and their bots warm for the next."""
    seconds: float | None = None
    """After so long the run only finishes the deals that it has begun."""
