"""The duel's test against the GSPRT of chess, on the same deals: python -m benchmarks.sequential [RUNS]

The GSPRT (Van den Bergh) fits to the counts of deal scores the likeliest distribution with each of two means,
and stops when the log of their likelihood ratio leaves Wald's bounds. It appears twice:
- "gsprt" answers the duel's question at its error rate, with one test for each side at half the error.
- "chess" is one test of ½ against ½ + margin at ±2.944, as used for chess engines. It answers less: it
  cannot tell `even` from `second`, and it takes twice the risk on its one side.
Neither gives an interval, so the usual one is read when they stop. Both get raw scores, as they need counts.
"""

import math
import sys
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from benchmarks.simulated import Pair
from tourney.ratings import DEFAULT_ERROR, DEFAULT_MARGIN, Finding, SequentialTest
from tourney.ratings.model import Floats

SEED = 1
BLOCK = 512
OUTCOMES = np.linspace(0, 1, 5)[:, None]
EMPTY_COUNT = 1e-3  # stands in for a count of 0, so that every mean has a distribution

PAIRS = {
    "equal": Pair(0.5, 0.4),
    "51%": Pair(0.51, 0.4),
    "52%": Pair(0.52, 0.4),
    "55%": Pair(0.55, 0.4),
    "65%": Pair(0.65, 0.4),
    "95%": Pair(0.95, 0.92),
    "identical": Pair(0.5, 0),
    "twins (2%), equal": Pair(0.5, 0.02),
    "twins (2%), 51%": Pair(0.51, 0.02),
    "twins (4%), 52%": Pair(0.52, 0.04),
    "twins (10%), equal": Pair(0.5, 0.1),
    "twins (10%), 52%": Pair(0.52, 0.1),
    "adjusted, equal": Pair(0.5, 0.4, luck_known=2 / 3),
    "adjusted, 52%": Pair(0.52, 0.4, luck_known=2 / 3),
    "adjusted, 95%": Pair(0.95, 0.92, luck_known=2 / 3),
    "adjusted twins (4%), equal": Pair(0.5, 0.04, luck_known=0.5),
    "adjusted twins (4%), 52%": Pair(0.52, 0.04, luck_known=0.5),
}


@dataclass
class Tally:
    pair: Pair
    verdicts: Counter[Finding] = field(default_factory=Counter)
    deals: int = 0
    covered: int = 0

    def add(self, verdict: Finding, deals: int, low: float, high: float) -> None:
        self.verdicts[verdict] += 1
        self.deals += deals
        self.covered += low <= self.pair.score <= high

    @property
    def matches(self) -> float:
        return 2 * self.deals / self.verdicts.total()

    @property
    def coverage(self) -> float:
        return self.covered / self.verdicts.total()

    @property
    def wrong(self) -> float:
        """The share of false verdicts. Within the margin, `even` and the true winner are both right."""
        edge = round(self.pair.score - 0.5, 9)
        true = {"first": edge > 0, "second": edge < 0, "even": abs(edge) < DEFAULT_MARGIN}
        return (
            sum(count for verdict, count in self.verdicts.items() if not true[verdict])
            / self.verdicts.total()
        )


def duels(pair: Pair, runs: int) -> Tally:
    tally = Tally(pair)
    for run in range(runs):
        deals, noise = np.random.default_rng([SEED, run]), np.random.default_rng([SEED, run, 1])
        test = SequentialTest()
        while test.add(pair.adjusted(pair.deal_scores(deals, BLOCK), noise)) == "undecided":
            pass
        tally.add(test.finding, test.deals, *test.evidence.score[1:])
    return tally


def log_likelihood(counts: Floats, mean: float) -> Floats:
    """For each column of counts, that of the likeliest distribution with this mean, but for a constant.

    It is proportional to count / (1 + x (outcome - mean)), for the x that maximises the sum below.
    """
    offsets = OUTCOMES - mean
    x, reach = np.full(counts.shape[1], (1 / (mean - 1) + 1 / mean) / 2), (1 / mean + 1 / (1 - mean)) / 2
    for _ in range(22):
        reach /= 2
        x += reach * np.sign((counts * offsets / (1 + x * offsets)).sum(axis=0))
    return np.asarray(-(counts * np.log1p(x * offsets)).sum(axis=0))


def first_exit(ratios: Floats, bound: float) -> tuple[float, bool]:
    """After how many deals the log-likelihood ratio first leaves ±bound, and whether upwards."""
    outside = np.flatnonzero(np.abs(ratios) >= bound)
    return (int(outside[0]) + 1, bool(ratios[outside[0]] > 0)) if len(outside) else (math.inf, False)


def gsprts(pair: Pair, runs: int) -> tuple[Tally, Tally]:
    """The test with three verdicts, and the test of chess."""
    both_sides, chess = Tally(pair), Tally(pair)
    wide, narrow = (math.log((1 - error) / error) for error in (DEFAULT_ERROR / 2, DEFAULT_ERROR))
    for run in range(runs):
        random = np.random.default_rng([SEED, run])
        scores, ratios, stop = np.empty(0), np.empty((2, 0)), math.inf
        while stop == math.inf:
            scores = np.append(scores, pair.deal_scores(random, BLOCK))
            counts = np.maximum((scores == OUTCOMES).cumsum(axis=1)[:, -BLOCK:], EMPTY_COUNT)
            up, level, down = (log_likelihood(counts, 0.5 + side * DEFAULT_MARGIN) for side in (1, 0, -1))
            ratios = np.append(ratios, [up - level, down - level], axis=1)
            (above, better), (below, worse) = (first_exit(side, wide) for side in ratios)
            verdict: Finding = "first" if better else "second" if worse else "even"
            stop = above if better else below if worse else max(above, below)
            alone, passed = first_exit(ratios[0], narrow)
            stop = stop if alone < math.inf else math.inf
        both_sides.add(verdict, int(stop), *usual_interval(scores[: int(stop)]))
        chess.add("first" if passed else "even", int(alone), *usual_interval(scores[: int(alone)]))
    return both_sides, chess


def usual_interval(scores: Floats) -> tuple[float, float]:
    half_width = 1.96 * scores.std() / math.sqrt(len(scores))
    return float(scores.mean() - half_width), float(scores.mean() + half_width)


def main(runs: int = 1000) -> None:
    print(f"{runs:,} duels a row. For each test: mean matches, wrong verdicts, coverage of the interval.")
    print(f"{'':28}", *(f"{name:>22}" for name in ("tourney", "gsprt", "chess")))
    for name, pair in PAIRS.items():
        tallies = [duels(pair, runs), *(() if pair.luck_known else gsprts(pair, runs))]
        cells = (f"{tally.matches:8,.0f} {tally.wrong:6.1%} {tally.coverage:6.1%}" for tally in tallies)
        print(f"{name:28}", *cells, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
