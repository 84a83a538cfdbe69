"""A league as its users drive it, with real bots."""

import csv
import hashlib
import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.game.writing import CONNECT_FOUR, HIGH_CARD, nim
from tests.league.making import add, assert_sound, matches, new, play, rows, write_bot, write_config
from tests.process.bots import write
from tests.runner.playing import running, stored, wait_until
from tests.runner.pools.conftest import cluster  # noqa: F401
from tests.support import ROOT, tourney
from tourney import TourneyError, open_run
from tourney.process.build import require_sandbox

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def tables(found):
    return Counter(" ".join(sorted(match["bots"])) for match in found)


def whole_deals(*, with_open_batch=False):
    deals = [match["deal"] for match in matches()]
    if with_open_batch:
        with closing(sqlite3.connect("arena/league.sqlite", timeout=60)) as file:
            deals = file.execute("SELECT substr(packed, 5, 4) FROM results").fetchall()
        deals = [int.from_bytes(deal, "little") for (deal,) in deals]
    return {deal for deal, count in Counter(deals).items() if count == 2}


def test_the_lines_of_the_readme(here):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[:1]
    (here / "my_bot.py").write_text(source)
    tourney("league", "new", "arena", "--game", "pickomino")
    first = tourney("league", "add", "arena", "my_bot.py", "--max-matches", 16).stdout
    assert "Added my_bot@1." in first
    assert "luck taken out" in first
    (here / "my_bot.py").write_text(source.replace("max(", "min("))
    second = tourney("league", "add", "arena", "my_bot.py", "-m", "fear less").stdout.splitlines()
    assert second[0] == "Added my_bot@2. Since my_bot@1: my_bot.py changed."
    assert second[-1].startswith("my_bot@1 is stronger than my_bot@2")
    found = rows()
    assert found["planner@1"]["mu"] == 25
    assert [found["my_bot@2"][key] for key in ("entrant", "revision", "message")] == [
        "my_bot",
        2,
        "fear less",
    ]
    assert open_run("arena").summary()["method"] == "adjusted"
    assert "my_bot@2" in tourney("log", "arena", len(matches())).stdout


def test_versions_are_added_compared_refused_and_retired(here):
    new()
    assert add(write_bot(skill=0), "--max-matches", 20)["against"] == "random@1"
    before = matches()
    strong = add(write_bot(skill=1), "--require", "stronger")
    assert [strong[key] for key in ("bot", "against", "verdict")] == ["mine@2", "mine@1", "first"]
    weak = add("mine.py", "--param", "skill=0.1", "--require", "not-weaker", code=1)
    assert [weak[key] for key in ("bot", "against", "verdict")] == ["mine@3", "mine@2", "second"]
    assert matches()[: len(before)] == before

    played = len(matches())
    for argument, name in ((write_bot(skill=0), "mine@1"), ("arena/bots/mine@3", "mine@3")):
        assert [add(argument)[key] for key in ("bot", "new")] == [name, False]
    (here / "mine.py").write_text("broken(")
    refusal = tourney("league", "add", "arena", "mine.py", code=2).stderr
    assert "SyntaxError" in refusal
    assert "mine@3 plays on" in refusal
    assert len(matches()) == played
    assert not (here / "arena/bots/mine@4").exists()

    assert "mine@3 is retired" in tourney("league", "retire", "arena", "mine").stdout
    play("--matches", 20)
    assert 0 < len(matches()) - played <= 20
    assert not any("mine@3" in match["bots"] for match in matches()[played:])
    table = csv.DictReader(tourney("ratings", "arena", "--format", "csv").stdout.splitlines())
    assert [row["bot"] for row in table if row["retired"].lower() == "true"] == ["mine@3"]
    assert open_run("arena").matches(bot="mine") == open_run("arena").matches(bot="mine@3")
    assert_sound()


def test_play_goes_on_with_a_trial_and_stops_when_the_order_is_settled(here):
    new()
    assert add(write_bot(skill=1), "--no-play")["verdict"] == "undecided"
    assert not matches()
    assert "mine@1 is stronger than random@1" in tourney("league", "play", "arena").stdout
    played = len(matches())
    assert [play()[key] for key in ("complete", "matches")] == [True, played]


def test_a_bot_that_was_left_out_is_forgotten_once_it_is_no_longer_listed(here):
    write(".", {"dud.py": "broken("})
    new(bots=["random", "dud.py"])
    assert [entry["name"] for entry in open_run("arena").summary()["left_out"]] == ["dud"]
    file = here / "arena/league.yaml"
    file.write_text(re.sub(r".*dud.*\n", "", file.read_text()))
    assert play()["left_out"] == []


def test_a_league_is_moved_without_its_originals_and_read_without_its_copies(here):
    write("built", {"bot.yaml": "{script: bot.py, build: mkdir build}"})
    write_bot("built/bot.py")
    new(bots=["random", "built"])
    play("--matches", 4)
    (here / "far").mkdir()
    (here / "arena").rename("far/away")
    shutil.rmtree("built")
    assert play("--matches", 4, league="far/away")["matches"] == 8
    assert "Every move was the same" in tourney("rerun", "far/away", 7, "--as-played").stdout
    shutil.rmtree("far/away/bots")
    assert_sound("far/away")
    assert json.loads(tourney("export", "far/away").stdout.splitlines()[-1])["id"] == 8
    assert "copy is gone" in tourney("league", "play", "far/away", code=1).stderr


def test_a_late_and_a_corrected_entry_join_a_round_robin(here):
    write_config(bots=["random", write_bot("ann.py"), write_bot("bob.py")], matches=4, seed=5)
    tourney("run", "config.yaml", "--out", "run")
    write_bot("bob.py", skill=1)
    assert "bob@1 is retired" in tourney("league", "new", "arena", "--from", "run").stderr
    assert [(m["deal"], m["ranks"]) for m in matches()] == [(m["deal"], m["ranks"]) for m in matches("run")]
    assert "no files" in tourney("league", "retire", "arena", "bob@1", "--undo", code=2).stderr
    assert play()["complete"]
    assert tables(matches()[12:]) == {"bob@2 random@1": 4, "ann@1 bob@2": 4}
    assert add(write_bot("late.py"))["matches"] == 4
    assert tables(matches()[20:]) == {"late@1 random@1": 4, "ann@1 late@1": 4, "bob@2 late@1": 4}
    assert {match["deal"] for match in matches()} == {0, 1}
    assert_sound()


def test_a_contest_ranks_the_newest_working_versions_on_secret_deals(here):
    try:
        require_sandbox()
    except TourneyError:
        pytest.skip("needs bubblewrap")
    write("entries", {"dud.py": "broken("})
    write_bot("entries/ann.py")
    write_config(contest=True, bots=["random", "entries/*"], matches=4)
    tourney("run", "config.yaml", "--out", "run")
    tourney("league", "new", "arena", "--from", "run")
    nosy = f"import os\nassert not os.path.exists({str(here / 'arena/league.sqlite')!r})\n"
    write("entries", {"ann.py": nosy + (here / "entries/ann.py").read_text()})
    printed = tourney("league", "add", "arena", "entries/ann.py").stderr
    write("entries", {"ann.py": "broken("})
    done = tourney("league", "play", "arena", "--format", "json")
    assert "ann@2 plays on" in done.stderr
    summary = json.loads(done.stdout)
    assert set(rows()) == {"ann@2", "random@1"}
    assert [entry["name"] for entry in summary["left_out"]] == ["dud"]
    first, second = summary["runs"]
    assert first["seed"] == open_run("run").summary()["seed"] != second["seed"]
    assert hashlib.sha256(second["seed"].encode()).hexdigest() in printed
    assert len({match["deal"] for match in matches()}) == len(matches()) == 8
    assert_sound()


def test_a_bot_that_keeps_faulting_is_withdrawn_across_runs(here):
    write(".", {"dud.py": "from tourney.sdk import run\nrun(lambda view: 99)"})
    new(bots=["random", "dud.py"], schedule="round-robin", matches=12, limits={"faults_in_a_row": 5})
    for _ in range(2):
        play("--matches", 4)
    play()
    assert [match["faults"][0]["kind"] == "withdrawn" for match in matches()] == [False] * 5 + [True] * 7
    assert "withdrawn after match 5" in tourney("ratings", "arena").stdout


def test_a_withdrawn_version_is_not_said_to_play_on(here):
    tourney("league", "new", "arena", "--game", CONNECT_FOUR)
    (here / "mine.py").write_text("from tourney.sdk import run\nrun(lambda view: 99)")
    added = tourney("league", "add", "arena", "mine.py", "--max-matches", 20, "--workers", 1)
    assert "mine@1 is withdrawn from connect-four" in added.stderr
    (here / "mine.py").write_text("broken(")
    refusal = tourney("league", "add", "arena", "mine.py", "--workers", 1, code=2).stderr
    assert "mine@1 stays withdrawn." in refusal
    assert 'File "mine.py", line 1' in refusal


def test_several_games_and_larger_tables(here):
    tourney("league", "new", "arena", "--game", HIGH_CARD, "--game", "pickomino", "--players", 5)
    found = add("random", "--name", "<me>/@1", "--max-matches", 5, "--workers", 1)
    assert [(each["bot"], each["matches"]) for each in found["comparisons"]] == [("<me>/@1@1", 5)] * 2
    assert len(open_run("arena").matches(bot="<me>/@1")) == 10
    assert_sound()


def test_a_changed_game_is_refused(here):
    new()
    nim(".", "def legal_moves(self): return [1, 2, 3]")
    refusal = tourney("league", "add", "arena", write_bot(), code=2).stderr
    assert "nim has changed" in refusal
    assert "arena/games/nim.py" in refusal


def test_watch_takes_in_changes_and_serves_an_add(here):
    twins = ["random", {"script": write_bot(), "params": {"sleep": 0.02}}]
    new(bots=twins)
    with running("league", "play", "arena", "--watch") as watcher:
        wait_until(lambda: stored("arena"))
        joined = tourney("league", "add", "arena", write_bot("other.py", skill=1))
        assert "joins" in joined.stderr
        assert "other@1 is stronger" in joined.stdout
        write_bot(skill=0.5)
        wait_until(lambda: "mine@2" in rows())
        watcher.terminate()
        assert "mine@2" in watcher.communicate(timeout=100)[0]
    assert watcher.returncode == 130
    assert_sound()


def test_a_kill_loses_no_match_and_two_adds_at_once_double_nothing(here):
    new(bots=["random", {"script": write_bot(), "params": {"sleep": 0.02}}])
    with running("league", "play", "arena") as player:
        wait_until(lambda: stored("arena") and whole_deals(with_open_batch=True) - whole_deals())
        player.kill()
    before, played = matches(), whole_deals(with_open_batch=True)
    adds = [("league", "add", "arena", write_bot("other.py", skill=1), "--max-matches", 8)] * 2
    with running(*adds[0]) as first, running(*adds[1]) as second:
        said = [process.communicate(timeout=100)[0] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0)
    assert sorted("Added other@1" in text for text in said) == [False, True]
    assert matches()[: len(before)] == before
    assert whole_deals() >= played
    assert_sound()


def test_a_league_plays_on_a_cluster(here, cluster):  # noqa: F811
    new()
    write("built", {"bot.yaml": "{script: bot.py, build: mkdir build}"})
    write_bot("built/bot.py", skill=1)
    assert add("built", *cluster.options())["verdict"] == "first"
    assert add(write_bot(), "--max-matches", 8, *cluster.options())["against"] == "built@1"
    assert not (here / "arena/bots/.work").exists()
    assert_sound()
