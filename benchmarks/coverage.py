"""How often the 95% intervals of a rating table hold the truth: python -m benchmarks.coverage [RUNS]"""

import math
import sys
import time
from collections import defaultdict
from statistics import NormalDist

import numpy as np

from benchmarks.simulated import League, Pair
from tourney.ratings import Estimate, rate
from tourney.ratings.trueskill_fit import BETA, MU

SEED = 1

USUAL = {
    "2 bots, 100 deals": League(2, 2, 100),
    "2 bots, 1,000 deals": League(2, 2, 1000, spread=1),
    "6 bots, 100 deals": League(6, 2, 100, spread=6),
    "6 bots, 20 deals, cut short": League(6, 2, 20, cut_short=13),
    "20 bots, 5 deals": League(20, 2, 5),
    "6 bots, a deal for each match": League(6, 2, 30, contest=True),
    "4 players, 4 bots, 100 deals": League(4, 4, 100),
    "4 players, 6 bots, 50 deals": League(6, 4, 50, spread=6),
    "4 players, 8 bots, 5 deals": League(8, 4, 5),
    "4 players, 6 bots, a deal for each match": League(6, 4, 10, contest=True),
}
HARD = {
    "2 bots, 3 deals": League(2, 2, 3),
    "20 bots, 1 deal": League(20, 2, 1),
    "20 bots, 2 deals": League(20, 2, 2),
    "2 bots, 100 deals, one wins 98%": League(2, 2, 100, spread=12),
}
TWINS = {
    f"twins, {deals:,} deals, {name}": (Pair(score, decisive=0.02), deals)
    for deals in (50, 500)
    for name, score in (("equal", 0.5), ("one always better", 0.51))
}


def holds(estimate: Estimate | None, truth: float) -> bool:
    return estimate is not None and estimate.low <= truth <= estimate.high


def league_coverage(league: League, runs: int) -> dict[str, float]:
    random = np.random.default_rng(SEED)
    skills, scores = league.skills, league.true_scores
    held = defaultdict(list)
    for _ in range(runs):
        ratings = rate(league.play(random))
        held["first seat"].append(holds(ratings.first_seat, 0.5))
        for row in ratings.standings:
            held["mu"].append(row.mu_low <= skills[row.bot] <= row.mu_high)
            held["score"].append(holds(row.score, scores[row.bot]))
            held["adjusted"].append(holds(row.adjusted_score, scores[row.bot]))
            held["mu ± 1.96 sigma"].append(abs(row.mu - skills[row.bot]) <= 1.96 * row.sigma)
    return {name: float(np.mean(values)) for name, values in held.items()}


def twin_coverage(pair: Pair, deals: int, runs: int) -> dict[str, float]:
    random = np.random.default_rng(SEED)
    skill = MU + NormalDist().inv_cdf(pair.score) * BETA / math.sqrt(2)
    rows = [min(rate(pair.play(random, deals)).standings, key=lambda row: row.bot) for _ in range(runs)]
    return {
        "mu": float(np.mean([row.mu_low <= skill <= row.mu_high for row in rows])),
        "score": float(np.mean([holds(row.score, pair.score) for row in rows])),
    }


def show(name: str, coverage: dict[str, float]) -> None:
    print(f"{name:42}", *(f"{what} {share:6.1%} " for what, share in coverage.items()), flush=True)


def show_speed() -> None:
    for league in (League(20, 2, 2632), League(20, 2, 2632, contest=True), League(25, 4, 2)):
        results = league.play(np.random.default_rng(SEED))
        start = time.process_time()
        rate(results)
        rated = time.process_time()
        rate(results[:2000], "online")
        online = (time.process_time() - rated) * len(results) / 2000
        print(
            f"{len(results):,} matches of {league.players} among {league.bots} bots, "
            f"{results.deals[-1] + 1:,} deals: {rated - start:.2f} s of CPU, "
            f"{online / (rated - start):,.0f} times as fast as `online` is on the first 2,000"
        )


def main(runs: int = 1000) -> None:
    for name, league in (USUAL | HARD).items():
        show(name, league_coverage(league, runs))
    for name, (pair, deals) in TWINS.items():
        show(name, twin_coverage(pair, deals, runs))
    show_speed()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
