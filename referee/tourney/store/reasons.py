"""Keeps the names that aliases hide out of the reasons for rulings, which are public."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from unicodedata import east_asian_width, normalize

from tourney.config.model import Bot, Config, LeftOut
from tourney.config.names import folded, plain_words
from tourney.store.aliases import hidden_entrants
from tourney.store.reader import RunReader

_WORD = re.compile(r"[^\W_]+")
_SHORTEST_ID = 4
"""A number with fewer digits is taken for a count or a match, even if a team has it in its name."""


def with_aliases(reason: str, aliases: Mapping[str, str]) -> str:
    """Replace each whole name of several words by its alias.

    A name of one word stays. It may be an ordinary word, and an alias for "will" would give Will away.
    """
    for name in sorted(aliases, key=len, reverse=True):
        if len(words := _WORD.findall(name)) > 1:
            spelt = r"[\W_]*".join(words)
            reason = re.sub(rf"(?i)(?<![\w-]){spelt}(?![^\W_])", aliases[name], reason)
    return reason


def revealing_words(run: RunReader, reason: str) -> list[str]:
    """Return the words of hidden names, ids and emails that a reason would show, without case or accents."""
    entrants = hidden_entrants(run)
    shown = with_aliases(normalize("NFC", reason), dict.fromkeys(entrants, " "))
    hidden = _telling_words(" ".join(_private_texts(run.config, entrants)))
    # Canvas writes Ann Lee as leeann. Only capitalised words count, since many short words begin some name.
    entries: list[Bot | LeftOut] = [*run.config.bots, *run.config.left_out]
    is_canvas = any(entry.receipt and entry.receipt.platform == "canvas" for entry in entries)
    joined = plain_words(" ".join(entrants)) if is_canvas else []
    for word in _telling_words(" ".join(word for word in _WORD.findall(shown) if word[0].isupper())):
        if any(name.startswith(word) or name.endswith(word) for name in joined):
            hidden.add(word)
    return sorted(hidden & _telling_words(shown))


def _private_texts(config: Config, entrants: set[str]) -> Iterator[str]:
    """Yield the names of these entrants, and the names, ids and mailboxes of their people on the roster."""
    yield from entrants
    folded_entrants = set(map(folded, entrants))
    for person in config.roster:
        if folded(person.entrant) in folded_entrants:
            yield from (person.name, person.id, person.email.partition("@")[0])


def _telling_words(text: str) -> set[str]:
    """Return the words of a text that could identify someone, which initials and small numbers cannot."""
    found = set()
    for word in plain_words(text):
        if any(east_asian_width(letter) == "W" for letter in word):
            # Chinese and Japanese have no spaces, so each pair of characters counts as a word.
            found |= set(map("".join, pairwise(normalize("NFC", word)))) or {word}
        elif len(word) >= (_SHORTEST_ID if word.isdigit() else 2):
            found.add(word)
    return found
