"""Private. Results to tables and verdicts: arrays in, numbers out, and no I/O."""

from tourney.ratings.history import history, upsets
from tourney.ratings.model import (
    METHODS,
    Estimate,
    HeadToHead,
    Method,
    Ratings,
    Results,
    Snapshot,
    Standing,
    Upset,
)
from tourney.ratings.sequential import DEFAULT_ERROR, DEFAULT_MARGIN, Evidence, SequentialTest, Verdict
from tourney.ratings.standings import rate

__all__ = [
    "DEFAULT_ERROR",
    "DEFAULT_MARGIN",
    "METHODS",
    "Estimate",
    "Evidence",
    "HeadToHead",
    "Method",
    "Ratings",
    "Results",
    "SequentialTest",
    "Snapshot",
    "Standing",
    "Upset",
    "Verdict",
    "history",
    "rate",
    "upsets",
]
