"""Times a league of 200 versions and a million matches, beside runs.

python -m benchmarks.large_league [--matches 1000000] [--rounds 3]

The results are made up as a league would choose them, and stored by the real writer with one real record.
It needs about 3 GB of disk.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import large_run
from benchmarks.measuring import TOURNEY, prepare, scratch, timed, twins
from tourney.botfiles.versions import version_in
from tourney.config.model import Bot, Config
from tourney.league import standings
from tourney.league.create import open_league
from tourney.model import Played, Verdict
from tourney.store import RunWriter
from tourney.store.catalogue import Trial, Version

VERSIONS = 200
_MATCHES_A_RUN = 500
_ADDED = "2027-01-01T00:00:00+00:00"
_BOT = "from tourney.sdk import run\nrun(lambda view: 0)\n"


def build(league: Path, run: Path, matches: int) -> None:
    """Store the same matches as a league and as one run."""
    league.mkdir()
    (league / "league.yaml").write_text("{games: balloon-cup, luck: false}")
    versions = tuple(Version("mine", number + 1, _ADDED, f"change {number}") for number in range(VERSIONS))
    with open_league(league) as writer:
        bots = [
            Bot(v.name, house="random", params={"n": v.revision}, games=("balloon-cup",)) for v in versions
        ]
        config = replace(
            writer.config, bots=tuple(replace(b, version=version_in(writer.config, b)) for b in bots)
        )
        trials = tuple(
            Trial(0, new, new - 1, 1, 0.02, 0.05, 1, outcome=Verdict()) for new in range(1, VERSIONS)
        )
        with writer.editing():
            writer.update(config)
            writer.set_catalogue(
                replace(writer.catalogue, versions=versions, trials=trials, next_deal=matches)
            )
        stream = _made_up(config, matches)
        with RunWriter.create(run, config, {}, matches, remember=False) as same:
            while block := list(islice(stream, _MATCHES_A_RUN)):
                same.add(block)
                writer.add_batch(config.seed, block)
        standings.rate(writer, 0)


def _made_up(config: Config, matches: int) -> Iterator[Played]:
    """Each version plays the one before, and on a quarter of its deals the anchor or any earlier one."""
    random, deals = Random(1), matches // 2
    real, record = large_run.real_match(config)
    for deal in range(deals):
        new = 1 + deal * (VERSIONS - 1) // deals
        old = {0: 0, 1: random.randrange(new)}.get(deal % 8, new - 1)
        for turn, bots in enumerate([(new, old), (old, new)]):
            ranks = (1, 2) if random.gauss((bots[0] - bots[1]) / VERSIONS, 1) > 0 else (2, 1)
            yield Played(real._replace(id=2 * deal + turn + 1, deal=deal, bots=bots, ranks=ranks), record)


def rating_seconds(folder: Path) -> float:
    """Return the CPU time of `tourney ratings`, with intervals and every pair."""
    before = sum(os.times()[2:4])
    large_run.time_rating(folder)
    return sum(os.times()[2:4]) - before


def seconds_until_play(league: Path, number: int) -> float:
    """Return the time from `league add` of a new version to the line that says that play has begun."""
    bot = league.with_name("mine.py")
    bot.write_text(f"{_BOT}# {number}\n")
    command = [*TOURNEY, "league", "add", str(league), str(bot), "--max-matches", "2"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as add:
        assert add.stderr
        playing = any(line.startswith("Playing") for line in add.stderr)
        seconds = time.perf_counter() - began
        rest = add.stderr.read()
    if add.returncode or not playing:
        sys.exit(f"`league add` failed: {rest}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--matches", type=int, default=large_run.MATCHES)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with scratch() as home:
        folders = league, same, usual = home / "league", home / "same", home / "usual"
        build(league, same, options.matches)
        large_run.build(usual, options.matches)
        ratings = [[rating_seconds(folder) for folder in folders] for _ in range(options.rounds)]
        starts = [
            (
                seconds_until_play(league, number),
                timed(prepare(home, games=["balloon-cup"], bots=twins("random"), matches=2)[0], home),
            )
            for number in range(options.rounds)
        ]
    ours, *others = map(median, zip(*ratings, strict=True))
    for what, theirs in zip(("the same matches", f"{large_run.BOTS} bots"), others, strict=True):
        print(f"ratings, to a run of {what}: {ours / theirs:.2f} ({ours:.2f} / {theirs:.2f} s of CPU time)")
    until_play, two_matches = map(median, zip(*starts, strict=True))
    ratio = until_play / two_matches
    print(f"add until it plays, to a two-match run: {ratio:.2f} ({until_play:.2f} / {two_matches:.2f} s)")


if __name__ == "__main__":
    main()
