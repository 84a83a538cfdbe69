"""What a league stores beside its matches: its versions, its runs and its trials."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from tourney.config.model import Config
from tourney.config.names import folded

LeagueSchedule = Literal["adaptive", "round-robin"]


@dataclass(frozen=True)
class Version:
    """It has the same index as its bot in the league's config."""

    entrant: str
    revision: int
    added: str
    """The time in UTC, as ISO 8601 writes it."""
    message: str = ""
    retired: bool = False
    has_files: bool = True
    """False for a bot of a run that was taken over, if its files were gone or changed."""
    fingerprint: str = ""

    @property
    def name(self) -> str:
        return f"{self.entrant}@{self.revision}"


@dataclass(frozen=True)
class Outcome:
    """How far a trial has come. Scores are the new version's."""

    verdict: Literal["first", "second", "even", "undecided"] = "undecided"
    matches: int = 0
    score: float = 0.5
    score_low: float = 0.0
    score_high: float = 1.0
    raw_score: float = 0.5
    luck_taken_out: bool = False
    neither_plays: bool = False
    faults: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Trial:
    """A new version against an old one in one game entry, judged by the matches from `first_id` on."""

    game: int
    new: int
    old: int
    first_id: int
    margin: float
    error: float
    max_matches: int
    wanted_until: float = 0.0
    """Until this Unix time a command waits for the verdict, so whichever command plays must serve it."""
    outcome: Outcome | None = None
    """Set once the trial has ended."""


class LeagueRun(NamedTuple):
    """A batch of matches that was played as a run, and then became part of the league for good."""

    number: int
    seed_hash: str
    seed: int | None
    """None while the run is open."""
    first_id: int
    matches: int


@dataclass(frozen=True)
class Catalogue:
    schedule: LeagueSchedule = "adaptive"
    anchor_name: str = ""
    """A version's name. It may be that of an entrant's first version which has yet to be added."""
    versions: tuple[Version, ...] = ()
    trials: tuple[Trial, ...] = ()
    orders: dict[str, list[int]] = field(default_factory=dict)
    """For each game entry, the versions from best to worst when they were last rated."""
    refused: dict[str, str] = field(default_factory=dict)
    """For an entrant that has a version, why what it handed in last did not become one."""
    next_deal: int = 0
    """No match has had this deal or a higher one."""
    taken_over: int = 0
    """So many first matches come from another run, and their records name the bots without `@1`."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        versions = tuple(Version(**version) for version in stored["versions"])
        return cls(**{**stored, "versions": versions, "trials": tuple(map(_trial, stored["trials"]))})

    @property
    def anchor(self) -> int:
        names = [version.name for version in self.versions]
        return names.index(self.anchor_name) if self.anchor_name in names else 0

    def of_entrant(self, entrant: str) -> list[int]:
        """Return an entrant's versions, the oldest first."""
        wanted = folded(entrant)
        return [index for index, version in enumerate(self.versions) if folded(version.entrant) == wanted]

    def find(self, name: str) -> int | None:
        """Return the version that NAME@N stands for, or the newest of an entrant. An entrant's name wins."""
        if own := self.of_entrant(name):
            return own[-1]
        parts = re.fullmatch(r"(.+)@([0-9]{1,9})", name, re.DOTALL)
        own = self.of_entrant(parts[1]) if parts else []
        return next(
            (index for index in own if parts and self.versions[index].revision == int(parts[2])), None
        )

    def only_newest_play(self, config: Config) -> bool:
        return config.contest or self.schedule == "round-robin"

    def newest(self) -> list[int]:
        """Return each entrant's newest version that is not retired."""
        return sorted({each.entrant: i for i, each in enumerate(self.versions) if not each.retired}.values())

    def playing(self, config: Config, game: int) -> tuple[int, ...]:
        """Return the versions that still play a game entry."""
        active = [index for index, version in enumerate(self.versions) if not version.retired]
        if self.only_newest_play(config):
            active = self.newest()
        return tuple(index for index in active if config.games[game].name in config.bots[index].games)


def _trial(stored: Mapping[str, Any]) -> Trial:
    outcome = stored["outcome"]
    return Trial(
        **{**stored, "outcome": outcome and Outcome(**outcome | {"faults": tuple(outcome["faults"])})}
    )
