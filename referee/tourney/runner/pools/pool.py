"""Defines what the run loop needs of a set of workers."""

from pathlib import Path
from typing import NamedTuple, Protocol

from tourney.worker.messages import Order, Report


class Cluster(NamedTuple):
    """A Dask scheduler, and the PEM files for TLS."""

    address: str
    ca: Path | None = None
    certificate: Path | None = None
    key: Path | None = None


class Pool(Protocol):
    """The interface of a set of workers.

    They are numbered from 0, and each has one order at a time. A pool serves one run after another.
    """

    @property
    def size(self) -> int:
        """How many workers there are now."""

    def give(self, worker: int, order: Order) -> None:
        """Send an order to a worker.

        A TryBots ends with Tried and a Unit with Done, unless Died or Broken comes first.
        """

    def next_report(self, timeout: float) -> tuple[int, Report] | None:
        """Return the next report of any worker, in the order in which each made them."""

    def end_run(self, *, hurry: bool = False) -> None:
        """Abandon the orders that are open. Workers that are slow to do so are ended; the rest stay warm."""

    def close(self, *, hurry: bool = False) -> None:
        """End all workers and their bots: in a hurry within about a second, or else after `limits.end`."""
