"""Plays the small run that is kept for a format: `python -m tests.store.make_kept_run`.

Run it once for each new format. Never remake the run of a format that has been released.
"""

import shutil
from pathlib import Path

from tests.game.writing import AUCTION
from tests.support import tourney
from tourney._file_names import DATABASE
from tourney.store.schema import FORMAT

KEPT = Path(__file__).with_name("kept")

# A run holds the paths of its bots, so it is played in a folder that is the same everywhere.
WORKSHOP = Path("/tmp/tourney")

CONFIG = """
name: kept
games:
  - balloon-cup
  - pinata
  - {game: pickomino, players: 3, rules: {short: true}, name: trio}
  - auction.py
bots:
  - greedy
  - {name: ann, house: random, games: [auction]}
  - {name: bob, house: random, games: [auction]}
  - {name: greedy-2, house: greedy, games: [trio]}
  - {name: zoë, script: clumsy.py, params: {slips_at_seat: 1}}
matches: 2
seed: 1
luck: true
workers: 1
limits: {move: 60s}
"""

CLUMSY = """
import os

from tourney.sdk import run


class Clumsy:
    def __init__(self, match):
        self.match, self.moves = match, 0

    def choose(self, view):
        self.moves += 1
        if self.moves == 1:
            self.match.note("¡Hola!")
        slips = self.match.game != "pinata" and self.match.seat == self.match.params["slips_at_seat"]
        if slips and self.moves == 3:
            os._exit(3)
        return self.match.random.choice(view.legal_moves)


run(Clumsy, max_matches=1)
"""


def main():
    WORKSHOP.mkdir()
    try:
        (WORKSHOP / "kept.yaml").write_text(CONFIG, encoding="utf-8")
        (WORKSHOP / "clumsy.py").write_text(CLUMSY, encoding="utf-8")
        shutil.copy(AUCTION, WORKSHOP)
        tourney("run", "kept.yaml", "--out", "run", cwd=WORKSHOP)
        kept = KEPT / f"format-{FORMAT}"
        kept.mkdir(parents=True, exist_ok=True)
        shutil.copy(WORKSHOP / "run" / DATABASE, kept)
        shutil.copytree(WORKSHOP / "run" / "games", kept / "games")
        (kept / "matches.jsonl").write_text(tourney("matches", kept, "--format", "jsonl").stdout)
    finally:
        shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
