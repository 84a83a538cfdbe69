"""A bot's process, as a worker's event loop sees it."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tourney.config.model import Bot
from tourney.process.exits import Exit
from tourney.process.jobs import play_job
from tourney.process.keeper.system import LINUX
from tourney.process.keeper_client import KeeperClient
from tourney.process.load import LoadMeter
from tourney.sandbox.settings import Sandbox


class Usage(NamedTuple):
    """Times summed over all of a bot's threads since it started. They can grow faster than the clock."""

    cpu_seconds: float
    starved_seconds: float
    """Time spent ready to run and waiting for a core; 0 where the system does not tell."""


class BotProcess:
    """A bot and all that it starts. `exited` is settled once they are all gone."""

    def __init__(self, keeper: KeeperClient) -> None:
        self._keeper = keeper
        self._usage = Usage(0.0, 0.0)
        self._stopping = False
        self.exited: asyncio.Future[Exit] = asyncio.wrap_future(keeper.ended)

    @property
    def peak_memory(self) -> int:
        """The most bytes that it was seen to hold."""
        return self._keeper.peak_memory

    def tail(self) -> str:
        """Return the last lines of its output, fit to print."""
        return self._keeper.tail()

    def log_to(self, log: Path | None) -> None:
        """Save its further output in another file, or in none."""
        self._keeper.log_to(str(log.absolute()) if log else None)

    def usage(self) -> Usage:
        """Measure its times. Once it has ended, return the last measurement."""
        if tree := self._keeper.tree:
            self._usage = Usage(*tree.usage())
        return self._usage

    def load_meter(self) -> LoadMeter | None:
        """Return a meter of its waits for a core, if the system tells them and it is running."""
        return LoadMeter(tree) if LINUX and (tree := self._keeper.tree) else None

    def pause(self) -> None:
        """Suspend all its processes until `resume` or `stop`."""
        if (tree := self._keeper.tree) and not self._stopping:
            tree.pause()

    def resume(self) -> None:
        if tree := self._keeper.tree:
            tree.resume()

    async def stop(self, grace: float) -> Exit:
        """Give it half of `grace` seconds to exit by itself and half after SIGTERM, then kill it.

        Returns once nothing is left. The ending goes on even if this call is cancelled.
        """
        self._stopping = True
        if grace:
            self.resume()
        self._keeper.stop(grace)
        return await asyncio.wrap_future(self._keeper.ended)


async def launch(
    bot: Bot,
    *,
    env: Mapping[str, str],
    log: Path | None,
    sandbox: Sandbox | None,
    echo: bool = False,
    stdio: tuple[int, int] | None = None,
) -> BotProcess:
    """Start a bot, with `env` on top of its own environment, and with `stdio` as its stdin and stdout.

    Raises BotFailure if its command cannot be run. If the machine is at fault, the process that is
    returned has already exited, with a `machine_failure`.
    """
    job = play_job(bot, env, sandbox)
    job.log = str(log.absolute()) if log else None
    job.echo, job.stdio = echo, stdio
    keeper = KeeperClient(bot.name, job)
    try:
        await asyncio.wrap_future(keeper.started)
    except asyncio.CancelledError:
        keeper.kill()
        raise
    return BotProcess(keeper)
