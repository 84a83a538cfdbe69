"""Jobs give the same answers in workers as in the command's own process."""

import json
import os
import re
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.store.making import cli
from tourney.reviews import cache, cores
from tourney.reviews.cores import on_all_cores

CUSTOM = Path(__file__).parents[2] / "examples/high_card.py"


@pytest.fixture(autouse=True)
def eager_workers(monkeypatch):
    monkeypatch.setattr(cores, "_SECONDS_WORTH_WORKERS", -1)
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)


def workers():
    return [child for child in psutil.Process().children() if "tourney.reviews.worker" in child.cmdline()]


def test_quick_jobs_start_no_worker(monkeypatch):
    monkeypatch.setattr(cores, "_SECONDS_WORTH_WORKERS", 1.0)
    assert set(on_all_cores([os.getpid] * 300)) == {os.getpid()}


def test_the_caller_and_a_worker_for_each_other_core_share_the_jobs():
    answers = on_all_cores([os.getpid] * 50)
    first = next(answers)
    assert [worker.pid for worker in workers()] == [first]
    assert os.getpid() in set(answers)


def test_answers_keep_their_order_through_prints_errors_and_the_death_of_the_workers():
    jobs = [os.getpid, partial(print, "noise"), *(partial(abs, -n) for n in range(30)), partial(int, "x")]
    answers = on_all_cores(jobs)
    assert next(answers) != os.getpid()
    assert [next(answers) for _ in range(4)] == [None, 0, 1, 2]
    for worker in workers():
        worker.kill()
    assert [next(answers) for _ in range(27)] == list(range(3, 30))
    with pytest.raises(ValueError, match="invalid literal"):
        next(answers)
    assert not workers()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["balloon-cup", CUSTOM], ids=["built in", "from a file"])
def test_workers_give_the_answers_of_one_process(game, here, monkeypatch):
    bots = [{"house": "random", "name": name} for name in "abc"]
    (here / "t.yaml").write_text(json.dumps({"games": [str(game)], "bots": bots, "matches": 2}))
    cli("run", "t.yaml", "--out", "run")

    def answers():
        monkeypatch.setenv("XDG_DATA_HOME", str(here / f"data-{cores.usable_cores()}"))
        cli("report", "run")
        commands = ["matches run --sort mistake", "profile run --bot b", "export run --per move --cost"]
        page = re.sub(r"nonce[-=]\S+", "", (here / "run" / "report.html").read_text())
        return [cli(*line.split()).stdout for line in commands], page

    with monkeypatch.context() as patch:
        patch.setattr(cache, "review_parts", None)  # Only a worker can review.
        patch.setattr(cores._Pool, "give", lambda pool, job, jobs_left: pool._workers[0].give(job))
        by_workers = answers()
    assert not workers()
    monkeypatch.setattr(cores, "usable_cores", lambda: 1)
    assert answers() == by_workers
