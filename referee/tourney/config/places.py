"""Keeps track of where each value was written, so that an error can name its file, line and key."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from tourney._errors import InputError
from tourney._text import printable, shortened
from tourney._values import BadValue, PathPart, from_python


@dataclass(frozen=True)
class Place:
    """A value in a document. `place / key` is the place of one of its parts."""

    folder: Path
    """The folder that paths written here are relative to."""
    value: Any = None
    file: str = ""
    line: int = 0
    keys: tuple[str, ...] = ()

    def __truediv__(self, step: PathPart) -> Self:
        steps: Any = range(len(self.value)) if isinstance(self.value, list) else self.value
        # A short form leaves out levels of the long one, so a step may lead nowhere.
        if not isinstance(self.value, dict | list) or step not in steps:
            return self
        parts: Any = self.value
        keys = (*self.keys, step) if isinstance(step, str) else self.keys
        return replace(self, value=parts[step], line=parts.lines[step] if self.line else 0, keys=keys)

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return ": ".join(filter(None, (where, ".".join(map(shortened, self.keys)))))

    def error(self, cause: str, *steps: PathPart) -> InputError:
        """Return the error to raise for this value, or for the part of it that the steps lead to."""
        place = self
        for step in steps:
            place /= step
        return InputError(printable(f"{place}: {cause}" if str(place) else cause))


def read_python(value: object, label: str = "") -> Place:
    """Makes a document of Python values. Its paths are relative to the working directory."""
    place = Place(Path.cwd(), file=label)
    try:
        return replace(place, value=from_python(value))
    except BadValue as error:
        keys = tuple(step for step in error.steps if isinstance(step, str))
        raise replace(place, keys=keys[:4]).error(str(error)) from None


def short_path(path: Path) -> str:
    """Shorten a path for a message: make it relative to the working directory, if it lies there."""
    here = Path.cwd()
    return os.fspath(path.relative_to(here) if path.is_relative_to(here) else path)
