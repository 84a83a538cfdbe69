"""The tests share one cluster, and the last of them takes it apart."""

import asyncio
import os
import shutil
import sys

import pytest

from tests.game.writing import HIGH_CARD, randoms, run
from tests.runner.playing import (
    BOTS,
    alive,
    config_file,
    descendants,
    liner,
    play,
    processes_of,
    running,
    stored,
    timed,
    timeless,
    unruly,
    wait_until,
)
from tests.support import tourney
from tests.tuning.throwing import search_of, thrower, tuned
from tourney import Arena, InputError, duel, open_run
from tourney.runner.pools.pool import Cluster

pytestmark = pytest.mark.slow


def built_bot(folder):
    """It cannot start until its build has run, which needs a file's run bit and a folder called tests."""
    (folder / "tests").mkdir(parents=True)
    shutil.copy(BOTS / "unruly.py", folder / "tests")
    (folder / os.fsdecode(b"Latin-1 \xdcbung.txt")).touch()
    (folder / "make").write_text(
        "#!/bin/sh\necho built >> ../builds\n"
        "(echo 'import os; print(os.getcwd())'; cat tests/unruly.py) > bot.py\n"
    )
    (folder / "make").chmod(0o755)
    return {"name": "built", "dir": str(folder), "build": "./make", "command": [sys.executable, "bot.py"]}


def bots_on(cluster):
    return [process for worker in alive_workers(cluster) for process in alive(descendants(worker.pid))]


def alive_workers(cluster):
    return [worker for worker in cluster.workers if worker.poll() is None]


def test_bots_are_built_once_on_each_worker_and_play_as_they_do_here(here, cluster):
    bots = "greedy", built_bot(here / "mine"), unruly("erring", "raise", rate=0.3)
    config = config_file(here, *bots, matches=4)
    said = tourney("run", config, "--out", "far", *cluster.options()).stderr
    assert "The cluster has 2 Dask workers, with 2 threads." in said
    assert not bots_on(cluster)
    tourney("resume", "far", "--matches", 20, *cluster.options())

    assert not (here / "mine" / "bot.py").exists()
    assert [file.read_text() for file in cluster.home.rglob("builds")] == ["built\n"] * 2
    printed = "".join(log.read_text() for log in here.glob("far/output/built.*"))
    assert all(str(cluster.home / worker) in printed for worker in ("worker-0", "worker-1"))
    assert timeless(open_run("far")) == timeless(play("near", *bots, matches=20))


def test_a_fresh_process_plays_each_match_and_finishes_its_end(here, cluster):
    fresh = timed("fresh", end=1.5) | {"limits": {"fresh_process": True}}
    tourney("run", config_file(here, fresh, "random", matches=4), "--out", "run", *cluster.options())
    assert processes_of(open_run("run")) == {"fresh": 4}
    assert sum(log.read_text().count("saved") for log in here.glob("run/output/fresh.*")) == 4


def test_a_stdio_bot_plays_as_it_does_here(here, cluster):
    bots = "greedy", liner()
    tourney("run", config_file(here, *bots), "--out", "there", *cluster.options())
    assert not open_run("there").matches(faults=True)
    assert timeless(open_run("there")) == timeless(play("here", *bots))


def test_a_games_file_travels_to_the_workers_and_their_house_bots(here, cluster, monkeypatch):
    # The workers were started with another home, in which no game has been played.
    monkeypatch.setenv("XDG_DATA_HOME", str(here / "home"))
    config = {"games": [HIGH_CARD], "bots": [*randoms(2), "greedy"], "matches": 6, "luck": True}
    run(here, *cluster.options(), **config)
    assert not open_run("run").matches(faults=True)
    assert "Verified 6 matches" in tourney("verify", "run").stdout


def test_a_tuning_searches_as_it_does_here(here, cluster):
    thrower(here)
    there, _ = tuned("--out=there", *cluster.options(), matches=100)
    tuned("--out=here", matches=100)
    assert there["verdict"] == "first"
    assert search_of(here / "there") == search_of(here / "here")


def test_an_arena_keeps_its_bots_from_one_run_to_the_next(here, cluster):
    import dask

    def score(arena, against):
        return arena.score("greedy", against=against, deals=4, seed=1)

    key, pem = (str(cluster.home / f"member.{ending}") for ending in ("key", "pem"))
    files = {"ca-file": pem, "client.cert": pem, "client.key": key}
    tls = {f"distributed.comm.tls.{name}": file for name, file in files.items()}
    with dask.config.set(tls), Arena("balloon-cup", luck=False, cluster=cluster.address) as arena:
        first = score(arena, "random")
        processes = bots_on(cluster)
        result = duel("greedy", "random", game="balloon-cup", arena=arena, progress=False)
        score(arena, "planner")
        assert score(arena, "random") == first
        assert alive(processes) == processes != []
    assert result.verdict == "first"
    assert not bots_on(cluster)
    with Arena("balloon-cup", luck=False, workers=1) as arena:
        assert score(arena, "random") == first


def test_a_bot_that_fails_on_the_workers_is_refused(here, cluster):
    (here / "bad").mkdir()
    bad = {"dir": "bad", "build": "sh -c 'echo no compiler; exit 3'", "command": "./bot"}
    said = tourney("run", config_file(here, "greedy", bad), *cluster.options(), code=2).stderr
    assert "bad: on tls://127.0.0.1" in said
    assert "no compiler" in said
    assert not list(here.glob("runs/*/run.sqlite"))


def test_a_stranger_is_refused(here, cluster):
    said = tourney("run", config_file(here, "greedy", "random"), *cluster.options("stranger"), code=2).stderr
    assert "cannot join the cluster" in said


@pytest.mark.parametrize(
    ("keys", "options", "cause"),
    [
        ({}, ["--workers=2"], "leave out --workers"),
        ({}, ["--attach=greedy"], "cannot play on a cluster"),
        ({}, ["--cluster=127.0.0.1:abc"], "takes HOST:PORT"),
        ({}, ["--cluster-ca=config.yaml"], "TLS needs"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused(here, cluster, keys, options, cause):
    config, address = config_file(here, "greedy", "random", **keys), cluster.address.replace("tls:", "tcp:")
    assert cause in tourney("run", config, "--cluster", address, *options, code=2).stderr


@pytest.mark.parametrize("address", ["tcp://head.invalid:8786", "192.0.2.1:8786", "[2001:db8::1]:8786"])
def test_plain_tcp_beyond_loopback_is_refused_before_any_connection(monkeypatch, address):
    client = pytest.importorskip("tourney.runner.pools.cluster.client")
    for name in ("socket", "Client"):
        monkeypatch.delattr(client, name)  # So nothing can be contacted, even without the refusal.
    with pytest.raises(InputError, match="needs TLS"):
        asyncio.run(client.connect(Cluster(address)))


def test_a_sandboxed_bot_stays_in_the_sandbox(here, cluster, sandbox):
    (here / "ann").mkdir()
    (here / "ann/bot.yaml").write_text(
        "protocol: stdio\nbuild: sh bot.sh\ncommand: sh bot.sh\nsandbox: true\n"
    )
    (here / "ann/bot.sh").write_text(f"touch {here}/escaped\nwhile read -r line; do echo 0; done\n")
    tourney("run", config_file(here, "ann", "random", seed=2**64), "--out", "run", *cluster.options())
    assert [match["faults"] for match in open_run("run").matches()] == [[], []]
    assert not (here / "escaped").exists()


def test_no_bot_outlives_a_killed_runner(here, cluster):
    config = config_file(here, "greedy", unruly("slow", "hang"), limits={"move": 100})
    with running("run", config, "--out", "run", *cluster.options()) as runner:
        wait_until(lambda: any("pondering" in log.read_text() for log in cluster.home.rglob("slow.*.log")))
        runner.kill()
    wait_until(lambda: not bots_on(cluster), seconds=30)


def test_a_killed_worker_changes_no_match_and_a_lost_scheduler_loses_none(here, cluster):
    # In a batch all matches would end together, and the worker would be killed with nothing left to play.
    slow = unruly("slow", sleep=0.004, limits={"open_matches": 1})
    config = config_file(here, "greedy", slow, matches=40)
    with running("run", config, "--out", "far", *cluster.options()) as runner:
        wait_until(lambda: stored("far"))
        its_processes = descendants(cluster.workers[0].pid)
        cluster.workers[0].kill()
        assert runner.wait(100) == 0
        assert "The cluster has 1 Dask worker," in runner.stderr.read()
    assert its_processes
    wait_until(lambda: not alive(its_processes) and not bots_on(cluster), seconds=30)
    assert timeless(open_run("far")) == timeless(play("near", "greedy", unruly("slow"), matches=40))

    with running("resume", "far", "--matches", 100_000, *cluster.options()) as runner:
        wait_until(lambda: stored("far") > 40)
        its_processes = bots_on(cluster)
        cluster.scheduler.kill()
        assert runner.wait(100) == 1
        assert "was lost. The matches so far are stored" in runner.stderr.read()
    wait_until(lambda: not alive(its_processes), seconds=60)
