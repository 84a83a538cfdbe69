"""What goes into a rating and what comes out. Bots are indexes; every figure is finite."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.model import Method

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Results:
    """The matches of one game entry, in id order: a row for each match and a column for each seat."""

    entrants: tuple[int, ...]
    """The bots that are meant to play, whether they have or not. A league's retired versions are not."""
    bots: Integers
    ranks: Integers
    """Lower is better, and equal ranks are a tie."""
    deals: Integers
    """One for each match. Matches with the same number shared their luck."""
    luck: Floats | None = None
    """In the unit of a score; NaN in the rows of matches whose luck was not measured."""
    faulted: Booleans | None = None
    """Whether the seat faulted. It may be left out where fewer than two bots ever did."""

    @classmethod
    def of(
        cls,
        bots: ArrayLike,
        ranks: ArrayLike,
        deals: ArrayLike,
        luck: ArrayLike | None = None,
        *,
        players: int,
        entrants: tuple[int, ...] = (),
        faulted: ArrayLike | None = None,
    ) -> Self:
        """From lists or arrays, nested or flat, which may be empty."""
        return cls(
            entrants,
            np.asarray(bots, dtype=np.int64).reshape(-1, players),
            np.asarray(ranks, dtype=np.int64).reshape(-1, players),
            np.asarray(deals, dtype=np.int64),
            None if luck is None else np.asarray(luck, dtype=np.float64).reshape(-1, players),
            None if faulted is None else np.asarray(faulted, dtype=np.bool_).reshape(-1, players),
        )

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, rows: slice | Integers) -> Self:
        luck = None if self.luck is None else self.luck[rows]
        faulted = None if self.faulted is None else self.faulted[rows]
        return type(self)(self.entrants, self.bots[rows], self.ranks[rows], self.deals[rows], luck, faulted)

    @property
    def players(self) -> int:
        return int(self.bots.shape[1])


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Gap:
    """What is known of the order of two neighbours in the ratings."""

    upper: int
    lower: int
    chance: float
    """That the upper bot is the better one."""
    state: Literal["settled", "even", "open"]
    """Only a league calls two bots even."""
    deals: float
    """The evidence so far, as the number of deals between these two alone that would tell as much."""


@dataclass(frozen=True)
class Standing:
    """One bot's row of the ratings."""

    bot: int
    rank: int
    """From 1; bots with the very same rating share one."""
    mu: float
    sigma: float
    """The model's own figure, which is no error bar."""
    mu_low: float
    mu_high: float
    """A 95% interval for `mu`, relative to a league's anchor, or else to the mean of the bot's group."""
    matches: int
    wins: int
    """Matches in which it came first alone."""
    score: Estimate
    """The share of opponents beaten, a tie counting half."""
    adjusted_score: Estimate | None
    """The score less the luck, which can leave [0, 1]; None if none of its matches has its luck measured."""
    gap: Gap | None
    """To the next row, or in a league to the next entrant; None if the two cannot be compared."""

    @property
    def better_than_next(self) -> float | None:
        return self.gap.chance if self.gap else None


@dataclass(frozen=True)
class HeadToHead:
    """How `bot` placed against `opponent` in the matches that seated both."""

    bot: int
    opponent: int
    wins: int
    ties: int
    losses: int
    score: Estimate
    error: float
    """The score's standard error."""
    z: float
    """How far the score is above ½, as a normal deviate."""


@dataclass(frozen=True)
class Ratings:
    method: Method
    matches: int = 0
    deals: int = 0
    standings: tuple[Standing, ...] = ()
    """The bots that have played, best first."""
    unplayed: tuple[int, ...] = ()
    """The entrants without a match."""
    groups: tuple[tuple[int, ...], ...] = ()
    """Bots linked by matches. If there are several groups, ratings compare only within each."""
    settled: bool = False
    """Whether there is one group, in which every bot is shown to be better than the next."""
    matches_to_settle: int | None = None
    """About how many more matches would settle the order; None if it is settled, or no end is in sight."""
    identical: bool = False
    """Whether, on every deal, each seat placed the same whichever bot sat in it."""
    head_to_head: tuple[HeadToHead, ...] = ()
    """Every pair that has met, from both sides."""
    cycles: tuple[tuple[int, ...], ...] = ()
    """Rings in which each bot is shown to beat the next, and the last the first."""
    seats: tuple[Estimate, ...] = ()
    """Each seat's score, of which 0.5 is no advantage; empty if the bots did not share the seats fairly."""
    broken: tuple[int, ...] = ()
    """Two or more bots that faulted and never finished a match. They share a rating and a rank."""
    failing: tuple[int, ...] = ()
    """Two or more bots, the broken included, that mostly fault. No order among them counts as settled."""
    anchor: int | None = None
    """The bot whose rating a league holds fixed; None for a run."""
    entrants: tuple[int, ...] = ()
    """The bots that have played and still do, best first."""

    @property
    def gaps(self) -> list[Gap]:
        return [standing.gap for standing in self.standings if standing.gap]

    @property
    def decided(self) -> bool:
        """Whether a league has nothing left to learn: its entrants are linked, and no gap is open."""
        linked = sum(not set(group).isdisjoint(self.entrants) for group in self.groups) <= 1
        return linked and not self.unplayed and all(gap.state != "open" for gap in self.gaps)

    @property
    def first_seat(self) -> Estimate | None:
        return self.seats[0] if self.seats else None


@dataclass(frozen=True)
class Snapshot:
    """The ratings after the first `matches` matches."""

    matches: int
    mu: dict[int, Estimate]
    """By bot, for those that had played."""


@dataclass(frozen=True)
class Upset:
    """A match whose winner was rated below a bot that it beat."""

    row: int
    """The match's index in the Results."""
    winner: int
    loser: int
    chance: float
    """What the ratings gave the winner of placing above the loser."""
