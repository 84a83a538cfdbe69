"""Keeps names apart."""

import unicodedata
from collections.abc import Collection, Iterable
from itertools import chain, count
from pathlib import Path

from tourney._text import printable
from tourney.config.values import MAX_NAME


def folded(name: str) -> str:
    """Two names are the same if this is: case and the encoding of an accent do not tell them apart."""
    return unicodedata.normalize("NFKC", name).casefold()


def name_of(path: Path, *, is_file: bool) -> str:
    """What a file or folder is called when nothing gives it a name."""
    name = unicodedata.normalize("NFC", path.stem if is_file else path.name)
    return printable(name).strip()[:MAX_NAME] or "bot"


def first_free(choices: Iterable[str], taken: Collection[str]) -> str:
    """The first choice that is not among the folded names, or else the first with a number added."""
    names = [printable(choice)[-MAX_NAME:] for choice in choices]
    numbered = (f"{names[0]}-{number}" for number in count(2))
    return next(name for name in chain(names, numbered) if folded(name) not in taken)
