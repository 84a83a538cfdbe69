"""A run's presence on one Dask worker, and the tasks that reach it there."""

import asyncio
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import NamedTuple

from distributed import get_worker

from tourney._errors import TourneyError
from tourney.process.build import require_sandbox
from tourney.process.capacity import max_live_bots
from tourney.runner.pools.cluster.bundle import Cargo, Depot, edition
from tourney.runner.pools.local import WorkerProcess, end_all
from tourney.store.folder import output_file
from tourney.worker.messages import Died, Order, Progress, Report, Setup

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_OUTPUTS = 30.0

Output = dict[tuple[str, int], bytes]
"""For a bot's name and a thread, all that is saved of what it printed."""


class Answer(NamedTuple):
    reports: list[Report]
    output: Output


class _Hand:
    """One worker process, whose reports are collected until its order is done."""

    def __init__(self, setup: Setup) -> None:
        self.process = WorkerProcess()
        self.dead = False
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self.process.begin(setup, self._reports.put)

    def carry_out(self, order: Order) -> list[Report]:
        self.process.give(order)
        progress = Progress([], [], frozenset())
        while isinstance(report := self._reports.get(), Progress):
            progress = Progress(
                progress.played + report.played, progress.incidents + report.incidents, report.died
            )
        self.dead = isinstance(report, Died)
        return [progress, report] if progress.played or progress.incidents else [report]


class Site:
    def __init__(self, cargo: Cargo, home: Path, name: str, threads: int) -> None:
        self.depot = Depot(cargo, home)
        self.closed = threading.Event()
        self._folder = home / name
        self._live_bots = max_live_bots(threads, cargo.config)
        self._lock = threading.Lock()
        self._hands: dict[int, _Hand] = {}
        self._turns = [threading.Lock() for _ in range(threads)]
        self._latest: dict[int, tuple[int, Answer]] = {}
        self._sent: dict[Path, int] = {}
        self._output_due = 0.0

    def perform(self, thread: int, serial: int, order: Order) -> Answer | None:
        """Dask may run a task twice. The second gets the first's answer, so no deal is played again."""
        with self._turns[thread]:
            if thread not in self._latest or self._latest[thread][0] < serial:
                if not (hand := self._hand(thread)):
                    return None
                reports = hand.carry_out(order)
                due = monotonic() > self._output_due
                self._latest[thread] = serial, Answer(reports, self._new_output() if due else {})
            return None if self.closed.is_set() else self._latest[thread][1]

    def close(self) -> Output:
        with self._lock:
            self.closed.set()
        end_all([hand.process for hand in self._hands.values()])
        output = self._new_output()
        shutil.rmtree(self._folder, ignore_errors=True)
        return output

    def _hand(self, thread: int) -> _Hand | None:
        with self._lock:
            if self.closed.is_set():
                return None
            if (hand := self._hands.get(thread)) and hand.dead:
                hand.process.dismiss()
            if not hand or hand.dead:
                self._hands[thread] = _Hand(Setup(self.depot.config, thread, self._live_bots, self._folder))
            return self._hands[thread]

    def _new_output(self) -> Output:
        self._output_due = monotonic() + _SECONDS_BETWEEN_OUTPUTS
        output = {}
        for thread in list(self._hands):
            for bot in self.depot.config.bots:
                file = output_file(self._folder, bot.name, thread)
                with suppress(OSError):
                    if (written := file.stat().st_mtime_ns) != self._sent.get(file):
                        self._sent[file], output[bot.name, thread] = written, file.read_bytes()
        return output


_SITES: dict[str, Site] = {}


def open_site(name: str, cargo: Cargo, threads: int) -> set[str]:
    """Returns the archives that it lacks. `name` is the key of a result that the runner holds here."""
    if (own := edition(cargo.config)) != cargo.edition:
        raise TourneyError(f"it has tourney {own}, and the runner {cargo.edition}. Install the same on both.")
    if cargo.config.sandbox:
        require_sandbox()
    worker = get_worker()
    site = _SITES.setdefault(name, Site(cargo, Path(worker.local_directory, "tourney"), name, threads))
    threading.Thread(target=_watch, args=[name, site, lambda: name in worker.data], daemon=True).start()
    return site.depot.missing()


def _watch(name: str, site: Site, wanted: Callable[[], bool]) -> None:
    """Dask drops a runner's results when the runner is gone, even if it was killed."""
    while wanted() and not site.closed.wait(_SECONDS_BETWEEN_LOOKS):
        pass
    if _SITES.pop(name, None):
        site.close()


def install(name: str, archives: Mapping[str, bytes]) -> dict[int, str] | None:
    """Why the bots that cannot be built fail. Like `perform`, it gives None if the site is gone."""
    site = _SITES.get(name)
    failures = site.depot.install(archives, site.closed.is_set) if site else None
    return failures if name in _SITES else None


def perform(name: str, thread: int, serial: int, order: Order) -> Answer | None:
    site = _SITES.get(name)
    return site.perform(thread, serial, order) if site else None


async def close_sites(names: list[str]) -> dict[str, Output]:
    """No task, since every thread may be busy."""
    sites = {name: site for name in names if (site := _SITES.pop(name, None))}
    return {name: await asyncio.to_thread(site.close) for name, site in sites.items()}
