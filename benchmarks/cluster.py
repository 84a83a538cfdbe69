"""At how many cores the runner, a run's only writer, becomes a cluster's limit.

    python -m benchmarks.cluster

It plays on a Dask cluster on loopback, and compares the CPU time of a match with the runner's for its result.
Both are differences between a long run and a short one, which leaves start-up out.
"""

import os
from pathlib import Path

import psutil
from distributed import LocalCluster

from benchmarks.measuring import prepare, scratch, timed, twins

# Fewer would cost the runner less than its start-up varies.
_MATCHES = 20_000


def cpu_seconds(home: Path, address: str, game: str, matches: int) -> tuple[float, float]:
    """Of the runner, and of the whole machine without it."""
    command, _ = prepare(home, games=[game], bots=twins("greedy"), matches=matches, luck=False)
    before = _busy()
    timed([*command, "--cluster", address], home)
    runner, machine = (now - then for now, then in zip(_busy(), before, strict=True))
    return runner, machine - runner


def _busy() -> tuple[float, float]:
    ours, machine = os.times(), psutil.cpu_times()
    return ours.children_user + ours.children_system, machine.user + machine.nice + machine.system


def main() -> None:
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with scratch() as home, LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        print(f"{'':<24}{'a match':>10}{'the runner':>12}{'cores':>8}")
        for game in ("balloon-cup", "pickomino"):
            short, long = (cpu_seconds(home, cluster.scheduler_address, game, n) for n in (2, _MATCHES))
            runner, rest = ((more - less) / _MATCHES * 1e6 for less, more in zip(short, long, strict=True))
            print(f"{game:<24}{rest:>7,.0f} µs{runner:>9,.0f} µs{rest / runner:>8,.0f}")


if __name__ == "__main__":
    main()
