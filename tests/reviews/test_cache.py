"""The cache of reviews saves work, and never changes an answer."""

import os
from dataclasses import replace

import pytest

from tests.report.test_profile import NIM
from tests.store.making import cli, config_of, play, store
from tourney import open_run
from tourney.config import game_entry
from tourney.model import Fixture, unpack
from tourney.reviews import cache
from tourney.v1.record_pb2 import MatchRecord

CONFIG = config_of()
COMMANDS = [
    ("matches", "--sort", "mistake", "--format", "jsonl"),
    ("profile", "--bot", "ann", "--format", "json"),
    ("export", "--per", "move", "--cost"),
    ("log", 1),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two short forfeits."""
    fixtures = [Fixture(1, 0, 0, (0, 1)), Fixture(2, 0, 0, (1, 0))]
    played = [play(CONFIG, fixture, {6 + 3 * fixture.id: ("crash", "")}) for fixture in fixtures]
    return store(tmp_path_factory.mktemp("reviews") / "run", CONFIG, played)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "data_home", lambda: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def worked_out(monkeypatch):
    """Lists the parts that did not come from the cache."""
    parts, real = [], cache.review_parts
    monkeypatch.setattr(cache, "review_parts", lambda record, some: parts.extend(some) or real(record, some))
    return parts


def answers(run):
    return [cli(command, run, *rest).stdout for command, *rest in COMMANDS]


def files_in(folder):
    return sorted(file for file in folder.rglob("*") if file.is_file())


def test_all_commands_share_one_review_of_each_match(run, worked_out, tmp_path):
    before = files_in(run)
    answers(run)
    cli("report", run, "--out", tmp_path / "report.html")
    cli("report", run, "--site", tmp_path / "site")
    list(open_run(run).moves(cost=True))
    assert sorted(map(str, worked_out)) == sorted(["0", "1", "lucks", "win_chances"] * 2)
    assert {file.name for file in files_in(run)} - {file.name for file in before} <= {
        "site.key",
        "addresses.csv",
        "run.sqlite-shm",
        "run.sqlite-wal",
    }


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-3],
        lambda own, other: own[:40] + bytes([own[40] ^ 1]) + own[41:],
        lambda own, other: other,
    ],
    ids=["empty", "cut", "a bit", "swapped"],
)
def test_a_damaged_cache_changes_no_answer_and_is_mended(run, home, damage):
    wanted, files = answers(run), files_in(home)
    whole = [file.read_bytes() for file in files]
    for place, file in enumerate(files):
        file.write_bytes(damage(whole[place], whole[place - 1]))
    assert answers(run) == wanted
    assert [file.read_bytes() for file in files] == whole


def test_a_cache_that_cannot_be_written_changes_no_answer(run, home):
    home.write_text("not a folder")
    without = answers(run)
    home.unlink()
    assert answers(run) == without


@pytest.mark.parametrize("changed", ["judge_version", "code_stamp"])
def test_another_judge_or_other_code_reviews_again(run, worked_out, monkeypatch, changed):
    monkeypatch.setattr(cache, "_judge_key", cache._judge_key.__wrapped__)
    record = open_run(run).record(1)
    cache.decisions(record, [0])
    monkeypatch.setattr(cache, changed, lambda *_: 1)
    cache.decisions(record, [0])
    assert worked_out == [0, 0]


def test_a_custom_games_review_follows_the_files_that_its_judge_reads(tmp_path):
    weight = tmp_path / "weight.txt"
    judge = f"""
    def win_chances(self):
        chance = float(Path({str(weight)!r}).read_text())
        return [chance, 1 - chance]
"""
    (tmp_path / "nim.py").write_text("from pathlib import Path" + NIM + judge)
    config = replace(CONFIG, games=(game_entry(str(tmp_path / "nim.py")),))
    forfeit = play(config, Fixture(1, 0, 0, (0, 1)), {0: ("crash", "")})
    record = MatchRecord.FromString(unpack(forfeit.record))
    for chance in (0.25, 0.75):
        weight.write_text(str(chance))
        assert cache.review(record).win_chances[0][0] == chance


def test_a_review_goes_by_the_steps_and_faults_and_not_by_names(run, worked_out):
    record = open_run(run).record(1)
    first = cache.decisions(record)
    record.id, record.bots[0] = 9, "an alias"
    assert (cache.decisions(record), worked_out) == (first, [0, 1])
    record.faults[0].after_moves = 0
    assert not all(decision.by_bot for decision in cache.decisions(record))


def test_a_full_folder_loses_its_oldest_files(home, monkeypatch):
    monkeypatch.setattr(cache, "_FILES_IN_A_FOLDER", 4)
    for number in range(20):
        cache._write(f"aa{number}", [number])
        os.utime(cache._file(f"aa{number}"), (number, number))
    assert [file.name for file in files_in(home)] == ["aa16", "aa17", "aa18", "aa19"]
