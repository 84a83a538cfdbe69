"""Rewrites a game's sentences so that they say "you" to the person who plays."""

import re

PERSON = "\0"
"""Stands for the person among the seats' names. No printable name holds it."""

_SUBJECT = re.compile(rf"^{PERSON} (still )?(\w+)")
# After the first verb, a word that ends in "s" may as well be a noun, so the later verbs are listed.
_LATER_VERB = re.compile(r"(, | and )(discards|draws|goes|loses|shows|steals|stops|takes|wins)\b")


def second_person(text: str) -> str:
    """Turn "PERSON draws a card, and shows its hand." into "You draw a card, and show your hand."."""
    return " ".join(map(_sentence, re.split(r"(?<=\.) ", text)))


def _sentence(sentence: str) -> str:
    sentence, is_subject = _SUBJECT.subn(lambda found: f"You {found[1] or ''}{_stem(found[2])}", sentence)
    if is_subject:
        sentence = _LATER_VERB.sub(lambda found: found[1] + _stem(found[2]), sentence)
        sentence = re.sub(r"\bits\b", "your", sentence)
    sentence = re.sub(rf"^{PERSON}('s)?", lambda found: "Your" if found[1] else "You", sentence)
    return sentence.replace(f"{PERSON}'s", "your").replace(PERSON, "you")


def _stem(verb: str) -> str:
    if irregular := {"has": "have", "is": "are", "was": "were"}.get(verb):
        return irregular
    return re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))
