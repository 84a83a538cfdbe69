"""Defines a pool on a Dask cluster. Its router runs in an event loop of its own."""

import asyncio
import logging
import threading
import traceback
import warnings
from collections.abc import Coroutine
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from tourney._errors import TourneyError
from tourney.runner.pools.cluster.client import connect
from tourney.runner.pools.cluster.router import Router
from tourney.runner.pools.local import SECONDS_TO_LEAVE
from tourney.runner.pools.pool import Cluster
from tourney.worker.messages import Broken, Order, Report

_SECONDS_TO_CLOSE = 1.7


class ClusterPool:
    """A pool whose workers run on a Dask cluster."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._reports: SimpleQueue[tuple[int, Report]] = SimpleQueue()
        self._orders: set[asyncio.Task[None]] = set()
        # What goes wrong reaches the user as one message of ours.
        for logger in ("distributed", "distributed.client", "tornado"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._connect(), self._loop).result()

    @property
    def size(self) -> int:
        return self._router.size

    def give(self, worker: int, order: Order) -> None:
        self._loop.call_soon_threadsafe(lambda: self._orders.add(self._begin(self._perform(worker, order))))

    def next_report(self, timeout: float) -> tuple[int, Report] | None:
        try:
            return self._reports.get(timeout=timeout)
        except Empty:
            return None

    def end_run(self, *, hurry: bool = False) -> None:
        # The run's matches are stored, and if the scheduler is lost the next run finds that out.
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(self._end_run(close=False, hurry=hurry), self._loop).result()

    def close(self, *, hurry: bool = False) -> None:
        seconds = _SECONDS_TO_CLOSE if hurry else SECONDS_TO_LEAVE
        # If this fails, each agent closes itself once the scheduler has noticed that we are gone.
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(self._close(hurry), self._loop).result(seconds)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _connect(self) -> None:
        self._client = await connect(self._cluster)
        self._router = Router(self._client, lambda notice: self._reports.put((0, notice)))
        self._following = self._begin(self._router.follow())

    async def _perform(self, worker: int, order: Order) -> None:
        if self._following.done():
            self._following.result()  # Raises what ended it.
        for report in await self._router.perform(worker, order):
            self._reports.put((worker, report))

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self._loop.create_task(work)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._orders.discard(task)
        if task.cancelled() or not (error := task.exception()):
            return
        if isinstance(error, TourneyError):
            broken = Broken(str(error), is_bug=False)
        elif isinstance(error, OSError) or self._client.status != "running":
            go_on = "The matches so far are stored, and `tourney resume` goes on."
            broken = Broken(f"the scheduler at {self._cluster.address} was lost. {go_on}", is_bug=False)
        else:
            broken = Broken("".join(traceback.format_exception(error)), is_bug=True)
        self._reports.put((0, broken))

    async def _end_run(self, *, close: bool, hurry: bool) -> None:
        for task in self._orders:
            task.cancel()
        while self.next_report(0):
            pass
        await self._router.end_run(close=close, hurry=hurry)

    async def _close(self, hurry: bool) -> None:
        self._following.cancel()
        try:
            await self._end_run(close=True, hurry=hurry)
        finally:
            await self._client.close()
