"""Turns results into ratings and verdicts: arrays in, numbers out, and no I/O."""

from tourney.model import DEFAULT_ERROR, DEFAULT_MARGIN, METHODS, Finding, Method, Verdict
from tourney.ratings.comparison import Comparison
from tourney.ratings.history import history, upsets
from tourney.ratings.luck import luck_pays, luck_saving
from tourney.ratings.model import (
    Beats,
    Estimate,
    Gap,
    HeadToHead,
    Rating,
    Ratings,
    Results,
    Snapshot,
    Upset,
)
from tourney.ratings.scores import mean_points, mean_score
from tourney.ratings.sequential import Evidence, SequentialTest
from tourney.ratings.table import rate, rate_league

__all__ = [
    "DEFAULT_ERROR",
    "DEFAULT_MARGIN",
    "METHODS",
    "Beats",
    "Comparison",
    "Estimate",
    "Evidence",
    "Finding",
    "Gap",
    "HeadToHead",
    "Method",
    "Rating",
    "Ratings",
    "Results",
    "SequentialTest",
    "Snapshot",
    "Upset",
    "Verdict",
    "history",
    "luck_pays",
    "luck_saving",
    "mean_points",
    "mean_score",
    "rate",
    "rate_league",
    "upsets",
]
