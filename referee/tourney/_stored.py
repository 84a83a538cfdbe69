"""Reads dataclasses and named tuples back from the JSON that `asdict` and `json.dumps` made of them.

It goes by their type annotations, and imports no pydantic, since workers and every command's start use it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What reading raises if the JSON has another shape than the type."""

_Kind = TypeVar("_Kind")


def from_json_value(kind: type[_Kind], value: object) -> _Kind:
    """Make a `kind` from parsed JSON. A missing key takes its default, and an unknown key is passed over."""
    made: _Kind = _reader(cast(Any, kind))(value)
    return made


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        return _record_reader(kind)
    if origin in (Union, UnionType) and len(parts) == 2 and parts[1] is NoneType:
        read = _reader(parts[0])
        return lambda value: None if value is None else read(value)
    if origin is tuple and parts[-1] is not ...:
        return lambda items: tuple(_reader(part)(item) for part, item in zip(parts, items, strict=True))
    if origin in (tuple, list, Sequence):
        read, container = _reader(parts[0]), list if origin is list else tuple
        return lambda items: container(map(read, items))
    if origin in (dict, Mapping):
        read = _reader(parts[1])
        return lambda items: {key: read(item) for key, item in items.items()}
    return lambda value: value


def _record_reader(kind: Any) -> Callable[[Any], Any]:
    readers = {name: _reader(annotation) for name, annotation in get_type_hints(kind).items()}

    def read(stored: Any) -> Any:
        # JSON holds a named tuple as a list, unless it was given as a dict.
        items = zip(readers, stored, strict=False) if isinstance(stored, list) else stored.items()
        return kind(**{name: readers[name](value) for name, value in items if name in readers})

    return read
