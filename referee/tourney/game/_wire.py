"""Protobuf's wire format, as far as joining pieces needs it.

Encoded messages that are joined read as one merged message. So a piece that recurs is encoded once, by the
library, and a view is a join of cached pieces.
"""

from functools import lru_cache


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
