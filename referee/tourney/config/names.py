"""Makes and compares the names of bots, game entries and tournaments."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import chain, count
from pathlib import Path

from tourney._text import printable
from tourney._values import BadValue, quoted, text

MAX_NAME = 100


def read_name(value: object) -> str:
    stripped = unicodedata.normalize("NFC", text(value)).strip()
    if not 0 < len(stripped) <= MAX_NAME:
        raise BadValue(f"Expected a name of 1 to {MAX_NAME} characters, not {quoted(value)}.")
    return stripped


def folded(name: str) -> str:
    """Return a name in the form for comparing, in which case and the encoding of an accent do not matter."""
    return unicodedata.normalize("NFKC", name).casefold()


def plain_words(name: str) -> list[str]:
    """Return the words of a name, without case or accents."""
    letters = unicodedata.normalize("NFKD", folded(name))
    return re.findall(r"[^\W_]+", "".join(char for char in letters if not unicodedata.combining(char)))


def name_of(path: Path, *, is_file: bool) -> str:
    """Return the default name of a bot or a tournament, made from the name of its file or folder."""
    name = unicodedata.normalize("NFC", path.stem if is_file else path.name)
    return printable(name).strip()[:MAX_NAME] or "bot"


def first_free(choices: Iterable[str], taken: Collection[str]) -> str:
    """Return the first choice that is not among the folded names, or else the first with a number added."""
    names = [printable(choice)[-MAX_NAME:] for choice in choices]
    numbered = (f"{names[0]}-{number}" for number in count(2))
    return next(name for name in chain(names, numbered) if folded(name) not in taken)
