"""Joins a bot's stream, its process and its session."""

import asyncio
from typing import Any, Protocol

from tourney.config.model import Bot
from tourney.process.bot_process import BotProcess, Usage
from tourney.process.exits import Exit
from tourney.referee import answers
from tourney.referee.session import Failure, Session
from tourney.transport import Stream

# A dying bot's stream and process end a moment apart, in either order.
_SECONDS_TO_DIE = 2.0
_MAX_UNSENT = 64
_MOST_EXCUSED = 0.9


class MachineFailure(Exception):
    """A bot's process was lost through no fault of the bot's."""


class Host(Protocol):
    """The table at which a connection is seated."""

    def heard(self, bot: int, data: bytes) -> None: ...
    def lost(self, bot: int, failure: Failure) -> None: ...
    def broke(self, error: Exception) -> None: ...


class Connection:
    """A session's `Line`."""

    def __init__(
        self,
        index: int,
        bot: Bot,
        stream: Stream,
        process: BotProcess | None,
        *,
        on_the_clock: bool = True,
        pause_between_moves: bool = False,
    ) -> None:
        self.index = index
        self.host: Host | None = None
        self.stream = stream
        self.process = process
        self.session = Session(self, stream.hello, bot.limits, on_the_clock=on_the_clock)
        self._pausable = process if pause_between_moves else None
        self._first_look: tuple[float, Usage] | None = None
        self._watcher = asyncio.create_task(self._watch())
        stream.on_message = self._hear
        self.answered()

    def send(self, message: bytes, wants_answer: bool) -> None:
        self._first_look = None
        self.stream.send(message)
        if wants_answer and self._pausable:
            self._pausable.resume()

    def answered(self) -> None:
        if self._pausable:
            self._pausable.pause()

    def look_at_load(self, seconds: float) -> None:
        """Once an answer is slow, begin to measure how long the bot waits for a core."""
        if self.process and not self._first_look and seconds > self.session.limits.move / 10:
            self._first_look = seconds, self.process.usage()

    def excused(self, seconds: float) -> float:
        if not self.process or not self._first_look or seconds <= self._first_look[0]:
            return 0.0
        since, before = self._first_look
        now, watched = self.process.usage(), seconds - since
        # A bot whose own threads crowd each other out is still charged for all the CPU time it gets.
        starved = min(
            now.starved_seconds - before.starved_seconds, watched - now.cpu_seconds + before.cpu_seconds
        )
        return seconds * min(max(starved / watched, 0.0), _MOST_EXCUSED)

    def last_words(self) -> str:
        return last_words(self.process)

    async def close(self, grace: float) -> None:
        """A healthy bot that is not thinking gets `grace` seconds to exit by itself."""
        self._watcher.cancel()
        self.host = None
        if failure := self.session.failure:
            if self.process:
                await self.process.stop(0)
            self.stream.abort(ascii(failure.detail.partition("\n")[0][:200])[1:-1])
            return
        grace = 0 if self.session.outstanding and self.process else grace
        self.stream.close()
        await (self.process.stop(grace) if self.process else asyncio.wait([self.stream.ended], timeout=grace))

    def _hear(self, data: bytes) -> None:
        if self.stream.unsent > _MAX_UNSENT:
            self._fail(Failure("protocol", "answers without reading its stream" + self.last_words()))
        elif self.host:
            self.host.heard(self.index, data)
        elif failure := answers.check_unasked(self.session, data):
            self._fail(Failure(failure.kind, failure.detail + self.last_words()))
        if self.session.failure:
            self.stream.on_message = lambda data: None

    async def _watch(self) -> None:
        endings: list[asyncio.Future[Any]] = [self.stream.ended]
        endings += [self.process.exited] if self.process else []
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        self.session.on_the_clock = False
        await asyncio.wait(endings, timeout=_SECONDS_TO_DIE)
        try:
            self._fail(self._diagnose())
        except MachineFailure as error:
            self.session.failure, self.session.used = Failure("crash", str(error)), True
            if self.host:
                self.host.broke(error)

    def _diagnose(self) -> Failure:
        words = self.last_words()
        if not self.process:
            return Failure("crash", "its connection ended")
        if "RESOURCE_EXHAUSTED" in words or "ResourceExhausted" in words or "larger than max" in words:
            return Failure("protocol", "sent a message far past the limit of 1 MB" + words)
        if not self.process.exited.done():
            return Failure(
                "crash", "ended its stream, or sent a message of many MB, but did not exit" + words
            )
        return failure_of(self.process.exited.result(), words)

    def _fail(self, failure: Failure) -> None:
        if self.host:
            self.host.lost(self.index, failure)
        elif not self.session.failure:
            self.session.failure = failure


def last_words(process: BotProcess | None) -> str:
    tail = process.tail().strip() if process else ""
    return f"\nThe end of its output:\n{tail}" if tail else ""


def failure_of(ending: Exit, words: str) -> Failure:
    if ending.machine_failure:
        raise MachineFailure(ending.describe())
    return Failure("memory" if ending.out_of_memory else "crash", ending.describe() + words)
