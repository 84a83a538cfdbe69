"""A standing ladder through a term: entries drop into a folder while `league play --watch --site` runs.

python -m benchmarks.ladder [--entrants 40] [--versions 200] [--days 21]

A simulated day ends when its versions have played and the site shows them. Each day one file arrives in two
halves, and one version is broken. The game and the bots are tiny, so that the ladder itself is what is tried.
"""

import argparse
import csv
import io
import subprocess
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import TOURNEY, scratch
from tourney.store import RunReader

GAME = """
from tourney.game import OVER, Game

class Higher(Game):
    name = "higher"
    players = range(2, 3)

    def __init__(self, players, options): self.picks = []
    def to_move(self): return len(self.picks) if len(self.picks) < 2 else OVER
    def legal_moves(self): return list(range(10))
    def play(self, step): self.picks.append(step)
    def view(self, seat): return {}
    def scores(self): return self.picks
"""
_LEAGUE = (
    "contest: true\ngames: ./higher.py\nbots: ../drop/*\nschedule: round-robin\nmatches: 2\nworkers: 1\n"
)
_PATIENCE = 900


class Day(NamedTuple):
    versions: int
    matches: int
    megabytes: float
    open_files: int
    processes: int
    """The runner's descendants. The memory and the open files are those of the runner and its workers."""


def entry(code: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("bot/bot.yaml", "protocol: stdio\ncommand: [sh, play.sh]\n")
        archive.writestr("bot/play.sh", code)
    return buffer.getvalue()


class Ladder:
    def __init__(self, home: Path, runner: psutil.Popen) -> None:
        self._home, self._runner = home, runner
        self._handed_in: Counter[str] = Counter()
        self.pages_read = 0

    def day(self, names: list[str], breaks: str) -> Day:
        for place, name in enumerate(names):
            self._handed_in[name] += 1
            version = self._handed_in.total()
            packed = entry(f"echo version {version} >&2; while read -r line; do echo {version % 10}; done")
            with (self._home / "drop" / f"{name}.zip").open("wb", buffering=0) as file:
                file.write(packed[:100])
                time.sleep(1.5 if place == 0 else 0)
                file.write(packed[100:])
        self._wait(lambda: all(f"{name}@{self._handed_in[name]}" in self._page(name) for name in names))
        mark = f"broken after {self._handed_in.total()} versions"
        (self._home / "drop" / f"{breaks}.zip").write_bytes(entry(f"echo {mark} >&2; exit 1"))
        self._wait(lambda: mark in self._page(breaks))
        assert "plays on" in self._page(breaks)
        self._wait(lambda: "still lacks" not in self._read(self._home / "site" / "index.html"))
        with RunReader(self._home / "arena") as league:
            assert len(league.catalogue.versions) == self._handed_in.total()
            ours = [self._runner, *self._runner.children()]
            return Day(
                len(league.catalogue.versions),
                league.count(),
                sum(process.memory_info().rss for process in ours) / 1e6,
                sum(process.num_fds() for process in ours),
                len(self._runner.children(recursive=True)),
            )

    def _wait(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not is_done():
            assert self._runner.poll() is None, (self._home / "log").read_text()
            assert time.monotonic() < deadline, (self._home / "log").read_text()
            time.sleep(1)

    def _page(self, name: str) -> str:
        with (
            suppress(FileNotFoundError),
            (self._home / "arena/addresses.csv").open(encoding="utf-8-sig") as file,
        ):
            for row in csv.DictReader(file):
                if row["bot"] == name:
                    return self._read(self._home / "site" / row["address"])
        return ""

    def _read(self, page: Path) -> str:
        self.pages_read += 1
        html = page.read_text(encoding="utf-8")
        assert html.endswith("</html>"), f"{page} was seen half written"
        return html


def term(home: Path, entrants: int, versions: int, days: int) -> Iterator[Day]:
    """Everyone hands in on the first day, and the other versions are spread over the rest."""
    for folder in ("arena", "drop"):
        (home / folder).mkdir()
    (home / "arena" / "higher.py").write_text(GAME)
    (home / "arena" / "league.yaml").write_text(_LEAGUE)
    turns, later = cycle(f"student-{number:02}" for number in range(entrants)), versions - entrants
    counts = [
        entrants,
        *(later * (day + 1) // (days - 1) - later * day // (days - 1) for day in range(days - 1)),
    ]
    command = [*TOURNEY, "league", "play", "arena", "--watch", "--site", "site"]
    with (home / "log").open("w") as log, psutil.Popen(command, cwd=home, stdout=log, stderr=log) as runner:
        try:
            ladder = Ladder(home, runner)
            for count in counts:
                names = list(islice(turns, count))
                yield ladder.day(names, breaks=names[-1])
        finally:
            runner.terminate()  # A job in the background ignores SIGINT.
    subprocess.run([*TOURNEY, "verify", "arena"], cwd=home, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=40)
    parser.add_argument("--versions", type=int, default=200)
    parser.add_argument("--days", type=int, default=21)
    asked = parser.parse_args()
    print("| Day | Versions | Matches | MB | Open files | Processes |\n|---|---|---|---|---|---|")
    with scratch() as home:
        for number, day in enumerate(term(home, asked.entrants, asked.versions, asked.days), 1):
            print(f"| {number} | {' | '.join(f'{figure:,.0f}' for figure in day)} |", flush=True)


if __name__ == "__main__":
    main()
