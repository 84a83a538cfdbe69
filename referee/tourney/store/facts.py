"""What a run stores beside its config and its matches."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

Requirement = Literal["stronger", "not-weaker"]


@dataclass(frozen=True)
class DuelSettings:
    margin: float
    error: float
    luck: bool | None
    """Whether to take the luck out. None leaves that to the duel's first matches."""
    require: Requirement | None = None


@dataclass(frozen=True)
class Withdrawal:
    """The bot plays no match of that game entry with an id above `after`."""

    game: str
    bot: str
    after: int


@dataclass(frozen=True)
class LedgerPosition:
    """How far the results have been read in id order."""

    next_id: int = 1
    streaks: list[list[int]] = field(default_factory=list)
    """Game entry, bot, and the number of its faults in a row."""


@dataclass(frozen=True)
class Facts:
    """Each field is a row of the table `facts`, as JSON. A field without a row has its default."""

    duel: DuelSettings | None = None
    only_deal: int | None = None
    """Set if the run is one match of this deal, with the bots seated in the config's order."""
    redeal: int = 0
    """How often a contest's unplayed deals were drawn afresh."""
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

    @classmethod
    def from_rows(cls, rows: Mapping[str, Any]) -> Self:
        return cls(**{name: _READERS.get(name, lambda value: value)(value) for name, value in rows.items()})


FACT_NAMES = tuple(each.name for each in fields(Facts))

_READERS: dict[str, Callable[[Any], Any]] = {
    "duel": lambda value: DuelSettings(**value),
    "ledger": lambda value: LedgerPosition(**value),
    "withdrawn": lambda values: [Withdrawal(**value) for value in values],
}
