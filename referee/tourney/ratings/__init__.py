"""Private. Results to tables and verdicts: arrays in, numbers out, and no I/O."""

from tourney.ratings.model import (
    METHODS,
    Estimate,
    Meeting,
    Method,
    Ratings,
    Results,
    Snapshot,
    Standing,
    Upset,
)
from tourney.ratings.table import history, rate, upsets

__all__ = [
    "METHODS",
    "Estimate",
    "Meeting",
    "Method",
    "Ratings",
    "Results",
    "Snapshot",
    "Standing",
    "Upset",
    "history",
    "rate",
    "upsets",
]
