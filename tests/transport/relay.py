"""A network on loopback that can fail in the ways that real ones do."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class _Connection:
    to_bot: asyncio.StreamWriter
    to_referee: asyncio.StreamWriter
    swallowed: bool = False


class Relay:
    """Passes connections on to an address. Use it with `async with`."""

    def __init__(self, target):
        self._target = target.rsplit(":", 1)
        self._swallow_next = False
        self.connections = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for connection in self.connections:
            connection.to_bot.close()
            connection.to_referee.close()

    def swallow(self):
        """Pass nothing more on the open connections, and tell neither end."""
        for connection in self.connections:
            connection.swallowed = True

    def drop(self):
        """End the open connections for the bot alone. To the referee they seem alive."""
        self.swallow()
        for connection in self.connections:
            connection.to_bot.transport.abort()

    def drop_and_swallow_the_next(self):
        """Drop, and then accept one connection whose handshake is never answered."""
        self.drop()
        self._swallow_next = True

    async def _accept(self, from_bot, to_bot):
        from_referee, to_referee = await asyncio.open_connection(*self._target)
        connection = _Connection(to_bot, to_referee, self._swallow_next)
        self._swallow_next = False
        self.connections.append(connection)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(
                _pump(from_bot, to_referee, connection), _pump(from_referee, to_bot, connection)
            )


async def _pump(reader, writer, connection):
    with suppress(OSError):
        while data := await reader.read(65536):
            if not connection.swallowed:
                writer.write(data)
    if not connection.swallowed:
        writer.close()
