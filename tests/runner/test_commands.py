"""run, rerun and tourney.run, used as the docs say."""

import json
import os
import pty
import re
import subprocess
import sys
from dataclasses import replace

import pandas
import pytest

import tourney
from tests.runner.playing import BOTS, config, config_file, invitation, play, running, timeless, unruly
from tests.support import TOURNEY
from tests.support import tourney as command
from tests.tuning.throwing import DARTS
from tourney.store import RunWriter
from tourney.store.facts import LedgerPosition


@pytest.mark.slow
def test_run_prints_the_designs_json_and_never_overwrites(here):
    path = config_file(here, "random", "greedy", games=["pinata", "pickomino"], matches=4)
    done = command("run", path, "--format", "json", "--seed", 7, "--workers", 3)
    summary = json.loads(done.stdout)
    assert (summary["run"], summary["seed"], summary["complete"]) == ("runs/config-1", "7", True)
    assert [[row["bot"] for row in table["rows"]] for table in summary["tables"]] == [
        ["greedy", "random"]
    ] * 2
    assert ("workers share" in done.stderr) == (len(os.sched_getaffinity(0)) < 3)
    assert "never overwritten" in command("run", path, "--out", "runs/config-1", code=2).stderr


@pytest.mark.slow
def test_a_terminal_gets_a_progress_bar(here):
    ours, theirs = pty.openpty()
    path = config_file(here, "greedy", unruly("slow", sleep=0.01))
    with subprocess.Popen(
        [*TOURNEY, "run", path], stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as runner:
        os.close(theirs)
        shown = b""
        while b"of 2 matches" not in shown:
            shown += os.read(ours, 4096)
        assert runner.wait() == 0
    os.close(ours)
    assert "━" in shown.decode(errors="replace")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "missing.yaml"], "missing.yaml"),
        (["runn"], "Did you mean 'run'?"),
        (["resume", "last"], "no run was started"),
        (["run", "config.yaml", "--attach", "nobody"], "the bots that play are greedy, random"),
        (["run", "config.yaml", "--workers", "0"], "--workers"),
    ],
)
def test_a_bad_command_names_its_cause(here, arguments, cause):
    config_file(here, "greedy", "random")
    assert cause in command(*arguments, code=2).stderr


@pytest.mark.slow
def test_a_dry_run_counts_and_estimates_and_stores_nothing(here):
    path = config_file(
        here, "greedy", unruly("flaky", "raise"), matches=1_000_000, limits={"faults_in_a_row": 0}
    )
    output = command("run", path, "--dry-run").stdout
    assert re.search(r"1,000,000 matches, and would take from \d+ \w+ to \d+ \w+", output)
    assert "flaky faulted in the dry run (error)" in output
    assert not (here / "runs").exists()


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["round-robin", {"sample": {"matches_per_bot": 5000}}])
def test_a_dry_run_allows_for_a_slow_bot_that_the_run_would_meet_late(here, schedule):
    (here / "slow.py").write_text(
        "import time\nfrom tourney.sdk import run\nrun(lambda view: time.sleep(1.5) or 0, max_matches=1)"
    )
    quick = [{"name": f"quick-{number}", "house": "random"} for number in range(4)]
    keys = {"games": str(DARTS), "workers": 2, "limits": {"move": 30}, "schedule": schedule}
    path = config_file(here, *quick, "slow.py", **keys, matches=1250 if schedule == "round-robin" else None)
    found = json.loads(command("run", path, "--dry-run", "--format=json").stdout)
    # The slow bot sleeps once in each of its 5,000 matches, on two workers. All else takes seconds.
    assert found["seconds_low"] < 5000 * 1.5 / 2 < found["seconds_high"] < 5 * found["seconds_low"]


def test_python_runs_a_dict_and_gives_data_frames(here):
    run = tourney.run(config("greedy", "random", matches=4, luck=True), progress=False)
    ratings = pandas.DataFrame(run.ratings())
    assert list(ratings.bot) == ["greedy", "random"]
    assert ratings.adjusted_score.notna().all()
    assert len(pandas.DataFrame(run.matches())) == 4
    assert tourney.open_run("last").path == run.path


@pytest.mark.slow
def test_luck_is_measured_by_default_between_bots_that_think(here):
    run = play("run", "greedy", unruly("thinker", sleep=0.007), matches=8, luck="auto")
    assert all(row["adjusted_score"] is not None for row in run.ratings())


@pytest.mark.slow
def test_processes_live_across_matches_and_max_processes_holds(here):
    (here / "counted.py").write_text(
        "import os\nfrom tourney.sdk import run\nrun(lambda view, match: match.note(os.getpid()) or 0)\n"
    )
    run = play("run", "greedy", "random", {"script": "counted.py", "max_processes": 1}, matches=12, workers=2)
    assert len({note["text"] for record in run.records() for note in record["notes"]}) == 1


@pytest.mark.slow
def test_a_swiss_run_resumes_to_the_same_rounds(here):
    bots = ["greedy", "random", unruly("a"), unruly("b")]
    whole = play("whole", *bots, schedule={"swiss": {"rounds": 3}})
    part = play("part", *bots, schedule={"swiss": {"rounds": 3}})
    with RunWriter.open(part.path) as writer:
        writer.remove_from(6)
        writer.set_facts(replace(writer.facts, ledger=LedgerPosition()))
    command("resume", "part", "--workers", 2)
    assert timeless(part) == timeless(whole)


@pytest.mark.slow
def test_rerun_repeats_a_match_with_the_bot_as_it_is_now(here):
    source = "from tourney.sdk import run\nprint('hello from mine')\nrun(lambda view, match: {})\n"
    (here / "mine.py").write_text(source.format("match.random.choice(view.legal_moves)"))
    first = play("run", "random", "mine.py", matches=4)
    again = command("rerun", "run", 4)
    assert "Every move was the same." in again.stdout
    assert "hello from mine" in again.stderr
    assert tourney.open_run("last").record(1).events == first.record(4).events
    (here / "mine.py").write_text(source.format("0"))
    assert "first differ at move" in command("rerun", "run", 4).stdout
    command("verify", "last")


@pytest.mark.parametrize("arguments", [["run", "config.yaml"], ["rerun", "earlier", 1]])
@pytest.mark.slow
def test_an_attached_bot_is_awaited_and_has_no_clock(here, arguments):
    bots = "greedy", unruly("mine", "dawdle", limits={"move": "50ms", "bank": 0})
    config_file(here, *bots)
    if "rerun" in arguments:
        assert play("earlier", *bots).matches(faults=True)
    with running(*arguments, "--attach", "mine", "--out", "run") as runner:
        env = invitation(runner, 3)
        debugged = subprocess.run([sys.executable, BOTS / "unruly.py"], env=os.environ | env, timeout=100)
        runner.communicate(timeout=100)
    assert (debugged.returncode, runner.returncode) == (0, 0)
    assert {match["ending"] for match in tourney.open_run("run").matches()} == {"finished"}
