"""Prints the share of the lost score that each optimiser regains, on surrogates.

python -m benchmarks.tuning [SEEDS]
"""

import sys

import numpy as np

from benchmarks.tuning import optimisers
from benchmarks.tuning.surrogate import Surrogate
from benchmarks.tuning.survey import survey
from tourney.tuning.optimiser import Floats

# How many times as many matches SPSA gets for playing on raw results.
_HEAD_STARTS = {"pickomino": 10, "balloon-cup": 1.5}
_BUDGETS = (1000, 4000)
_SURVEYED_DEALS = 2500
_COLUMNS = (
    "tune",
    "`--against`",
    "restarted",
    "SPSA",
    "SPSA, more",
    "Optuna, no luck",
    "CMA-ES, no luck",
)


def row(surrogate: Surrogate, matches: int, seeds: int) -> list[Floats]:
    more, few = round(matches * _HEAD_STARTS[surrogate.game]), max(2, seeds // 4)
    return [
        optimisers.tourney(surrogate, matches, seeds),
        optimisers.tourney(surrogate, matches, seeds // 2, against=True),
        optimisers.tourney(surrogate, matches, seeds // 2, restarts=True),
        _best_spsa(surrogate, matches, seeds),
        _best_spsa(surrogate, more, seeds),
        optimisers.optuna_tpe(surrogate, matches, few),
        optimisers.cma(surrogate, matches, seeds // 2, generations=25),
    ]


def _best_spsa(surrogate: Surrogate, matches: int, seeds: int) -> Floats:
    """The best gains of the grid are played again with more seeds, so that they were not merely lucky."""
    grid = optimisers.spsa(surrogate, matches, seeds // 2, optimisers.SPSA_GAINS)
    best = optimisers.SPSA_GAINS[surrogate.regained(grid).mean(axis=1).argmax()]
    return np.array(optimisers.spsa(surrogate, matches, 4 * seeds, [best])[0])


def main(seeds: int = 24) -> None:
    print("| Game | Params | Points lost | Matches |", " | ".join(_COLUMNS), "|")
    for game in _HEAD_STARTS:
        surveyed = survey(game, _SURVEYED_DEALS, seed=1)
        for params in (3, 10):
            surrogate = Surrogate(game, params, surveyed)
            lost = f"{100 * (surrogate.best_score - surrogate.score(surrogate.start)):.0f}"
            for matches in _BUDGETS:
                shares = [100 * surrogate.regained(each) for each in row(surrogate, matches, seeds)]
                cells = [f"{each.mean():.0f} ± {each.std(ddof=1) / len(each) ** 0.5:.0f}" for each in shares]
                print(f"| {game} | {params} | {lost} | {matches:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
