"""Batching and workers change how fast results come, and nothing else."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest

from tests.runner.playing import faults_of, play, timeless, unruly
from tests.support import TOURNEY
from tourney import open_run


def incidents(run):
    return {bot["name"]: bot["incidents"] for bot in run.summary()["bots"]}


@pytest.mark.parametrize(
    ("game", "rate"),
    [("balloon-cup", 0.04), ({"game": "pickomino", "players": 3}, 0.2)],
    ids=["two seats", "three seats"],
)
@pytest.mark.slow
def test_records_are_the_same_with_any_workers_and_batching(here, game, rate):
    bots = [
        "greedy",
        unruly("crashing", "crash", rate=rate, at=20),
        unruly("stalling", "hang", rate=rate, at=15, limits={"move": "500ms", "bank": 0}),
        unruly("erring", "raise", rate=0.2),
    ]
    keys = {"games": [game], "matches": 18, "seed": 3}
    plain = play("plain", *bots, **keys, limits={"open_matches": 1})
    batched = play("batched", *bots, **keys)
    spread = play("spread", *bots, **keys, workers=4)

    assert timeless(batched) == timeless(plain) == timeless(spread)
    assert batched.summary()["tables"] == plain.summary()["tables"] == spread.summary()["tables"]
    assert {fault["kind"] for match in plain.matches() for fault in match["faults"]} == {
        "crash",
        "timeout",
        "error",
    }
    assert set(incidents(plain).values()) == {0}
    assert incidents(batched)["crashing"] <= 1
    assert incidents(batched)["greedy"] == incidents(batched)["erring"] == 0


@pytest.mark.slow
def test_a_crash_that_only_a_batch_causes_is_an_incident_and_no_fault(here):
    (here / "fragile.py").write_text(
        "import os\nfrom tourney.sdk import run_batch\n"
        "run_batch(lambda views: [0] if len(views) == 1 else os._exit(1))\n"
    )
    run = play("run", "greedy", "fragile.py", matches=30, limits={"move": 30})
    assert not faults_of(run, "fragile")
    assert incidents(run) == {"greedy": 0, "fragile": 1}


# It notes how many views came in each call.
COUNTING = """
from tourney.sdk import run_batch

def choose_all(views, matches):
    for match in matches:
        match.note(len(views))
    return [match.random.randrange(len(view.legal_moves)) for view, match in zip(views, matches)]

run_batch(choose_all)
"""


def mean_batch(run):
    sizes = [int(move["note"]) for move in run.moves() if move["bot"] == "counting"]
    return len(sizes) / sum(1 / size for size in sizes)


@pytest.mark.slow
def test_a_short_run_is_batched_from_its_start_to_its_end(here):
    (here / "counting.py").write_text(COUNTING)
    assert mean_batch(play("run", "random", "counting.py", matches=200, workers=2, limits={"move": 30})) > 12


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to share one core")
def test_a_duel_stays_batched_on_a_busy_machine(here):
    (here / "counting.py").write_text(COUNTING)
    words = "duel", "random", "counting.py", "--game=balloon-cup", "--no-luck", "--workers=1", "--seed=1"
    on_one_core = partial(os.sched_setaffinity, 0, [min(os.sched_getaffinity(0))])
    with ExitStack() as stack:
        for _ in range(4):
            hog = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", "while True: pass"], preexec_fn=on_one_core)
            )
            stack.callback(hog.kill)
        subprocess.run(
            [*TOURNEY, *words, "--max-matches=200", "--out=run"], preexec_fn=on_one_core, check=True
        )
    assert mean_batch(open_run("run")) > 6


@pytest.mark.slow
def test_a_network_takes_a_whole_message_in_one_call(here):
    (here / "net.py").write_text(
        "import numpy\nfrom tourney.sdk import run_batch\n"
        "def choose_all(views, matches):\n"
        "    for match in matches:\n"
        "        match.note(len(views))\n"
        "    return numpy.zeros(len(views), dtype=int)\n"
        "run_batch(choose_all)\n"
    )

    def largest_call(run):
        return max(int(note["text"]) for record in run.records() for note in record["notes"])

    assert largest_call(play("on", "greedy", "net.py", matches=60, limits={"move": 30})) > 4
    assert largest_call(play("off", "greedy", "net.py", matches=8, limits={"open_matches": 1})) == 1
