"""Lets the runner talk to one Dask worker."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker

from tourney._errors import TourneyError
from tourney.runner.pools.cluster import agent
from tourney.runner.pools.cluster.bundle import Bundle
from tourney.store.folder import output_file
from tourney.worker.messages import Broken, Died, Order, Report, Tried, TryBots

_Value = TypeVar("_Value")
_LOSSES = (KilledWorker, CancelledError)


class Gone(Exception):
    """Raised when the Dask worker has left, or has lost what the pool had there."""


class Node:
    """The runner's handle on one Dask worker. It installs bots there, and sends it orders."""

    def __init__(self, client: Client, address: str, threads: int) -> None:
        self.address = address
        self.threads = threads
        self.name = f"tourney-{secrets.token_hex(4)}"
        self.gone: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._client = client
        self._run: Path | None = None
        self._serials = count(1)
        self._lease = self._submit(bool, key=self.name)

    def leave(self) -> None:
        if not self.gone.done():
            self.gone.set_result(None)
            self._lease.release()

    async def prepare(
        self, bundle: Bundle, archive: Callable[[str], "Future[bytes]"], order: TryBots
    ) -> Tried:
        """Install the bots, and start those that the order names."""
        self._run = order.setup.run
        await self._result_of(self._lease)
        missing = await self._call(agent.begin_run, bundle, self.threads)
        failures = await self._call(agent.install, {name: archive(name) for name in missing})
        built = order._replace(bots=tuple(bot for bot in order.bots if bot not in failures))
        match (await self.perform(0, built))[-1]:
            case Tried() as tried:
                return tried._replace(failures={**failures, **tried.failures})
            case Died(cause) | Broken(cause):
                raise TourneyError(f"tourney's worker process failed: {cause}")
        raise AssertionError("a TryBots ends in one of those")

    async def perform(self, thread: int, order: Order) -> list[Report]:
        answer = await self._call(agent.perform, thread, order)
        self.save(answer.output)
        return answer.reports

    def save(self, output: agent.Output) -> None:
        if not self._run:
            return
        for (bot, thread), text in output.items():
            file = output_file(self._run, bot, f"{self.name.removeprefix('tourney-')}-{thread}")
            try:
                file.parent.mkdir(exist_ok=True)
                file.write_bytes(text)
            except OSError:
                return  # As on one machine, a full disk loses output before it stops the run.

    async def _call(self, task: Callable[..., _Value | None], *arguments: object) -> _Value:
        # Dask looks through lists and tuples for futures, and would rebuild ours one by one.
        sealed = [each if isinstance(each, dict) else _Sealed(each) for each in arguments]
        call = self._submit(_unsealing, task, self.name, next(self._serials), *sealed)
        value: _Value | None = await self._result_of(call)
        if value is None:
            self.leave()
            raise Gone
        return value

    def _submit(self, function: Callable[..., Any], *arguments: object, key: str | None = None) -> Any:
        """Submit a task to this worker. It is not pure, or two equal calls would share one result."""
        return self._client.submit(function, *arguments, key=key, workers=[self.address], pure=False)

    async def _result_of(self, future: Awaitable[Any]) -> Any:
        """Await a task's result, and raise Gone if the worker leaves. Dask would wait for it for ever."""
        result = asyncio.ensure_future(future)
        try:
            await asyncio.wait([result, self.gone], return_when=asyncio.FIRST_COMPLETED)
            if not result.done() or result.cancelled() or isinstance(result.exception(), _LOSSES):
                self.leave()
                raise Gone
            return result.result()
        finally:
            result.cancel()


class _Sealed:
    def __init__(self, value: object) -> None:
        self.value = value


def _unsealing(task: Callable[..., _Value], *arguments: object) -> _Value:
    return task(*(each.value if isinstance(each, _Sealed) else each for each in arguments))
