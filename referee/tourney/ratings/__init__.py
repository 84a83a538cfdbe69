"""Private. Turns results into ratings and verdicts: arrays in, numbers out, and no I/O."""

from tourney.model import METHODS, Method
from tourney.ratings.comparison import Comparison, compare
from tourney.ratings.history import history, upsets
from tourney.ratings.model import (
    Estimate,
    Gap,
    HeadToHead,
    Ratings,
    Results,
    Snapshot,
    Standing,
    Upset,
)
from tourney.ratings.scores import mean_score
from tourney.ratings.sequential import DEFAULT_ERROR, DEFAULT_MARGIN, Evidence, SequentialTest, Verdict
from tourney.ratings.standings import rate, rate_league

__all__ = [
    "DEFAULT_ERROR",
    "DEFAULT_MARGIN",
    "METHODS",
    "Comparison",
    "Estimate",
    "Evidence",
    "Gap",
    "HeadToHead",
    "Method",
    "Ratings",
    "Results",
    "SequentialTest",
    "Snapshot",
    "Standing",
    "Upset",
    "Verdict",
    "compare",
    "history",
    "mean_score",
    "rate",
    "rate_league",
    "upsets",
]
