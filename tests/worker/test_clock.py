"""What is on a bot's clock and what is not, with real processes: ends, banks and a loaded machine."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.runner.playing import config_file, faults_of, play, running, said, timed, wait_until
from tests.support import tourney as command
from tourney.store import RunReader

pytestmark = pytest.mark.slow


def metrics(run, name):
    return [move["metrics"][name] for move in run.moves() if move["metrics"]]


def saves(run, bot):
    return (run.path / "output" / f"{bot}.0.log").read_text().count("saved")


def test_the_time_for_an_end_is_charged_to_no_move_and_the_last_end_finishes(here):
    run = play("run", timed("saver", end=1.5), "random", limits={"move": "500ms", "bank": "100ms"})
    assert not run.matches(faults=True)
    assert saves(run, "saver") == 2
    assert set(metrics(run, "bank")) == {0.1}
    assert max(run.record(2).thinking_us) < 500_000


def test_a_slow_first_move_cannot_hide_behind_an_end(here):
    (here / "second.py").write_text(
        "import time\nfrom tourney.sdk import run\n"
        "class Bot:\n"
        "    delay = 0\n"
        "    def choose(self, view): return time.sleep(Bot.delay) or 0\n"
        "    def end(self, result): Bot.delay = 2\n"
        "run(Bot, max_matches=1)\n"
    )
    run = play("run", "second.py", "random", limits={"move": "300ms", "bank": 0})
    assert [[fault["kind"] for fault in match["faults"]] for match in run.matches()] == [[], ["timeout"]]
    assert run.matches()[1]["moves"] <= 1


def test_every_move_is_charged_all_the_cpu_time_that_it_took(here):
    (here / "busy.py").write_text(
        "from time import process_time\nfrom tourney.sdk import run\n"
        "def choose(view):\n"
        "    until = process_time() + 0.001\n"
        "    while process_time() < until: pass\n"
        "    return 0\n"
        "run(choose)\n"
    )
    twin = {"script": "busy.py", "name": "twin"}
    run = play("run", "busy.py", twin, matches=4, limits={"open_matches": 1})
    # The operating system's clocks may differ by a little.
    assert min(time for id_ in range(1, 5) for time in run.record(id_).thinking_us) > 900


def test_an_end_is_bounded(here):
    run = play("run", timed("stuck", end=600), "random", limits={"move": "200ms", "bank": 0, "end": "400ms"})
    (fault,) = faults_of(run, "stuck")
    assert fault["kind"] == "timeout"
    assert "0.400 s was allowed for the end" in fault["detail"]


def test_slow_ends_of_a_batch_are_neither_faults_nor_incidents(here):
    saver = timed("saver", end=0.25) | {"env": {"MAX_MATCHES": 100}}
    run = play("run", saver, "random", matches=12, limits={"move": "200ms", "bank": 0})
    assert not run.matches(faults=True)
    assert [bot["incidents"] for bot in run.summary()["bots"]] == [0, 0]
    assert saves(run, "saver") == 12


def test_an_interruption_does_not_wait_for_the_last_end(here):
    config = config_file(here, timed("saver", end=600, first_end=2), "random", limits={"end": 600})
    with running("run", config, "--out", "run") as runner:
        wait_until(lambda: said("run", "saving"))
        runner.terminate()
        assert runner.wait(60) == 130


def test_a_timeout_says_how_the_bank_went_and_the_log_shows_the_slow_moves(here):
    run = play("run", timed("spender", sleep=0.4), "random", limits={"move": "100ms", "bank": "1s"})
    detail = faults_of(run, "spender")[0]["detail"]
    for text in ("left of a bank of 1 s", "slow moves", "of wall time", "of CPU time", "credited"):
        assert text in detail
    slow_moves = int(re.search(r"(\d+) slow moves", detail)[1])
    assert command("log", "run", 1).stdout.count("s past the limit") == slow_moves


@pytest.fixture
def load():
    """Eight busy processes on the one core that the test may use, each scheduled as a session of its own."""
    if sys.platform != "linux":
        pytest.skip("only Linux tells of waits for a core")
    cores = os.sched_getaffinity(0)
    busy = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, [max(cores)])
        for _ in range(8):
            words = [sys.executable, "-S", "-c", busy, str(os.getpid())]
            stack.callback(stack.enter_context(subprocess.Popen(words, start_new_session=True)).kill)
        yield


def test_load_costs_no_match_and_is_not_taken_for_thinking(here, load):
    """One run holds all the cases, since every start is slow under load."""
    tight = {"move": "20ms", "bank": 0}
    bots = [
        {"name": "house", "house": "random", "limits": tight},
        timed("threads", threads=6, give_up_at=8) | {"limits": {"move": "100ms", "bank": 0}},
        timed("quick", burn=0.0001) | {"limits": {"move": "20ms", "bank": 0}},
        timed("sleeper", sleep=0.4, give_up_at=3),
        timed("hung", sleep=600) | {"limits": tight},
    ]
    run = play("run", *bots, schedule={"gauntlet": ["house"]})
    kinds = {bot["name"]: {fault["kind"] for fault in faults_of(run, bot["name"])} for bot in bots}
    assert kinds == {
        "house": set(),
        "threads": {"error"},
        "quick": set(),
        "sleeper": {"error"},
        "hung": {"timeout"},
    }
    ms = {bot["name"]: bot["thinking_ms"].get("balloon-cup") for bot in run.summary()["bots"]}
    assert max(ms["house"], ms["quick"]) < 2
    assert 100 < ms["sleeper"] < 450
    assert 30 <= ms["threads"] < 50


def test_load_does_not_switch_luck_on(here, load):
    run = play("run", timed("one", burn=0.0001), timed("two", burn=0.0001), matches=8, luck="auto")
    with RunReader(run.path) as reader:
        assert reader.facts.luck == {"balloon-cup": False}
