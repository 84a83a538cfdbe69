"""Whatever ends a run, nothing is lost, nothing is left running and no bot is blamed."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

import tourney
from tests.runner.playing import (
    alive,
    config_file,
    descendants,
    play,
    running,
    said,
    stored,
    timeless,
    unruly,
    wait_until,
    workers_of,
)
from tests.support import tourney as command

BOTS = ("greedy", unruly("steady", sleep=0.0005))
KEYS = {"matches": 60, "workers": 2}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("unbroken"))
        return timeless(play("run", *BOTS, **KEYS))


@pytest.mark.parametrize(("number", "portable"), [(signal.SIGINT, ""), (signal.SIGTERM, "1")])
def test_a_signal_in_a_long_move_ends_all_and_says_how_to_resume(here, monkeypatch, number, portable):
    monkeypatch.setenv("TOURNEY_PORTABLE", portable)
    bots = [unruly("clingy", "linger", at=1, env={"STAY_SECONDS": 100}), unruly("deep", "hang", at=5)]
    with running("run", config_file(here, *bots, limits={"move": 60}), "--out", "run") as runner:
        wait_until(lambda: said("run", "pondering"))
        family = descendants(runner.pid)
        os.killpg(runner.pid, number)
        output, errors = runner.communicate(timeout=30)
    assert runner.returncode == 130
    assert "tourney resume run" in output
    assert "Traceback" not in errors
    assert stored("run") == 0
    wait_until(lambda: not alive(family), 10)


@pytest.mark.slow
def test_a_killed_runner_leaves_no_process_and_resumes_to_the_same_matches(here, unbroken):
    with running("run", config_file(here, *BOTS, **KEYS)) as runner:
        wait_until(lambda: stored("last"))
        family = descendants(runner.pid)
        runner.kill()
    wait_until(lambda: not alive(family), 10)
    assert not tourney.open_run("last").complete
    command("resume", "last")
    assert timeless(tourney.open_run("last")) == unbroken


@pytest.mark.slow
def test_a_killed_workers_unit_is_played_again(here, unbroken):
    with running("run", config_file(here, *BOTS, **KEYS), "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        worker = workers_of(runner)[0]
        family = descendants(worker.pid)
        worker.kill()
        _, errors = runner.communicate(timeout=100)
    assert runner.returncode == 0
    assert "A worker died" in errors
    assert timeless(tourney.open_run("run")) == unbroken
    assert not alive(family)


@pytest.mark.slow
def test_an_extended_run_is_the_longer_run(here, unbroken):
    play("run", *BOTS, **KEYS | {"matches": 50})
    summary = json.loads(command("resume", "run", "--matches", 60, "--format", "json").stdout)
    assert summary["complete"]
    assert timeless(tourney.open_run("run")) == unbroken
    assert "60" in command("resume", "run", "--matches", 10, code=2).stderr


@pytest.mark.slow
def test_a_run_can_be_read_but_not_written_while_it_goes_on(here):
    with running("run", config_file(here, *BOTS, matches=10_000_000), "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        assert not json.loads(command("ratings", "run", "--format", "json").stdout)["complete"]
        assert json.loads(command("matches", "run", "--format", "jsonl").stdout.splitlines()[0])["id"] == 1
        assert "another process is writing" in command("resume", "run", code=1).stderr
        runner.terminate()
        assert "Playing 10,000,000 matches" in runner.communicate(timeout=30)[1]


@pytest.mark.slow
def test_a_changed_bot_stops_the_run_unless_the_user_insists(here):
    source = "import time\nfrom tourney.sdk import run\nrun(lambda view: time.sleep(0.001) or {})\n"
    (here / "mine.py").write_text(source.format(0))
    with running("run", config_file(here, "greedy", "mine.py", matches=40), "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        (here / "mine.py").write_text(source.format("len(view.legal_moves) - 1"))
        _, errors = runner.communicate(timeout=100)
    assert runner.returncode == 1
    assert "the files of mine have changed" in errors
    assert "--allow-changed" in command("resume", "run", code=1).stderr
    assert "changed" in command("resume", "run", "--allow-changed").stdout
    assert stored("run") == 40


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_keeps_what_was_stored(here, unbroken):
    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (80_000, 80_000))

    failed = command("run", config_file(here, *BOTS, **KEYS), "--out", "run", code=1, preexec_fn=shrink_disk)
    assert "disk" in failed.stderr
    assert 0 < stored("run") < 60
    command("resume", "run")
    assert timeless(tourney.open_run("run")) == unbroken


def test_a_bug_in_an_engine_stops_the_run_and_blames_no_bot(here, monkeypatch):
    (here / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'tourney.worker' in sys.orig_argv:\n"
        "    from tourney.engine import registry as games\n"
        "    game = games.get('balloon-cup')\n"
        "    rules = game.rules({name: option.default for name, option in game.options.items()})\n"
        "    type(game.start(rules, 2)).play = lambda state, move: {}['bug']\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(here))
    error = command("run", config_file(here, "greedy", "random"), "--out", "run", code=1).stderr
    for text in ("the referee has a bug", "KeyError: 'bug'", "At move 1", "deal=0", "tourney resume"):
        assert text in error
    assert stored("run") == 0


@pytest.mark.slow
def test_a_referee_that_is_held_up_charges_nobody(here):
    bots = "greedy", unruly("steady", sleep=0.01)
    with running(
        "run", config_file(here, *bots, limits={"move": "400ms", "bank": 0}), "--out", "run"
    ) as runner:
        wait_until(lambda: (here / "runs" / ".last").exists())
        (worker,) = workers_of(runner)
        for _ in range(2):
            time.sleep(0.1)
            worker.suspend()
            time.sleep(0.7)
            worker.resume()
        runner.communicate(timeout=100)
    assert [match["faults"] for match in tourney.open_run("run").matches()] == [[], []]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how long a process waited for a core")
@pytest.mark.slow
def test_waiting_for_a_core_is_on_nobodys_clock(here):
    core = min(os.sched_getaffinity(0))
    hogs = []
    bot = unruly("worker", "burn", limits={"move": "600ms", "bank": 0})
    try:
        with running("run", config_file(here, "greedy", bot), "--out", "run") as runner:
            wait_until(lambda: (here / "runs" / ".last").exists() or runner.poll())
            hogs = [subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) for _ in range(3)]
            bots = [each for each in descendants(runner.pid) if "unruly.py" in " ".join(each.cmdline())]
            for process in [*map(psutil.Process, (hog.pid for hog in hogs)), *bots]:
                process.cpu_affinity([core])
            runner.communicate(timeout=100)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert [match["faults"] for match in tourney.open_run("run").matches()] == [[], []]


@pytest.mark.slow
def test_few_open_files_scale_the_run_down_or_refuse_it(here):
    def allow(files):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    twins = [{"name": f"greedy-{number}", "house": "greedy"} for number in range(4)]
    config = config_file(here, *twins, workers=8)
    assert "ulimit -n" in command("run", config, code=1, preexec_fn=allow(30)).stderr
    assert "Using 1 worker, not 8" in command("run", config, "--out", "run", preexec_fn=allow(50)).stderr
    assert stored("run") == 12
    assert not tourney.open_run("run").matches(faults=True)
