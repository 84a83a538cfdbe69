"""Measures what metrics cost a run: python -m benchmarks.metrics [ROUNDS]

Times are the CPU time of all of a run's processes, less that of a run of two matches. The runs take
turns, so that all meet the same load.
"""

import os
import sys
from pathlib import Path
from statistics import median

from benchmarks.measuring import BOTS, prepare, scratch, timed
from tourney.store import RunReader

_METRICS = 4
_RUNS = {"batched": (600, 256), "unbatched": (50, 1)}
"""The matches, and how many may be open."""


def cost(home: Path, metrics: int, matches: int, open_matches: int) -> tuple[float, float]:
    """Return the CPU time of a move in µs, and the stored bytes of a match."""
    bots = [
        {"name": name, "script": str(BOTS / "measurer.py"), "params": {"metrics": metrics}} for name in "ab"
    ]
    config = {"games": ["balloon-cup"], "bots": bots, "workers": 1, "luck": False}
    totals = []
    for length in (2, matches):
        command, folder = prepare(home, **config, matches=length, limits={"open_matches": open_matches})
        before = os.times()
        timed(command, home)
        after = os.times()
        seconds = after.children_user + after.children_system - before.children_user - before.children_system
        with RunReader(folder) as reader:
            totals.append((seconds, sum(sum(result.moves) for result in reader.results())))
    (short_seconds, short_moves), (seconds, moves) = totals
    size = (folder / "run.sqlite").stat().st_size / matches
    return 1e6 * (seconds - short_seconds) / (moves - short_moves), size


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 5
    cases = {"no metrics": 0, f"{_METRICS} metrics": _METRICS}
    for kind, size in _RUNS.items():
        with scratch() as home:
            costs = [[cost(home, case, *size) for case in cases.values()] for _ in range(rounds)]
        for place, name in enumerate(cases):
            ratios = sorted(each[place][0] / each[0][0] for each in costs)
            time = median(each[place][0] for each in costs)
            print(
                f"{kind:<10} {name:<11} {time:6.0f} µs a move, {median(ratios):.2f} of the time without "
                f"({ratios[0]:.2f} to {ratios[-1]:.2f}); {costs[0][place][1]:,.0f} bytes a match",
                flush=True,
            )


if __name__ == "__main__":
    main()
