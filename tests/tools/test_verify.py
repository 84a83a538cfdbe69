import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.store.making import cli, config_of, entry, play, prose, store
from tourney.model import Fault, Fixture, Played, pack, unpack
from tourney.store import seed_hash
from tourney.v1.record_pb2 import MatchRecord

CONFIG = config_of(entries=[entry("balloon-cup")])
FIRST = Fixture(1, 0, 0, (0, 1))


@pytest.fixture(scope="module")
def honest():
    return play(CONFIG, FIRST)


def altered(played, change=lambda record: None, **result):
    record = MatchRecord.FromString(unpack(played.record))
    change(record)
    return Played(played.result._replace(**result), pack(record.SerializeToString()))


def failure(here, *played, config=CONFIG):
    done = cli("verify", store(here / "run", config, played), code=1)
    assert f"1 of {len(played)} match" in done.stderr
    return prose(done.stdout)


def test_an_honest_run_with_faults_and_stand_ins_passes(run):
    assert "Verified 7 matches" in cli("verify", run).stdout


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"ranks": (1, 1)}, "differ in `ranks`"),
        ({"bots": (1, 0)}, "differ in `bots`"),
        ({"deal": 1}, "differ in `deal`"),
        ({"ending": "stalled"}, "differ in `ending`"),
        ({"faults": (Fault(0, "crash", ""),)}, "differ in `faults`"),
        ({"moves": (1, 1)}, "moves, not [1, 1]"),
    ],
)
def test_a_result_must_agree_with_its_record(here, honest, result, cause):
    assert cause in failure(here, altered(honest, **result))


def test_a_winner_changed_in_both_places_is_caught_by_the_rules(here, honest):
    forged = altered(honest, lambda record: record.ranks.reverse(), ranks=honest.result.ranks[::-1])
    assert "the rules give the ranks" in failure(here, forged)


def test_a_record_must_be_whole(here, honest):
    assert "does not replay" in failure(here, altered(honest, lambda record: record.events.pop(30)))


def test_a_forfeit_needs_a_fault(here):
    forfeit = play(CONFIG, FIRST, {3: ("crash", "")})
    forged = altered(forfeit, lambda record: record.ClearField("faults"), faults=())
    assert "stops before the end of the game" in failure(here, forged)


def test_chance_must_come_from_the_seed(here):
    assert "did not come from the seed" in failure(here, play(replace(CONFIG, seed=8), FIRST))


def test_a_damaged_record_does_not_stop_the_others_being_checked(here, honest):
    second = play(CONFIG, Fixture(2, 0, 0, (1, 0)))
    assert "record of match 1 cannot be read" in failure(here, honest._replace(record=b"?"), second)


def test_a_match_that_has_vanished_is_missed(here, honest):
    run = store(here / "run", CONFIG, [honest])
    with closing(sqlite3.connect(run / "run.sqlite", isolation_level=None)) as file:
        file.execute("DELETE FROM results")
    assert "only 0 of the 1 matches" in cli("verify", run, code=1).stderr


def test_a_match_cannot_have_been_dealt_afresh_on_its_own(here):
    assert "dealt afresh" in failure(here, play(CONFIG, FIRST, redeal=1))


def test_a_contest_uses_no_deal_twice(here, honest):
    contest, second = replace(CONFIG, contest=True), Fixture(2, 0, 0, (1, 0))
    assert "had served in match 1" in failure(here, honest, play(contest, second), config=contest)


def test_a_contest_shows_its_seed_once_it_is_complete(here, honest):
    contest = replace(CONFIG, contest=True)
    played = [honest, play(contest, Fixture(2, 0, 1, (1, 0)), redeal=1)]
    complete = cli("verify", store(here / "complete", contest, played, redeal=1)).stdout
    unfinished = cli("verify", store(here / "unfinished", contest, played, total=3, redeal=1)).stdout
    assert "The seed is 7." in complete
    assert "The seed is secret" in unfinished
    assert seed_hash(7) in complete
    assert seed_hash(7) in unfinished


def test_under_other_rules_only_replaying_is_refused(here, honest):
    run = store(here / "run", CONFIG, [honest], rules_versions={"balloon-cup": 0})
    for command in (["verify", run], ["log", run, 1], ["export", run, "--per", "move"]):
        assert "played by version 0 of the rules of balloon-cup" in cli(*command, code=1).stderr
    for command in ("ratings", "matches", "export"):
        assert "ann" in cli(command, run).stdout
