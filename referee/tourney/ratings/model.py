"""Defines what goes into a rating and what comes out. Bots are indexes; every figure is finite."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.model import Method, PointRange, Result

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Beats = Literal["yes", "no", "undecided"]

SAME_SCORE = 1e-9


@dataclass(frozen=True, eq=False)
class Results:
    """The matches of one game entry, in id order: a row for each match and a column for each seat."""

    entrants: tuple[int, ...]
    """The bots that are meant to play, whether they have or not. A league's retired versions are not."""
    bots: Integers
    ranks: Integers
    """Each seat's rank. Lower is better, and equal ranks are a tie."""
    deals: Integers
    """Each match's deal. Matches with the same number shared their luck."""
    luck: Floats | None = None
    """Each seat's luck, in the unit of a score.

    It is NaN in the rows of matches whose luck was not measured.
    """
    faulted: Booleans | None = None
    """Whether the seat faulted. It may be left out where none did."""
    points: Floats | None = None
    """The game's own scores."""
    moves: Integers | None = None
    """How many moves the seat made."""
    courses: Integers | None = None
    """The columns are `beginning` and `steps` of each match's `Course`, if the game entry has a start."""
    repeats: Booleans | None = None
    """Whether the match only repeats an earlier one, as `find_repeats` says. Ratings leave those out."""
    point_range: PointRange | None = None
    """The range of a seat's points, if the game entry is rated by points."""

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
        """Make results from lists or arrays, nested or flat, which may be empty."""
        return cls(
            entrants,
            np.asarray(bots, dtype=np.int64).reshape(-1, players),
            np.asarray(ranks, dtype=np.int64).reshape(-1, players),
            np.asarray(deals, dtype=np.int64),
            None if luck is None else np.asarray(luck, dtype=np.float64).reshape(-1, players),
            None if faulted is None else np.asarray(faulted, dtype=np.bool_).reshape(-1, players),
        )

    @classmethod
    def from_matches(cls, matches: Sequence[Result]) -> Self:
        """Make results from one or more matches of a game entry."""
        players = len(matches[0].bots)
        faulted = np.zeros((len(matches), players), dtype=np.bool_)
        for row, match in enumerate(matches):
            for fault in match.faults:
                faulted[row, fault.seat] = True
        return cls(
            entrants=(),
            bots=np.array([match.bots for match in matches]),
            ranks=np.array([match.ranks for match in matches]),
            deals=np.array([match.deal for match in matches]),
            luck=np.array([match.luck or [np.nan] * players for match in matches]),
            faulted=faulted if any(match.faults for match in matches) else None,
            points=np.array([match.scores for match in matches], dtype=np.float64),
            moves=np.array([match.moves for match in matches]),
            courses=np.array([match.course[1:] for match in matches if match.course])
            if matches[0].course
            else None,
        )

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, rows: slice | Integers) -> Self:
        arrays: dict[str, Any] = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)

    def without_repeats(self) -> Self:
        return self if self.repeats is None else self[np.flatnonzero(~self.repeats)]

    @property
    def players(self) -> int:
        return int(self.bots.shape[1])

    @property
    def scores(self) -> Floats:
        """The share of opponents beaten, by match and seat."""
        lead = np.sign(self.ranks[:, None, :] - self.ranks[:, :, None]).sum(axis=2)
        return np.asarray((self.players - 1 + lead) / (2 * (self.players - 1)))


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def holds_every_score(self) -> bool:
        """Whether the interval reaches from 0 to 1, and so tells nothing."""
        return self.low <= 0 and self.high >= 1

    @property
    def give_or_take(self) -> float:
        """The distance from the value to the further end of the interval."""
        return max(self.high - self.value, self.value - self.low)

    def as_score(self) -> "Estimate":
        """Return a score less its luck as it is shown: from 0 to 1, where the true score lies.

        A value beyond that takes its interval along, so that the interval never shrinks to nothing.
        """
        value = min(max(self.value, 0.0), 1.0)
        shift = value - self.value
        return Estimate(value, max(self.low + shift, 0.0), min(self.high + shift, 1.0))

    def moved_to(self, value: float) -> "Estimate":
        """Return the estimate with another value. The interval grows to hold it, and never shrinks."""
        return Estimate(value, min(self.low, value), max(self.high, value))


@dataclass(frozen=True)
class Gap:
    """What is known of the order of two neighbours in the ratings."""

    upper: int
    lower: int
    chance: float
    """The chance that the upper bot is the better one. In a league it allows for being read all the time."""
    state: Literal["settled", "even", "open"]
    """Whether the order is settled, even or open. Only a league calls two bots even."""
    deals: float
    """The evidence so far, as the number of deals between these two alone that would tell as much."""
    has_run_out: bool = False
    """Whether both bots only repeat their matches by now."""

    @property
    def needs_matches(self) -> bool:
        return self.state == "open" and not self.has_run_out


@dataclass(frozen=True)
class Rating:
    """One bot's row of the ratings."""

    bot: int
    rank: int | None
    """The bot's rank, from 1. Bots that are level share a rank. In a graded table a house bot has none."""
    mu: float
    sigma: float
    """The rating model's own uncertainty, which is no error bar."""
    mu_low: float
    mu_high: float
    """A 95% interval for `mu`, relative to a league's anchor, or else to the mean of the bot's group."""
    matches: int
    wins: int
    """The number of matches in which the bot came first alone."""
    score: Estimate
    """The share of opponents beaten, a tie counting half.

    In a graded table it may be predicted. If that table goes by points, it is their share of the range.
    """
    raw_score: float
    """The share of opponents that the bot really beat, with no prediction."""
    adjusted_score: Estimate | None
    """The score less the luck, kept from 0 to 1; None if none of its matches has its luck measured."""
    gap: Gap | None = None
    """The gap to the next row, or in a league to the next entrant.

    It is None if the two cannot be compared.
    """
    points: Estimate | None = None
    """The bot's mean points in a match against the whole field, if the table goes by points."""

    @property
    def better_than_next(self) -> float | None:
        return self.gap.chance if self.gap else None

    @property
    def strength(self) -> Estimate:
        """The figure that a table shows first: the mean points if it goes by them, or else `mu`."""
        return self.points or Estimate(self.mu, self.mu_low, self.mu_high)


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
    """The standard error behind `z`."""
    z: float
    """How far the score is above ½ or, where points count, the lead in points above 0: a normal deviate."""
    points: float | None = None
    """The mean points of `bot` in those matches, if the table goes by points."""


@dataclass(frozen=True)
class Ratings:
    """The table of one game entry."""

    method: Method
    matches: int = 0
    repeats: int = 0
    """How many of the matches only repeated an earlier one. They add nothing to ratings and intervals."""
    deals: int = 0
    rows: tuple[Rating, ...] = ()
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
    graded: bool = False
    """Whether the rows are the entrants alone, ranked by score."""
    predicted: bool = False
    """Whether opponents differed, so that mean points and a graded table's scores are predicted."""
    by_points: bool = False
    """Whether the order and the gaps go by mean points. `mu` is always a rating by wins."""

    @property
    def gaps(self) -> list[Gap]:
        return [row.gap for row in self.rows if row.gap]

    @property
    def decided(self) -> bool:
        """Whether a league has nothing left to learn: its entrants are linked, and no gap needs matches."""
        linked = sum(not set(group).isdisjoint(self.entrants) for group in self.groups) <= 1
        return linked and not self.unplayed and not any(gap.needs_matches for gap in self.gaps)

    @property
    def first_seat(self) -> Estimate | None:
        return self.seats[0] if self.seats else None


@dataclass(frozen=True)
class Snapshot:
    """The ratings after the first `matches` matches."""

    matches: int
    mu: dict[int, Estimate]
    """The rating of each bot that had played. These are mean points if the table goes by those."""


@dataclass(frozen=True)
class Upset:
    """A match whose winner was rated below a bot that it beat."""

    row: int
    """The match's index in the Results."""
    winner: int
    loser: int
    chance: float
    """The chance that the ratings gave the winner of placing above the loser."""
