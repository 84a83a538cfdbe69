"""A game that prints, or that is not repeatable."""

import json
import sys
from random import Random

import pytest

from tests.game.writing import nim, run
from tests.support import tourney
from tourney.config import game_entry
from tourney.engine import registry
from tourney.engine.base import GameError
from tourney.engine.chance import DealRng
from tourney.engine.repeats import SpotChecks, random_match

slow = pytest.mark.slow

PRINTING = """
import atexit, ctypes, logging, os, pprint, subprocess, sys

log = logging.getLogger("loud")
log.addHandler(logging.StreamHandler(sys.stdout))
atexit.register(print, "noise at exit")

def shout():
    pprint.pprint("noise by pprint")
    sys.stdout.buffer.write(b"noise by buffer\\n")
    print("noise by the original", file=sys.__stdout__)
    log.warning("noise by logging")
    os.write(1, b"noise by descriptor\\n")
    if sys.platform != "win32":
        ctypes.CDLL(None).puts(b"noise by C")

shout()
subprocess.run([sys.executable, "-S", "-c", "print('noise by a child')"])
"""
IN_METHODS = """
    def legal_moves(self):
        shout()
        yield from [1, 2]
"""


@pytest.mark.parametrize("kind", ["file", pytest.param("plug-in", marks=slow)])
def test_stdout_holds_nothing_that_a_game_prints(here, kind, monkeypatch):
    game = nim(here, IN_METHODS)
    game.write_text(PRINTING + game.read_text())
    if kind == "plug-in":
        (metadata := here / "nim-1.dist-info").mkdir()
        (metadata / "METADATA").write_text("Name: nim\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text("[tourney.games]\nnim = nim:Nim\n")
        monkeypatch.setenv("PYTHONPATH", str(here))
    done = tourney("game", "vectors", game if kind == "file" else "nim")
    assert [json.loads(line)["game"] for line in done.stdout.splitlines()][:2] == ["nim", "nim"]
    ways = [
        "at exit",
        "by pprint",
        "by buffer",
        "by the original",
        "by logging",
        "by descriptor",
        "by a child",
    ]
    assert all(f"noise {way}" in done.stderr for way in ways + ["by C"] * (sys.platform != "win32"))


@slow
def test_a_run_of_a_game_that_prints_gives_clean_json(here):
    game = nim(here, IN_METHODS)
    game.write_text(PRINTING + game.read_text())
    assert json.loads(run(here, "--format", "json", games=[game]).stdout)
    assert len(list(map(json.loads, tourney("export", "run", "--per", "move").stdout.splitlines()))) > 4


def test_a_game_does_not_print_into_a_python_programs_output(here, capsys):
    game_entry(
        str(
            nim(here, "import pprint; pprint.pprint('loaded')\ndef to_move(self): return print('asked') or 0")
        )
    )
    print("mine")
    assert capsys.readouterr() == ("mine\n", "'loaded'\nasked\n")


UNREPEATABLE = {
    "own chance": "def scores(self):\n    import random; return [random.random(), 0.5]",
    "a noisy view": "def view(self, seat):\n    import time; return time.time_ns()",
    "a set's order": "def legal_moves(self):\n    return [ord(x) - 96 for x in set('abcdefghijkl')]",
    "state in the class": "made = []\ndef scores(self):\n    self.made.append(1); return [len(self.made), 0]",
    "a view with effects": "def view(self, seat):\n    self.heap -= self.heap > 3\n    return 0",
}


@slow
@pytest.mark.parametrize("changes", UNREPEATABLE.values(), ids=UNREPEATABLE)
def test_a_game_that_is_not_repeatable_stops_the_run_before_a_match_is_stored(here, changes, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    changes += "\ndef scores(self):\n    return [self.heap, self.seat]" * ("scores" not in changes)
    error = " ".join(run(here, games=[nim(here, changes)], matches=40, code=1).stderr.split())
    assert "the game nim has a bug, for which no bot is to blame" in error
    assert "nim.py, line" in error and "not repeatable" in error
    assert not (here / "run").exists() or not tourney("matches", "run", "--format", "jsonl").stdout


def test_a_finished_match_is_played_again(here):
    changes = "made = []\ndef scores(self):\n    self.made.append(1); return [len(self.made), 0]"
    game = registry.named(str(nim(here, changes)))
    rules = game.rules({"heap": 9})
    *_, ended = random_match(game.start(rules, 2), DealRng(0, "nim", 0), Random(0))
    with pytest.raises(GameError, match="played again, led to another position"):
        SpotChecks().check(game, rules, 2, ended)


@slow
def test_verify_names_a_game_that_has_stopped_being_repeatable(here):
    changes = """
        def scores(self):
            import os, random
            return [random.random() if os.path.exists("loose") else 1, 0]
    """
    run(here, games=[nim(here, changes)])
    (here / "loose").touch()
    error = " ".join(tourney("verify", "run", code=1).stderr.split())
    assert "the game nim has a bug" in error and "not repeatable" in error
    assert "damaged" not in error
