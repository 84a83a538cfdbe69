"""Packs a replay's JSON for a report, without loss, into about half of what plain compression leaves.

Values are sorted into columns by the keys that lead to them, and each column becomes a run of small whole
numbers. The packed bytes are one line of JSON that describes the columns, and then their numbers.
scripts/unpack.js is the inverse.
"""

import re
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from tourney.web.page import compact

# With these limits, every number of a column is exact in JavaScript.
_MOST_DIGITS = 6
_LARGEST = 1e9
_LIST = object()
# Sentences recur far more often once their numbers are taken out. A "#" marks the place of each.
_NUMBER = re.compile("[1-9][0-9]{0,5}|0|#")


def pack(data: Any) -> str:
    """Return the data as compressed bytes in Base64."""
    root, body = _Column(), bytearray()
    root.add(data)
    head = compact(root.encode(body)) + "\n"
    # Text and numbers have little in common, so each gets a block, and thus a code, of its own.
    compressor = zlib.compressobj(9)
    first = compressor.compress(head.encode()) + compressor.flush(zlib.Z_SYNC_FLUSH)
    return b64encode(first + compressor.compress(body) + compressor.flush()).decode()


class _Column:
    """All the values that one path of keys leads to. An object counts as its keys.

    A key's values go to the child of that name. The items of lists, and the values of keys that are numbers,
    go to the child "". That leaves "0" for the numbers in strings, and "1" for the lengths of lists.
    """

    def __init__(self) -> None:
        self._values: list[Any] = []
        self._children: defaultdict[str, _Column] = defaultdict(_Column)

    def add(self, value: Any) -> None:
        if isinstance(value, dict):
            keys = tuple(map(str, value))
            self._values.append(keys)
            for key, item in zip(keys, value.values(), strict=True):
                self._children["" if key.isascii() and key.isdigit() else key].add(item)
        elif isinstance(value, list | tuple):
            self._values.append(_LIST)
            self._children["1"].add(len(value))
            for item in value:
                self._children[""].add(item)
        elif isinstance(value, str):
            self._values.append(_NUMBER.sub("#", value))
            for number in _NUMBER.findall(value):
                self._children["0"].add(-1 if number == "#" else int(number))
        else:
            self._values.append(value)

    def encode(self, body: bytearray) -> list[Any]:
        """Append the numbers of this column and its children to `body`, and return their description."""
        meaning, encoded = _as_numbers(self._values) or _as_entries(self._values)
        body += _varints([len(encoded)]) + encoded
        return [meaning, *([name, *child.encode(body)] for name, child in self._children.items())]


def _as_numbers(values: Sequence[Any]) -> tuple[Any, bytes] | None:
    """Scale short decimals to whole numbers. A negative scale says that their differences are stored."""
    if not all(type(value) in (int, float) and abs(value) < _LARGEST for value in values):
        return None
    for scale in (10**digits for digits in range(_MOST_DIGITS + 1)):
        if all(round(value * scale) / scale == value for value in values):
            plain = [round(value * scale) for value in values]
            differences = [after - before for before, after in pairwise([0, *plain])]
            ways = [(scale, _varints(plain)), (-scale, _varints(differences))]
            return min(ways, key=lambda way: len(zlib.compress(way[1])))
    return None


def _as_entries(values: Sequence[Any]) -> tuple[Any, bytes]:
    """List each distinct value once. A value's number is its place in the list, or -1 when it is new."""
    places: dict[tuple[type, Any], int] = {}
    numbers = []
    for value in values:
        key = (type(value), value)  # True equals 1.
        numbers.append(places.get(key, -1))
        places.setdefault(key, len(places))
    entries: list[Any] = [{} if value is _LIST else value for _, value in places]
    return entries, _varints(numbers) if len(entries) > 1 else b""


def _varints(numbers: Iterable[int]) -> bytes:
    """Encode signed numbers as protobuf does: the sign in the lowest bit, and seven bits to a byte."""
    encoded = bytearray()
    for number in numbers:
        rest = 2 * number if number >= 0 else -2 * number - 1
        while rest > 127:
            encoded.append(rest & 127 | 128)
            rest >>= 7
        encoded.append(rest)
    return bytes(encoded)
