"""How many times fewer matches shared deals and luck need: python -m benchmarks.luck [DEALS] [GAME...]

Each row is a real run of two bots. The matches needed for an error go with the variance of a score, so a
saving is the variance of one match over that of one match's worth of deals. Ranges are 95% intervals, from
resampling whole deals.
"""

import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measuring import BOTS, play, scratch
from tourney.engine import registry as games
from tourney.engine.review import match_luck
from tourney.model import share_beaten
from tourney.ratings.model import Floats
from tourney.store import RunReader

SEED = 1
RESAMPLES = 2000
TWIN = {"name": "twin", "script": str(BOTS / "twin.py")}
PAIRS: dict[str, list[Any]] = {
    "planner, greedy": ["planner", "greedy"],
    "planner, a twin changed by 14%": ["planner", {**TWIN, "params": {"change": 8 / 7}}],
    "planner, a twin changed by 2%": ["planner", {**TWIN, "params": {"change": 1.02}}],
}


class Measured(NamedTuple):
    """The first bot's figures, with a row for each deal and a column for each seat that it sat in."""

    scores: Floats
    luck: Floats
    moves: int
    luck_seconds: float
    """The CPU time that measuring all the luck took."""


def measure(folder: Path) -> Measured:
    with RunReader(folder) as reader:
        games.of(reader.config.games[0]).load_judge()  # so that loading it is not timed
        scores, luck = np.zeros((2, reader.count() // 2, 2))
        moves, seconds = 0, 0.0
        for result in reader.results():
            seat, record = result.bots.index(0), reader.record(result.id)
            began = time.process_time()
            luck[result.deal, seat] = match_luck(record)[seat]
            seconds += time.process_time() - began
            scores[result.deal, seat] = share_beaten(result.ranks, seat)
            moves += sum(result.moves)
    return Measured(scores, luck, moves, seconds)


def savings(scores: Floats, luck: Floats) -> Floats:
    """By shared deals, by luck, and by both. Independent matches are given balanced seats too."""
    adjusted = scores - luck
    variances = [
        2 * scores.mean(axis=1).var(),
        adjusted.var(axis=0).mean(),
        2 * adjusted.mean(axis=1).var(),
    ]
    with np.errstate(divide="ignore"):  # A resample of near twins can be all level deals.
        return np.asarray(scores.var(axis=0).mean() / variances)


def savings_with_ranges(scores: Floats, luck: Floats) -> Floats:
    """A row for each saving: its value, and the ends of its interval."""
    resamples = np.random.default_rng(SEED).integers(len(scores), size=(RESAMPLES, len(scores)))
    resampled = [savings(scores[deals], luck[deals]) for deals in resamples]
    # A saving can be infinite, and interpolating between two of those gives nan.
    ends = np.quantile(resampled, [0.025, 0.975], axis=0, method="inverted_cdf")
    return np.column_stack([savings(scores, luck), *ends])


def mean_with_range(values: Floats) -> str:
    deals = values.mean(axis=1)
    return f"{deals.mean():.4f} ± {1.96 * deals.std(ddof=1) / np.sqrt(len(deals)):.4f}"


def show(name: str, measured: Measured) -> None:
    scores, luck, moves, seconds = measured
    alike = (scores.sum(axis=1) == 1) & (np.abs(luck.sum(axis=1)) < 1e-9)
    print(f"{name}: {len(scores):,} deals, of which {alike.mean():.0%} went the same way from both seats")
    print(f"  score {mean_with_range(scores)}, without luck {mean_with_range(scores - luck)}")
    print(f"  luck {mean_with_range(luck)}, and of the first seat {mean_with_range(luck * [1, -1])}")
    for what, (saving, low, high) in zip(
        ("shared deals", "luck", "both"), savings_with_ranges(scores, luck), strict=True
    ):
        span = f"{low:.2f} or more" if np.isinf(high) else f"{low:.2f} to {high:.2f}"
        print(f"  times fewer matches by {what}: {saving:.2f} ({span})")
    cost = f"{1e6 * seconds / moves:.0f} µs a move, {1e3 * seconds / scores.size:.1f} ms a match"
    print(f"  measuring luck took {cost}", flush=True)


def main(deals: str = "500", *names: str) -> None:
    for game in names or ("pickomino", "balloon-cup", "pinata"):
        for pair, bots in PAIRS.items():
            with scratch() as parent:
                config = {"games": [game], "bots": bots, "matches": 2 * int(deals), "seed": SEED}
                show(f"{game}, {pair}", measure(play(parent, **config, luck=False, workers=1).folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
