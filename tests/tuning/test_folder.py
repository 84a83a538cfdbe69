"""Stored tunings: the kept example of each format, and damaged ones."""

import json
import shutil

import pytest

from tests.support import tourney
from tests.tuning.throwing import DARTS, KEPT, search_of, thrower
from tourney import InputError
from tourney.tuning import folder
from tourney.tuning.summary import Summary


@pytest.fixture
def kept(here):
    return shutil.copytree(KEPT, here / "kept")


def test_the_kept_tuning_reads_as_it_did():
    found = Summary(folder.read(KEPT)).as_json()
    kept = json.loads(KEPT.with_suffix(".json").read_text())
    assert found | {"tuning": "", "run": ""} == kept | {
        "neither_plays": False,
        "identical": False,
        "repeats": 0,
        "only_repeats": False,
        **dict.fromkeys(["points", "points_low", "points_high", "points_favour"]),
        **dict.fromkeys(["lead", "lead_low", "lead_high", "lead_margin"]),
    }


def test_a_start_in_the_middle_is_owned_up_to(here):
    output = "\n".join(Summary(folder.read(KEPT)).lines())
    assert "thrower was given no value for hand and idle" in output
    assert "tourney duel /bots/thrower /bots/thrower --game darts.py --param aim=" in output


@pytest.mark.slow
def test_the_kept_tuning_is_extended(here, kept):
    settings = kept / "tuning.json"
    settings.write_text(settings.read_text().replace("/bots", json.dumps(str(here))[1:-1]))
    thrower(here)
    done = tourney("resume", kept, "--matches=300", "--allow-changed", "--game-file", DARTS, "--format=json")
    assert json.loads(done.stdout)["verdict"] == "first"
    assert search_of(kept)[: len(search_of(KEPT))] == search_of(KEPT)


def test_a_line_that_was_cut_short_is_passed_over_and_then_replaced(kept):
    *earlier, last = folder.read(kept).generations
    file = kept / "generations.jsonl"
    file.write_bytes(file.read_bytes()[:-20])
    with folder.opened(kept) as tuning:
        assert (tuning.generations, tuning.verdict) == (earlier, None)
        assert "no duel has tested them" in Summary(tuning).sentence
        tuning.add(last)
    assert search_of(kept) == search_of(KEPT)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("tuning.json", '"format": 1', '"format": 3', "has format 3.*Upgrade"),
        ("tuning.json", '"ranges"', '"rages"', "damaged, in tuning.json"),
        ("tuning.json", "0.0..100.0", "9..1", "damaged, in tuning.json"),
        ("generations.jsonl", '"estimate":[', '"estimate":[1,', "line 1 of"),
        ("generations.jsonl", '"leads":[', '"leads":[NaN,', "line 1 of"),
        ("duel-200.json", '"score"', '"core"', "in duel-200.json"),
    ],
)
def test_a_damaged_tuning_is_refused_with_the_place(kept, name, old, new, cause):
    (kept / name).write_text((kept / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        folder.read(kept)
