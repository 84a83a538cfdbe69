"""Writes the parts of protobuf's wire format that are needed to join encoded pieces into messages.

Encoded messages that are joined read as one merged message. So a piece that recurs is encoded once, by the
library, and a view is a join of cached pieces.
"""

from functools import lru_cache
from typing import Any

from google.protobuf.message import Message


def encode(message_type: type[Message], **fields: Any) -> bytes:
    return message_type(**fields).SerializeToString()


@lru_cache(maxsize=8192)
def varint(number: int) -> bytes:
    if number < 0x80:
        return bytes((number,))
    return bytes((number & 0x7F | 0x80,)) + varint(number >> 7)


def number_tag(field_number: int) -> bytes:
    """Return the tag that stands before the varint of a numeric field."""
    return varint(field_number << 3)


def message_tag(field_number: int) -> bytes:
    """Return the tag that stands before the length of a message field."""
    return varint(field_number << 3 | 2)


def nested(field_number: int, encoded: bytes) -> bytes:
    """Wrap an encoded message as a field of another message."""
    return message_tag(field_number) + varint(len(encoded)) + encoded


def packed(field_number: int, numbers: bytes) -> bytes:
    """Encode numbers below 128 as a packed repeated field. Such bytes are their own encoding already."""
    return nested(field_number, numbers) if numbers else b""
