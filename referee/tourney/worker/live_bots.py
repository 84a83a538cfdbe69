"""A worker's bot processes, which live across matches and units."""

import asyncio
import secrets
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tourney._errors import BotFailure
from tourney.config.model import Listen
from tourney.process.bot_process import BotProcess, launch
from tourney.referee.session import Failure
from tourney.sandbox.settings import Sandbox, hidden_paths
from tourney.store.folder import output_file
from tourney.transport import Server, Stream
from tourney.worker.connection import Connection, failure_of, last_words
from tourney.worker.messages import Setup

_SECONDS_TO_EXIT = 1.0
_STEP = 0.25


class LiveBots:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._server = Server()
        self._address = ""
        self._sandbox: Sandbox | None = None
        self._socket_folder: tempfile.TemporaryDirectory[str] | None = None
        self._live: dict[int, Connection] = {}
        """Least recently used first."""

    async def open(self) -> None:
        address = "127.0.0.1:0"
        if self._setup.config.sandbox:
            # Not under TMPDIR, which may be too long for a socket's path.
            self._socket_folder = tempfile.TemporaryDirectory(prefix="tourney-", dir="/tmp")
            socket = Path(self._socket_folder.name, "referee")
            self._sandbox = Sandbox(socket, hidden_paths(self._setup.config, self._setup.run))
            address = f"unix://{socket}"
        self._address = await self._server.start(Listen(address))

    async def close(self) -> None:
        await asyncio.gather(*(connection.close(_SECONDS_TO_EXIT) for connection in self._live.values()))
        await self._server.stop()
        if self._socket_folder:
            self._socket_folder.cleanup()

    async def make_room(self, needed: Collection[int]) -> None:
        """End the bots that have been idle longest, so that these can all be live."""
        spare = [bot for bot in self._live if bot not in needed]
        too_many = max(0, len(spare) + len(needed) - self._setup.max_live_bots)
        await asyncio.gather(*(self._live.pop(bot).close(_SECONDS_TO_EXIT) for bot in spare[:too_many]))

    async def get(self, bot: int) -> Connection | Failure:
        """The bot's connection, to a new process if need be, or why it does not start."""
        connection = self._live.pop(bot, None)
        if connection and (connection.session.spent or connection.session.ids_run_low):
            await connection.close(_SECONDS_TO_EXIT)
            connection = None
        started = connection or await self._start(bot)
        if isinstance(started, Connection):
            self._live[bot] = started
        return started

    async def _start(self, index: int) -> Connection | Failure:
        setup, bot = self._setup, self._setup.config.bots[index]
        token = secrets.token_urlsafe(24)
        log = output_file(setup.run, bot.name, setup.worker) if setup.run else None
        env = {"TOURNEY_ADDRESS": self._address, "TOURNEY_TOKEN": token}
        greeted: asyncio.Future[Stream] = asyncio.get_running_loop().create_future()
        early: list[bytes] = []

        def admit(stream: Stream) -> bool:
            self._server.revoke(token)
            stream.on_message = lambda data: early.append(data) if len(early) < 4 else None
            greeted.set_result(stream)
            return True

        self._server.expect(token, admit)
        try:
            process = await launch(bot, env=env, log=log, sandbox=self._sandbox, echo=setup.echo)
            await _wait_for_hello(greeted, process, bot.limits.startup)
        except BotFailure as failure:
            return Failure("crash", failure.reason)
        finally:
            self._server.revoke(token)
        if not greeted.done():
            return await _why_no_hello(process, bot.limits.startup)
        connection = Connection(
            index, bot, greeted.result(), process, pause_between_moves=setup.config.contest
        )
        for data in early:
            connection.stream.on_message(data)
        return connection


async def _wait_for_hello(greeted: asyncio.Future[Stream], process: BotProcess, limit: float) -> None:
    """Wait in steps, so that neither a loaded machine nor a suspended one uses up the limit."""
    events: list[asyncio.Future[Any]] = [greeted, process.exited]
    step = min(_STEP, limit)
    waited = used = 0.0
    while used < limit and waited < 10 * limit:
        done, _ = await asyncio.wait(events, timeout=step, return_when=asyncio.FIRST_COMPLETED)
        if done:
            return
        waited += step
        usage = process.usage()
        used = max(waited - usage.starved_seconds, min(usage.cpu_seconds, waited))


async def _why_no_hello(process: BotProcess, limit: float) -> Failure:
    ending = process.exited.result() if process.exited.done() else None
    await process.stop(0)
    if ending:
        return failure_of(ending, ", before it said Hello" + last_words(process))
    detail = f"said no Hello in {limit:g} s; if it needs longer, raise limits.startup"
    return Failure("timeout", detail + last_words(process))
