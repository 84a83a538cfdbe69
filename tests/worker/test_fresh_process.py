"""`limits.fresh_process` starts a bot anew for each match."""

import pytest

import tourney
from tests.runner.playing import config, play, processes_of, timed

pytestmark = pytest.mark.slow

BATCHING = {"env": {"MAX_MATCHES": 100}}


def test_one_bot_is_started_anew_after_finishing_each_end(here):
    fresh = timed("fresh", end=1.2) | BATCHING | {"limits": {"fresh_process": True}}
    run = play("run", fresh, timed("lasting") | BATCHING, matches=4)
    assert processes_of(run) == {"fresh": 4, "lasting": 1}
    assert (run.path / "output" / "fresh.0.log").read_text().count("saved") == 4
    assert not run.matches(faults=True)


def test_a_contest_starts_all_its_bots_anew(here):
    settings = config(timed("a"), timed("b"), contest=True, sandbox=False, limits={"fresh_process": True})
    del settings["seed"]
    run = tourney.run(settings, out="run", progress=False)
    assert processes_of(run) == {"a": 2, "b": 2}
    assert not run.matches(faults=True)
