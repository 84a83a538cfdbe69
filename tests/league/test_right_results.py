"""A league's exit codes and grades follow from what was handed in, however often a command is given."""

import json
import signal

import pytest

from tests.league.making import add, matches, play
from tests.league.picking import configure, needs_a_shell, picker
from tests.runner.playing import running, wait_until
from tests.store.making import cli
from tests.support import tourney
from tourney import open_run
from tourney.league import standings

pytestmark = needs_a_shell
slow = pytest.mark.slow


def graded():
    rows = json.loads(cli("grades", "arena", "--format", "json").stdout)
    return {row["bot"]: row["score"] for row in (rows if isinstance(rows, list) else rows["rows"])}


def test_a_gate_that_failed_fails_again_and_plays_nothing_more(here, monkeypatch):
    configure(bots=[{"name": "mine", "dir": "../" + picker("strong", 8)}])
    gate = ["league", "add", "arena", picker("mine", 2), "--require", "stronger"]
    assert "mine@1 is stronger than mine@2" in cli(*gate, code=1).stdout
    played = matches()
    for more in ([], ["--against", "mine@1"]):
        assert "mine@1 is stronger than mine@2" in cli(*gate, *more, code=1).stdout
    cli(*gate[:4])
    assert matches() == played

    complete = open_run("arena").summary()["complete"]
    monkeypatch.setattr(standings, "game_ratings", None)
    assert open_run("arena").complete is complete


@slow
def test_a_gate_is_judged_by_a_verdict_that_was_still_to_be_played(here):
    configure(bots=["../" + picker("mine", 5)])
    play()
    picker("mine", 9)
    play("--matches", 2)  # A version that league.yaml brings has no trial.
    assert add("mine", "--require", "stronger", "--max-matches", 2, code=1)["verdict"] == "undecided"
    passed = add("mine", "--require", "stronger")
    assert [passed[key] for key in ("bot", "against", "new")] == ["mine@2", "mine@1", False]
    assert add("mine", "--require", "stronger") == passed
    assert add(picker("mine", 5), "--require", "not-weaker", code=1)["against"] == "mine@2"


@slow
def test_a_gate_fails_after_ctrl_c(here):
    configure(bots=[{"name": "mine", "dir": "../" + picker("strong", 8)}])
    gate = ["league", "add", "arena", picker("mine", "$(sleep 0.1) 2"), "--require", "stronger"]
    with running(*gate) as adding:
        wait_until(lambda: (here / "arena/league.sqlite").exists() and matches())
        adding.send_signal(signal.SIGINT)
        adding.communicate(timeout=100)
    assert adding.returncode == 130
    assert "mine@1 is stronger than mine@2" in tourney(*gate, code=1).stdout


@slow
def test_the_file_last_handed_in_plays(here):
    configure(bots=["../" + picker("ann", 9), "../" + picker("bob", 3)], schedule="round-robin", matches=4)
    for number in (9, 0, 9):
        picker("ann", number)
        played = play()["matches"]
    assert (graded(), played) == ({"ann@1": 1, "bob@1": 0}, 8)

    # What `add` has put in its place is not undone by a listed file that is as it was.
    assert "This is ann@2" in tourney("league", "add", "arena", picker("late/ann", 0)).stdout
    play()
    assert set(graded()) == {"ann@2", "bob@1"}
    tourney("league", "retire", "arena", "ann")
    assert set(graded()) == {"ann@1", "bob@1"}


@slow
def test_an_entry_that_stops_starting_sits_out_until_it_can_play(here, sandbox):
    picker("entries/ann", 9)
    (here / "entries/ann/bot.yaml").write_text("script: bot.py")
    (here / "entries/ann/bot.py").write_text("from tourney.sdk import run\nrun(lambda view: 9)")
    picker("entries/bob", 3)
    keys = {"contest": True, "bots": ["../entries/*", "random"], "schedule": "round-robin", "matches": 12}
    tourney("league", "new", "arena", "--config", configure("course/config.yaml", **keys))
    configure(**keys, limits={"move": "60s", "startup": "20ms"})
    assert "ann@1 cannot play" in tourney("league", "play", "arena", code=1).stderr
    assert not any("ann@1" in match["bots"] for match in matches())
    configure(**keys)
    assert play()["complete"]
    assert graded()["ann@1"] > 0.8
    assert not open_run("arena").matches(faults=True)
