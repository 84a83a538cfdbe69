"""Runs the bot's end of the gRPC stream."""

import os
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

import grpc

from tourney.sdk._answering import Answerer
from tourney.v1.session_pb2 import BotMessage, Hello

_PLAY = "/tourney.v1.Referee/Play"
_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.enable_retries", 0)]
# Only for a remote bot: a local one may be paused while it waits for the answer to a ping.
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),  # Newer versions of gRPC wait for this instead.
    ("grpc.http2.max_pings_without_data", 0),
]
_RECONNECT_TRIES = 60
_RECONNECT_PAUSE_SECONDS = 1.0
_NEWEST_WITH_THE_OLDER_CLIENT = (1, 86)
"""The newest gRPC on which the switch to its older client has been tried."""
_SIGNS_OF_DISTRUST = ("CERTIFICATE_VERIFY_FAILED", "Hostname Verification", "not in peer certificate")


def play_over_grpc(address: str, new_answerer: Callable[[], Answerer], hello: Hello) -> None:
    """Play until the referee ends the stream. A remote bot connects again after a drop."""
    trust = os.environ.get("TOURNEY_TLS")
    remote = bool(trust) or hello.token.startswith("remote-")
    failures = 0
    for attempt in count():
        outbox: SimpleQueue[bytes | None] = SimpleQueue()
        outbox.put(BotMessage(hello=hello).SerializeToString())
        answerer = new_answerer()
        with _channel(address, trust, _OPTIONS + _KEEPALIVE if remote else _OPTIONS) as channel:
            try:
                play: Any = channel.stream_stream(_PLAY)
                for data in play(iter(outbox.get, None)):
                    failures = 0
                    for reply in answerer.replies(data):
                        outbox.put(reply)
                return
            except grpc.RpcError as error:
                failures += 1
                hopeless = _is_distrusted(error) or (attempt == 0 and _is_refusal(error, bool(trust)))
                if not remote or hopeless or failures > _RECONNECT_TRIES:
                    sys.exit(_exit_message(address, error, with_tls=bool(trust)))
                print(f"Connecting again after {error.code().name}: {error.details()}", file=sys.stderr)
            finally:
                outbox.put(None)
        time.sleep(_RECONNECT_PAUSE_SECONDS)


def _is_refusal(error: grpc.RpcError, with_tls: bool) -> bool:
    """Return whether the error, on a first try, shows a wrong token or that TLS is missing.

    Later it shows neither: the referee refuses the right token until it has noticed the drop itself.
    """
    unreached = not with_tls and "failed to connect" in (error.details() or "")
    return unreached or error.code() == grpc.StatusCode.UNAUTHENTICATED


def _is_distrusted(error: grpc.RpcError) -> bool:
    return any(sign in (error.details() or "") for sign in _SIGNS_OF_DISTRUST)


def _exit_message(address: str, error: grpc.RpcError, *, with_tls: bool) -> str:
    words = f"The session with the referee at {address} ended: {error.code().name}: {error.details()}"
    if _is_distrusted(error):
        return (
            f"{words}\nTOURNEY_TLS must be its certificate, and TOURNEY_ADDRESS name a host that it is for."
        )
    if error.code() == grpc.StatusCode.UNAVAILABLE and not with_tls:
        return f"{words}\nIf the run is still going on and uses TLS, set TOURNEY_TLS."
    return words


def _prefer_the_quicker_client() -> None:
    """Switch to gRPC's older client, which saves a quarter of an unbatched move's time."""
    # A version that lacks the switch prints a complaint about it.
    if tuple(map(int, grpc.__version__.split(".")[:2])) <= _NEWEST_WITH_THE_OLDER_CLIENT:
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")


def _channel(address: str, trust: str | None, options: list[tuple[str, int]]) -> grpc.Channel:
    if not trust:
        _prefer_the_quicker_client()
        return grpc.insecure_channel(address, options)
    try:
        roots = None if trust == "system" else Path(trust).read_bytes()
    except OSError as error:
        sys.exit(f"TOURNEY_TLS names {trust}, which cannot be read: {error.strerror}")
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)
