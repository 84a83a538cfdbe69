"""The cheapest leagues: each seat picks a number, a die is added, and the bots are shell scripts."""

import json
import os
from pathlib import Path

import pytest

needs_a_shell = pytest.mark.skipif(os.name == "nt", reason="its bots are shell scripts")

GAME = """
from tourney.game import CHANCE, OVER, Game


class Pick(Game):
    name = "pick"
    players = 2

    def __init__(self, players, options):
        self.steps = []

    def to_move(self):
        return (0, CHANCE, 1, CHANCE, OVER)[len(self.steps)]

    def legal_moves(self):
        return list(range(10))

    def outcomes(self):
        return [(pips, 1) for pips in range(1, 7)]

    def play(self, step):
        self.steps.append(step)

    def view(self, seat):
        return {}

    def scores(self):
        return [sum(self.steps[:2]), sum(self.steps[2:])]
"""


def picker(folder, number, first=""):
    """Write a bot that always picks a number, after running the shell command `first`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
    Path(folder, "bot.sh").write_text(f"{first}\nwhile read -r line; do echo {number}; done\n")
    return folder


def configure(file="arena/league.yaml", **keys):
    """Write a config of the game, which lies beside it."""
    folder = Path(file).parent
    folder.mkdir(exist_ok=True)
    (folder / "pick.py").write_text(GAME)
    usual = {"games": "./pick.py", "bots": ["random"], "workers": 1, "limits": {"move": "60s"}}
    Path(file).write_text(json.dumps(usual | keys))
    return file
