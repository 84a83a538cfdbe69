"""What goes into a match and what comes out, as plain data. Games and bots are indexes into the config."""

import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

Ending = Literal["finished", "stalled", "forfeit"]
FaultKind = Literal["crash", "timeout", "illegal_move", "protocol", "memory", "error", "withdrawn"]
Method = Literal["trueskill", "adjusted", "online", "bradley-terry"]
"""A way to rate results."""
METHODS: tuple[Method, ...] = get_args(Method)


class Fixture(NamedTuple):
    """A match to be played."""

    id: int
    game: int
    deal: int
    bots: tuple[int, ...]
    """By seat."""
    params: tuple[str, ...] = ()
    """By seat, as JSON, if the bots do not play with the params of the config."""


class Fault(NamedTuple):
    seat: int
    kind: FaultKind
    detail: str


class Result(NamedTuple):
    """A match that was played. Tuples go by seat, but for faults, which go by time."""

    id: int
    game: int
    deal: int
    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    """A whole score is an int."""
    moves: tuple[int, ...]
    thinking_us: tuple[int, ...]
    """The sum over the seat's moves."""
    ending: Ending
    faults: tuple[Fault, ...] = ()
    luck: tuple[float, ...] | None = None


class Played(NamedTuple):
    result: Result
    record: bytes
    """A MatchRecord, from `pack`."""


class Incident(NamedTuple):
    """A bot failed with several matches open, which were then played again one at a time."""

    bot: int
    kind: FaultKind
    detail: str


def exact_score(score: float) -> float:
    """A whole score as an int, so that it is written as 3 and not as 3.0."""
    return int(score) if abs(score) < 2**53 and score == int(score) else score


def pack(encoded_record: bytes) -> bytes:
    return zlib.compress(encoded_record, 3)


def unpack(record: bytes) -> bytes:
    return zlib.decompress(record)


def share_beaten(ranks: Sequence[int], seat: int) -> float:
    """A seat's score: the share of its opponents that it beat, a tie counting half."""
    own = ranks[seat]
    return (sum((own < rank) + (own == rank) / 2 for rank in ranks) - 0.5) / (len(ranks) - 1)
