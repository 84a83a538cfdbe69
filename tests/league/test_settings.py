"""Making a league, and what league.yaml may say. No bot is started."""

import json
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from tests.process.bots import write
from tests.store.making import cli
from tourney import open_run
from tourney.intake.loading import load
from tourney.league import config_file, settings
from tourney.report.summary import summary
from tourney.schedule.lacking import lacking_deals, lacking_matches
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Version
from tourney.store.facts import Withdrawal


def league(*arguments, code=0):
    return cli("league", *arguments, code=code)


def edit(old, new):
    file = Path("arena/league.yaml")
    file.write_text(file.read_text().replace(old, new))


def updated():
    with RunWriter.open(Path("arena")) as writer:
        settings.update(writer)
        return writer.config, writer.catalogue


def test_a_new_league_has_the_house_bots_and_can_be_read(here):
    league("new", "arena", "--game", "pickomino", "--players", 5, "--rule", "short=true")
    found = open_run("arena").summary()
    assert [bot["name"] for bot in found["bots"]] == ["greedy@1", "planner@1", "expert@1", "greedy-2@1"]
    assert (found["anchor"], found["schedule"], found["matches"]) == ("planner@1", "adaptive", 0)
    assert found["tables"][0]["rules"]["short"]
    assert "too few bots" in cli("ratings", "arena").stdout
    assert "already holds a league" in league("new", "arena", "--game", "pinata", code=2).output
    assert "league play" in cli("resume", "arena", code=2).output
    assert "Did you mean 'expert@1'" in league("retire", "arena", "exprt", code=2).output


def test_python_rates_each_game_of_a_league_as_the_command_does(here):
    league("new", "arena", "--game", "pickomino", "--game", "pinata")
    with RunWriter.open(Path("arena")) as writer:
        writer.set_facts(replace(writer.facts, luck={"pickomino": True, "pinata": False}))
    run = open_run("arena")
    assert [table["method"] for table in run.summary()["tables"]] == ["adjusted", "trueskill"]
    assert run.summary() == json.loads(cli("ratings", run.path, "--format", "json").stdout)
    assert not run.complete


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"schedule": {"swiss": {"rounds": 3}}}, "adaptive or round-robin"),
        ({"anchor": "gredy"}, "Did you mean 'greedy'"),
        ({"bots": ["missing.py"]}, "missing.py"),
        ({"listen": 7000}, "none is remote"),
        ({"games": None}, "'games' is missing"),
    ],
)
def test_a_bad_config_leaves_nothing(here, keys, cause):
    write(here, {"config.yaml": json.dumps({"games": "pinata", "bots": "greedy"} | keys)})
    assert cause in league("new", "arena", "--config", "config.yaml", code=2).output
    assert not (here / "arena").exists()


def test_league_yaml_may_change_limits_and_the_anchor_but_not_the_games(here):
    own = {"name": "slow", "house": "random", "limits": {"move": "9s"}}
    write(here, {"config.yaml": json.dumps({"games": "pinata", "bots": ["greedy", own], "seed": 3})})
    league("new", "arena", "--config", "config.yaml")
    assert updated()[1].anchor_name == "greedy@1"
    edit("schedule:", "limits: {move: 2s}\nanchor: slow\nschedule:")
    config, catalogue = updated()
    assert ([bot.limits.move for bot in config.bots], catalogue.anchor) == ([2, 9], 1)
    for old, new in (("pinata", "pickomino"), ("seed: 3", "seed: 4"), ("seed: 3", "contest: true")):
        edit(old, new)
        assert "start a new league" in league("play", "arena", code=2).output
        edit(new, old)


def test_an_expert_with_other_weights_is_retired(here, monkeypatch):
    league("new", "arena", "--game", "pinata")
    monkeypatch.setattr("tourney.botfiles.behaviour.content_hash", lambda file: b"other")
    assert [version.name for version in updated()[1].versions if version.retired] == ["expert@1"]
    assert "Added expert@2" in league("add", "arena", "expert", "--no-play").output


CONFIG = """
games: [pinata, {game: pickomino, name: "no", players: 3, rules: {short: true}}]
bots:
  - greedy
  - entries/*.py
  - {script: lone.py, params: {number: 1e3, text: "1e3", empty: "", none: null, lines: "a\\nñ: 'b'"}}
  - {dir: own, params: {b: 2}, limits: {move: 250ms, memory: 512MiB}, games: pinata}
  - {name: shell, command: sh run.sh --fast, env: {N: 007}}
limits: {bank: 0}
"""


@pytest.mark.parametrize("source", ["config", "run", "run without versions"])
def test_league_yaml_describes_the_bots_of_the_config_that_it_came_from(here, source):
    files = {"entries/a.py": "", "lone.py": "", "run.sh": "", "own/b.py": "", "config.yaml": CONFIG}
    write(here / "work", files | {"own/bot.yaml": "{script: b.py, params: {a: 1}}"})
    original, folder = load("work/config.yaml"), here / "deep/arena"
    folder.mkdir(parents=True)
    if source != "config":
        bare = tuple(replace(bot, source="", overrides=()) for bot in original.bots)
        stored = original if source == "run" else replace(original, bots=bare)
        config_file.write(folder, config_file.from_run(folder, stored))
    else:
        config_file.write(folder, config_file.from_config(folder, settings.read(here / "work/config.yaml")))
    read = settings.read(folder / "league.yaml")
    *bots, shell = read.listed_bots(None)[0]
    assert (read.config.games, read.config.limits) == (original.games, original.limits)
    assert tuple(bots) == original.bots[:-1]
    # A run of format 1 does not say which keys came from a bot.yaml, so all are listed.
    assert ("params.a" in bots[-1].overrides) is (source == "run without versions")
    assert shell == replace(original.bots[-1], dir=str(folder), command=("sh", "../../work/run.sh", "--fast"))


def test_no_version_is_compared_with_a_withdrawn_one(here):
    league("new", "arena", "--game", "pinata")
    league("add", "arena", "random", "--name", "mine", "--no-play")
    with RunWriter.open(Path("arena")) as writer:
        writer.set_facts(replace(writer.facts, withdrawn=[Withdrawal("pinata", "mine@1", 1)]))
    add = ("add", "arena", "greedy", "--name", "mine", "--no-play")
    assert "mine@1 is withdrawn" in league(*add, "--against", "mine", code=2).output
    assert "mine@2 has not yet played against expert@1" in league(*add).output


def test_a_name_is_an_entrant_before_it_is_a_version():
    names = [("a", 1), ("a", 2), ("a@1", 1), ("b", 1)]
    catalogue = Catalogue(versions=tuple(Version(*name, added="") for name in names))
    asked = ["a", "A@2", "a@1", "a@1@1", "b@1", "b@2", "c", "@1", "b@" + "9" * 5000]
    assert list(map(catalogue.find, asked)) == [1, 1, 2, 2, 3, None, None, None, None]


def test_a_reader_sees_one_moment_until_it_is_refreshed(here):
    league("new", "arena", "--game", "pinata")
    with RunReader("arena") as reader:
        league("add", "arena", "random", "--no-play")
        with RunWriter.open(Path("arena")) as writer:
            writer.set_facts(replace(writer.facts, withdrawn=[Withdrawal("pinata", "random@1", 1)]))
        assert len(summary(reader)["bots"]) == 3
        reader.refresh()
        assert reader.config.bots[3].name == reader.catalogue.versions[3].name == "random@1"


def test_a_round_robin_lacks_the_lowest_deals_of_the_tables_that_played_least():
    bots, deals = np.array([[0, 1], [1, 0], [3, 1], [1, 3], [0, 2], [2, 0]]), np.array([0, 0, 1, 1, 0, 0])
    lacking = [((0, 3), 0), ((0, 1), 1), ((0, 3), 1), ((1, 3), 0)]
    assert list(islice(lacking_deals(bots, deals, [0, 1, 3], matches=3), 9)) == lacking
    assert lacking_matches(bots, [0, 1, 3], matches=3) == 8
