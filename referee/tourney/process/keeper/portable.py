"""Starts, finds and measures processes with psutil, as on macOS. `linux` has the same two classes."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

from .messages import MARK, Job

UNREADABLE = (psutil.Error, OSError, SystemError)
"""What psutil raises for a process that has gone or is not ours. On macOS that includes SystemError."""


class Child:
    """The running command of a keeper. Raises OSError if it cannot start."""

    def __init__(self, job: Job, output: int) -> None:
        stdin, stdout = job.stdio or (subprocess.DEVNULL, output)
        self._process = subprocess.Popen(
            job.argv,
            cwd=job.cwd,
            env=job.env,
            stdin=stdin,
            stdout=stdout,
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
        """Return True, for nothing left to reap. Here the system adopts orphans."""
        return True

    def machine_failure(self, code: int) -> tuple[str, bool] | None:
        return None


class Tree:
    """The processes that were seen to descend from a keeper, and those that carry its mark."""

    def __init__(self, keeper: int, mark: str) -> None:
        self._keeper = keeper
        self._mark = mark
        self._seen = {keeper}
        self._members: dict[int, psutil.Process] = {}
        self._paused: list[psutil.Process] = []
        self._cpu: dict[psutil.Process, float] = {}
        self._cpu_of_gone = 0.0

    def _living(self) -> list[psutil.Process]:
        # The dead go first, or a stranger that got one of their pids would pass for a parent.
        self._members = {pid: process for pid, process in self._members.items() if _lives(process)}
        present = set(psutil.pids())
        self._adopt(present - self._seen)
        self._seen = present
        return list(self._members.values())

    def _adopt(self, new: set[int]) -> None:
        """Add the new processes that are ours. Each is looked at once, so that a listing stays cheap."""
        born = []
        for pid in new:
            with suppress(*UNREADABLE):
                process = psutil.Process(pid)
                born.append((process.create_time(), pid, process))
        for _, pid, process in sorted(born):
            with suppress(*UNREADABLE):
                if (self._descends(process) or process.environ().get(MARK) == self._mark) and _lives(process):
                    self._members[pid] = process

    def _descends(self, process: psutil.Process) -> bool:
        pid = process.ppid()
        parent = psutil.Process(pid) if pid == self._keeper else self._members.get(pid)
        # A child is never older than its parent. If it seems so, its real parent's pid was reused.
        return parent is not None and parent.create_time() <= process.create_time()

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

    def resume(self, *, spared: int = 0) -> None:
        """Let the paused processes run again. `spared` is for the sandbox, which only Linux has."""
        _apply(psutil.Process.resume, self._paused)
        self._paused = []

    def measure(self, memory_limit: float) -> tuple[list[int], int]:
        """Return each process's resident bytes, and 0 for the threads, which only a sandbox limits."""
        held = {}
        for process in self._living():
            with suppress(*UNREADABLE):
                held[process] = process.memory_info().rss
        if max(held.values(), default=0) <= memory_limit < sum(held.values()):
            # What is shared counts once, with the largest, unless the system refuses to tell (macOS does).
            for process in sorted(held, key=held.__getitem__)[:-1]:
                with suppress(*UNREADABLE):
                    held[process] = process.memory_full_info().uss
        return list(held.values()), 0

    def is_at_rest(self) -> bool:
        """Return False, since only Linux tells cheaply whether a process has run."""
        return False

    def usage(self) -> tuple[float, float]:
        cpu = {}
        for process in self._living():
            with suppress(*UNREADABLE):
                times = process.cpu_times()
                cpu[process] = times.user + times.system
        self._cpu_of_gone += sum(seconds for process, seconds in self._cpu.items() if process not in cpu)
        self._cpu = cpu
        return self._cpu_of_gone + sum(cpu.values()), 0.0


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except UNREADABLE:
        return False


def _apply(action: Callable[[psutil.Process], None], processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(*UNREADABLE):
            action(process)
