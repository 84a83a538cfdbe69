"""Starts, pauses, measures and stops a bot's process from a worker's event loop."""

import asyncio
from collections.abc import Mapping
from math import inf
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
    """A running bot with all the processes that it starts. `exited` is settled once they are all gone."""

    def __init__(self, keeper: KeeperClient, wrappers: int) -> None:
        self._keeper = keeper
        self._wrappers = wrappers
        self._usage = Usage(0.0, 0.0)
        self._stopping = False
        self.exited: asyncio.Future[Exit] = asyncio.wrap_future(keeper.ended)

    @property
    def peak_memory(self) -> int:
        """The most bytes of memory that the bot was seen to hold, at the keeper's looks or now."""
        sizes = tree.measure(inf)[0] if (tree := self._keeper.tree) else []
        return max(self._keeper.peak_memory, sum(sizes))

    def describe_processes(self) -> list[str]:
        """Return the bot's own processes, parents first, each as "pid (name)"."""
        import psutil

        try:
            processes = psutil.Process(self._keeper.pid).children(recursive=True)[self._wrappers :]
            return [f"{process.pid} ({process.name()})" for process in processes]
        except psutil.Error:
            return []

    def tail(self) -> str:
        """Return the last lines of the bot's output, fit to print."""
        return self._keeper.tail()

    def log_to(self, log: Path | None) -> None:
        """Save the bot's further output in another file, or in none."""
        self._keeper.log_to(str(log.absolute()) if log else None)

    def usage(self) -> Usage:
        """Measure the bot's CPU time and waits. Once the bot has ended, return the last measurement."""
        if tree := self._keeper.tree:
            self._usage = Usage(*tree.usage())
        return self._usage

    def load_meter(self) -> LoadMeter | None:
        """Return a meter of the bot's waits for a core, if the system tells them and the bot is running."""
        return LoadMeter(tree) if LINUX and (tree := self._keeper.tree) else None

    def pause(self) -> None:
        """Suspend all the bot's processes until `resume` or `stop`."""
        if (tree := self._keeper.tree) and not self._stopping:
            tree.pause()

    def rest(self) -> None:
        """Pause the bot until its next table. Its keeper looks at it seldom, unless it is seen to run."""
        self.pause()
        self._keeper.set_resting(True)

    def resume(self) -> None:
        self._keeper.set_resting(False)
        if tree := self._keeper.tree:
            tree.resume()

    def resume_for_a_move(self) -> None:
        """Let the bot's own processes run, and leave the sandbox's paused, which halves the cost of a pause.

        Only the sandbox's processes report the bot's exit. So call `resume` if the answer is slow to come.
        """
        self._keeper.set_resting(False)
        if tree := self._keeper.tree:
            tree.resume(spared=self._wrappers)

    async def stop(self, grace: float) -> Exit:
        """Stop the bot.

        It gets half of `grace` seconds to exit by itself and half after SIGTERM, and is then killed.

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
    often_paused: bool = False,
    stdio: tuple[int, int] | None = None,
) -> BotProcess:
    """Start a bot, with `env` on top of its own environment, and with `stdio` as its stdin and stdout.

    Raises BotFailure if its command cannot be run. If the machine is at fault, the process that is
    returned has already exited, with a `machine_failure`.
    """
    job = play_job(bot, env, sandbox)
    job.log = str(log.absolute()) if log else None
    job.echo, job.often_paused, job.stdio = echo, often_paused, stdio
    keeper = KeeperClient(bot.name, job)
    try:
        await asyncio.wrap_future(keeper.started)
    except asyncio.CancelledError:
        keeper.kill()
        raise
    return BotProcess(keeper, job.wrappers)
