"""Protobuf's wire format, as far as joining pieces needs it.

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
    """What stands before the varint of a numeric field."""
    return varint(field_number << 3)


def message_tag(field_number: int) -> bytes:
    """What stands before the length of a message field."""
    return varint(field_number << 3 | 2)


def nested(field_number: int, encoded: bytes) -> bytes:
    """An encoded message as a field of another."""
    return message_tag(field_number) + varint(len(encoded)) + encoded


def packed(field_number: int, numbers: bytes) -> bytes:
    """Numbers below 128 as a repeated field, of which they are the encoding already."""
    return nested(field_number, numbers) if numbers else b""
