"""The keeper's life: start the command, watch it, kill what is left, report."""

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

_FASTEST_EATING = 4e9
"""Bytes a second. The next look at memory comes before the limit could be reached at this rate."""
_SHORTEST_REST = 0.01
_LONGEST_REST = 0.25
_LONGEST_REST_WHEN_COUNTING = 0.03
_BUBBLEWRAPS_OWN = 2
"""The first so many processes of a sandbox are not the bot's."""
_PATIENCE = 5.0
"""Seconds to wait for what should take none: a killed process to go, or the disk to take a write."""


class Keeper:
    def __init__(self, job: Job, owner: Sender) -> None:
        self._job = job
        self._owner = owner
        self._owner_pid = os.getppid()
        self._output = Output(job.log)
        self._tree = Tree(os.getpid(), job.env[MARK])
        self._news = Event()
        self._code: int | None = None
        self._verdict: dict[str, object] = {}
        self._terminate_at = self._kill_at = math.inf
        self._peak = 0
        self._was_over = False

    def keep(self, requests: "Iterator[messages.Message]") -> None:
        self._catch_signals()
        try:
            pipe, command_end = os.pipe()
            child = Child(self._job, command_end)
        except OSError as error:
            self._owner.send(messages.REFUSED, error.errno)
            return
        try:
            os.close(command_end)
            self._owner.send(messages.STARTED, os.getpid())
            echo = (lambda chunk: self._owner.send(messages.OUTPUT, chunk)) if self._job.echo else None
            draining = self._spawn(lambda: self._output.drain(pipe, echo))
            saving = self._spawn(self._output.save)
            waiting = self._spawn(lambda: self._await(child))
            self._spawn(lambda: self._obey(requests))
            self._watch()
            if self._code is None:
                self._verdict["stopped"] = True
            elif excuse := child.excuse(self._code):
                self._verdict.setdefault("machine_failure", excuse)
        finally:
            self._tree.kill()
        waiting.join(_PATIENCE)
        self._sweep(child)
        draining.join(_PATIENCE)
        self._output.finish()
        saving.join(_PATIENCE)
        self._owner.send(messages.TAIL, self._output.tail)
        self._owner.send(messages.ENDED, {"code": self._code, **self._verdict})

    def _catch_signals(self) -> None:
        def give_up(number: int, frame: object) -> None:
            # Only assignments: the interrupted code may hold any lock.
            self._verdict["machine_failure"] = f"its keeper was sent {signal.Signals(number).name}"
            self._kill_at = 0

        for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), give_up)
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def _spawn(self, work: Callable[[], None]) -> Thread:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._verdict["machine_failure"] = f"its keeper failed with {error!r}"
                self._kill_at = 0
            self._news.set()

        thread = Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _await(self, child: Child) -> None:
        self._code = child.wait()

    def _obey(self, requests: "Iterator[messages.Message]") -> None:
        for kind, value in requests:
            if kind == messages.SEND_TAIL:
                self._owner.send(messages.TAIL, self._output.tail)
            elif kind == messages.LOG:
                self._output.log = value
            elif kind == messages.STOP:
                now = time.monotonic()
                self._kill_at = min(self._kill_at, now + value)
                self._terminate_at = min(self._terminate_at, now + value / 2)
                self._news.set()
        self._kill_at = 0

    def _watch(self) -> None:
        """Return when the command has ended or must be ended."""
        # A fork of the owner could hold the pipe open, so the parent is watched as well.
        while self._code is None and os.getppid() == self._owner_pid:
            now = time.monotonic()
            if now >= self._kill_at:
                return
            if now >= self._terminate_at:
                self._terminate_at = math.inf
                self._verdict["stopped"] = True
                # The end of bubblewrap would kill the rest at once.
                self._tree.terminate(spared=_BUBBLEWRAPS_OWN if self._job.sandbox_files else 0)
            rest = self._enforce_limits()
            self._news.wait(min(rest, self._terminate_at - now, self._kill_at - now))
            self._news.clear()

    def _enforce_limits(self) -> float:
        """Measure the tree, condemn it if it is over a limit, and say how long the next look can wait."""
        began = time.thread_time()
        limit = self._job.memory or math.inf
        sizes, threads = self._tree.measure(limit)
        held = sum(sizes)
        if held > self._peak * 1.02:
            self._peak = held
            self._owner.send(messages.PEAK, held)
        # A process that is starting another lends it its memory for a moment, so a sum must be seen twice.
        if max(sizes, default=0) > limit or (held > limit and self._was_over):
            self._verdict["memory_limit"] = limit
            self._kill_at = 0
        elif self._job.processes and threads - _BUBBLEWRAPS_OWN > self._job.processes:
            self._verdict["process_limit"] = self._job.processes
            self._kill_at = 0
        self._was_over = held > limit
        longest = _LONGEST_REST_WHEN_COUNTING if self._job.processes else _LONGEST_REST
        affordable = max(_SHORTEST_REST, 10 * (time.thread_time() - began))
        return min(longest, max(affordable, (limit - held) / _FASTEST_EATING))

    def _sweep(self, child: Child) -> None:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            if child.reap() and not self._tree.kill():
                return
            self._tree.kill()
            time.sleep(0.001)


def main() -> None:
    with open(0, "rb") as requests_pipe, open(1, "wb") as reports_pipe:
        owner = Sender(reports_pipe)
        requests = messages.receive(requests_pipe)
        try:
            if first := next(requests, None):
                Keeper(Job(**first[1]), owner).keep(requests)
        except Exception as error:
            owner.send(messages.ENDED, {"code": None, "machine_failure": f"its keeper failed with {error!r}"})
        os._exit(0)  # A thread is still reading the pipe, and would hold up a tidy exit.
