"""Holds what a pool keeps on one Dask worker, and the tasks that reach it there."""

import asyncio
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from time import monotonic, sleep
from typing import NamedTuple

from distributed import get_worker

from tourney._errors import TourneyError
from tourney.process.build import require_sandbox
from tourney.process.capacity import max_live_bots
from tourney.runner.pools.cluster.bundle import Bundle, InstalledBots, release
from tourney.runner.pools.local import SECONDS_TO_STOP, WorkerProcess, end_all
from tourney.store.folder import output_file
from tourney.worker.messages import Broken, Died, News, Order, Report, Setup, Stop

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_OUTPUTS = 30.0
_SECONDS_TO_SAVE = 0.1

Output = dict[tuple[str, int], bytes]
"""For a bot's name and a thread, all that is saved of what it printed."""


class OrderReply(NamedTuple):
    """What a worker sends back for one order: its reports, and its bots' output."""

    reports: list[Report]
    output: Output


class _ThreadWorker:
    """One of tourney's worker processes, whose reports are collected until its order is done."""

    def __init__(self) -> None:
        self.process = WorkerProcess()
        self.usable = True
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self.process.begin(self._reports.put)

    def carry_out(self, order: Order) -> list[Report]:
        self.process.give(order)
        news = News([], [], frozenset())
        while isinstance(report := self._reports.get(), News):
            news = News(news.played + report.played, news.incidents + report.incidents, report.died)
        self.usable = not isinstance(report, Died | Broken)
        return [news, report] if news.played or news.incidents else [report]


class _Run:
    """The run that an agent serves: its bots as installed here, and their output."""

    def __init__(self, bundle: Bundle, home: Path, folder: Path, threads: int) -> None:
        self.bots = InstalledBots(bundle, home)
        self.ended = threading.Event()
        self._folder = folder
        self._threads = threads
        self._live_bots = max_live_bots(threads, bundle.config)
        self._sent: dict[Path, int] = {}
        self._output_due = 0.0

    def localised(self, order: Order, thread: int) -> Order:
        folder = self._folder if order.setup.run else None
        return order._replace(
            setup=Setup(self.bots.localised(order.setup.config), thread, self._live_bots, folder)
        )

    def due_output(self) -> Output:
        return self._new_output() if monotonic() > self._output_due else {}

    def last_output(self) -> Output:
        output = self._new_output()
        shutil.rmtree(self._folder, ignore_errors=True)
        return output

    def _new_output(self) -> Output:
        self._output_due = monotonic() + _SECONDS_BETWEEN_OUTPUTS
        output = {}
        for thread in range(self._threads):
            for bot in self.bots.config.bots:
                file = output_file(self._folder, bot.name, thread)
                with suppress(OSError):
                    if (written := file.stat().st_mtime_ns) != self._sent.get(file):
                        self._sent[file], output[bot.name, thread] = written, file.read_bytes()
        return output


class Agent:
    """Keeps a worker process for each thread, from one run to the next.

    The runner numbers its tasks. One from before the present run is refused, since Dask may start it late.
    """

    def __init__(self, home: Path, name: str, threads: int) -> None:
        self.closed = threading.Event()
        self._home = home
        self._folder = home / name
        self._lock = threading.Condition()
        self._workers: dict[int, _ThreadWorker] = {}
        self._busy: set[int] = set()
        self._turns = [threading.Lock() for _ in range(threads)]
        self._latest: dict[int, tuple[int, OrderReply]] = {}
        self._run: _Run | None = None
        self._first_serial = 0

    def begin_run(self, serial: int, bundle: Bundle) -> set[str]:
        """Begin to serve a run, and return the names of the archives that this Dask worker lacks."""
        with self._lock:
            if serial > self._first_serial:
                self._first_serial = serial
                self._run = _Run(bundle, self._home, self._folder / str(serial), len(self._turns))
            return self._run.bots.missing() if self._run else set()

    def install(self, serial: int, archives: Mapping[str, bytes]) -> dict[int, str] | None:
        """Install the run's bots.

        Return why those fail that cannot be built, or None if the run has ended.
        """
        if not (run := self._run_of(serial)):
            return None
        failures = run.bots.install(archives, run.ended.is_set)
        return None if run.ended.is_set() else failures

    def perform(self, serial: int, thread: int, order: Order) -> OrderReply | None:
        """Carry out an order on a thread's worker.

        Dask may run a task twice: the second gets the first's answer, so no deal is played again.
        """
        with self._turns[thread]:
            if thread in self._latest and self._latest[thread][0] >= serial:
                return self._latest[thread][1]
            with self._lock:
                if not (run := self._run_of(serial)):
                    return None
                worker = self._worker(thread)
                self._busy.add(thread)
            reports = worker.carry_out(run.localised(order, thread))
            with self._lock:
                self._busy.discard(thread)
                self._lock.notify_all()
            if run.ended.is_set():
                return None
            self._latest[thread] = serial, OrderReply(reports, run.due_output())
            return self._latest[thread][1]

    def end_run(self, hurry: bool = False) -> Output:
        """Abandon the open orders. End the workers that are slow to do so, or all if the agent is closed."""
        with self._lock:
            run, self._run = self._run, None
            if run:
                run.ended.set()
            if not hurry and not self.closed.is_set():
                for thread in self._busy & self._workers.keys():
                    self._workers[thread].process.give(Stop())
                self._lock.wait_for(lambda: not self._busy, SECONDS_TO_STOP)
            ending = [thread for thread in self._workers if thread in self._busy or self.closed.is_set()]
            processes = [self._workers.pop(thread).process for thread in ending]
        end_all(processes, hurry=hurry)
        if self._workers:
            sleep(_SECONDS_TO_SAVE)  # The bots that live on may have printed something a moment ago.
        return run.last_output() if run else {}

    def close(self, hurry: bool = False) -> Output:
        self.closed.set()
        output = self.end_run(hurry)
        shutil.rmtree(self._folder, ignore_errors=True)
        return output

    def _run_of(self, serial: int) -> _Run | None:
        return self._run if serial > self._first_serial and not self.closed.is_set() else None

    def _worker(self, thread: int) -> _ThreadWorker:
        if thread in self._workers and not self._workers[thread].usable:
            self._workers.pop(thread).process.dismiss()
        if thread not in self._workers:
            self._workers[thread] = _ThreadWorker()
        return self._workers[thread]


_AGENTS: dict[str, Agent] = {}


def begin_run(name: str, serial: int, bundle: Bundle, threads: int) -> set[str]:
    """Begin a run on this Dask worker, and return the names of the bots' archives that it lacks.

    `name` names the worker's agent. It is also the key of a Dask result that the runner holds on this worker,
    and the agent closes when Dask drops that result.
    """
    if (own := release(bundle.config)) != bundle.release:
        raise TourneyError(
            f"it has tourney {own}, and the runner {bundle.release}. Install the same on both."
        )
    if bundle.config.needs_sandbox:
        require_sandbox()
    worker = get_worker()
    new = Agent(Path(worker.local_directory, "tourney"), name, threads)
    if (agent := _AGENTS.setdefault(name, new)) is new:
        threading.Thread(target=_watch, args=[name, agent, lambda: name in worker.data], daemon=True).start()
    return agent.begin_run(serial, bundle)


def _watch(name: str, agent: Agent, wanted: Callable[[], bool]) -> None:
    """Close the agent once its runner is gone.

    Dask drops a runner's results then, even if the runner was killed.
    """
    while wanted() and not agent.closed.wait(_SECONDS_BETWEEN_LOOKS):
        pass
    # One that the runner is closing still needs its folder, for its bots' last output.
    if _AGENTS.pop(name, None) and not agent.closed.is_set():
        agent.close(hurry=True)


def install(name: str, serial: int, archives: Mapping[str, bytes]) -> dict[int, str] | None:
    """Have the named agent install the bots. Like `perform`, it returns None if the agent is gone."""
    agent = _AGENTS.get(name)
    return agent.install(serial, archives) if agent else None


def perform(name: str, serial: int, thread: int, order: Order) -> OrderReply | None:
    agent = _AGENTS.get(name)
    return agent.perform(serial, thread, order) if agent else None


async def end_runs(names: list[str], close: bool, hurry: bool) -> dict[str, Output]:
    """End the runs of these agents, and return their bots' output.

    This is no Dask task, since every thread may be busy.
    """
    agents = {name: agent for name in names if (agent := _AGENTS.get(name))}
    finish = Agent.close if close else Agent.end_run
    return {name: await asyncio.to_thread(finish, agent, hurry) for name, agent in agents.items()}
