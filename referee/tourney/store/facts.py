"""Defines what a run stores beside its config and its matches."""

from dataclasses import dataclass, field, fields

from tourney.model import Requirement


@dataclass(frozen=True)
class DuelSettings:
    """The settings that decide when a duel ends, and what its verdict must be."""

    margin: float
    error: float
    luck: bool | None
    """Whether to take the luck out. None leaves that to the duel's first matches."""
    require: Requirement | None = None
    edition: int = 1
    """Which rules end the duel. A stored duel keeps its own, so that its verdict never changes.

    Edition 1 has no bet on a rout, and decided on luck by the bots' thinking time.
    """


@dataclass(frozen=True)
class Withdrawal:
    """Records that a bot plays no match of a game entry with an id above `after`."""

    game: str
    bot: str
    after: int


@dataclass(frozen=True)
class LedgerPosition:
    """How far the results have been read in id order."""

    next_id: int = 1
    streaks: list[list[int]] = field(default_factory=list)
    """The current streaks of faults, each as a game entry, a bot, and the number of its faults in a row."""


@dataclass(frozen=True)
class LaterSeed:
    """A secret seed that took the place of one that had been shown, from a redeal on."""

    first_redeal: int
    seed: int


@dataclass(frozen=True)
class Facts:
    """What a folder stores beside its config, its catalogue and its matches.

    Each field is a row of the table `facts`, as JSON. A field without a row has its default, so a new field
    needs no migration.
    """

    duel: DuelSettings | None = None
    only_deal: int | None = None
    """The deal, if the run is just one match of it, with the bots seated in the config's order."""
    redeal: int = 0
    """How often the unplayed deals were drawn afresh."""
    secret_seed: bool = False
    """Whether the config's seed was kept secret from a run's start. A contest's always was."""
    later_seeds: list[LaterSeed] = field(default_factory=list)
    ledger: LedgerPosition = field(default_factory=LedgerPosition)
    withdrawn: list[Withdrawal] = field(default_factory=list)
    unbatched: list[int] = field(default_factory=list)
    """The bots that have failed with several matches open, and since play one at a time."""
    admitting: bool = False
    """Whether the bots are still being copied and built, so that some may yet be left out."""
    copied: list[str] = field(default_factory=list)
    """The bots that play from a copy in the folder `bots`."""
    programs: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a bot that was built in place, the hash of each program by its path."""
    changed: list[str] = field(default_factory=list)
    """The bots that changed during the run, which the user allowed."""
    luck: dict[str, bool] = field(default_factory=dict)
    """For each game entry, whether `luck: auto` decided to measure it."""
    judges: dict[str, int] = field(default_factory=dict)
    """For each game, the version of the value function that measured the stored luck."""
    published: bool = False
    """Whether this is a copy without anything private, which can be read but not played."""


FACT_NAMES = tuple(each.name for each in fields(Facts))
