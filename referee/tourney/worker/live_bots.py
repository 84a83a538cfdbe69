"""Keeps a worker's bot processes, which live across matches, units and runs."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney.config.model import Bot
from tourney.engine import registry as games
from tourney.process.bot_process import launch
from tourney.referee.session import Failure
from tourney.sandbox.settings import Sandbox, hidden_paths
from tourney.store.folder import output_file
from tourney.worker.connection import Connection
from tourney.worker.entrances import Entrances
from tourney.worker.messages import Setup
from tourney.worker.startup import start_connecting, start_stdio

_SECONDS_TO_EXIT = 1.0


class _Launch(NamedTuple):
    """What a process was started with. It serves any run that would start it in the same way."""

    bot: Bot
    sandbox: Sandbox | None
    paused_between_moves: bool
    echo: bool

    def without_params(self) -> "_Launch":
        return self._replace(bot=replace(self.bot, params={}))


class _Live(NamedTuple):
    launch: _Launch
    connection: Connection

    def serves(self, wanted: _Launch) -> bool:
        if self.connection.stream.hello.accepts_params:
            return self.launch.without_params() == wanted.without_params()
        # Python calls 1, 1.0 and True equal, and a bot may not.
        return self.launch == wanted and repr(self.launch.bot.params) == repr(wanted.bot.params)


class LiveBots:
    """Keeps at most one process for each bot's name. Call `serve` before asking for a run's bots."""

    def __init__(self) -> None:
        self._setup: Setup
        self._sandbox: Sandbox | None = None
        self._entrances = Entrances()
        self._live: dict[str, _Live] = {}
        """The running bots, the least recently used first."""

    async def serve(self, setup: Setup) -> None:
        """Switch to the run of this setup. From now on, bots are indexes into its config."""
        self._setup, sandboxed = setup, setup.config.needs_sandbox
        sandbox = None
        if sandboxed:
            sandbox = Sandbox(self._entrances.socket_folder, hidden_paths(setup.config, setup.run))
        if sandbox and sandbox != self._sandbox:
            await self._change_sandbox(sandbox)
        self._sandbox = sandbox

    async def _change_sandbox(self, sandbox: Sandbox) -> None:
        """Keep the sandboxed bots that still play and cannot see what is to be hidden. End the others.

        Each new version in a league is more to hide, and must not cost a start of every bot.
        """
        from tourney.sandbox.mounts import out_of_reach

        names = {bot.name for bot in self._setup.config.bots}
        confined = {name: live for name, live in self._live.items() if live.launch.sandbox}
        playing = (live.launch.bot for name, live in confined.items() if name in names)
        for bot in out_of_reach(playing, sandbox.hidden):
            live = confined.pop(bot.name)
            self._live[bot.name] = live._replace(launch=live.launch._replace(sandbox=sandbox))
        await asyncio.gather(*(_end(self._live.pop(name).connection) for name in confined))

    async def dismiss(self) -> None:
        """Give every bot the time to finish with its last match and exit."""
        await asyncio.gather(*(live.connection.dismiss() for live in self._live.values()))

    async def close(self) -> None:
        """End every bot within about a second."""
        await asyncio.gather(*(live.connection.close(_SECONDS_TO_EXIT) for live in self._live.values()))
        await self._entrances.close()

    async def make_room(self, needed: Collection[int]) -> None:
        """End the bots that have been idle longest, so that these can all be live."""
        names = {self._setup.config.bots[bot].name for bot in needed}
        spare = [name for name in self._live if name not in names]
        too_many = max(0, len(spare) + len(names) - self._setup.max_live_bots)
        await asyncio.gather(*(_end(self._live.pop(name).connection) for name in spare[:too_many]))

    async def get(self, index: int) -> Connection | Failure:
        """Return the bot's connection, to a new process if need be, or why it does not start."""
        setup, bot = self._setup, self._with_games(self._setup.config.bots[index])
        # Only the runner reads these two, so they may differ from one run to the next.
        spec = replace(bot, games=(), limits=replace(bot.limits, faults_in_a_row=0))
        sandbox = self._sandbox if setup.config.sandboxes(bot) else None
        wanted = _Launch(spec, sandbox, setup.config.policy.pauses_bots, setup.echo)
        log = output_file(setup.run, bot.name, setup.worker) if setup.run else None
        if live := self._live.pop(bot.name, None):
            session = live.connection.session
            if live.serves(wanted) and not session.spent and not session.ids_run_low:
                if live.connection.process:
                    live.connection.process.log_to(log)
                self._live[bot.name] = live
                return live.connection
            await _end(live.connection)
        started = await self._start(bot, log, sandbox)
        if isinstance(started, Connection):
            self._live[bot.name] = _Live(wanted, started)
        return started

    def _with_games(self, bot: Bot) -> Bot:
        """Return the bot with the files of the custom games that it may need.

        Another version of one restarts it.
        """
        variables = games.bot_variables(self._setup.config.games, is_house_bot=bool(bot.house))
        return replace(bot, env={**bot.env, **variables}) if variables else bot

    async def _start(self, bot: Bot, log: Path | None, sandbox: Sandbox | None) -> Connection | Failure:
        setup = self._setup
        pause = setup.config.policy.pauses_bots
        start = partial(launch, bot, log=log, sandbox=sandbox, echo=setup.echo, often_paused=pause)
        try:
            if bot.protocol == "stdio":
                played = (entry for entry in setup.config.games if entry.name in bot.games)
                return await start_stdio(
                    bot, start, next(played, setup.config.games[0]), pause_between_moves=pause
                )
            where = await self._entrances.variables_for(bot, sandboxed=sandbox is not None)
            return await start_connecting(
                bot, start, self._entrances.tokens, where, pause_between_moves=pause
            )
        except BotFailure as failure:
            return Failure("crash", failure.reason)


async def _end(connection: Connection) -> None:
    await connection.dismiss()
    await connection.close(_SECONDS_TO_EXIT)
