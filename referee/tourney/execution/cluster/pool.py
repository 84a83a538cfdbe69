"""A blocking face on a fleet, which lives in an event loop of its own."""

import asyncio
import logging
import threading
import traceback
import warnings
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Security

from tourney._errors import InputError, TourneyError
from tourney.config.model import Config
from tourney.execution.cluster.cargo import load
from tourney.execution.cluster.fleet import Fleet
from tourney.execution.messages import Broken, Order, Report
from tourney.execution.pool import Cluster

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 1.7


class ClusterPool:
    def __init__(self, config: Config, run: Path | None, cluster: Cluster) -> None:
        self._address, security = _route(cluster, config)
        self._reports: SimpleQueue[tuple[int, Report]] = SimpleQueue()
        self._tasks: set[asyncio.Task[None]] = set()
        # What goes wrong reaches the user as one message of ours.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._connect(config, run, security), self._loop).result()

    @property
    def size(self) -> int:
        return self._fleet.size

    def give(self, worker: int, order: Order) -> None:
        self._loop.call_soon_threadsafe(self._begin, self._perform(worker, order))

    def next_report(self, timeout: float) -> tuple[int, Report] | None:
        try:
            return self._reports.get(timeout=timeout)
        except Empty:
            return None

    def close(self) -> None:
        # If this fails, each site closes itself once the scheduler has noticed that we are gone.
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result(_SECONDS_TO_CLOSE)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _connect(self, config: Config, run: Path | None, security: Security | None) -> None:
        cargo, archives = load(config)
        try:
            self._client = await Client(
                self._address,
                security=security,
                timeout=_SECONDS_TO_CONNECT,
                asynchronous=True,
                set_as_default=False,
            )
        except Exception as error:
            mend = "Check the address, that the scheduler runs, and that both or neither use TLS."
            cause = error.__cause__ or error
            raise InputError(f"cannot join the cluster at {self._address}: {cause}. {mend}") from None
        self._fleet = Fleet(self._client, cargo, archives, run, lambda notice: self._reports.put((0, notice)))
        self._begin(self._fleet.follow())

    async def _perform(self, worker: int, order: Order) -> None:
        for report in await self._fleet.perform(worker, order):
            self._reports.put((worker, report))

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled() or not (error := task.exception()):
            return
        if isinstance(error, TourneyError):
            broken = Broken(str(error), is_bug=False)
        elif isinstance(error, OSError) or self._client.status != "running":
            lost = (
                f"the scheduler at {self._address} was lost. The matches so far are stored: resume the run."
            )
            broken = Broken(lost, is_bug=False)
        else:
            broken = Broken("".join(traceback.format_exception(error)), is_bug=True)
        self._reports.put((0, broken))

    async def _close(self) -> None:
        for task in self._tasks:
            task.cancel()
        try:
            await self._fleet.close()
        finally:
            await self._client.close()


def _route(cluster: Cluster, config: Config) -> tuple[str, Security | None]:
    """Without files of its own, a tls:// address takes them from Dask's configuration."""
    has_files = cluster.ca or cluster.certificate or cluster.key
    scheme, _, place = cluster.address.rpartition("://")
    scheme = scheme or ("tls" if has_files else "tcp")
    if has_files and not (scheme == "tls" and cluster.ca and cluster.certificate):
        raise InputError("TLS needs an address that begins with tls://, --cluster-ca and --cluster-cert.")
    if scheme != "tls" and config.sandbox and config.build_network:
        raise InputError(
            "with `build_network`, a build could leave its sandbox by sending tasks to the scheduler. "
            "Use a cluster with TLS, which admits only those who hold a certificate."
        )
    security = Security(
        require_encryption=True,
        tls_ca_file=str(cluster.ca),
        tls_client_cert=str(cluster.certificate),
        tls_client_key=cluster.key and str(cluster.key),
    )
    return f"{scheme}://{place}", security if has_files else None
