"""Puts an organiser's rulings into words and into JSON."""

from datetime import datetime
from typing import Any

from tourney._text import listed
from tourney.store.rulings import Ruling

_MOST_NAMED = 12
_VERBS = {"ban": "is banned", "unban": "is no longer banned", "admit": "is admitted"}


def describe_ruling(ruling: Ruling) -> str:
    """Say what a ruling decided, such as "ann is banned." or "Matches 3 and 4 are void."."""
    sentences = [f"{ruling.entrant} {_VERBS[ruling.kind]}."] if ruling.entrant else []
    if ids := listed(list(map(str, ruling.voided)), _MOST_NAMED) if ruling.voided else "":
        sentences.append(f"Match {ids} is void." if len(ruling.voided) == 1 else f"Matches {ids} are void.")
    return " ".join(sentences)


def ruling_time(ruling: Ruling) -> str:
    return f"{datetime.fromisoformat(ruling.time):%Y-%m-%d %H:%M} UTC"


def ruling_line(ruling: Ruling) -> str:
    """Return a ruling's time, decision and reason."""
    reason = f" Reason: {ruling.reason}" if ruling.reason else ""
    return f"{ruling_time(ruling)}: {describe_ruling(ruling)}{reason}"


def ruling_json(ruling: Ruling) -> dict[str, Any]:
    return {
        "kind": ruling.kind,
        "time": ruling.time,
        "reason": ruling.reason,
        "entrant": ruling.entrant or None,
        "matches": list(ruling.voided),
    }
