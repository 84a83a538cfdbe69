"""How often the ratings' 95% intervals hold the truth: python -m benchmarks.coverage [RUNS] [raw|adjusted]"""

import math
import sys
import time
from collections import defaultdict
from statistics import NormalDist

import numpy as np

from benchmarks.simulated import Pair, RoundRobin
from tourney.ratings import Estimate, rate
from tourney.ratings.field import Field
from tourney.ratings.trueskill_fit import BETA, MU

SEED = 1

USUAL = {
    "2 bots, 100 deals": RoundRobin(2, 2, 100),
    "2 bots, 1,000 deals": RoundRobin(2, 2, 1000, spread=1),
    "6 bots, 100 deals": RoundRobin(6, 2, 100, spread=6),
    "6 bots, 20 deals, cut short": RoundRobin(6, 2, 20, cut_short=13),
    "20 bots, 5 deals": RoundRobin(20, 2, 5),
    "6 bots, a deal for each match": RoundRobin(6, 2, 30, contest=True),
    "4 players, 4 bots, 100 deals": RoundRobin(4, 4, 100),
    "4 players, 6 bots, 50 deals": RoundRobin(6, 4, 50, spread=6),
    "4 players, 8 bots, 5 deals": RoundRobin(8, 4, 5),
    "4 players, 6 bots, a deal for each match": RoundRobin(6, 4, 10, contest=True),
}
HARD = {
    "2 bots, 3 deals": RoundRobin(2, 2, 3),
    "20 bots, 1 deal": RoundRobin(20, 2, 1),
    "20 bots, 2 deals": RoundRobin(20, 2, 2),
    "2 bots, 100 deals, one wins 98%": RoundRobin(2, 2, 100, spread=12),
}
# Luck explains 90% of a match's variance in Pickomino, and about 30% in Balloon Cup.
ADJUSTED = {
    "2 bots, 20 deals, luck 90%": RoundRobin(2, 2, 20, spread=1, luck_known=0.9),
    "2 bots, 100 deals, luck 90%": RoundRobin(2, 2, 100, spread=1, luck_known=0.9),
    "2 bots, 1,000 deals, luck 90%": RoundRobin(2, 2, 1000, spread=1, luck_known=0.9),
    "2 bots, 100 deals, luck 30%": RoundRobin(2, 2, 100, luck_known=0.3),
    "2 bots, 100 deals, luck 30%, one wins 89%": RoundRobin(2, 2, 100, spread=7.2, luck_known=0.3),
    "2 bots, 100 deals, luck 0%": RoundRobin(2, 2, 100, luck_known=0),
    "6 bots, 50 deals, luck 90%": RoundRobin(6, 2, 50, luck_known=0.9),
    "6 bots, a deal for each match, luck 90%": RoundRobin(6, 2, 30, contest=True, luck_known=0.9),
    "3 players, 4 bots, 50 deals, luck 30%": RoundRobin(4, 3, 50, luck_known=0.3),
    "4 players, 4 bots, 100 deals, luck 80%": RoundRobin(4, 4, 100, luck_known=0.8),
    "7 players, 7 bots, 30 deals, luck 80%": RoundRobin(7, 7, 30, luck_known=0.8),
}
TWINS = {
    f"twins, {deals:,} deals, {name}": (Pair(score, decisive=0.02), deals)
    for deals in (50, 500)
    for name, score in (("equal", 0.5), ("one always better", 0.51))
}


def holds(estimate: Estimate | None, truth: float) -> bool:
    return estimate is not None and estimate.low <= truth <= estimate.high


def round_robin_coverage(field: RoundRobin, runs: int) -> dict[str, float]:
    random = np.random.default_rng(SEED)
    skills, scores = field.skills, field.true_scores
    held = defaultdict(list)
    for _ in range(runs):
        ratings = rate(field.play(random))
        held["first seat"].append(holds(ratings.first_seat, 0.5))
        for row in ratings.rows:
            held["mu"].append(row.mu_low <= skills[row.bot] <= row.mu_high)
            held["score"].append(holds(row.score, scores[row.bot]))
            held["adjusted"].append(holds(row.adjusted_score, scores[row.bot]))
            held["mu ± 1.96 sigma"].append(abs(row.mu - skills[row.bot]) <= 1.96 * row.sigma)
    return {name: float(np.mean(values)) for name, values in held.items()}


def adjusted_coverage(field: RoundRobin, runs: int) -> tuple[float, float]:
    """How often the adjusted ranges hold, and how many times smaller the squared error is than raw."""
    random = np.random.default_rng(SEED)
    held, raw_errors, errors = [], [], []
    for _ in range(runs):
        results = field.play(random)
        raw_errors.append(Field(results, "trueskill").fit.mu - field.skills)
        for row in rate(results, "adjusted").rows:
            held.append(row.mu_low <= field.skills[row.bot] <= row.mu_high)
            errors.append(row.mu - field.skills[row.bot])
    return float(np.mean(held)), float(np.mean(np.square(raw_errors)) / np.mean(np.square(errors)))


def twin_coverage(pair: Pair, deals: int, runs: int) -> dict[str, float]:
    random = np.random.default_rng(SEED)
    skill = MU + NormalDist().inv_cdf(pair.score) * BETA / math.sqrt(2)
    rows = [min(rate(pair.play(random, deals)).rows, key=lambda row: row.bot) for _ in range(runs)]
    return {
        "mu": float(np.mean([row.mu_low <= skill <= row.mu_high for row in rows])),
        "score": float(np.mean([holds(row.score, pair.score) for row in rows])),
    }


def show(name: str, coverage: dict[str, float]) -> None:
    print(f"{name:42}", *(f"{what} {share:6.1%} " for what, share in coverage.items()), flush=True)


def show_speed() -> None:
    for field in (RoundRobin(20, 2, 2632), RoundRobin(20, 2, 2632, contest=True), RoundRobin(25, 4, 2)):
        results = field.play(np.random.default_rng(SEED))
        start = time.process_time()
        rate(results)
        rated = time.process_time()
        rate(results[:2000], "online")
        online = (time.process_time() - rated) * len(results) / 2000
        print(
            f"{len(results):,} matches of {field.players} among {field.bots} bots, "
            f"{results.deals[-1] + 1:,} deals: {rated - start:.2f} s of CPU, "
            f"{online / (rated - start):,.0f} times as fast as `online` is on the first 2,000"
        )


def show_adjusted(runs: int) -> None:
    for name, field in ADJUSTED.items():
        held, saving = adjusted_coverage(field, 2 * runs // field.bots)  # as many ranges in every row
        print(f"{name:42} mu {held:6.1%}  squared error {saving:.2f} times smaller", flush=True)


def show_raw(runs: int) -> None:
    for name, field in (USUAL | HARD).items():
        show(name, round_robin_coverage(field, runs))
    for name, (pair, deals) in TWINS.items():
        show(name, twin_coverage(pair, deals, runs))
    show_speed()


def main(runs: str = "1000", *parts: str) -> None:
    for part in parts or ("raw", "adjusted"):
        {"raw": show_raw, "adjusted": show_adjusted}[part](int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
