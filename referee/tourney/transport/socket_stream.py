"""Provides a stream over a Unix socket. It carries the messages of the gRPC stream, each after its length."""

import asyncio
from pathlib import Path
from typing import cast

from tourney._frames import HEADER, MAX_MESSAGE_BYTES, framed
from tourney.referee.session import too_long
from tourney.transport.stream import Stream
from tourney.transport.tokens import MAX_AWAITING_HELLO, Tokens, read_hello
from tourney.v1.session_pb2 import Hello


class SocketServer:
    """Listens on a Unix socket, and admits each bot by its token."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._server: asyncio.Server
        self._awaiting_hello: dict[SocketStream, None] = {}

    async def start(self, path: Path) -> None:
        loop = asyncio.get_running_loop()
        self._server = await loop.create_unix_server(lambda: SocketStream(self), str(path))

    def stop(self) -> None:
        self._server.close()

    def await_hello(self, stream: "SocketStream") -> None:
        """Keep a new connection. The oldest silent one makes room, so silent ones keep no bot out."""
        self._awaiting_hello[stream] = None
        if len(self._awaiting_hello) > MAX_AWAITING_HELLO:
            oldest = next(iter(self._awaiting_hello))
            self.forget(oldest)
            oldest.abort()

    def forget(self, stream: "SocketStream") -> None:
        self._awaiting_hello.pop(stream, None)

    def admit(self, stream: "SocketStream") -> bool:
        self.forget(stream)
        return self._tokens.admit(stream)


class SocketStream(Stream, asyncio.Protocol):
    """One bot's connection to a `SocketServer`. Its `hello` is empty until the bot has been admitted."""

    def __init__(self, server: SocketServer) -> None:
        super().__init__(Hello())
        self.on_message = self._greet
        self._server = server
        self._transport: asyncio.Transport
        self._partial = bytearray()
        self._unsent = 0

    @property
    def unsent(self) -> int:
        return self._unsent

    def send(self, message: bytes) -> None:
        if not self.ended.done():
            self._unsent = self._unsent + 1 if self._transport.get_write_buffer_size() else 0
            self._transport.write(framed(message))

    def close(self) -> None:
        # Our reading side stays open, so that the bot can still report the end of its last match.
        if not self.ended.done():
            self._end()
            self._transport.write_eof()

    def abort(self, reason: str = "") -> None:
        self._end()
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.await_hello(self)

    def data_received(self, data: bytes) -> None:
        waiting = self._partial
        if self.ended.done():
            return
        waiting += data
        while len(waiting) >= HEADER.size and not self.ended.done():
            (size,) = HEADER.unpack_from(waiting)
            if size > MAX_MESSAGE_BYTES:
                self.failure = too_long(size)
                self.abort()
            elif len(waiting) >= (end := HEADER.size + size):
                message = bytes(waiting[HEADER.size : end])
                del waiting[:end]
                self.on_message(message)
            else:
                return

    def eof_received(self) -> None:
        self._end()

    def connection_lost(self, error: Exception | None) -> None:
        self._end()
        self._server.forget(self)

    def _greet(self, data: bytes) -> None:
        if (hello := read_hello(data)) is not None:
            self.hello, self.on_message = hello, lambda data: None
        if hello is None or not self._server.admit(self):
            self.abort()
