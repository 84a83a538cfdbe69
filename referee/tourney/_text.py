"""Formats text for messages: it escapes users' text, and writes counts, lists and suggestions."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, the marks that reorder text, and what cannot be encoded.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_GIST_LENGTH = 200


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Return the text with every character that a terminal would obey written as an escape."""
    kept = "\n\t" if keep_lines else ""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in kept else ascii(found[0])[1:-1], text)


def command_line(*words: object) -> str:
    """Join and quote words into a command that the user can paste into a shell."""
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(map(str, words))
    return shlex.join(map(str, words))


def counted(number: float, singular: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 match" or "1,200 matches"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def duration(seconds: float) -> str:
    """Write a length of time in rounded words, such as "40 seconds" or "3 hours"."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


def listed(items: Sequence[str], most: int | None = None) -> str:
    """Join items into a phrase, such as "a, b and c", or "a, b and 7 more"."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def gist(text: str) -> str:
    """Shorten a detail or a reason to its start and its last line, where a traceback names its cause."""
    lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    ends = [lines[0].removesuffix(" Its output ends:"), *lines[1:][-1:]]
    return " ... ".join(line if len(line) <= _GIST_LENGTH else f"{line[:_GIST_LENGTH]}…" for line in ends)


def shortened(text: str) -> str:
    """Return at most 100 characters of a user's text, for quoting in a message."""
    return text if len(text) <= 100 else text[:99] + "…"


def spelt_like(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that differs from the word only in case, accents, spaces and punctuation."""
    return next((choice for choice in choices if _letters(choice) == _letters(word)), None)


def did_you_mean(word: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    """Return a sentence that suggests the closest choice, with a space before it.

    It is empty if none is close.
    """
    from difflib import get_close_matches

    by_letters = {_letters(choice): choice for choice in choices}
    closest = get_close_matches(_letters(word[:200]), by_letters, 1, likeness)
    return f" Did you mean '{shortened(by_letters[closest[0]])}'?" if closest else ""


def unknown(kind: str, word: str, choices: Iterable[str]) -> str:
    """Return a message that there is no such thing.

    It suggests the closest choice, or else lists them all.
    """
    choices = list(choices)
    some = ", ".join(choices[:20]) + (", …" if len(choices) > 20 else "")
    fix = did_you_mean(word, choices) or (f" Choose from: {some}." if choices else " There are none.")
    return f"There is no {kind} '{shortened(word)}'.{fix}"


def _letters(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
