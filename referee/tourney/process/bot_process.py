"""A bot's process, as a worker's event loop sees it."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tourney.config.model import Bot
from tourney.process.exits import Exit
from tourney.process.jobs import play_job
from tourney.process.keeper_client import Kept
from tourney.sandbox.settings import Sandbox


class Usage(NamedTuple):
    """Sums over all of a bot's threads since it started, so either can grow faster than the clock."""

    cpu_seconds: float
    starved_seconds: float
    """Time spent ready to run and waiting for a core; 0 where the system does not tell."""


class BotProcess:
    """A bot and all that it starts. `exited` is settled once they are all gone."""

    def __init__(self, kept: Kept) -> None:
        self._kept = kept
        self._usage = Usage(0.0, 0.0)
        self._stopping = False
        self.exited: asyncio.Future[Exit] = asyncio.wrap_future(kept.ended)

    @property
    def peak_memory(self) -> int:
        """The most bytes that it was seen to hold."""
        return self._kept.peak_memory

    def tail(self) -> str:
        """The last lines of its output, fit to print."""
        return self._kept.tail()

    def log_to(self, log: Path | None) -> None:
        """Save its output in another file from now on, or in none."""
        self._kept.log_to(str(log.absolute()) if log else None)

    def usage(self) -> Usage:
        """After its end, the last answer again."""
        if tree := self._kept.tree:
            self._usage = Usage(*tree.usage())
        return self._usage

    def pause(self) -> None:
        """Take every core from it until `resume` or `stop`."""
        if (tree := self._kept.tree) and not self._stopping:
            tree.pause()

    def resume(self) -> None:
        if tree := self._kept.tree:
            tree.resume()

    async def stop(self, grace: float) -> Exit:
        """Give it half of `grace` seconds to exit by itself and half after SIGTERM, then kill it.

        Returns once nothing is left. The ending goes on even if this call is cancelled.
        """
        self._stopping = True
        if grace:
            self.resume()
        self._kept.stop(grace)
        return await asyncio.wrap_future(self._kept.ended)


async def launch(
    bot: Bot, *, env: Mapping[str, str], log: Path | None, sandbox: Sandbox | None, echo: bool = False
) -> BotProcess:
    """Start a bot, with `env` on top of its own environment.

    Raises BotFailure if its command cannot be run. If the machine is at fault, the process that is
    returned has already exited, with a `machine_failure`.
    """
    job = play_job(bot, env, sandbox)
    job.log = str(log.absolute()) if log else None
    job.echo = echo
    kept = Kept(bot.name, job)
    try:
        await asyncio.wrap_future(kept.started)
    except asyncio.CancelledError:
        kept.kill()
        raise
    return BotProcess(kept)
