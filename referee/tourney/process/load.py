"""Measures how the machine's load holds up a bot's answers. Only Linux provides the figures."""

import os
from threading import get_native_id
from typing import NamedTuple

from tourney.process.capacity import usable_cores
from tourney.process.keeper.linux import Threads, Tree, runnable_threads


class Waits(NamedTuple):
    """Running totals of waits, in seconds.

    A wait is time in which a thread is ready to run, and has no core.
    """

    of_bot: float = 0.0
    of_worker: float = 0.0
    cpu_of_ended_threads: float = 0.0
    """The bot's CPU time in threads that ended unseen, so that their waits are unknown."""


class LoadMeter:
    """Watches a bot's threads, and those of this process, which carry its messages."""

    def __init__(self, tree: Tree) -> None:
        self.cpu_seconds = tree.cpu_seconds
        self._tree = tree
        self._own_threads = Threads()
        self._cores = usable_cores()

    def waits(self) -> Waits:
        cpu, waited = self._tree.usage()
        self._own_threads.read([os.getpid()])
        return Waits(waited, self._own_threads.waited, cpu - self._tree.threads.ran)

    def is_crowded(self) -> bool:
        """Tell whether the machine has more threads that are ready to run than it has cores."""
        return runnable_threads() > self._cores

    def is_queued(self) -> bool:
        """Tell whether any of the threads, other than the caller, is ready to run."""
        own = self._own_threads.runnable() - {get_native_id()}
        return bool(own or self._tree.threads.runnable())
