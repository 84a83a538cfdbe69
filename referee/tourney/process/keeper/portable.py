"""Starting, finding and measuring processes anywhere, with psutil. `linux` has the same two classes."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

from .messages import MARK, Job

_GONE = (psutil.Error, OSError)


class Child:
    """The command. Raises OSError if it cannot start."""

    def __init__(self, job: Job, output: int) -> None:
        self._process = subprocess.Popen(
            job.argv,
            cwd=job.cwd,
            env=job.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def wait(self) -> int:
        code = self._process.wait()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        return code

    def reap(self) -> bool:
        """Orphans go to the system, so there is never anything to reap."""
        return True

    def excuse(self, code: int) -> str | None:
        return None


class Tree:
    """The processes that were seen to descend from a keeper, and those that carry its mark."""

    def __init__(self, keeper: int, mark: str) -> None:
        self._keeper = keeper
        self._mark = mark
        self._seen = {keeper}
        self._members: dict[int, psutil.Process] = {}
        self._paused: list[psutil.Process] = []
        self._cpu: dict[int, float] = {}
        self._cpu_of_gone = 0.0

    def _living(self) -> list[psutil.Process]:
        present = set(psutil.pids())
        self._adopt(present - self._seen)
        self._seen = present
        self._members = {pid: process for pid, process in self._members.items() if _lives(process)}
        return list(self._members.values())

    def _adopt(self, new: set[int]) -> None:
        """Each process of the machine is looked at once, so that a listing stays cheap."""
        born = []
        for pid in new:
            with suppress(*_GONE):
                process = psutil.Process(pid)
                born.append((process.create_time(), pid, process))
        for _, pid, process in sorted(born):
            with suppress(*_GONE):
                parent = process.ppid()
                descends = parent == self._keeper or parent in self._members
                if descends or process.environ().get(MARK) == self._mark:
                    self._members[pid] = process

    def terminate(self, *, spared: int) -> None:
        _apply(psutil.Process.terminate, self._living()[spared:])

    def kill(self) -> bool:
        _apply(psutil.Process.kill, living := self._living())
        return bool(living)

    def pause(self) -> None:
        # Windows counts suspensions, so none is suspended twice.
        running = [process for process in self._living() if process not in self._paused]
        _apply(psutil.Process.suspend, running)
        self._paused += running

    def resume(self) -> None:
        _apply(psutil.Process.resume, self._paused)
        self._paused = []

    def measure(self, memory_limit: float) -> tuple[list[int], int]:
        """Each process's resident bytes. Threads are not counted, since there is no sandbox here."""
        held = {}
        for process in self._living():
            with suppress(*_GONE):
                held[process] = process.memory_info().rss
        if max(held.values(), default=0) <= memory_limit < sum(held.values()):
            # What is shared counts once, with the largest.
            for process in sorted(held, key=held.__getitem__)[:-1]:
                with suppress(*_GONE):
                    held[process] = process.memory_full_info().uss
        return list(held.values()), 0

    def usage(self) -> tuple[float, float]:
        cpu = {}
        for process in self._living():
            with suppress(*_GONE):
                times = process.cpu_times()
                cpu[process.pid] = times.user + times.system
        self._cpu_of_gone += sum(seconds for pid, seconds in self._cpu.items() if pid not in cpu)
        self._cpu = cpu
        return self._cpu_of_gone + sum(cpu.values()), 0.0


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except _GONE:
        return False


def _apply(action: Callable[[psutil.Process], None], processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(*_GONE):
            action(process)
