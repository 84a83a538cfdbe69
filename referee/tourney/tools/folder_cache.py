"""Keeps what is slow to work out in a JSON file of a run's folder. The file may be lost at any time."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import GenericAlias
from typing import Any, Generic, TypeVar, cast

from tourney._atomic import replacing
from tourney._stored import MALFORMED, from_json_value
from tourney._version import __version__

_Value = TypeVar("_Value")


def key_of(*inputs: object) -> str:
    """Return the key of a value that depends on these inputs, and on tourney's version."""
    return sha256(ascii([__version__, *inputs]).encode()).hexdigest()


class FolderCache(Generic[_Value]):
    """Holds values of one kind by their keys. A damaged file counts as empty."""

    def __init__(self, file: Path, kind: type[_Value]) -> None:
        self._file = file
        self.values: dict[str, _Value] = {}
        with suppress(OSError, *MALFORMED):
            by_key = cast(Any, GenericAlias(dict, (str, kind)))
            self.values = from_json_value(by_key, json.loads(file.read_bytes()))

    def save(self) -> None:
        """Write the file, unless the folder is read-only."""
        with suppress(OSError), replacing(self._file, durable=False) as draft:
            draft.write_text(json.dumps(self.values))
