"""Provides a stream over a bot's stdin and stdout. It turns the referee's messages into lines, and back."""

import asyncio
import os
import sys
from typing import Any

from tourney.referee.session import Failure
from tourney.transport import lines
from tourney.transport.stream import Stream
from tourney.v1.session_pb2 import BotMessage, Hello, RefereeMessage

_MAX_LINE_BYTES = 1_000_000
_SECONDS_TO_FLUSH = 2.0


class StdioStream(Stream, asyncio.Protocol):
    """A stream to a bot over its stdin and stdout.

    Make one with `open`, start the bot on its `bot_ends`, and then call `release_bot_ends`.
    """

    def __init__(self) -> None:
        super().__init__(Hello(max_matches=1, accepts_params=True, ignores_ends=True))
        self.bot_ends: tuple[int, int]
        """The bot's stdin and stdout: file descriptors, or on Windows handles."""
        self.greeted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """A future that is done at the bot's first line, which stands for a Hello.

        `failure` says whether that line was sound.
        """
        self._input: asyncio.WriteTransport
        self._output: asyncio.ReadTransport
        self._bot_files: list[Any] = []
        self._opening = ""
        self._asked: int | None = None
        """The id of the observation that is not yet answered."""
        self._partial_line = b""
        self._unsent = 0

    @classmethod
    async def open(cls, first_question: bytes) -> "StdioStream":
        """Make the pipes, and send the first question.

        `first_question` is a RefereeMessage for a match with the id 0, whose answer is not passed on.
        """
        loop, stream = asyncio.get_running_loop(), cls()
        (its_input, our_input), (our_output, its_output) = _pipes()
        stream._bot_files = [its_input, its_output]
        stream.bot_ends = its_input.fileno(), its_output.fileno()
        stream._input, _ = await loop.connect_write_pipe(asyncio.Protocol, our_input)
        stream._output, _ = await loop.connect_read_pipe(lambda: stream, our_output)
        stream.send(first_question)
        return stream

    def release_bot_ends(self) -> None:
        """Close our copies, without which the bot's output would never be seen to end."""
        for file in self._bot_files:
            file.close()

    @property
    def unsent(self) -> int:
        return self._unsent

    def send(self, message: bytes) -> None:
        parsed = RefereeMessage.FromString(message)
        if not parsed.observations or self._input.is_closing():
            return
        if parsed.starts:
            self._opening = lines.opening(parsed.starts[0])
        observation = parsed.observations[0]
        self._asked = observation.id
        self._unsent = self._unsent + 1 if self._input.get_write_buffer_size() else 0
        self._input.write(lines.question(self._opening, observation))

    def close(self) -> None:
        self._end()
        self._input.close()
        self._output.resume_reading()  # It closes when it has been read to its end.

    def abort(self, reason: str = "") -> None:
        self._end()
        if not self._input.is_closing():
            self._input.abort()
        self._output.close()

    async def explain_silence(self) -> str:
        """Find the usual slips of a bot that has not answered its first line. This ends its input."""
        if self._partial_line:
            return f"it printed {lines.shown(self._partial_line)}, but did not end the line"
        self._input.close()
        await asyncio.wait(
            [self.greeted, self.ended], timeout=_SECONDS_TO_FLUSH, return_when="FIRST_COMPLETED"
        )
        if self.greeted.done() or self._partial_line:
            return (
                "its output came only when its input ended. It must flush stdout after each answer, "
                "and read one line at a time"
            )
        return "it must print an index on stdout, and flush it; if it needs longer, raise limits.startup"

    def data_received(self, data: bytes) -> None:
        if self.ended.done():
            return  # What it prints after the end of play is read, so that it can exit.
        line, newline, rest = (self._partial_line + data).partition(b"\n")
        if len(line) > _MAX_LINE_BYTES:
            self._fail(lines.stray_output(f"printed a line of over 1 MB: {lines.shown(line)}"))
        elif not newline:
            self._partial_line = line
        elif self._asked is None:
            self._fail(lines.stray_output(f"printed {lines.shown(line)} on stdout when no move was asked"))
        elif isinstance(move := lines.read_answer(line, self._asked), Failure):
            self._fail(move)
        elif rest:
            self._fail(lines.stray_output(f"printed {lines.shown(rest)} on stdout after its answer"))
        else:
            self._asked, self._partial_line = None, b""
            if self.greeted.done():
                self.on_message(BotMessage(moves=[move]).SerializeToString())
            else:
                self.greeted.set_result(None)

    def connection_lost(self, error: Exception | None) -> None:
        self._end()

    def _fail(self, failure: Failure) -> None:
        self.failure = failure
        self._output.pause_reading()
        self._end()
        if not self.greeted.done():
            self.greeted.set_result(None)


def _pipes() -> list[list[Any]]:
    """Make a pipe to the bot and one from it, each as its reading and its writing end."""
    if sys.platform == "win32":
        from asyncio.windows_utils import PipeHandle, pipe

        # As for asyncio's own subprocesses: our ends must be overlapped, and the bot's must not be.
        pipes = pipe(overlapped=(False, True), duplex=True), pipe(overlapped=(True, False))
        return [[PipeHandle(end) for end in ends] for ends in pipes]
    pipes = os.pipe(), os.pipe()
    return [[os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)] for reading, writing in pipes]
