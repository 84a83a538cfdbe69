"""Batching and workers change how fast results come, and nothing else."""

import pytest

from tests.runner.playing import faults_of, play, timeless, unruly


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
