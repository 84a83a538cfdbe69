"""What happens on a Dask worker, with no Dask in between."""

import os
from dataclasses import replace

import pytest

from tests.runner.playing import config, unruly, wait_until
from tourney import TourneyError
from tourney.botfiles.archives import pack
from tourney.intake.loading import load
from tourney.model import Fixture
from tourney.runner.pools.cluster import bundle
from tourney.worker.messages import Setup, Unit

agent = pytest.importorskip("tourney.runner.pools.cluster.agent")


def test_a_task_that_runs_twice_plays_once_and_one_of_an_ended_run_not_at_all(here):
    loaded = load(config("greedy", unruly("erring", "raise")))
    shipped, archives = bundle.load(loaded)
    place = agent.Agent(here, "pool", threads=1)
    assert place.begin_run(1, shipped) == set(archives)
    assert place.install(2, archives) == {}
    unit = Unit(Setup(loaded, run=here), (Fixture(1, 0, 0, (0, 1)),), luck=False, seconds=60)
    try:
        first, again = (place.perform(3, 0, unit) for _ in range(2))
        wait_until(lambda: any(b"ZeroDiv" in log.read_bytes() for log in here.rglob("*.log")))
        output = first.output | place.end_run()
        assert place.begin_run(5, shipped) == set()
        assert place.perform(4, 0, unit) is None
    finally:
        place.close()
    assert first == again
    assert [played.result.id for played in first.reports[0].played] == [1]
    assert output["erring", 0].count(b"ZeroDivisionError") == 1
    assert place.perform(6, 0, unit) is None


def test_another_version_of_tourney_is_refused():
    shipped, _ = bundle.load(load(config("greedy", "random")))
    with pytest.raises(TourneyError, match=r"and the runner 0\.0\.1"):
        agent.begin_run("pool", 1, shipped._replace(release="0.0.1"), 1)


def test_an_archive_is_named_by_its_content_alone(here):
    def name(folder, text, time):
        (here / folder).mkdir()
        (here / folder / "bot.py").write_text(text)
        os.utime(here / folder / "bot.py", (time, time))
        bot = load(config("greedy", {"dir": folder, "script": "bot.py"})).bots[1]
        return pack(replace(bot, params={"time": time}), "own").name

    assert name("a", "pass", 1) == name("b", "pass", 10**9) != name("c", "pass\n", 1)
