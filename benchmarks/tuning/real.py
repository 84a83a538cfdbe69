"""Tunes Pickomino's three dials from a poor start in real matches, and scores each result against `planner`.

python -m benchmarks.tuning.real FOLDER MATCHES SEED... [--deals 500] [--workers N]

The tunings are kept in FOLDER, so a second call goes on from the first, to more matches too. Their closing
duels are not played. Each seed is scored on deals of its own, and 500 of them give about ±0.6 points.
"""

import argparse
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import tourney
from benchmarks.tuning.problems import DIALS, bot_of
from tourney.api.arena import Score
from tourney.runner.options import Options
from tourney.runner.prepare import line_up
from tourney.runner.unstored import UnstoredMatches
from tourney.tuning import folder
from tourney.tuning.probe import probed
from tourney.tuning.search import Search
from tourney.tuning.setup import tuning_settings

_GAME = "pickomino"
_DIALS = dict(list(DIALS[_GAME].items())[:3])
_START = {name: dial.start for name, dial in _DIALS.items()}
_FRESH_SEED = 10**6


def tuned(path: Path, matches: int, seed: int, options: Options) -> folder.Tuning:
    if not path.exists():
        config = {"games": _GAME, "bots": {"name": "poor", "script": bot_of(_GAME), "params": _START}}
        ranges = {name: dial.span.written for name, dial in _DIALS.items()}
        settings = tuning_settings(config, "poor", ranges, print, seed=seed)
        fingerprints = line_up(settings.table, options).fingerprints
        settings = probed(replace(settings, fingerprints=fingerprints), options)
        path.mkdir(parents=True)
        folder.Tuning(path, settings).save(settings)
    with folder.opened(path) as tuning:
        tuning.save(replace(tuning.settings, matches=matches))
        if not tuning.budget_is_spent:
            with UnstoredMatches(tuning.settings.table, options, luck=True) as unstored:
                Search(tuning, unstored, options, lambda: None).play()
        return tuning


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("matches", type=int)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--deals", type=int, default=500, help="for scoring each result")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    results = []
    with tourney.Arena(_GAME, workers=given.workers) as arena:

        def scored(what: str, params: Mapping[str, Any], seed: int) -> Score:
            result = arena.score(
                bot_of(_GAME), params=params, against="planner", deals=given.deals, seed=_FRESH_SEED + seed
            )
            span = f"from {result.score_low:.2%} to {result.score_high:.2%}"
            print(f"{what}, {params}: {result.score:.2%}, {span}", flush=True)
            return result

        scored("the start", _START, 0)
        for seed in given.seeds:
            tuning = tuned(given.folder / f"seed-{seed}", given.matches, seed, Options(workers=given.workers))
            results.append(scored(f"seed {seed}, {tuning.matches:,} matches", tuning.params, seed))
    error = math.hypot(*(each.score_high - each.score_low for each in results)) / 2 / len(results)
    print(f"These seeds' mean is {mean(each.score for each in results):.2%} ± {error:.2%}.")


if __name__ == "__main__":
    main()
