"""The bot's end of the stream."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from queue import SimpleQueue
from typing import Any

os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

import grpc

from tourney.sdk._answering import Answerer
from tourney.v1.session_pb2 import BotMessage, Hello

_PLAY = "/tourney.v1.Referee/Play"
_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.enable_retries", 0)]
_MAX_MESSAGE_BYTES = 1_000_000
_RECONNECT_SECONDS = 60.0
_NEWEST_WITH_THE_OLDER_CLIENT = (1, 86)
"""As far as it has been tried."""
_SIGNS_OF_DISTRUST = ("CERTIFICATE_VERIFY_FAILED", "Hostname Verification", "not in peer certificate")

_NOT_STARTED_BY_TOURNEY = """\
This is a tourney bot, and TOURNEY_ADDRESS or TOURNEY_TOKEN is not set. Let tourney start it:
  tourney check {bot}
  tourney duel {bot} greedy --game GAME
To start it yourself, as in a debugger, use: tourney run CONFIG --attach NAME
To import it, as in a test, put its call of run() under: if __name__ == "__main__":"""


def connect(new_answerer: Callable[[Mapping[str, Any]], Answerer], max_matches: int, events: bool) -> None:
    """Play until the referee ends the stream. A remote bot connects again after a drop."""
    address, token = os.environ.get("TOURNEY_ADDRESS"), os.environ.get("TOURNEY_TOKEN")
    if not address or not token:
        sys.exit(_NOT_STARTED_BY_TOURNEY.format(bot=sys.argv[0] if Path(sys.argv[0]).suffix else "BOT"))
    params = json.loads(os.environ.get("TOURNEY_PARAMS") or "{}")
    trust = os.environ.get("TOURNEY_TLS")
    hello = BotMessage(hello=Hello(token=token, max_matches=max_matches, wants_events=events))
    dropped_at = None
    while True:
        outbox: SimpleQueue[bytes | None] = SimpleQueue()
        outbox.put(hello.SerializeToString())
        answerer = new_answerer(params)
        with _channel(address, trust) as channel:
            try:
                play: Any = channel.stream_stream(_PLAY)
                for data in play(iter(outbox.get, None)):
                    dropped_at = None
                    for reply in _encoded(answerer.answer(data, events)):
                        outbox.put(reply)
                return
            except grpc.RpcError as error:
                dropped_at = dropped_at or time.monotonic()
                refused = error.code() == grpc.StatusCode.UNAUTHENTICATED or _is_distrusted(error)
                if not trust or refused or time.monotonic() - dropped_at > _RECONNECT_SECONDS:
                    sys.exit(_last_words(address, error, with_tls=bool(trust)))
                print(f"Connecting again after {error.code().name}: {error.details()}", file=sys.stderr)
            finally:
                outbox.put(None)
        time.sleep(0.5)


def _is_distrusted(error: grpc.RpcError) -> bool:
    return any(sign in (error.details() or "") for sign in _SIGNS_OF_DISTRUST)


def _last_words(address: str, error: grpc.RpcError, *, with_tls: bool) -> str:
    words = f"The session with the referee at {address} ended: {error.code().name}: {error.details()}"
    if _is_distrusted(error):
        return (
            f"{words}\nTOURNEY_TLS must be its certificate, and TOURNEY_ADDRESS name a host that it is for."
        )
    if error.code() == grpc.StatusCode.UNAVAILABLE and not with_tls:
        return f"{words}\nIf the run is still going on and uses TLS, set TOURNEY_TLS."
    return words


def prefer_the_quicker_client() -> None:
    """gRPC's older client saves a quarter of an unbatched move. A version without the switch complains."""
    if tuple(map(int, grpc.__version__.split(".")[:2])) <= _NEWEST_WITH_THE_OLDER_CLIENT:
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")


def _channel(address: str, trust: str | None) -> grpc.Channel:
    if not trust:
        prefer_the_quicker_client()
        return grpc.insecure_channel(address, _OPTIONS)
    try:
        roots = None if trust == "system" else Path(trust).read_bytes()
    except OSError as error:
        sys.exit(f"TOURNEY_TLS names {trust}, which cannot be read: {error.strerror}")
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), _OPTIONS)


def _encoded(reply: BotMessage) -> Iterator[bytes]:
    """The reply in as many messages as the limit on their size needs."""
    data = reply.SerializeToString()
    if len(data) > _MAX_MESSAGE_BYTES:
        half = len(reply.moves) // 2
        yield from _encoded(BotMessage(moves=reply.moves[:half]))
        yield from _encoded(BotMessage(moves=reply.moves[half:]))
    elif data:
        yield data
