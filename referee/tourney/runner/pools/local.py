"""Runs workers as processes of this machine."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from time import monotonic

from tourney._errors import TourneyError
from tourney.process.exits import Exit
from tourney.worker import messages
from tourney.worker.messages import Died, Done, GoOn, Leave, Order, Report, Stop, Tried

_SECONDS_TO_EXIT = 1.3
# A worker bounds its bots' time by `limits.end`. This is for a worker that is stuck.
SECONDS_TO_LEAVE = 600.0
# A worker that takes longer to abandon a unit is ended, since starting a new one is then quicker.
SECONDS_TO_STOP = 2.0


class WorkerProcess:
    """One worker's process.

    It is a plain subprocess, since `multiprocessing` would import the user's main module again, and fails
    under Dask.

    It exits when its stdin closes, so it never outlives us.
    """

    def __init__(self) -> None:
        try:
            self._process = subprocess.Popen(
                # -P keeps the user's own modules, such as a random.py, from shadowing ours.
                [sys.executable, "-P", "-m", "tourney.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={
                    **os.environ,
                    "OMP_NUM_THREADS": "1",
                    "GRPC_VERBOSITY": "NONE",
                    "GRPC_ENABLE_FORK_SUPPORT": "0",
                },
                # Ctrl-C is for the runner alone.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise TourneyError(f"cannot start a worker: {error.strerror}. Try fewer workers.") from None
        assert self._process.stdin and isinstance(self._process.stdout, BufferedReader)
        self._orders, self._reports = self._process.stdin, self._process.stdout

    def begin(self, on_report: Callable[[Report], None]) -> None:
        """Start to read the worker's reports.

        `on_report` is called from another thread, and last of all with a Died.
        """
        threading.Thread(target=self._listen, args=[on_report], daemon=True).start()

    def give(self, order: Order | Stop | GoOn | Leave) -> None:
        # If it has died, `_listen` reports that.
        with suppress(OSError, ValueError):
            messages.write(self._orders, order)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def discard(self) -> None:
        """End a worker for which `begin` was never called."""
        self._process.kill()
        self._process.communicate()

    def wait(self, seconds: float) -> None:
        """Wait for the worker's exit, and kill it if that takes longer."""
        # With a timeout, `Popen.wait` polls, and notices an exit up to 50 ms late.
        waiting = threading.Thread(target=self._process.wait, daemon=True)
        waiting.start()
        waiting.join(seconds)
        if waiting.is_alive():
            self._process.kill()
            self._process.wait()

    def _listen(self, on_report: Callable[[Report], None]) -> None:
        died = None
        with self._reports:
            started = any(line.endswith(messages.GREETING) for line in self._reports)
            for report in messages.read_reports(self._reports):
                if isinstance(report, Died):
                    died = report
                else:
                    on_report(report)
            place = messages.place_of_crash(self._reports)
        code = self._process.wait()
        ending = Exit(code).describe()
        if not started and code >= 0:
            on_report(
                messages.machine_failure(f"a worker's Python, {sys.executable}, {ending} at its start.")
            )
        on_report(died or Died(f"it {ending} at {place}" if place else f"it {ending}"))


def end_all(workers: Collection[WorkerProcess], *, hurry: bool) -> None:
    """End these workers.

    Unless there is a hurry, or an interruption makes one, their bots may first finish their ends.
    """
    try:
        if not hurry:
            for worker in workers:
                worker.give(Leave())
            _wait_for_all(workers, SECONDS_TO_LEAVE)
    finally:
        for worker in workers:
            worker.dismiss()
        _wait_for_all(workers, _SECONDS_TO_EXIT)


def _wait_for_all(workers: Collection[WorkerProcess], seconds: float) -> None:
    deadline = monotonic() + seconds
    for worker in workers:
        worker.wait(deadline - monotonic())


_SPARES: list[WorkerProcess] = []


@contextmanager
def early_worker() -> Iterator[None]:
    """Start a worker ahead of time for the next pool.

    Its imports then run beside ours, which speeds up a short run.
    """
    with suppress(TourneyError):
        _SPARES.append(WorkerProcess())
    try:
        yield
    finally:
        if _SPARES:
            _SPARES.pop().discard()


def _new_worker() -> WorkerProcess:
    return _SPARES.pop() if _SPARES else WorkerProcess()


class LocalPool:
    """A pool of worker processes on this machine.

    So many workers start `at_once`. Any other starts with its first order, so a short run pays for few.
    """

    def __init__(self, size: int, at_once: int = 0) -> None:
        self.size = size
        self._unused: deque[WorkerProcess] = deque()
        with suppress(TourneyError):  # The order that needs the worker will report it.
            for _ in range(min(size, at_once)):
                self._unused.append(_new_worker())
        self._workers: dict[int, WorkerProcess] = {}
        self._busy: set[int] = set()
        self._reports: SimpleQueue[tuple[int, WorkerProcess, Report]] = SimpleQueue()

    def give(self, worker: int, order: Order) -> None:
        if worker not in self._workers:
            process = self._workers[worker] = self._unused.popleft() if self._unused else _new_worker()
            process.begin(lambda report: self._reports.put((worker, process, report)))
        self._busy.add(worker)
        self._workers[worker].give(order)

    def go_on(self, worker: int) -> None:
        """Let a worker go on with the match that has paused."""
        self._workers[worker].give(GoOn())

    def next_report(self, timeout: float) -> tuple[int, Report] | None:
        try:
            worker, process, report = self._reports.get(timeout=timeout)
        except Empty:
            return None
        if process is not self._workers.get(worker):
            return None
        if isinstance(report, Tried | Done | Died):
            self._busy.discard(worker)
        if isinstance(report, Died):
            self._workers.pop(worker).dismiss()
        return worker, report

    def end_run(self, *, hurry: bool = False) -> None:
        for worker in self._busy:
            self._workers[worker].give(Stop())
        deadline = monotonic() + (0 if hurry else SECONDS_TO_STOP)
        while self._busy and (left := deadline - monotonic()) > 0:
            self.next_report(left)
        end_all([self._workers.pop(worker) for worker in self._busy], hurry=hurry)
        self._busy.clear()

    def close(self, *, hurry: bool = False) -> None:
        while self._unused:
            self._unused.pop().discard()
        end_all(self._workers.values(), hurry=hurry)
        self._workers.clear()
        self._busy.clear()
