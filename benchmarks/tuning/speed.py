"""Compares the matches a second of a tuning's search with those of a run of the same bots.

python -m benchmarks.tuning.speed GAME MATCHES [--no-luck] [--rounds 3] [--workers N]

The two take turns. The run plays the bot against itself with other params, as candidates do. Each is timed
from when its bots have started, by the clock and by the CPU time of all its processes.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.measuring import scratch
from benchmarks.tuning.problems import DIALS, bot_of
from tourney.intake.loading import load
from tourney.runner.open_pool import open_pool
from tourney.runner.options import Observer, Options
from tourney.runner.prepare import line_up
from tourney.runner.start import start
from tourney.runner.unstored import UnstoredMatches
from tourney.store import RunReader
from tourney.tuning.folder import Tuning
from tourney.tuning.search import Search
from tourney.tuning.setup import tuning_settings
from tourney.tuning.start import guard_of


class Stopwatch(Observer):
    def started(self, run: RunReader | None, done: int) -> None:
        self._began = _now()

    def read(self) -> tuple[float, float]:
        clock, cpu = _now()
        return clock - self._began[0], cpu - self._began[1]


def _now() -> tuple[float, float]:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return time.perf_counter(), sum(sum(process.cpu_times()[:2]) for process in family)


def one_round(keys: dict[str, Any], matches: int, folder: Path) -> tuple[float, float]:
    """Return the tuning's speed over the run's, by the clock and by CPU time."""
    dials, watch = dict(list(DIALS[keys["games"]].items())[:3]), Stopwatch()
    ranges = {name: dial.span.written for name, dial in dials.items()}
    bot = str(bot_of(keys["games"]))
    settings = tuning_settings(keys, bot, ranges, print, matches=matches)
    options = Options(watch, pool=(pool := open_pool(settings.table, Options())))
    tuning = Tuning(folder, replace(settings, fingerprints=line_up(settings.table, options).fingerprints))
    with UnstoredMatches(tuning.settings.table, options, luck=settings.luck) as unstored:
        watch.started(None, 0)
        Search(tuning, unstored, options, guard_of(tuning, options).check).play()
        search = watch.read()
    pool.close()

    typical = tuning.generations[len(tuning.generations) // 2].pairs[0]
    bots = [
        {"name": name, "script": bot, "params": dict(zip(ranges, values, strict=True))}
        for name, values in (("first", typical.first), ("second", typical.second))
    ]
    config = load(keys | {"bots": bots, "matches": matches})
    start(config, folder / "run", Options(watch, pool=(pool := open_pool(config, Options()))), remember=False)
    run = watch.read()
    pool.close()
    print(f"  a second: {matches / search[0]:.1f} tuning, {matches / run[0]:.1f} run; ", end="")
    print(f"a CPU second: {matches / search[1]:.1f} and {matches / run[1]:.1f}", flush=True)
    return run[0] / search[0], run[1] / search[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=DIALS)
    parser.add_argument("matches", type=int)
    parser.add_argument("--luck", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    ratios = []
    for seed in range(given.rounds):
        with scratch() as folder:
            keys = {"games": given.game, "luck": given.luck, "seed": seed, "workers": given.workers}
            ratios.append(one_round(keys, given.matches, folder))
    clock, cpu = map(median, zip(*ratios, strict=True))
    print(
        f"A tuning plays {clock:.0%} as many matches a second as a run, and {cpu:.0%} as many a CPU second."
    )


if __name__ == "__main__":
    main()
