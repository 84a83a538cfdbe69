"""Defines what goes into a match and what comes out, as plain data.

Games and bots are indexes into the config.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, get_args

Ending = Literal["finished", "stalled", "forfeit"]
FaultKind = Literal["crash", "timeout", "illegal_move", "protocol", "memory", "error", "withdrawn"]
Method = Literal["trueskill", "adjusted", "online", "bradley-terry"]
"""A way to rate results."""
METHODS: tuple[Method, ...] = get_args(Method)
Finding = Literal["first", "second", "even", "undecided"]
"""Which of two bots is stronger."""
Requirement = Literal["stronger", "not-weaker"]
RatedBy = Literal["wins", "points"]
RATED_BY: tuple[RatedBy, ...] = get_args(RatedBy)

DEFAULT_MARGIN = 0.02
DEFAULT_ERROR = 0.05


@dataclass(frozen=True)
class Start:
    """Where the matches of a game entry begin. With neither field, that is the game's initial position."""

    random_moves: int = 0
    positions: tuple[str, ...] = ()
    """The steps that lead to each position, as indexes with spaces between them."""

    @classmethod
    def from_steps(cls, positions: Iterable[Iterable[int]]) -> Self:
        return cls(positions=tuple(" ".join(map(str, steps)) for steps in positions))


@dataclass(frozen=True)
class PointRange:
    """The least and the most points that a seat can get in one match."""

    least: float
    most: float

    @property
    def width(self) -> float:
        return self.most - self.least

    def share(self, points: Any) -> Any:
        """Return how far points lie on the way from the least to the most. They may be an array."""
        return (points - self.least) / self.width

    def points(self, share: float) -> float:
        """Return the points that have this `share`."""
        return self.least + share * self.width


class Fixture(NamedTuple):
    """A match to be played."""

    id: int
    game: int
    deal: int
    bots: tuple[int, ...]
    """The bot in each seat."""
    params: tuple[str, ...] = ()
    """Each seat's params as JSON, if the bots do not play with the params of the config."""
    start: int | None = None
    """The number of the match's start, if that is not the number of its deal."""


class Course(NamedTuple):
    """Hashes of how a match began and how it went, by which a repeat of the match is recognised."""

    start: int
    """The number of the match's start."""
    beginning: int
    """A hash of the start's steps."""
    steps: int
    """A hash of all the match's steps, or 0 if chance had a part in it."""


class Fault(NamedTuple):
    """Something that a seat's bot did wrong in a match, such as a crash, a timeout or an illegal move."""

    seat: int
    kind: FaultKind
    detail: str


class Result(NamedTuple):
    """The result of a match.

    Its tuples have an item for each seat, except `faults`, which is in order of time.
    """

    id: int
    game: int
    deal: int
    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    """Each seat's score. A whole score is an int."""
    moves: tuple[int, ...]
    """Each seat's number of moves, without those of the start."""
    thinking_us: tuple[int, ...]
    """Each seat's total thinking time, in microseconds."""
    ending: Ending
    faults: tuple[Fault, ...] = ()
    luck: tuple[float, ...] | None = None
    course: Course | None = None
    """How the match began and went. It is set only if the game entry has a start."""

    @property
    def fixture(self) -> Fixture:
        """The fixture by which this match is played again."""
        return Fixture(*self[:4], start=self.course and self.course.start)


class Played(NamedTuple):
    """A finished match: its result, and its packed record."""

    result: Result
    record: bytes
    """The match's MatchRecord, as `pack` compresses it."""


class Incident(NamedTuple):
    """Records that a bot failed with several matches open, which were then played again one at a time."""

    bot: int
    kind: FaultKind
    detail: str


def exact_score(score: float) -> float:
    """Return a whole score as an int, so that it is written as 3 and not as 3.0."""
    return int(score) if abs(score) < 2**53 and score == int(score) else score


def pack(encoded_record: bytes) -> bytes:
    return zlib.compress(encoded_record, 3)


def unpack(record: bytes) -> bytes:
    return zlib.decompress(record)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a comparison of two bots has shown. Scores are the first bot's, and the fields are JSON keys."""

    verdict: Finding = "undecided"
    matches: int = 0
    """The matches that the comparison has read. It reads whole rotations, and none after its end."""
    score: float = 0.5
    score_low: float = 0.0
    score_high: float = 1.0
    raw_score: float = 0.5
    luck_taken_out: bool = False
    margin: float = DEFAULT_MARGIN
    error: float = DEFAULT_ERROR
    faults: list[int] = field(default_factory=lambda: [0, 0])
    neither_plays: bool = False
    """Whether both bots fault and neither finishes a match, so that the comparison gave up."""
    identical: bool = False
    """Whether every deal went the same way, whichever bot sat where."""
    repeats: int = 0
    """How many further matches only repeated those that were read. They count for nothing."""
    only_repeats: bool = False
    """Whether next to all matches had become repeats, so that the comparison gave up."""
    points: float | None = None
    """The first bot's mean points in a match. This and the next six are set only where points count."""
    points_low: float | None = None
    points_high: float | None = None
    lead: float | None = None
    """The first bot's mean points minus the second bot's. The verdict goes by this."""
    lead_low: float | None = None
    lead_high: float | None = None
    lead_margin: float | None = None
    """The lead within which the bots are even."""
    points_favour: Finding | None = None
    """In an entry that goes by wins, the bot that the points favour beyond chance though the wins do not."""

    @property
    def has_ended(self) -> bool:
        return self.verdict != "undecided" or self.neither_plays or self.only_repeats

    def meets(self, require: Requirement | None) -> bool:
        """Return whether the verdict passes `--require`."""
        if require == "not-weaker":
            return self.verdict in ("first", "even")
        return require is None or self.verdict == "first"


def seat_score(result: Result, seat: int, points: PointRange | None) -> float:
    """Return how well a seat did, from 0 to 1: by its points if a range is given, or else by its rank."""
    return float(points.share(result.scores[seat])) if points else share_beaten(result.ranks, seat)


def share_beaten(ranks: Sequence[int], seat: int) -> float:
    """Return the share of its opponents that a seat beat, a tie counting half."""
    own = ranks[seat]
    return (sum((own < rank) + (own == rank) / 2 for rank in ranks) - 0.5) / (len(ranks) - 1)
