"""Joins a bot's stream, its process and its session."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

from tourney.config.model import Bot
from tourney.process.bot_process import BotProcess
from tourney.process.exits import Exit
from tourney.referee.session import Failure, Session
from tourney.referee.time_control import Spent
from tourney.transport import Stream
from tourney.worker.clock import Stopwatch

# A dying bot's stream and process end a moment apart, in either order.
_SECONDS_TO_DIE = 2.0
_MAX_UNSENT = 64


class MachineFailure(Exception):
    """Raised when a bot's process was lost through no fault of the bot's."""

    def __init__(self, ending: Exit, words: str) -> None:
        # If it cannot pass, the output is the keeper's or the sandbox's, and names the cause.
        super().__init__(ending.describe() + ("" if ending.may_pass else words))
        self.may_pass = ending.may_pass


class Listener(Protocol):
    """Receives what happens on a connection while its bot sits at a table."""

    def heard(self, bot: int, data: bytes) -> None: ...
    def lost(self, bot: int, failure: Failure) -> None: ...
    def broke(self, error: Exception) -> None: ...


class Connection:
    """Joins one bot's stream and process, and serves as its session's `Line`.

    A guest's connection has no process.
    """

    def __init__(
        self,
        bot: Bot,
        stream: Stream,
        process: BotProcess | None,
        *,
        on_the_clock: bool = True,
        pause_between_moves: bool = False,
    ) -> None:
        self.stream = stream
        self.process = process
        single_match = bot.limits.fresh_process and process is not None
        self.session = Session(
            self, stream.hello, bot.limits, on_the_clock=on_the_clock, single_match=single_match
        )
        self._listener: Listener | None = None
        self._bot = 0
        self._pausable = process if pause_between_moves else None
        meter = process.load_meter() if process else None
        self._stopwatch = Stopwatch(meter, bot.limits.move) if meter else None
        self._rewrite: Callable[[bytes], bytes] | None = None
        self._watcher = asyncio.create_task(self._watch())
        stream.on_message = self._hear
        self.leave()

    def sit(self, listener: Listener, bot: int) -> None:
        """Pass what happens to a listener, which knows this bot by that index."""
        self._listener, self._bot = listener, bot

    def leave(self) -> None:
        self._listener = None
        if self._pausable:
            self._pausable.rest()

    def rewrite_messages(self, rewrite: Callable[[bytes], bytes] | None) -> None:
        """Change each message on its way to the bot, to test how it copes."""
        self._rewrite = rewrite

    def send(self, message: bytes, wants_answer: bool) -> None:
        # A bot that is woken by the message may take this core at once, and answer before `send` returns.
        if wants_answer and self._stopwatch:
            self._stopwatch.start()
        self.stream.send(self._rewrite(message) if self._rewrite else message)
        if wants_answer and self._pausable:
            self._pausable.resume_for_a_move()

    def answered(self) -> None:
        if self._pausable:
            self._pausable.pause()

    def measure(self, seconds: float, observations: int, *, heard: bool) -> Spent:
        if self._pausable and not heard:
            self._pausable.resume()
        if self._stopwatch:
            return self._stopwatch.read(seconds, observations, heard=heard)
        return Spent(seconds, seconds)

    def last_words(self) -> str:
        return last_words(self.process)

    async def dismiss(self) -> None:
        """End the stream, and give the bot its time for an end in which to exit. Call `close` next."""
        self._watcher.cancel()
        self.leave()
        session = self.session
        session.send_ends()
        is_thinking = session.outstanding and not session.time.unfinished_ends
        if self.process and not session.failure and not is_thinking:
            self.stream.close()
            self.process.resume()
            seconds = max(session.time.time_for_ends, session.limits.end)
            await asyncio.wait([self.process.exited], timeout=seconds)

    async def close(self, grace: float) -> None:
        """End the stream and the process. A healthy bot that is not thinking gets `grace` seconds."""
        self._watcher.cancel()
        self.leave()
        if failure := self.session.failure:
            if self.process:
                await self.process.stop(0)
            self.stream.abort(ascii(failure.detail.partition("\n")[0][:200])[1:-1])
            return
        grace = 0 if self.session.outstanding and self.process else grace
        self.stream.close()
        await (self.process.stop(grace) if self.process else asyncio.wait([self.stream.ended], timeout=grace))

    def _hear(self, data: bytes) -> None:
        session = self.session
        if self.stream.unsent > _MAX_UNSENT:
            self._fail(session.with_last_words(Failure("protocol", "answers without reading its stream")))
        elif self._listener:
            self._listener.heard(self._bot, data)
        elif isinstance(failure := session.read(data, session.time.started_at), Failure):
            self._fail(session.with_last_words(failure))
        if session.failure:
            self.stream.on_message = lambda data: None

    async def _watch(self) -> None:
        endings: list[asyncio.Future[Any]] = [self.stream.ended]
        endings += [self.process.exited] if self.process else []
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        self.session.time.stop_clock()
        if not self.stream.failure:
            await asyncio.wait(endings, timeout=_SECONDS_TO_DIE)
        try:
            self._fail(self._diagnose())
        except MachineFailure as error:
            self.session.retire(str(error))
            if self._listener:
                self._listener.broke(error)

    def _diagnose(self) -> Failure:
        """Say why the stream or the process ended. What the bot printed is shown, and decides nothing."""
        if self.stream.failure:
            return self.session.with_last_words(self.stream.failure)
        if not self.process:
            return Failure("crash", "its connection ended")
        if self.process.exited.done():
            return failure_of(self.process.exited.result(), self.last_words())
        detail = "ended its stream, or sent a message of many MB, but did not exit"
        return Failure("crash", detail + self.last_words())

    def _fail(self, failure: Failure) -> None:
        if self._listener:
            self._listener.lost(self._bot, failure)
        else:
            self.session.fail(failure)


def last_words(process: BotProcess | None) -> str:
    tail = process.tail().strip() if process else ""
    return f"\nThe end of its output:\n{tail}" if tail else ""


def failure_of(ending: Exit, words: str) -> Failure:
    if ending.machine_failure:
        raise MachineFailure(ending, words)
    return Failure("memory" if ending.out_of_memory else "crash", ending.describe() + words)
