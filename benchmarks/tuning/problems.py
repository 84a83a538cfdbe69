"""The detuned bots. Each game has one bot, tuned in three params or in ten, of which four do nothing."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measuring import BOTS
from tourney.config.ranges import Span
from tourney.tuning.optimiser import Floats

LIVE = 6
"""How many params each bot reads."""


class Dial(NamedTuple):
    span: Span
    planner: float
    """The value with which the bot plays as `planner` does."""
    start: float


_IDLE = {f"idle{number}": Dial(Span(0.0, 1.0), 0.5, 0.5) for number in range(1, 5)}
DIALS = {
    "pickomino": {
        "any": Dial(Span(0.0, 10.0), 0.0, 8.0),
        "steal": Dial(Span(0.0, 3.0), 2.0, 0.2),
        "fear": Dial(Span(0.0, 8.0), 1.0, 6.0),
        "power": Dial(Span(0.0, 3.0), 1.0, 2.2),
        "small": Dial(Span(-4.0, 4.0), 0.0, -2.5),
        "leading": Dial(Span(-3.0, 3.0), 0.0, 2.0),
        **_IDLE,
    },
    "balloon-cup": {
        "middle": Dial(Span(2.0, 12.0), 7.0, 4.0),
        "swing": Dial(Span(0.5, 50.0, log=True), 7.0, 1.0),
        "power": Dial(Span(-2.0, 3.0), 1.0, -1.0),
        "own": Dial(Span(-0.3, 0.3), 0.0, 0.1),
        "close": Dial(Span(-0.4, 0.4), 0.0, -0.15),
        "thrift": Dial(Span(-0.03, 0.05), 0.0, 0.025),
        **_IDLE,
    },
}


def bot_of(game: str) -> Path:
    return BOTS / f"{game.replace('-', '_')}_dials.py"


def planner_place(game: str) -> Floats:
    return np.array([dial.span.place(dial.planner) for dial in DIALS[game].values()])


def start_place(game: str) -> Floats:
    return np.array([dial.span.place(dial.start) for dial in DIALS[game].values()])
