"""`--for` on a run and on a duel."""

import json
from collections import Counter

import pytest

from tests.runner.playing import config_file, play, timeless
from tests.support import tourney
from tourney import open_run

BOTS = [{"name": name, "house": "greedy"} for name in "abcd"]


def seatings_by_deal(run):
    return Counter((match["deal"], frozenset(match["bots"])) for match in run.matches())


def test_it_ends_on_whole_deals_and_says_how_to_go_on(here):
    config = config_file(here, *BOTS, games={"game": "pickomino", "players": 3}, matches=300_000)
    done = tourney("run", config, "--for", "1ms", "--out", "run")
    assert "Finish it with:" in " ".join(done.stdout.split())
    assert "tourney resume run" in done.stdout
    run = open_run("run")
    assert not run.complete
    assert set(seatings_by_deal(run).values()) == {3}


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["round-robin", {"swiss": {"rounds": 3}}])
def test_resuming_in_pieces_gives_the_matches_of_an_unbroken_run(here, schedule):
    keys = {"games": "pickomino", "matches": 10, "schedule": schedule}
    tourney("run", config_file(here, *BOTS, **keys), "--for", "20ms", "--out", "run", "--workers", 2)
    first = len(open_run("run").matches())
    tourney("resume", "run", "--for", "20ms")
    assert set(seatings_by_deal(open_run("run")).values()) == {2}
    assert 0 < first < len(open_run("run").matches()) < 60
    tourney("resume", "run")
    assert timeless(open_run("run")) == timeless(play("whole", *BOTS, **keys))


@pytest.mark.slow
def test_a_duel_that_ran_out_of_time_fails_its_gate_and_resumes_to_the_unbroken_verdict(here):
    words = "duel", "greedy", "random", "--game=pickomino", "--seed=1", "--require=stronger", "--format=json"
    cut = json.loads(tourney(*words, "--for=1ms", "--workers=1", "--out=run", code=1).stdout)
    assert (cut["verdict"], cut["complete"]) == ("undecided", False)
    whole = json.loads(tourney(*words).stdout)
    assert json.loads(tourney("resume", "run", "--format=json").stdout) == whole | {"run": "run"}


def test_a_time_that_is_none_is_refused(here):
    assert "Expected a time such as" in tourney("run", "any.yaml", "--for", "soon", code=2).stderr
