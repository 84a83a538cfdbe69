"""The keeper's program: it starts the command, watches it, kills what is left, and reports."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from threading import Event, Thread

from . import messages
from .messages import MARK, Job, Sender
from .output import Output
from .system import Child, Tree

_FASTEST_ALLOCATION = 4e9
"""The fastest that a bot is assumed to take memory, in bytes a second.

The next look at memory comes before the limit could be reached at this rate.
"""
_SHORTEST_WAIT = 0.01
_LONGEST_WAIT = 0.25
_LONGEST_WAIT_WHEN_COUNTING = 0.03
_WAIT_AT_REST = 1.0
_CLEAN_UP_SECONDS = 5.0
"""The longest wait for what should be instant: a killed process to go, or the disk to take a write."""

_cpu_time = getattr(time, "thread_time", time.process_time)  # Builds for an old macOS lack the first.


class Keeper:
    """Runs one job, holds it to its limits, and reports to the process that owns the keeper."""

    def __init__(self, job: Job, owner: Sender) -> None:
        self._job = job
        self._owner = owner
        self._owner_pid = _parent()
        self._output = Output(job.log)
        self._tree = Tree(os.getpid(), job.env[MARK])
        self._wake = Event()
        self._code: int | None = None
        self._exit_fields: dict[str, object] = {}
        self._terminate_at = self._kill_at = math.inf
        self._peak = 0
        self._was_over = False
        self._is_resting = False

    def run(self, requests: "Iterator[messages.Message]") -> None:
        self._catch_signals()
        try:
            pipe, command_end = os.pipe()
            child = Child(self._job, command_end)
        except OSError as error:
            self._owner.send(messages.REFUSED, error.errno)
            return
        try:
            for end in (command_end, *(self._job.stdio or ())):
                os.close(end)
            self._owner.send(messages.STARTED, os.getpid())
            echo = (lambda chunk: self._owner.send(messages.OUTPUT, chunk)) if self._job.echo else None
            draining = self._spawn(lambda: self._output.drain(pipe, echo))
            saving = self._spawn(self._output.save)
            waiting = self._spawn(lambda: self._await(child))
            self._spawn(lambda: self._serve(requests))
            self._watch()
            if self._code is None:
                self._exit_fields["stopped"] = True
            elif "machine_failure" not in self._exit_fields and (
                failure := child.machine_failure(self._code)
            ):
                self._exit_fields["machine_failure"], self._exit_fields["may_pass"] = failure
        finally:
            self._tree.kill()
        waiting.join(_CLEAN_UP_SECONDS)
        self._sweep(child)
        draining.join(_CLEAN_UP_SECONDS)
        self._output.finish()
        saving.join(_CLEAN_UP_SECONDS)
        self._owner.send(messages.TAIL, self._output.tail)
        self._owner.send(messages.ENDED, {"code": self._code, **self._exit_fields})

    def _catch_signals(self) -> None:
        def on_signal(number: int, frame: object) -> None:
            # Only assignments: the interrupted code may hold any lock.
            self._exit_fields["machine_failure"] = f"its keeper was sent {signal.Signals(number).name}"
            self._exit_fields["may_pass"] = True
            self._kill_at = 0

        for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), on_signal)
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def _spawn(self, work: Callable[[], None]) -> Thread:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._exit_fields["machine_failure"] = f"its keeper failed with {error!r}"
                self._kill_at = 0
            self._wake.set()

        thread = Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _await(self, child: Child) -> None:
        self._code = child.wait()

    def _serve(self, requests: "Iterator[messages.Message]") -> None:
        for kind, value in requests:
            if kind == messages.SEND_TAIL:
                self._owner.send(messages.TAIL, self._output.tail)
            elif kind == messages.LOG:
                self._output.log = value
            elif kind == messages.REST:
                self._is_resting = value
                self._wake.set()
            elif kind == messages.STOP:
                now = time.monotonic()
                self._kill_at = min(self._kill_at, now + value)
                self._terminate_at = min(self._terminate_at, now + value / 2)
                self._wake.set()
        self._kill_at = 0

    def _watch(self) -> None:
        """Return when the command has ended or must be ended."""
        # A fork of the owner could hold the pipe open, so the parent is watched as well.
        while self._code is None and _parent() == self._owner_pid:
            now = time.monotonic()
            if now >= self._kill_at:
                return
            if now >= self._terminate_at:
                self._terminate_at = math.inf
                self._exit_fields["stopped"] = True
                # The end of bubblewrap would kill the rest at once.
                self._tree.terminate(spared=self._job.wrappers)
            wait = self._enforce_limits()
            self._wake.wait(min(wait, self._terminate_at - now, self._kill_at - now))
            self._wake.clear()

    def _enforce_limits(self) -> float:
        """Measure the tree, have it killed if it is over a limit, and return the seconds to the next look."""
        if self._is_resting and self._tree.is_at_rest():
            return _WAIT_AT_REST  # A large field has hundreds of paused bots.
        began = _cpu_time()
        limit = self._job.memory or math.inf
        sizes, threads = self._tree.measure(limit)
        held = sum(sizes)
        if held > self._peak * 1.02:
            self._peak = held
            self._owner.send(messages.PEAK, held)
        # A process that is starting another lends it its memory for a moment, so a sum must be seen twice.
        if max(sizes, default=0) > limit or (held > limit and self._was_over):
            self._exit_fields["memory_limit"] = limit
            self._kill_at = 0
        elif self._job.processes and threads - self._job.wrappers > self._job.processes:
            self._exit_fields["process_limit"] = self._job.processes
            self._kill_at = 0
        self._was_over = held > limit
        is_counting = self._job.processes and not self._job.kernel_counts_processes
        longest = _LONGEST_WAIT_WHEN_COUNTING if is_counting else _LONGEST_WAIT
        affordable = max(_SHORTEST_WAIT, 10 * (_cpu_time() - began))
        return min(longest, max(affordable, (limit - held) / _FASTEST_ALLOCATION))

    def _sweep(self, child: Child) -> None:
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        while time.monotonic() < deadline:
            if child.reap() and not self._tree.kill():
                return
            self._tree.kill()
            time.sleep(0.001)


def _parent() -> int | None:
    """Return the parent's pid. Windows has no forks, and would give the same pid after the parent's death."""
    return None if sys.platform == "win32" else os.getppid()


def main() -> None:
    # Windows lets nothing else touch stdin while a thread reads it, and no stray print may pass for a report.
    with open(os.dup(0), "rb") as requests_pipe, open(os.dup(1), "wb") as reports_pipe:
        null = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(null, standard)
        reports_pipe.write(messages.GREETING)
        owner = Sender(reports_pipe)
        requests = messages.receive(requests_pipe)
        try:
            if first := next(requests, None):
                Keeper(Job(**first[1]), owner).run(requests)
        except Exception as error:
            owner.send(messages.ENDED, {"code": None, "machine_failure": f"its keeper failed with {error!r}"})
        os._exit(0)  # A thread is still reading the pipe, and would hold up a tidy exit.
