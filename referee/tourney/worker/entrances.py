"""Runs the servers to which a worker's own bots connect. Each server starts when the first bot needs it."""

import asyncio
import sys
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from tourney.config.model import Bot, Listen
from tourney.transport import GrpcServer, SocketServer, Tokens


class Entrances:
    """Holds the gRPC servers and the quicker socket. A token is valid at all of them."""

    def __init__(self) -> None:
        self.tokens = Tokens()
        self._grpc: dict[bool, tuple[GrpcServer, str]] = {}
        """Each gRPC server with its address, by whether it is the one for sandboxed bots."""
        self._socket: SocketServer | None = None
        self._opening = asyncio.Lock()
        self._cleanup = ExitStack()

    @cached_property
    def socket_folder(self) -> Path:
        """The folder of the Unix sockets. It is not under TMPDIR, which may be too long for a socket."""
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tourney-", dir="/tmp")))

    async def variables_for(self, bot: Bot, *, sandboxed: bool) -> dict[str, str]:
        """Return the environment variables that tell a bot where to connect."""
        async with self._opening:
            variables = {"TOURNEY_ADDRESS": await self._grpc_address(sandboxed)}
            if bot.limits.open_matches == 1 and sys.platform != "win32":
                variables["TOURNEY_SOCKET"] = await self._socket_path()
        return variables

    async def close(self) -> None:
        for server, _ in self._grpc.values():
            await server.stop()
        if self._socket:
            self._socket.stop()
        self._cleanup.close()

    async def _grpc_address(self, sandboxed: bool) -> str:
        if sandboxed not in self._grpc:
            server = GrpcServer(self.tokens)
            address = f"unix://{self.socket_folder / 'grpc'}" if sandboxed else "127.0.0.1:0"
            self._grpc[sandboxed] = server, await server.start(Listen(address))
        return self._grpc[sandboxed][1]

    async def _socket_path(self) -> str:
        path = self.socket_folder / "frames"
        if not self._socket:
            server = SocketServer(self.tokens)
            await server.start(path)
            self._socket = server
        return str(path)
