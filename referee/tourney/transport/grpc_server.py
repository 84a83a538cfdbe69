"""Runs the gRPC server, which admits a bot by its token."""

import asyncio
import ssl
from pathlib import Path
from typing import Any

import grpc

from tourney._errors import InputError, TourneyError
from tourney.config.model import Listen
from tourney.transport.grpc_stream import Context, GrpcStream
from tourney.transport.introspection import Introspection
from tourney.transport.tokens import MAX_AWAITING_HELLO, Tokens, read_hello
from tourney.v1.session_pb2 import Hello

SERVICE = "tourney.v1.Referee"

_OPTIONS = [
    # Or two servers would share a port, silently.
    ("grpc.so_reuseport", 0),
    # Well above our own limit, since gRPC reports a message past this one as a mere end of the stream.
    ("grpc.max_receive_message_length", 16_000_000),
    # These probes are pings, which a paused bot cannot answer. A fixed window stands in for them.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 4_000_000),
    # Remote bots ping to notice a drop. By default gRPC hangs up on more than one ping in five minutes.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
]
# A bot that is paused, in a contest or a debugger, answers no ping. To gRPC the largest int means never.
_OPTIONS_FOR_LOCAL_BOTS = [("grpc.keepalive_time_ms", 2**31 - 1)]
_OPTIONS_FOR_REMOTE_BOTS = [
    ("grpc.server_handshake_timeout_ms", 10_000),
    ("grpc.max_connection_idle_ms", 10_000),
    ("grpc.max_concurrent_streams", 8),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    # Newer versions of gRPC wait for this instead, which is a minute by default.
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_HELLO_SECONDS = 10.0


class GrpcServer:
    """Serves the referee's gRPC service. A server for strangers drops connections that are silent or dead."""

    def __init__(self, tokens: Tokens, *, for_strangers: bool = False) -> None:
        options = _OPTIONS + (_OPTIONS_FOR_REMOTE_BOTS if for_strangers else _OPTIONS_FOR_LOCAL_BOTS)
        self._server = grpc.aio.server(options=options)
        play: Any = grpc.stream_stream_rpc_method_handler(self._play)
        referee = grpc.method_handlers_generic_handler(SERVICE, {"Play": play})
        self._server.add_generic_rpc_handlers([referee, Introspection(SERVICE)])
        self._hello_seconds = _HELLO_SECONDS if for_strangers else None
        self._tokens = tokens
        self._awaiting_hello: dict[asyncio.Timeout, None] = {}

    async def start(self, listen: Listen) -> str:
        """Listen, and return the address with the port that was chosen."""
        try:
            if listen.certificate and listen.key:
                pair = Path(listen.key).read_bytes(), Path(listen.certificate).read_bytes()
                _require_pair(listen.certificate, listen.key)
                port = self._server.add_secure_port(listen.address, grpc.ssl_server_credentials([pair]))
            else:
                port = self._server.add_insecure_port(listen.address)
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        except RuntimeError:
            fix = "Check that the address is this machine's and the port is free."
            raise TourneyError(f"cannot listen on {listen.address}. {fix}") from None
        await self._server.start()
        is_socket = listen.address.startswith("unix:")
        return listen.address if is_socket else f"{listen.address.rpartition(':')[0]}:{port}"

    async def stop(self, grace: float | None = None) -> None:
        await self._server.stop(grace)

    async def _play(self, _requests: object, context: Context) -> None:
        stream = GrpcStream(await self._hello(context))
        if not self._tokens.admit(stream):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is wrong, or has been used")
        await stream.serve(context)

    async def _hello(self, context: Context) -> Hello:
        # The stream that has been silent longest makes room,
        # so that no number of silent streams can keep a real bot out.
        if len(self._awaiting_hello) >= MAX_AWAITING_HELLO:
            oldest = next(iter(self._awaiting_hello))
            del self._awaiting_hello[oldest]
            if not oldest.expired():
                oldest.reschedule(0)
        patience = asyncio.timeout(self._hello_seconds)
        try:
            async with patience:
                self._awaiting_hello[patience] = None
                data: Any = await context.read()
        except TimeoutError:
            await context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "no Hello came in time")
        finally:
            self._awaiting_hello.pop(patience, None)
        if (hello := read_hello(data if isinstance(data, bytes) else b"")) is None:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the first message must be a Hello alone")
        return hello


def _require_pair(certificate: str, key: str) -> None:
    """Check that the key fits the certificate, since gRPC would say only that it cannot listen."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{key} is not the key of {certificate}. Both must be PEM, and the key without a password."
        ) from None
