"""Games and configs for the tests of custom games."""

import json
from pathlib import Path
from textwrap import dedent, indent

from tests.support import ROOT, tourney

AUCTION = ROOT / "tests" / "game" / "auction.py"
CONNECT_FOUR = ROOT / "examples" / "connect_four.py"
HIGH_CARD = ROOT / "examples" / "high_card.py"

_NIM = """\
from tourney.game import CHANCE, OVER, Game

class Nim(Game):
    name = "nim"
    options = {"heap": 9}
    def __init__(self, players, options):
        self.heap, self.seat = options["heap"], 0
    def to_move(self):
        return self.seat if self.heap > 0 else OVER
    def legal_moves(self):
        return [1, 2]
    def play(self, step):
        self.heap, self.seat = self.heap - step, 1 - self.seat
    def view(self, seat):
        return {"heap": self.heap}
    def scores(self):
        return [self.seat, 1 - self.seat]
"""
FIRST_CHANGED_LINE = _NIM.count("\n") + 1


def nim(folder, changes=""):
    """Write a small game. `changes` go at the end of its class, where they replace what is above."""
    path = Path(folder) / "nim.py"
    path.write_text(_NIM + indent(dedent(changes).lstrip("\n"), "    "), encoding="utf-8")
    return path


def randoms(count):
    return [{"name": name, "house": "random"} for name in ("ann", "bob", "cy", "di", "ed")[:count]]


def run(folder, *options, code=0, **config):
    """Play a config in the folder's `run`."""
    config = {"bots": randoms(2), "matches": 2, "seed": 1, "workers": 1, "limits": {"move": "60s"}} | config
    (folder / "run.yaml").write_text(json.dumps(config, default=str), encoding="utf-8")
    return tourney("run", "run.yaml", "--out", "run", *options, cwd=folder, code=code)


def rows(*arguments, **options):
    return list(map(json.loads, tourney(*arguments, **options).stdout.splitlines()))
