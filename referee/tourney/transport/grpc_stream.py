"""Carries messages over the gRPC stream of one admitted bot."""

import asyncio
from contextlib import suppress
from typing import Any

import grpc

from tourney.transport.stream import Stream
from tourney.v1.session_pb2 import Hello

Context = grpc.aio.ServicerContext[bytes, bytes]


class GrpcStream(Stream):
    """One bot's gRPC stream.

    It reads and writes in separate tasks, because a write blocks for good once the bot stops reading.
    """

    def __init__(self, hello: Hello) -> None:
        super().__init__(hello)
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._abort_reason = ""

    @property
    def unsent(self) -> int:
        return self._outbox.qsize()

    def send(self, message: bytes) -> None:
        self._outbox.put_nowait(message)

    def close(self) -> None:
        self._outbox.put_nowait(None)

    def abort(self, reason: str) -> None:
        self._abort_reason = reason
        self._end()

    async def serve(self, context: Context) -> None:
        """Carry messages both ways until the stream ends."""
        tasks = [asyncio.create_task(self._read(context)), asyncio.create_task(self._write(context))]
        try:
            await asyncio.shield(self.ended)
        finally:
            self._end()
            for task in tasks:
                task.cancel()
        if self._abort_reason:
            # Unlike `context.abort`, this does not wait behind a blocked write.
            context.set_code(grpc.StatusCode.ABORTED)
            context.set_details(self._abort_reason)

    async def _read(self, context: Context) -> None:
        try:
            while True:
                data: Any = await context.read()
                if data is grpc.aio.EOF or self.ended.done():
                    return
                self.on_message(data)
        finally:
            self._end()

    async def _write(self, context: Context) -> None:
        # If a write fails the peer is gone, and the reader ends the stream after its last messages.
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            while (message := await self._outbox.get()) is not None:
                await context.write(message)
            self._end()
