import csv
import io
import json
import re
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.making import bare, cli, config_of, entry, prose, round_robin, store
from tourney.config.model import LeftOut
from tourney.model import Fault, Incident
from tourney.report import layout
from tourney.report.leaderboard import leaderboards
from tourney.store import RunReader, RunWriter, seed_hash

TRIO = ("ann", "bob", "cy")


def earlier_is_better(first, second):
    return 0.85 if first < second else 0.15


def shown(path, names, played, total=None, *, config=None, **facts):
    """The terminal's text and the JSON."""
    run = store(path / "run", config or config_of(names), played, total, **facts)
    run = run.relative_to(path)
    return cli("ratings", run).stdout, json.loads(cli("ratings", run, "--format", "json").stdout)


def test_tied_entrants_and_house_bots_have_columns_of_their_own(tmp_path):
    config = config_of(("house-1", "house-2", "ann", "bob"), contest=True)
    entrants = (replace(bot, house=None, remote=True) for bot in config.bots[2:])
    config = replace(config, bots=(*config.bots[:2], *entrants))
    played = [bare(id_, pair, (1, 1)) for id_, pair in enumerate(permutations(range(4), 2), 1)]
    with RunReader(store(tmp_path / "run", config, played)) as reader:
        [table] = leaderboards(reader)
    assert sorted(table.labels) == ["1", "2", "H1", "H2"]


def csv_rows():
    return list(csv.DictReader(io.StringIO(cli("ratings", "run", "--format", "csv").stdout)))


def test_the_three_formats_give_the_same_figures(here):
    played = round_robin(3, 60, earlier_is_better)
    text, summary = shown(here, TRIO, played)
    assert (summary["run"], summary["seed"], summary["complete"]) == ("run", "7", True)
    assert summary["bots"][0] == {
        **{"name": "ann", "params": {}, "fingerprint": "print-0", "incidents": 0},
        **{"changed": False, "thinking_ms": {"pickomino": 0.5}},
    }
    (table,) = summary["tables"]
    assert (table["name"], table["players"], table["rules"]["lower_tile"]) == ("pickomino", 2, "highest")
    assert [(row["bot"], row["rank"]) for row in table["rows"]] == [("ann", 1), ("bob", 2), ("cy", 3)]
    for bot, (row, line) in enumerate(zip(table["rows"], csv_rows(), strict=True)):
        wins = sum(result.bots[result.ranks.index(1)] == bot for result, _ in played)
        assert (row["matches"], row["wins"], row["adjusted_score"]) == (240, wins, None)
        assert row["score"] == pytest.approx(wins / 240)
        assert row["mu_low"] < row["mu"] < row["mu_high"]
        assert (line["bot"], float(line["mu"]), line["thinking_ms"]) == (row["bot"], row["mu"], "0.5")
        figures = (
            f"{row['mu']:.1f} {row['mu_low']:.1f}..{row['mu_high']:.1f} {row['score']:.1%} {wins} 0 0.50"
        )
        assert f"{bot + 1} {row['bot']} {figures}" in prose(text)
    assert "The order is settled" in text
    assert "Head to head" in text
    assert "tourney view run" in text
    assert "resume" not in text


@pytest.mark.parametrize("method", ["online", "bradley-terry"])
def test_other_methods(here, method):
    _, default = shown(here, TRIO, round_robin(3, 20, earlier_is_better))
    summary = json.loads(cli("ratings", "run", "--method", method, "--format", "json").stdout)
    assert summary["method"] == method
    assert summary["tables"][0]["rows"][0]["mu"] != default["tables"][0]["rows"][0]["mu"]
    assert ("Elo" in cli("ratings", "run", "--method", method).stdout) == (method == "bradley-terry")


def test_a_close_order_is_called_unsettled_with_the_matches_it_needs(here):
    wins = [True] * 56 + [False] * 44
    played = [bare(n + 1, (0, 1) if n % 2 else (1, 0), deal=n) for n in range(100)]
    played = [
        bare(r.id, r.bots, (1, 2) if won == (r.bots[0] == 0) else (2, 1), r.deal)
        for (r, _), won in zip(played, wins, strict=True)
    ]
    text, summary = shown(here, TRIO[:2], played)
    assert not summary["tables"][0]["settled"]
    assert re.search(r"not settled: ann over bob could be chance. About [\d,]+ more matches", prose(text))
    assert int(re.search(r"tourney resume run --matches (\d+)", text)[1]) > 200
    assert "ann has 56 wins, 0 ties and 44 losses against bob" in prose(text)


def test_identical_play_and_the_first_seats_advantage(here):
    text, summary = shown(here, TRIO[:2], round_robin(2, 50, lambda *_: 1))
    assert "Every deal was played identically" in text
    assert re.search(r"The first seat scores 100.0% \(.*\): an advantage", text)
    assert summary["tables"][0]["identical"]


def test_equal_ranks_alone_are_not_called_identical_play(here):
    played = [
        bare(r.id, r.bots, r.ranks, r.deal, moves=(r.id, 1)) for r, _ in round_robin(2, 5, lambda *_: 1)
    ]
    text, summary = shown(here, TRIO[:2], played)
    assert "each seat placed the same" in prose(text)
    assert not summary["tables"][0]["identical"]


def test_a_cycle_is_pointed_out(here):
    text, _ = shown(here, TRIO, round_robin(3, 60, lambda a, b: 0.9 if (b - a) % 3 == 1 else 0.1))
    assert re.search(
        r"No one order fits the results: (\w+) beats \w+, which beats \w+, which beats \1", prose(text)
    )


def test_groups_that_never_met_and_bots_that_never_played(here):
    text, summary = shown(here, (*TRIO, "di", "ed"), [bare(1), bare(2, (2, 3))])
    assert "These groups never met" in text
    assert "No match yet for ed." in text
    assert sorted(summary["tables"][0]["groups"]) == [["ann", "bob"], ["cy", "di"]]


def test_a_run_without_matches(here):
    text, summary = shown(here, TRIO, [], 1200)
    assert "No match has been played yet." in text
    assert "incomplete: 0 of 1,200 matches" in text
    assert text.endswith("  tourney resume run\n")
    assert (summary["complete"], summary["tables"][0]["rows"]) == (False, [])
    assert "incomplete" in cli("ratings", "run", "--format", "csv").stderr


def test_faults_withdrawals_incidents_and_changes_are_told(here):
    trace = "raised an exception\nTraceback:\n  many lines\nKeyError: 'worm'"
    played = [
        bare(1),
        bare(2, faults=(Fault(1, "error", trace),)),
        bare(3, (1, 0), (2, 1), faults=(Fault(0, "withdrawn", ""),)),
    ]
    withdrawn = [{"game": "pickomino", "bot": "bob", "after": 2}]
    _, summary = shown(here, TRIO[:2], played, withdrawn=withdrawn, changed=["ann"])
    assert [(row["faults"], row["withdrawn"]) for row in summary["tables"][0]["rows"]] == [
        (0, False),
        (2, True),
    ]
    with RunWriter.open(here / "run") as writer:
        writer.add([], [Incident(0, "timeout", "")] * 2)
    text = prose(cli("ratings", "run").stdout)
    assert "bob had 2 faults (error: 1, withdrawn: 1)" in text
    assert "in match 2: raised an exception ... KeyError: 'worm' tourney log run 2" in text
    assert "bob was withdrawn after match 2" in text
    assert "ann had 2 incidents (timeout)" in text
    assert "The files of ann changed" in text


def test_measured_luck_gives_an_adjusted_score(here):
    played = [bare(id_, deal=id_, luck=(0.25, -0.25)) for id_ in range(1, 21)]
    text, summary = shown(here, TRIO[:2], played)
    assert [row["adjusted_score"] for row in summary["tables"][0]["rows"]] == pytest.approx([0.75, 0.25])
    best = summary["tables"][0]["rows"][0]
    assert best["adjusted_score_low"] < 0.75 < best["adjusted_score_high"]
    assert f"100.0% 75.0%±{100 * (0.75 - best['adjusted_score_low']):.1f} " in prose(text)


@pytest.mark.parametrize(
    ("luck", "cells"), [(0.02, ["98.0%(88..99)", "2.0%(1..12)"]), (-0.3, ["100.0%(88..100)", "0.0%(0..12)"])]
)
def test_no_adjusted_score_or_range_passes_0_or_100_percent(here, luck, cells):
    text, summary = shown(here, TRIO[:2], [bare(id_, deal=id_, luck=(luck, -luck)) for id_ in range(1, 41)])
    for row, cell in zip(summary["tables"][0]["rows"], cells, strict=True):
        assert 0 <= row["adjusted_score_low"] <= row["adjusted_score"] <= row["adjusted_score_high"] <= 1
        assert f" {cell} " in prose(text)


def test_an_adjusted_score_that_could_be_anything_is_not_shown(here):
    played = [bare(1, luck=(0.25, -0.25)), bare(2, (1, 0), luck=(0.25, -0.25))]
    text, _ = shown(here, TRIO[:2], played)
    assert "50.0% too few " in prose(text)


def test_a_contest_shows_who_was_left_out_and_keeps_its_seed_until_the_end(here):
    seed = 2**127 + 12345
    config = config_of(TRIO[:2], seed=seed, contest=True, left_out=(LeftOut("cy", "its build failed"),))
    text, summary = shown(here, TRIO, [bare(1)], 2, config=config)
    assert "cy was left out: its build failed" in text
    assert "without the sandbox" in text
    assert summary["left_out"] == [{"name": "cy", "reason": "its build failed"}]
    assert [(row["bot"], row["left_out"]) for row in csv_rows()][1:] == [
        ("bob", ""),
        ("cy", "its build failed"),
    ]
    assert (summary["seed"], summary["seed_hash"]) == (None, seed_hash(seed))
    assert seed_hash(seed) in text
    assert str(seed) not in text + json.dumps(summary)
    with RunWriter.open(here / "run") as writer:
        writer.add([bare(2, deal=1)])
    assert str(seed) in cli("ratings", "run").stdout


def test_forty_bots_with_long_names_fit_and_stay_apart(here):
    names = [f"{'a-student-with-a-very-long-name-' * (number % 3)}{number:02}" for number in range(40)]
    played = [
        bare(r.id, r.bots, r.ranks, r.deal, luck=(0.0, 0.0)) for r, _ in round_robin(40, 1, earlier_is_better)
    ]
    text, _ = shown(here, names, played[1:])
    assert max(map(len, text.splitlines())) <= 80
    assert all(re.search(rf"^ ?\d+ +{name}\b", text, re.MULTILINE) for name in names)
    assert "for the top 10" in text


def test_names_and_details_stay_text(here):
    names = ("[bold]\x1b[2Jx", "=cmd|' /C calc'!A0", "\u202e名前")
    config = config_of(names, [entry(name="@SUM(A1)")])
    played = [bare(1, faults=(Fault(1, "crash", "\t=1+1\x1b]0;title\x07"),)), bare(2, (1, 2))]
    run = store(here / "$(reboot) run", config, played).name
    for arguments in (["ratings"], ["matches"], ["ratings", "--format=csv"], ["matches", "--format=csv"]):
        output = cli(*arguments, run).stdout
        assert "[bold]\\x1b[2Jx" in output
        assert not set(output) & set("\x1b\x07\u202e")
        if "--format=csv" in arguments:
            cells = [cell for row in csv.reader(io.StringIO(output)) for cell in row]
            assert f"'{names[1]}" in cells
            assert not any(cell.startswith(("=", "@", "\t")) for cell in cells)
    assert "tourney log '$(reboot) run' 1" in cli("ratings", run).stdout
    assert json.loads(cli("ratings", run, "--format=json").stdout)["bots"][0]["name"] == names[0]


@given(
    st.lists(st.text("ab名", min_size=1, max_size=35), min_size=1, max_size=4),
    st.lists(st.integers(0, 10**6), min_size=1, max_size=6),
)
def test_a_grid_cuts_nothing_and_lines_up(names, numbers):
    figures = [f"{number:,}" for number in numbers]
    header = ["#", "bot", *"x" * len(figures)]
    lines = list(layout.grid(header, [["1", name, *figures] for name in names], 80))[2:]
    assert " ".join(lines).split() == [cell for name in names for cell in ("1", name, *figures)]
    assert max(map(layout.cells, lines)) <= 80
    assert len({layout.cells(line) for line in lines if line.endswith(figures[-1])}) == 1
