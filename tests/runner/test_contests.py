import csv
import hashlib
import json
import os
import re
import shutil

import pytest

import tourney
from tests.runner.playing import config, running, stored, unruly, wait_until
from tests.support import ROOT
from tests.support import tourney as command
from tourney.process.build import require_sandbox
from tourney.process.keeper.system import LINUX


def contest_file(here, *bots, **keys):
    settings = config(*bots, **{"contest": True, "sandbox": False, **keys})
    del settings["seed"]
    (here / "contest.yaml").write_text(json.dumps(settings))
    return "contest.yaml"


@pytest.mark.slow
def test_the_example_goes_from_a_folder_to_a_report_and_a_csv(here):
    try:
        require_sandbox()
    except tourney.TourneyError:
        pytest.skip("needs bubblewrap")
    shutil.copytree(ROOT / "tournaments" / "submissions", here / "submissions")
    example = (ROOT / "tournaments" / "contest.yaml").read_text()
    (here / "contest.yaml").write_text(example.replace("matches: 20", "matches: 2"))
    done = command("run", "contest.yaml")
    run = tourney.open_run("last")
    published = re.search(r"secret seed: (\w+)", done.stderr)[1]
    assert hashlib.sha256(run.summary()["seed"].encode()).hexdigest() == published
    assert published in command("verify", "last").stdout
    assert "dodo" in done.stdout
    assert not run.matches(faults=True)
    rows = list(csv.DictReader(command("ratings", "last", "--format", "csv").stdout.splitlines()))
    assert {row["bot"] for row in rows} == {"greedy", "otter", "badger", "dodo"}
    assert "FileNotFoundError" in str([row for row in rows if row["bot"] == "dodo"])
    command("report", "last", "--out", "results.html")
    assert "dodo" in (here / "results.html").read_text()
    assert "seed is public" in command("resume", "last", "--matches", 100, code=2).stderr


def test_without_bubblewrap_a_contest_is_refused(here, monkeypatch):
    monkeypatch.setenv("PATH", str(here))
    error = command("run", contest_file(here, "greedy", "random", sandbox=True), code=1).stderr
    assert "bubblewrap" in error
    assert "sandbox: false" in error


def test_the_process_with_which_an_entry_was_admitted_goes_on_to_play(here):
    (here / "once.py").write_text("from tourney.sdk import run\nprint('started')\nrun(lambda view: 0)\n")
    (here / "broken.py").write_text("from tourney.sdk import run\n1 / 0\nrun(lambda view: 0)\n")
    command("run", contest_file(here, "greedy", "once.py", "broken.py"), "--out", "run")
    assert [match["faults"] for match in tourney.open_run("run").matches()] == [[], []]
    assert (here / "run" / "output" / "once.0.log").read_text() == "started\n"


@pytest.mark.skipif(not LINUX, reason="needs Linux")
@pytest.mark.parametrize("contest", [True, False])
def test_only_a_bot_that_is_paused_waits_for_the_core_when_it_wakes(here, contest):
    (here / "asks.py").write_text(
        "import os\nfrom tourney.sdk import run\nprint(os.sched_getscheduler(0))\nrun(lambda view: 0)\n"
    )
    command("run", contest_file(here, "greedy", "asks.py", contest=contest), "--out", "run")
    policy = int((here / "run" / "output" / "asks.0.log").read_text())
    assert policy == (os.SCHED_BATCH if contest else os.sched_getscheduler(0))


@pytest.mark.slow
def test_no_deal_is_seen_twice_even_after_a_kill(here):
    (here / "memory.py").write_text(
        "import time\nfrom tourney.sdk import run\n"
        "class Bot:\n"
        "    first = True\n"
        "    def choose(self, view, match):\n"
        "        if self.first:\n"
        "            print('deal', [(card.colour, card.value) for card in view.hand], match.seed)\n"
        "        self.first = False\n"
        "        time.sleep(0.002)\n"
        "        return 0\n"
        "run(Bot)\n"
    )
    with running("run", contest_file(here, "greedy", "memory.py", matches=12), "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        runner.kill()
    assert tourney.open_run("run").summary()["seed"] is None
    assert "secret" in command("rerun", "run", 1, code=2).stderr
    assert "sandbox" in command("resume", "run").stdout
    seen = (here / "run" / "output" / "memory.0.log").read_text().splitlines()
    assert len(set(seen)) == len(seen) >= 12
    assert {record["redeal"] for record in tourney.open_run("run").records()} == {0, 1}
    command("verify", "run")


@pytest.mark.slow
def test_a_bot_is_paused_between_its_moves_and_a_fault_is_final(here):
    (here / "spinner.py").write_text(
        "import threading, time\nfrom tourney.sdk import run\n"
        "ticks = []\n"
        "def spin():\n"
        "    while True:\n"
        "        ticks.append(time.sleep(0.02))\n"
        "threading.Thread(target=spin, daemon=True).start()\n"
        "run(lambda view, match: match.note(len(ticks)) or 0)\n"
    )
    slow = unruly("slow", "crash", sleep=0.3, at=5)
    command("run", contest_file(here, "spinner.py", slow), "--out", "run")
    run = tourney.open_run("run")
    ticks = [int(note.text) for note in run.record(1).notes]
    # Left to run, it would tick 15 times in each move of the other bot.
    assert ticks[-1] - ticks[0] < 7 * (len(ticks) - 1)
    assert [fault["kind"] for match in run.matches() for fault in match["faults"]] == ["crash", "crash"]
    assert [bot["incidents"] for bot in run.summary()["bots"]] == [0, 0]
