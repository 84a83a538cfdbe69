"""Lists the entrants of a folder and their versions. A run has one version of each entrant."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from tourney.config.model import Config
from tourney.config.names import folded
from tourney.model import Verdict
from tourney.store.rulings import Ruling, banned_entrants

LeagueSchedule = Literal["adaptive", "round-robin"]


@dataclass(frozen=True)
class Version:
    """One state of an entrant's bot. It has the same index as that bot in the folder's config."""

    entrant: str
    revision: int = 0
    """The N of NAME@N. It is 0 in a run, where the only version goes by its entrant's name."""
    added: str = ""
    """When the version was added, in UTC, as ISO 8601 writes it."""
    message: str = ""
    retired: bool = False
    """Whether the version does not play. That is also so while it is late and not admitted."""
    has_files: bool = True
    """Whether the league has the version's files.

    It is False for a bot of a run that was taken over, if its files were gone or changed.
    """
    fingerprint: str = ""
    handed_in: int = 0
    """The order of this version's last hand-in among the entrant's.

    So a version handed in again is the newest.
    """

    @property
    def name(self) -> str:
        return f"{self.entrant}@{self.revision}" if self.revision else self.entrant


@dataclass(frozen=True)
class Trial:
    """A comparison of a new version with an old one in one game entry, by the matches from `first_id` on."""

    game: int
    new: int
    old: int
    first_id: int
    margin: float
    error: float
    max_matches: int
    wanted_until: float = 0.0
    """The Unix time until which a command waits for the verdict.

    Until then whichever command plays must serve the trial.
    """
    outcome: Verdict | None = None
    """The trial's verdict, once it has ended."""


@dataclass(frozen=True)
class Catalogue:
    """The versions of a folder, and what a league has decided about them."""

    schedule: LeagueSchedule | Literal["fixed"] = "adaptive"
    """How matches are chosen. A run's is "fixed": its config lists them all."""
    anchor_name: str = ""
    """The name of the version whose rating is held fixed.

    It may be an entrant's first version which has yet to be added.
    """
    versions: tuple[Version, ...] = ()
    trials: tuple[Trial, ...] = ()
    orders: dict[str, list[int]] = field(default_factory=dict)
    """For each game entry, the versions from best to worst when they were last rated."""
    decided: dict[str, tuple[str, bool]] = field(default_factory=dict)
    """For each game entry, a hash of all that its last rating rested on, and whether no gap was open."""
    listed: dict[str, str] = field(default_factory=dict)
    """For each entrant of league.yaml, the hash of the version that its files were at the last look."""
    refused: dict[str, str] = field(default_factory=dict)
    """For an entrant that has a version, why what it handed in last did not become one."""
    next_deal: int = 0
    """The lowest deal from which on no match has been played."""
    taken_over: int = 0
    """How many of the first matches come from another run. Their records name the bots without `@1`."""
    unfinished: bool = False
    """Whether `league new --from` has yet to store the run's versions and matches."""
    rulings: tuple[Ruling, ...] = ()
    """The organiser's rulings, the oldest first.

    They are stored in a row of their own, which a run has too.
    """

    @classmethod
    def of_run(cls, config: Config, fingerprints: Mapping[str, str]) -> Self:
        """Return a run's catalogue. Each bot is its entrant's one version, or else a late second one."""
        versions = []
        for bot in config.bots:
            version = Version(bot.attempt_of, 2, handed_in=1) if bot.attempt_of else Version(bot.name)
            versions.append(replace(version, retired=bot.is_held, fingerprint=fingerprints.get(bot.name, "")))
        return cls("fixed", versions=tuple(versions))

    @property
    def is_league(self) -> bool:
        """Whether versions and matches can be added without end."""
        return self.schedule != "fixed"

    @property
    def anchor(self) -> int:
        names = [version.name for version in self.versions]
        return names.index(self.anchor_name) if self.anchor_name in names else 0

    def of_entrant(self, entrant: str) -> list[int]:
        """Return an entrant's versions, in the order in which they were last handed in."""
        wanted = folded(entrant)
        return [index for index in self._in_order() if folded(self.versions[index].entrant) == wanted]

    def find(self, name: str) -> int | None:
        """Return the version that NAME@N stands for, or the newest of an entrant. An entrant's name wins."""
        if own := self.of_entrant(name):
            return own[-1]
        parts = re.fullmatch(r"(.+)@(0*[1-9][0-9]{0,8})", name, re.DOTALL)
        own = self.of_entrant(parts[1]) if parts else []
        return next(
            (index for index in own if parts and self.versions[index].revision == int(parts[2])), None
        )

    def only_newest_play(self, config: Config) -> bool:
        return config.policy.newest_only or self.schedule == "round-robin"

    def newest(self) -> list[int]:
        """Return each entrant's newest version that is not retired. A banned entrant has none."""
        active = self._active(self._in_order())
        return sorted({self.versions[index].entrant: index for index in active}.values())

    def playing(self, config: Config, game: int) -> tuple[int, ...]:
        """Return the versions that still play a game entry."""
        active = self._active(range(len(self.versions)))
        if self.only_newest_play(config):
            active = self.newest()
        return tuple(index for index in active if config.games[game].name in config.bots[index].games)

    def banned(self, rulings: Sequence[Ruling] | None = None) -> set[int]:
        """Return the versions of the entrants that are banned, now or by some of the rulings."""
        names = banned_entrants(self.rulings if rulings is None else rulings)
        return {i for i, each in enumerate(self.versions) if names and folded(each.entrant) in names}

    def _active(self, versions: Sequence[int]) -> list[int]:
        banned = self.banned()
        return [index for index in versions if not (self.versions[index].retired or index in banned)]

    def _in_order(self) -> list[int]:
        return sorted(range(len(self.versions)), key=lambda index: self.versions[index].handed_in)


def all_entrants(config: Config, catalogue: Catalogue) -> list[str]:
    """Return the names of all who handed something in, whether it plays or not, and of all on the roster."""
    versions = zip(catalogue.versions, config.bots, strict=True)
    names = [version.entrant for version, bot in versions if not bot.house]
    names += [entry.name for entry in config.left_out]
    known = set(map(folded, names))
    names += [person.entrant for person in config.roster if folded(person.entrant) not in known]
    return list(dict.fromkeys(names))
