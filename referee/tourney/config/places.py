"""What was written and where, so that every refusal can name a file and a line.

A document is a tree of `Keys`, `Items` and text. Scalars stay text until their key says what they are,
which is how `007` can be a name in one place and a number in another.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tourney._errors import InputError
from tourney._text import printable, shortened

Step = str | int


class Bare(str):
    """A scalar without quotes, which may stand for a number, a boolean or null."""


class Escaped(str):
    """A scalar in double quotes, with its escapes obeyed."""

    typed: str
    """With its backslashes left alone, as a Windows path needs."""


class Keys(dict[str, Any]):
    def __init__(self) -> None:
        self.lines: dict[Step, int] = {}


class Items(list[Any]):
    def __init__(self) -> None:
        self.lines: dict[Step, int] = {}


class Refusal(ValueError):
    """A wrong value, from code that does not know where it stands. The steps lead into the value."""

    def __init__(self, cause: str, *steps: Step) -> None:
        super().__init__(cause)
        self.steps = steps


@dataclass(frozen=True)
class Place:
    """A value in a document. `place / key` is the place of one of its parts."""

    folder: Path
    """What paths written here are relative to."""
    value: Any = None
    file: str = ""
    line: int = 0
    keys: tuple[str, ...] = ()

    def __truediv__(self, step: Step) -> Self:
        # A short form leaves out levels of the long one, so a step may lead nowhere.
        if not isinstance(self.value, Keys | Items) or step not in self.value.lines:
            return self
        value: Any = self.value
        keys = (*self.keys, step) if isinstance(step, str) else self.keys
        return type(self)(self.folder, value[step], self.file, value.lines[step], keys)

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return ": ".join(filter(None, (where, ".".join(map(shortened, self.keys)))))

    def error(self, cause: str, *steps: Step) -> InputError:
        place = self
        for step in steps:
            place /= step
        return InputError(printable(f"{place}: {cause}" if str(place) else cause))


def shown(value: object) -> str:
    """A value as an error message quotes it."""
    if isinstance(value, str):
        return f"'{shortened(value)}'" if value else "nothing"
    return "a list" if isinstance(value, list) else "a set of keys"


def shown_path(path: Path) -> str:
    """Relative to the working directory, if it lies there."""
    here = Path.cwd()
    return os.fspath(path.relative_to(here) if path.is_relative_to(here) else path)
