"""A final: `{league: DIR}` and a knockout, with real bots."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.league.picking import configure, needs_a_shell, picker
from tests.rulings.event import contest, grades, ranks, ratings, results
from tests.store.making import cli
from tourney.report.progress import Console
from tourney.store import RunReader, RunWriter
from tourney.store.facts import LedgerPosition

pytestmark = [needs_a_shell, pytest.mark.usefixtures("here")]


@pytest.mark.slow
def test_a_final_takes_the_working_versions_best_first_and_keeps_them_private(sandbox):
    Path("roster.csv").write_text("name,id\nann,1\nbob,2\ncat,3\ndan,4\neve,5\n")
    contest({"ann": 0, "bob": 9, "cat": 4, "dan": 7})
    keys = {"contest": True, "roster": "roster.csv", "schedule": "round-robin", "matches": 40}
    cli("league", "new", "ladder", "--config", configure("l.yaml", bots=["entries/*", "random"], **keys))
    cli("league", "play", "ladder")
    cli("ban", "ladder", "dan", "-m", "x")
    Path("entries/bob/bot.yaml").write_text("command: ./missing\n")
    cli("league", "play", "ladder", "--site", "site")

    final = configure("final.yaml", bots=[{"league": "ladder", "top": 2}], schedule="knockout", matches=20)
    cli("run", final, "--out", "final")
    with RunReader("final") as run:
        assert [(bot.name, run.config.sandboxes(bot)) for bot in run.config.bots] == [("bob", 1), ("cat", 1)]
        assert run.config.policy.private_entries
    sheet, ladder = grades("final"), grades("ladder")
    assert {name: (row["rank"], row["id"]) for name, row in sheet.items()} == {
        "bob": ("1", "2"),
        "cat": ("2", "3"),
        "ann": ("", "1"),
        "dan": ("", "4"),
        "eve": ("", "5"),
    }
    reasons = {"ann": "It is outside the league's top 2.", "dan": "It is banned.", "eve": "It has no entry."}
    reasons["bob"] = "What it handed in last was refused."
    assert {name: row["note"] for name, row in sheet.items() if row["note"]} == reasons
    assert all(row["alias"] == ladder[name]["alias"] != "" for name, row in sheet.items())
    cli("report", "final", "--site", "final-site")
    addresses = [
        set(Path(folder, "addresses.csv").read_text().splitlines()) for folder in ("final", "ladder")
    ]
    assert addresses[0] == addresses[1]
    assert not re.search(r"\b(ann|dan|eve)\b", Path("final-site/index.html").read_text())
    wild_card = [{"league": "ladder", "top": 2}, {"name": "ann", "dir": "entries/ann"}]
    cli("run", configure("wild.yaml", bots=wild_card, matches=2), "--out", "wild")
    assert ranks("wild")["ann"]

    cli("run", configure("all.yaml", bots=[{"league": "ladder"}], contest=False, matches=2), "--out", "all")
    with RunReader("all") as run:
        assert all(map(run.config.sandboxes, run.config.bots))
    assert [name for name, rank in ranks("all").items() if not rank] == ["dan", "eve"]

    picker("entries/eve", 8)
    cli("league", "add", "ladder", "entries/eve", "--for", "0.001s")
    cli("void", "ladder", *(each.id for each in results("ladder")), "-m", "x")
    assert "must still play" in cli("run", final, code=2).stderr


@pytest.mark.slow
def test_a_knockout_ranks_by_the_round_reached_and_resumes_in_the_same_bracket():
    config = contest({"ann": 0, "bob": 9, "cat": 0}, schedule="knockout")
    cli("run", config, "--out", "run")
    played = results("run")
    assert [sorted(each.bots) for each in played] == [[1, 2], [1, 2], [0, 1], [0, 1]]
    table = {row["bot"]: str(row["rank"]) for row in ratings("run")["tables"][0]["rows"]}
    assert table == ranks("run") == {"bob": "1", "ann": "2", "cat": "3"}
    assert "cannot be extended" in cli("resume", "run", "--matches", 4, code=2).stderr

    with RunWriter.open(Path("run")) as run:
        run.remove_from(4)
        run.set_facts(replace(run.facts, ledger=LedgerPosition()))
    assert not ratings("run")["complete"]
    cli("resume", "run")
    assert [each.bots for each in results("run")] == [each.bots for each in played]
    assert ratings("run")["complete"]


@pytest.mark.slow
def test_a_knockouts_progress_counts_to_the_matches_that_it_plays(monkeypatch):
    shown = []
    monkeypatch.setattr(Console, "progress", lambda console, done: shown.append(console.describe(done)))
    cli("run", contest({"ann": 0, "bob": 9, "cat": 0}, schedule="knockout"), "--out", "run")
    assert shown and all(" of 4 matches" in line for line in shown)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"bots": [{"league": "nowhere"}]}, "no such folder"),
        ({"bots": [{"house": "random", "top": 2}]}, "`top` chooses"),
        ({"games": [{"game": "pickomino", "players": 3}], "bots": ["random", "greedy", "planner"]}, "of two"),
        ({"games": ["pickomino", "pinata"], "bots": ["random", "greedy"]}, "one game"),
    ],
)
def test_a_final_that_cannot_be_played_is_refused(keys, cause):
    assert cause in cli("run", configure("final.yaml", schedule="knockout", **keys), code=2).stderr
