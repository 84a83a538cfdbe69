"""Connects a bot to the referee: over the quicker socket if it was given one, and otherwise over gRPC."""

import json
import os
import select
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from tourney._frames import HEADER, framed
from tourney.sdk._answering import Answerer
from tourney.v1.session_pb2 import BotMessage, Hello

_READ_BYTES = 1 << 16
_NOT_STARTED_BY_TOURNEY = """\
This is a tourney bot, and TOURNEY_ADDRESS or TOURNEY_TOKEN is not set. Let tourney start it:
  tourney check {bot}
  tourney duel {bot} greedy --game GAME
To start it yourself, as in a debugger, use: tourney run CONFIG --attach NAME
To import it, as in a test, put its call of run() under: if __name__ == "__main__":"""


def connect(new_answerer: Callable[[Mapping[str, Any]], Answerer], hello: Hello) -> None:
    """Play until the referee ends the stream."""
    address, token = os.environ.get("TOURNEY_ADDRESS"), os.environ.get("TOURNEY_TOKEN")
    if not address or not token:
        from pathlib import Path

        sys.exit(_NOT_STARTED_BY_TOURNEY.format(bot=sys.argv[0] if Path(sys.argv[0]).suffix else "BOT"))
    params = json.loads(os.environ.get("TOURNEY_PARAMS") or "{}")
    hello.token = token
    if path := os.environ.get("TOURNEY_SOCKET"):
        _play_on_socket(path, new_answerer(params), hello)
    else:
        from tourney.sdk._grpc_client import play_over_grpc

        play_over_grpc(address, partial(new_answerer, params), hello)


def _play_on_socket(path: str, answerer: Answerer, hello: Hello) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(None)  # The bot's own code may have set a default.
        connection.connect(path)
        connection.sendall(framed(BotMessage(hello=hello).SerializeToString()))
        # The referee cuts the connection after a fault, and has the reason on record.
        with suppress(ConnectionError):
            for message in _messages(connection):
                for reply in answerer.replies(message):
                    connection.sendall(framed(reply))


def _messages(connection: socket.socket) -> Iterator[bytes]:
    # Linux also wakes a process that waits in `recv` when its own answer is read. `poll` sleeps through that.
    incoming = select.poll()
    incoming.register(connection, select.POLLIN)
    unread = b""
    while incoming.poll() and (data := connection.recv(_READ_BYTES)):
        unread += data
        while len(unread) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(unread)[0]
            if len(unread) < end:
                break
            yield unread[HEADER.size : end]
            unread = unread[end:]
