"""Admits a bot by the token in its Hello, whichever server it connects to."""

import hashlib
from collections.abc import Callable

from google.protobuf.message import DecodeError

from tourney.transport.stream import Stream
from tourney.v1.session_pb2 import BotMessage, Hello

MAX_AWAITING_HELLO = 256
"""The most connections that a server keeps before their Hello. The oldest makes room for a new one."""

Admit = Callable[[Stream], bool]
"""A function that takes a stream that showed its token, or refuses the stream."""


class Tokens:
    """The tokens that are valid now, each with the function that takes its stream."""

    def __init__(self) -> None:
        self._expected: dict[bytes, Admit] = {}

    def expect(self, token: str, admit: Admit) -> None:
        """Offer each stream that shows this token to `admit`, until the token is revoked."""
        self._expected[_digest(token)] = admit

    def revoke(self, token: str) -> None:
        self._expected.pop(_digest(token), None)

    def admit(self, stream: Stream) -> bool:
        """Hand the stream to whoever expects its token, and tell whether the stream was taken."""
        admit = self._expected.get(_digest(stream.hello.token))
        return admit is not None and admit(stream)


def read_hello(data: bytes) -> Hello | None:
    """Parse a bot's first message. Return None unless the message is a Hello alone."""
    try:
        message = BotMessage.FromString(data)
    except DecodeError:
        return None
    return message.hello if message.HasField("hello") and not message.moves else None


def _digest(token: str) -> bytes:
    """Hash a token, so that the time that a look-up takes tells nothing about the valid tokens."""
    return hashlib.sha256(token.encode()).digest()
