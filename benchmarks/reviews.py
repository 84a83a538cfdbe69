"""Times the commands that review matches, as ratios to playing those matches of Balloon Cup.

python -m benchmarks.reviews [--matches 600]

Use a quiet machine, since the commands use every core.
"""

import argparse
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import TOURNEY, cpu_timed, play, scratch, timed

_COMMANDS = ["matches run --bot mine --lost --sort mistake", "profile run --bot mine", "report run"]


class Seconds(NamedTuple):
    wall: float
    cpu: float


def measure(command: Sequence[str], home: Path) -> Seconds:
    began = time.perf_counter()
    cpu = cpu_timed(command, home)
    return Seconds(time.perf_counter() - began, cpu)


def luck_seconds(home: Path) -> float:
    """Return the CPU time that measuring luck adds to `ratings`, on one thread as in a run's worker."""
    command = ["env", "OMP_NUM_THREADS=1", *TOURNEY, "ratings", "run", "--luck"]
    measuring, already_stored = cpu_timed(command, home), cpu_timed(command, home)
    return measuring - already_stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--matches", type=int, default=600, help="the reviewed bot loses about half of them")
    matches = parser.parse_args().matches
    with scratch() as home:
        os.environ["XDG_DATA_HOME"] = str(home / "data")
        bots = ["planner", {"name": "mine", "house": "planner"}]
        played = play(home, games=["balloon-cup"], bots=bots, matches=matches, luck=False)
        played.folder.rename(home / "run")
        print(f"playing {played.matches:,} matches: {played.seconds:.1f} s, {played.cpu_seconds:.1f} CPU s")
        timed([*TOURNEY, "log", "run", 1], home)  # This finds the judge's version, once for each install.
        for words in _COMMANDS:
            shutil.rmtree(home / "data" / "tourney" / "reviews", ignore_errors=True)
            first, again = (measure([*TOURNEY, *words.split()], home) for _ in range(2))
            print(
                f"{words}: {first.wall:.1f} s, {first.wall / played.seconds:.2f} of playing; "
                f"{first.cpu:.1f} CPU s, {first.cpu / played.cpu_seconds:.2f} of playing; "
                f"with a full cache {again.wall:.2f} s",
                flush=True,
            )
        luck = luck_seconds(home)
        print(f"luck: {1000 * luck / matches:.0f} CPU ms a match, {luck / played.cpu_seconds:.2f} of playing")


if __name__ == "__main__":
    main()
