"""Shows memory and open files over a long run.

python -m benchmarks.endurance [--matches 100000]
"""

import argparse

from benchmarks.measuring import play_watched, scratch, twins

_PARTS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--matches", type=int, default=100_000)
    matches = parser.parse_args().matches // 2
    with scratch() as home:
        run, samples = play_watched(
            home, games=["balloon-cup", "pickomino"], bots=twins("greedy"), matches=matches
        )
    print(f"{run.matches:,} matches, {run.moves:,} moves, {run.seconds:.0f} s. Peaks in each fifth of it:")
    print("fifth  runner MB  worker MB  runner files  worker files")
    for part in range(_PARTS):
        within = samples[part * len(samples) // _PARTS : (part + 1) * len(samples) // _PARTS]
        _, runner, worker, runner_files, worker_files = map(max, zip(*within, strict=True))
        print(f"{part + 1:>5}{runner / 1e6:>11.0f}{worker / 1e6:>11.0f}{runner_files:>14}{worker_files:>14}")


if __name__ == "__main__":
    main()
