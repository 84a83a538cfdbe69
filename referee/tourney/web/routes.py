"""Describes what a served page can ask for, apart from the server that carries the questions."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256

from tourney._errors import InputError

Query = Mapping[str, str]
Routes = Mapping[str, Callable[[Query], object]]
"""Maps a method and a path, such as "GET /", to a handler. A string is sent as HTML, and all else as JSON."""


def digest(markup: str) -> str:
    """Return a short hash of some markup, by which a page says what it already has."""
    return sha256(markup.encode(errors="backslashreplace")).hexdigest()[:16]


def whole_number(query: Query, key: str, default: int | None = None) -> int:
    """Return a number from the query. Without a `default`, the number is required."""
    text = query.get(key, "")
    if not text and default is not None:
        return default
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise InputError(f"The {key} in the address must be a whole number, not {text[:40]!r}.")
    return int(text)
