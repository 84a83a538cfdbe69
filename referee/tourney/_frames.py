"""Defines the limit on a message's size, and the framing on TOURNEY_SOCKET.

The referee and the SDK share both.
"""

from struct import Struct

MAX_MESSAGE_BYTES = 1_000_000
HEADER = Struct(">I")
"""A message's length in bytes, which goes before the message."""


def framed(message: bytes) -> bytes:
    """Put a message's length before the message."""
    return HEADER.pack(len(message)) + message
