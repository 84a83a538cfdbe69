"""The core promises, each with real workers and bots, and quick enough for every run of the tests."""

import json
import signal

import pytest

from tests.runner.playing import config_file, play, running, stored, timeless, wait_until
from tests.support import tourney
from tests.tuning.throwing import DARTS
from tourney import duel

# It takes PAUSE seconds on average for a move, which no seed decides. With `fails` it sometimes raises.
UNSTEADY = """
import os, random, time
from tourney.sdk import run

def choose(view, match):
    time.sleep(random.uniform(0, 2) * float(os.environ.get("PAUSE", 0)))
    assert match.random.random() >= match.params.get("fails", 0)
    return match.random.randrange(len(view.legal_moves))

run(choose)
"""


@pytest.fixture(autouse=True)
def unsteady(here):
    (here / "unsteady.py").write_text(UNSTEADY)


def test_results_and_withdrawals_are_the_same_whatever_the_timing(monkeypatch):
    bots = "random", "unsteady.py", {"name": "failing", "script": "unsteady.py", "params": {"fails": 0.4}}
    keys = {"games": str(DARTS), "matches": 40}
    plain = play("plain", *bots, **keys, limits={"faults_in_a_row": 3, "open_matches": 1})
    monkeypatch.setenv("PAUSE", "0.003")
    spread = play("spread", *bots, **keys, limits={"faults_in_a_row": 3}, workers=2)
    assert {fault["kind"] for match in plain.matches() for fault in match["faults"]} == {"error", "withdrawn"}
    assert timeless(spread) == timeless(plain)
    assert spread.summary()["tables"] == plain.summary()["tables"]


def test_a_duel_with_default_luck_repeats_whatever_the_workers_and_the_thinking_time(monkeypatch):
    keys = {"game": "pickomino", "rules": {"short": True}, "seed": 1, "progress": False}
    quick = duel("greedy", "unsteady.py", **keys, workers=1)
    monkeypatch.setenv("PAUSE", "0.003")
    slow = duel("greedy", "unsteady.py", **keys, workers=2)
    assert quick.verdict == "first"
    assert vars(slow) | {"run": None} == vars(quick) | {"run": None}
    assert timeless(slow.run) == timeless(quick.run)


def test_exit_codes_tell_success_from_a_failed_gate_from_bad_input():
    words = "duel", "random", "unsteady.py", "--game", DARTS, "--workers=1", "--max-matches=2"
    tourney(*words, code=0)
    tourney(*words, "--require=stronger", "--out=gate", code=1)
    tourney("resume", "gate", code=1)
    tourney("resume", "nowhere", code=2)


def test_an_interrupted_run_exits_with_130_and_keeps_its_matches(here, monkeypatch):
    monkeypatch.setenv("PAUSE", "0.01")
    config = config_file(here, "random", "unsteady.py", games=str(DARTS), matches=1_000_000)
    with running("run", config, "--out=run", "--format=json") as runner:
        before = wait_until(lambda: stored("run"))
        runner.send_signal(signal.SIGINT)
        output, _ = runner.communicate()
    assert (runner.returncode, json.loads(output)["complete"]) == (130, False)
    assert stored("run") >= before
