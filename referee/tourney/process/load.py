"""Measures how the machine's load holds up a bot's answers. Only Linux tells."""

import os
from threading import get_native_id
from typing import NamedTuple

from tourney.process.capacity import usable_cores
from tourney.process.keeper.linux import Threads, Tree, runnable_threads

# More than the clocks of a process and of its threads differ by, for being read one after the other.
_NOTABLE_CPU_SECONDS = 0.0002


class Waits(NamedTuple):
    seconds: float
    """The time that threads spent ready to run, and waiting for a core."""
    are_incomplete: bool
    """Whether threads of the bot did work and ended, so that their waits are unknown."""


class LoadMeter:
    """Watches a bot's threads, and those of this process, which carry its messages."""

    def __init__(self, tree: Tree) -> None:
        self.cpu_seconds = tree.cpu_seconds
        self._tree = tree
        self._own_threads = Threads()
        self._cores = usable_cores()
        self._waited = self._cpu_of_ended = 0.0

    def waits(self) -> Waits:
        """Return the waits since the last call."""
        cpu, waited = self._tree.usage()
        self._own_threads.read([os.getpid()])
        waited += self._own_threads.waited
        cpu_of_ended = cpu - self._tree.threads.ran
        waits = Waits(waited - self._waited, cpu_of_ended > self._cpu_of_ended + _NOTABLE_CPU_SECONDS)
        self._waited, self._cpu_of_ended = waited, cpu_of_ended
        return waits

    def is_crowded(self) -> bool:
        """Tell whether the machine has more threads that are ready to run than it has cores."""
        return runnable_threads() > self._cores

    def is_queued(self) -> bool:
        """Tell whether any of the threads, other than the caller, is ready to run."""
        own = self._own_threads.runnable() - {get_native_id()}
        return bool(own or self._tree.threads.runnable())
