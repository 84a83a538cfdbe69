import json

import tourney
from tests.runs.playing import running, stored, timeless, wait_until
from tests.support import tourney as command

GAME = ("--game", "balloon-cup", "--seed", 1)


def duel(*arguments, code=0):
    return json.loads(command("duel", *arguments, "--format", "json", code=code).stdout)


def test_a_duel_decides_the_same_with_any_workers_and_after_a_kill(here):
    arguments = ("greedy", "planner", *GAME, "--no-luck", "--error", 1e-6)
    alone = duel(*arguments, "--workers", 1, "--out", "alone", "--require", "not-weaker", code=1)
    with running("duel", *arguments, "--workers", 2, "--out", "broken") as runner:
        wait_until(lambda: stored("broken"))
        runner.kill()
    resumed = json.loads(command("resume", "broken", "--workers", 2, "--format", "json").stdout)
    assert alone["verdict"] == "second"
    assert alone["score_low"] <= alone["score"] <= alone["score_high"] < 0.5
    assert resumed == alone | {"run": "broken"}
    assert timeless(tourney.open_run("broken")) == timeless(tourney.open_run("alone"))
    assert stored("alone") == alone["matches"]


def test_a_duel_ends_with_one_sentence(here):
    done = command("duel", "greedy", "random", *GAME, "--luck", "--require", "stronger")
    (sentence,) = done.stdout.splitlines()
    assert sentence.startswith("greedy is stronger than random: it scores")
    assert "luck taken out" in sentence
    assert "95% sure" in sentence


def test_twins_are_even_once_the_cap_is_raised(here):
    capped = duel("greedy", "greedy", *GAME, "--no-luck", "--margin", 0.1, "--max-matches", 10)
    assert (capped["verdict"], capped["matches"], capped["bots"]) == ("undecided", 10, ["greedy", "greedy-2"])
    assert "are even to within 10 points" in command("resume", "last", "--matches", 1000).stdout


def test_other_seats_are_filled(here):
    arguments = ("--game", "pickomino", "--players", 4, "--fill", "greedy", "--max-matches", 4)
    summary = duel("greedy", "random", *arguments)
    assert summary["raw_score"] > 0.6
    assert sorted(tourney.open_run("last").matches()[0]["bots"]) == [
        "greedy",
        "greedy-2",
        "greedy-3",
        "random",
    ]


def test_a_duel_needs_a_game(here):
    assert "--game" in command("duel", "greedy", "random", code=2).stderr
