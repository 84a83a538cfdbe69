"""Folders of earlier formats open whole, verify and go on. make_kept_folders.sh tells how they were made."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.store.make_kept_run import KEPT, WORKSHOP
from tests.store.making import cli
from tests.support import TOURNEY
from tourney import open_run
from tourney.store import RunReader, RunWriter, seed_hash
from tourney.store.schema import FORMAT, fact_row

FOLDERS = KEPT / "format-2-folders"
slow = pytest.mark.slow
needs_openspiel = pytest.mark.skipif(not find_spec("pyspiel"), reason="needs the extra openspiel")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the bots are shell scripts")
OPENSPIEL = [pytest.param(name, marks=needs_openspiel) for name in ("openspiel-run", "openspiel-league")]


@pytest.fixture
def kept(here):
    """Copy the folders here, and have them look for their bots here."""
    shutil.copytree(FOLDERS, here, dirs_exist_ok=True)
    for database in here.glob("**/*.sqlite"):
        with closing(sqlite3.connect(database)) as file, file:
            ((config,),) = file.execute("SELECT json FROM facts WHERE key = 'config'")
            moved = config.decode().replace(str(WORKSHOP), str(here))
            file.execute("REPLACE INTO facts VALUES (?, ?, ?)", fact_row("config", moved))


def format_of(folder):
    (database,) = Path(folder).glob("*.sqlite")
    with closing(sqlite3.connect(database)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


def listed(file):
    return list(map(json.loads, Path(file).read_text().splitlines()))


def played(matches):
    keys = ("name", "deal", "bots", "ranks", "scores", "moves", "ending")
    return [[match[key] for key in keys] for match in matches]


def assert_as_it_was(name):
    run, matches = open_run(name), listed(f"{name}.matches.jsonl")
    assert [{key: match[key] for key in matches[0]} for match in run.matches()] == matches
    then, now = json.loads(Path(f"{name}.ratings.json").read_text()), run.summary()
    for key in ("seed", "seed_hash", "complete", "method", "runs"):
        assert now.get(key) == then.get(key)
    for ours, theirs in zip(now["tables"], then["tables"], strict=True):
        scores = [{row["bot"]: (row["score"], row["mu"]) for row in each["rows"]} for each in (ours, theirs)]
        assert scores[0] == scores[1]
    said = cli("verify", name).stdout
    assert f"Verified {len(matches)} matches" in said
    assert ("No deal served twice" in said) is then["contest"]


@pytest.mark.parametrize(
    "name", [*OPENSPIEL, "sandboxed-run", "sandboxed-league", "killed-league", "killed-contest"]
)
def test_a_folder_reads_the_same_before_and_after_its_first_write(kept, name):
    assert_as_it_was(name)
    assert format_of(name) == 2
    RunWriter.open(Path(name)).close()
    assert format_of(name) == FORMAT
    assert_as_it_was(name)


@slow
@pytest.mark.parametrize("name", ["sandboxed-run", "sandboxed-league", "killed-league"])
def test_a_folder_on_a_read_only_disk_is_read_in_its_old_format(kept, here, sandbox, name):
    def read_only(*words):
        walls = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", here / name, here / name]
        return subprocess.run([*walls, *TOURNEY, *words], capture_output=True, text=True)

    for words in (
        ["ratings", name],
        ["verify", name],
        ["log", name, "1"],
        ["report", name, "--out", "r.html"],
    ):
        done = read_only(*words)
        assert done.returncode == 0, done.stderr
    refusal = read_only(*(["league", "play", name] if "league" in name else ["resume", name]))
    assert "read-only" in refusal.stderr.lower()
    assert format_of(name) == 2
    assert_as_it_was(name)


def test_results_of_format_1_are_repacked_under_an_open_reader(here):
    run = shutil.copytree(KEPT / "format-1", here / "run")
    with RunReader(run) as reader:
        before = list(reader.results())
        with RunWriter.open(run) as writer:
            assert list(writer.results()) == list(reader.results()) == before
    assert format_of(run) == FORMAT
    assert f"Verified {len(before)} matches" in cli("verify", run).stdout


def test_a_stored_verdict_keeps_the_margin_of_its_trial(here):
    league = shutil.copytree(KEPT.parents[1] / "league/kept/format-1", here / "arena")
    with closing(sqlite3.connect(league / "league.sqlite")) as file, file:
        ((text,),) = file.execute("SELECT json FROM facts WHERE key = 'catalogue'")
        wider = text.decode().replace('"margin": 0.02', '"margin": 0.1')
        file.execute("REPLACE INTO facts VALUES (?, ?, ?)", fact_row("catalogue", wider))
    for opened in (RunReader, RunWriter.open):
        with opened(league) as folder:
            assert {trial.outcome.margin for trial in folder.catalogue.trials if trial.outcome} == {0.1}


KILLED_BEFORE_THE_COMMIT = """
import os, sys
from pathlib import Path
from tourney.store import RunWriter, migration
store_batch = migration._store_batch
migration._store_batch = lambda *arguments: (store_batch(*arguments), os._exit(9))
RunWriter.open(Path(sys.argv[1]))
"""


def test_a_migration_that_is_killed_leaves_the_old_format_and_loses_nothing(kept):
    assert subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_COMMIT, "killed-league"]).returncode == 9
    assert format_of("killed-league") == 2
    assert_as_it_was("killed-league")
    with RunWriter.open(Path("killed-league")) as league:
        league.close_batch(league.config.seed)
    assert played(open_run("killed-league").matches()[2:]) == played(listed("killed-league.playing.jsonl"))
    assert not Path("killed-league/playing").exists()


def test_a_folder_is_not_migrated_under_an_earlier_tourney_that_plays_in_it(kept):
    with closing(sqlite3.connect("killed-league/writer.lock")) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        assert "an earlier tourney is playing" in cli("league", "play", "killed-league", code=1).stderr
    assert format_of("killed-league") == 2


@slow
@pytest.mark.parametrize("name", OPENSPIEL)
def test_trusted_bots_go_on_with_the_matches_that_the_seed_gave_then(kept, name):
    cli(*(["resume", name, "--matches", 6] if name.endswith("run") else ["league", "play", name]))
    matches = open_run(name).matches()
    assert played(matches[:12]) == played(listed(f"{name}.matches.jsonl"))
    assert sorted(played(matches)) == sorted(played(listed(f"{name}.longer.jsonl")))
    cli("publish", name, "public")
    for folder in (name, "public"):
        assert "Verified 18 matches" in cli("verify", folder).stdout
    with RunReader(name) as reader:
        assert reader.config.games[2].rules["wall_count"] == 3


@slow
@pytest.mark.parametrize("name", ["sandboxed-run", "sandboxed-league"])
def test_sandboxed_bots_go_on_under_a_fresh_secret_seed(kept, sandbox, name):
    cli(
        *(
            ["resume", name, "--matches", 8]
            if name.endswith("run")
            else ["league", "play", name, "--matches", 4]
        )
    )
    matches = open_run(name).matches()
    assert played(matches[:4]) == played(listed(f"{name}.matches.jsonl"))
    assert len({match["deal"] for match in matches[4:]}) == 4
    with RunReader(name) as reader:
        assert [reader.seed_of(id_) > 2**64 for id_ in range(1, 9)] == [False] * 4 + [True] * 4
        assert {version.revision for version in reader.catalogue.versions} <= {0, 1}
    cli("publish", name, "public")
    copies = ["public"]
    if name.endswith("run"):
        cli("league", "new", "arena", "--from", name)
        copies.append("arena")
    for folder in (name, *copies):
        assert "Verified 8 matches" in cli("verify", folder).stdout


@slow
def test_a_killed_league_keeps_its_open_matches_and_its_count_of_faults(kept):
    cli("league", "retire", "killed-league", "slow")
    cli("league", "play", "killed-league")
    matches = open_run("killed-league").matches()
    assert played(matches[2:8]) == played(listed("killed-league.playing.jsonl"))
    assert len({(match["deal"], *match["bots"]) for match in matches}) == len(matches)
    kinds = [fault["kind"] for match in matches for fault in match["faults"]]
    assert (kinds[:3], set(kinds[3:])) == (["illegal_move"] * 3, {"withdrawn"})
    assert f"Verified {len(matches)} matches" in cli("verify", "killed-league").stdout


@slow
@pytest.mark.parametrize("is_cut", [False, True])
def test_a_killed_contest_reveals_its_seed_or_drops_what_cannot_be_read(kept, sandbox, is_cut):
    playing = Path("killed-contest/playing")
    (playing / "notes.txt").write_text("the user's")
    if is_cut:
        os.truncate(playing / "run.sqlite", 10_000)
    committed = open_run("killed-contest").summary()["runs"][1]["seed_hash"]
    cli("league", "play", "killed-contest", "--for", "1ms")
    league = open_run("killed-contest")
    revealed = {seed_hash(run["seed"]): run["matches"] for run in league.summary()["runs"]}
    assert revealed.get(committed) == (None if is_cut else 2)  # The third match lacks its other seating.
    if not is_cut:
        assert played(league.matches()[2:4]) == played(listed("killed-contest.playing.jsonl")[:2])
    assert [file.name for file in playing.iterdir()] == ["notes.txt"]
    assert "No deal served twice" in cli("verify", "killed-contest").stdout
