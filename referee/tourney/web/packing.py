"""Packs a replay's JSON for a report, without loss, into about half of what plain compression leaves.

Values are sorted into columns by the keys that lead to them, and each column becomes a run of small whole
numbers. The packed bytes are one line of JSON that describes the columns, and then their numbers.
scripts/unpack.js is the inverse.
"""

import operator
import re
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import NoneType
from typing import Any

from tourney.engine.custom.messages import dumps
from tourney.engine.memo import Memo

# With these limits, every number of a column is exact in JavaScript.
_MOST_DIGITS = 6
_LARGEST = 1e9
_FEWEST_FOR_DIFFERENCES = 8
_LIST = object()
_SEQUENCES = (list, tuple)
# Sentences recur far more often once their numbers are taken out. A "#" marks the place of each.
_NUMBER = re.compile("[1-9][0-9]{0,5}|0|#")


def pack(data: Any) -> str:
    """Return the data as compressed bytes in Base64."""
    body = bytearray()
    head = dumps(_encode([data], body)) + "\n"
    # Text and numbers have little in common, so each gets a block, and thus a code, of its own.
    compressor = zlib.compressobj(9)
    first = compressor.compress(head.encode()) + compressor.flush(zlib.Z_SYNC_FLUSH)
    return b64encode(first + compressor.compress(body) + compressor.flush()).decode()


def _encode(column: list[Any], body: bytearray) -> list[Any]:
    """Append the numbers of a column and of its children to `body`, and return their description.

    A column is all the values that one path of keys leads to.
    """
    kinds = set(map(type, column))
    children: dict[str, list[Any]]
    if kinds <= {int, float, bool, NoneType}:
        values, children = column, {}
    else:
        values, children = (kinds == {dict} and _split_table(column)) or _split(column)
    meaning, encoded = (kinds <= {int, float} and _as_numbers(values)) or _as_entries(values)
    body += _varints([len(encoded)]) + encoded
    return [meaning, *([name, *_encode(child, body)] for name, child in children.items() if child)]


def _split(column: list[Any]) -> tuple[list[Any], dict[str, list[Any]]]:
    """Return a column's own values, in which an object counts as its keys, and its children.

    A key's values go to the child of that name. The items of lists, and the values of keys that are numbers,
    go to the child "". That leaves "0" for the numbers in strings, and "1" for the lengths of lists.
    """
    values: list[Any] = []
    children: dict[str, list[Any]] = defaultdict(list)
    layouts: dict[tuple[Any, ...], tuple[tuple[str, ...], list[list[Any]]]] = {}
    for value in column:
        if isinstance(value, dict):
            if (layout := layouts.get(tuple(value))) is None:
                keys = tuple(map(str, value))
                its_children = [children["" if key.isdigit() and key.isascii() else key] for key in keys]
                layout = layouts[tuple(value)] = keys, its_children
            values.append(layout[0])
            for child, item in zip(layout[1], value.values(), strict=True):
                child.append(item)
        elif isinstance(value, _SEQUENCES):
            values.append(_LIST)
            children["1"].append(len(value))
            children[""] += value
        elif isinstance(value, str):
            words, numbers = _without_numbers(value)
            values.append(words)
            children["0"] += numbers
        else:
            values.append(value)
    return values, children


def _split_table(column: list[dict[Any, Any]]) -> tuple[list[Any], dict[str, list[Any]]] | None:
    """Split objects as `_split` does, but all at once. They must have the same keys, and only names."""
    keys, *other_layouts = set(map(tuple, column))
    if other_layouts or not all(isinstance(key, str) and key.isidentifier() for key in keys):
        return None
    return [keys] * len(column), {key: list(map(operator.itemgetter(key), column)) for key in keys}


@lru_cache(maxsize=4096)
def _without_numbers(text: str) -> tuple[str, tuple[int, ...]]:
    return _NUMBER.sub("#", text), tuple(-1 if each == "#" else int(each) for each in _NUMBER.findall(text))


def _as_numbers(values: Sequence[float]) -> tuple[Any, bytes] | None:
    """Scale short decimals to whole numbers. A negative scale says that their differences are stored."""
    distinct = set(values)
    if not all(abs(value) < _LARGEST for value in distinct):
        return None
    for scale in (10**digits for digits in range(_MOST_DIGITS + 1)):
        if all(round(value * scale) / scale == value for value in distinct):
            whole = {value: round(value * scale) for value in distinct}
            plain = list(map(whole.__getitem__, values))
            if len(plain) < _FEWEST_FOR_DIFFERENCES:
                return scale, _varints(plain)
            differences = list(map(operator.sub, plain, [0, *plain]))
            ways = [(scale, _varints(plain)), (-scale, _varints(differences))]
            return min(ways, key=lambda way: len(zlib.compress(way[1])))
    return None


def _as_entries(values: Sequence[Any]) -> tuple[Any, bytes]:
    """List each distinct value once. A value's number is its place in the list, or -1 when it is new."""
    keys = list(zip(map(type, values), values, strict=True))  # True equals 1.
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    numbers, first = list(map(places.__getitem__, keys)), 0
    for place in range(len(places)):
        first = numbers.index(place, first)
        numbers[first] = -1
    entries: list[Any] = [{} if value is _LIST else value for _, value in places]
    return entries, _varints(numbers) if len(entries) > 1 else b""


def _varints(numbers: Iterable[int]) -> bytes:
    return b"".join(map(_varint.__getitem__, numbers))


@Memo
def _varint(number: int) -> bytes:
    """Encode a signed number as protobuf does: the sign in the lowest bit, and seven bits to a byte."""
    encoded = bytearray()
    rest = 2 * number if number >= 0 else -2 * number - 1
    while rest > 127:
        encoded.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*encoded, rest])
