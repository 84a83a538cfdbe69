"""Connects a bot to the referee: over the quicker socket if it was given one, and otherwise over gRPC."""

import json
import os
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tourney._frames import HEADER, framed
from tourney.sdk._answering import Answerer
from tourney.v1.session_pb2 import BotMessage, Hello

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
        sys.exit(_NOT_STARTED_BY_TOURNEY.format(bot=sys.argv[0] if Path(sys.argv[0]).suffix else "BOT"))
    params = json.loads(os.environ.get("TOURNEY_PARAMS") or "{}")
    hello.token = token
    if path := os.environ.get("TOURNEY_SOCKET"):
        _play_on_socket(path, new_answerer(params), hello)
    else:
        from tourney.sdk._grpc_client import play_over_grpc

        play_over_grpc(address, partial(new_answerer, params), hello)


def _play_on_socket(path: str, answerer: Answerer, hello: Hello) -> None:
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as incoming:
        connection.settimeout(None)  # The bot's own code may have set a default.
        connection.connect(path)
        connection.sendall(framed(BotMessage(hello=hello).SerializeToString()))
        # The referee cuts the connection after a fault, and has the reason on record.
        with suppress(ConnectionError):
            while header := incoming.read(HEADER.size):
                for reply in answerer.replies(incoming.read(*HEADER.unpack(header))):
                    connection.sendall(framed(reply))
