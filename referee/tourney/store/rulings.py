"""Defines an organiser's rulings, and what follows from them. A ruling is never changed or deleted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tourney.config.names import folded
from tourney.model import Fixture

RulingKind = Literal["ban", "unban", "void", "admit"]


@dataclass(frozen=True)
class Ruling:
    """One decision of the organiser. It is public, with an alias in place of the entrant's name."""

    kind: RulingKind
    time: str
    """The time in UTC, as ISO 8601 writes it."""
    reason: str
    entrant: str = ""
    """The entrant that the ruling bans, unbans or admits."""
    voided: tuple[int, ...] = ()
    """The ids of the matches that stop counting."""
    after: int = 0
    """The highest match id that was taken when the ruling was made."""
    added: tuple[Fixture, ...] = ()
    """The matches that the ruling adds to a run, with the ids that follow `after`. A league finds its own."""


def banned_entrants(rulings: Iterable[Ruling]) -> set[str]:
    """Return the folded names of the entrants whose last ban was not undone."""
    last = {folded(each.entrant): each.kind for each in rulings if each.kind in ("ban", "unban")}
    return {entrant for entrant, kind in last.items() if kind == "ban"}


def void_ids(rulings: Iterable[Ruling]) -> set[int]:
    return {id_ for ruling in rulings for id_ in ruling.voided}


def added_fixtures(rulings: Iterable[Ruling]) -> list[Fixture]:
    """Return the matches that rulings have added to a run, in id order."""
    return [fixture for ruling in rulings for fixture in ruling.added]
