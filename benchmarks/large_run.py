"""Times reading a run of a million matches among 20 bots.

    python benchmarks/large_run.py [--matches N]

The results are made up, from known strengths, and stored by the real writer. Every match has the same real
record, so that the file has its true size: about 1 GB for a million.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, islice, permutations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tourney.config import game_entry
from tourney.config.model import Bot, Config
from tourney.games import OVER
from tourney.match.encoding import GameCodec
from tourney.match.match import Match
from tourney.match.results import Fixture, Played
from tourney.store import RunWriter

BOTS = 20
MATCHES = 1_000_000
_MATCHES_A_WRITE = 500


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float


def build(folder: Path, matches: int = MATCHES) -> float:
    """Store a round robin in a new folder. It gives the writer's CPU seconds for each match."""
    entry = game_entry("balloon-cup")
    bots = tuple(Bot(f"bot-{number}", house="random", games=(entry.name,)) for number in range(BOTS))
    config = Config("large", (entry,), bots, seed=1)
    stream, writing = islice(_made_up(config), matches), 0.0
    with RunWriter.create(folder, config, {}, matches, remember=False) as writer:
        while block := list(islice(stream, _MATCHES_A_WRITE)):
            before = time.process_time()
            writer.add(block)
            writing += time.process_time() - before
    return writing / matches


def time_rating(folder: Path) -> Timing:
    """All of `tourney ratings`, with intervals."""
    return _time("ratings", folder, "--format", "json")


def time_listing(folder: Path) -> Timing:
    """The first screen of one bot's lost matches."""
    return _time("matches", folder, "--bot", "bot-0", "--lost", "--limit", 50)


def time_log(folder: Path, match: int = MATCHES) -> Timing:
    return _time("log", folder, match)


def _time(*arguments: object) -> Timing:
    began, before = time.perf_counter(), os.times()
    subprocess.run(
        [sys.executable, "-m", "tourney", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True
    )
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Timing(time.perf_counter() - began, cpu)


def _made_up(config: Config) -> Iterator[Played]:
    random, ids = Random(1), count(1)
    match = Match(config, GameCodec(config.games[0]), Fixture(1, 0, 0, (0, 1)), redeal=0)
    match.advance()
    while match.to_move != OVER:
        match.play(random.randrange(len(match.legal_moves)), thinking_us=random.randrange(20, 60))
    real, record = match.played()
    for deal in count():
        for first, second in permutations(range(BOTS), 2):
            ranks = (1, 2) if random.gauss((second - first) / BOTS, 1) > 0 else (2, 1)
            yield Played(real._replace(id=next(ids), deal=deal, bots=(first, second), ranks=ranks), record)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time reading a large run, beside a small one.")
    parser.add_argument("--matches", type=int, default=MATCHES)
    sizes = (1000, parser.parse_args().matches)
    timings: dict[str, list[Timing]] = {"ratings": [], "matches": [], "log": []}
    for matches in sizes:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "run")
            writing = build(folder, matches)
            size = sum(file.stat().st_size for file in folder.iterdir()) / matches
            print(
                f"{matches:,} matches: {size:,.0f} bytes and {writing * 1e6:.1f} µs of the writer's CPU each"
            )
            timings["ratings"].append(time_rating(folder))
            timings["matches"].append(time_listing(folder))
            timings["log"].append(time_log(folder, matches))
    for command, (small, large) in timings.items():
        print(
            f"tourney {command}: {large.seconds:.2f} s, with {large.cpu_seconds:.2f} s of CPU, which is "
            f"{large.cpu_seconds / small.cpu_seconds:.1f} times its CPU at {sizes[0]:,} matches"
        )


if __name__ == "__main__":
    main()
