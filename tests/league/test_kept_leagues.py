"""A league of each format is kept, and every later version must open, replay and go on playing it."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.league.make_kept_league import KEPT
from tests.league.making import add, assert_sound, matches, play
from tests.store.making import cli
from tourney import open_run
from tourney.store.schema import FORMAT


# From format 3 on, leagues and runs share one format.
@pytest.fixture(params=[1, *range(3, FORMAT + 1)])
def league(request, here):
    return shutil.copytree(KEPT / f"format-{request.param}", here / "arena")


def change(league, statement, *values):
    with closing(sqlite3.connect(league / "league.sqlite")) as file, file:
        file.execute(statement, values)


def test_it_has_the_matches_and_the_versions_that_it_had(league):
    then = list(map(json.loads, (league / "matches.jsonl").read_text().splitlines()))
    assert [{key: match[key] for key in then[0]} for match in matches()] == then
    bots = {bot["name"]: bot for bot in open_run(league).summary()["bots"]}
    assert list(bots) == ["greedy@1", "random@1", "mine@1", "mine@2", "mine@3"]
    assert (bots["mine@2"]["message"], bots["random@1"]["retired"]) == ("¡Hola!", True)
    assert f"Verified {len(then)} matches" in cli("verify", league).stdout


def test_a_seed_that_was_not_committed_to_fails_verify(league):
    change(league, "UPDATE runs SET seed_hash = 'other' WHERE number = 2")
    assert "committed to" in cli("verify", league, code=1).output


def test_a_newer_format_is_refused(league):
    change(league, f"PRAGMA user_version = {FORMAT + 1}")
    assert "from a newer tourney" in cli("ratings", league, code=2).output


def test_luck_is_shown_for_a_league_that_cannot_be_written(league):
    change(league, "UPDATE results SET luck = NULL WHERE id = 1")
    change(league, "CREATE TRIGGER refuse BEFORE INSERT ON facts BEGIN DELETE FROM nowhere; END")
    assert "shown but not stored" in cli("ratings", league, "--method", "adjusted").stderr


@pytest.mark.slow
def test_it_knows_its_versions_and_plays_on(league):
    assert add("arena/bots/mine@2")["bot"] == "mine@2"
    before = len(matches())
    assert play("--matches", 2)["matches"] == before + 2
    assert "mine@3" in matches()[-1]["bots"]
    assert_sound()
