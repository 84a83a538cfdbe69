"""`--method adjusted` and `method: adjusted`, from the command to the page."""

import json

import numpy as np
import pytest

import tourney
from benchmarks.measuring import BOTS
from benchmarks.simulated import RoundRobin
from tests.runner.playing import config, play
from tests.store.making import bare, cli, config_of, mixed_run, prose, store
from tests.web.helpers import text_of
from tourney.intake.loading import load
from tourney.store import RunWriter

HINT = "With the luck taken out it is settled"


def lucky_run(path, spread, **keys):
    results = RoundRobin(2, 2, 50, spread=spread, luck_known=0.95).play(np.random.default_rng(1))
    rows = zip(
        *(column.tolist() for column in (results.bots, results.ranks, results.deals, results.luck)),
        strict=True,
    )
    played = [
        bare(id_, tuple(bots), tuple(ranks), deal, luck=tuple(luck))
        for id_, (bots, ranks, deal, luck) in enumerate(rows, 1)
    ]
    return store(path, config_of(**keys), played)


def test_a_table_that_luck_would_settle_says_so_and_gives_the_command(here):
    lucky_run(here / "run", spread=1)
    text = cli("ratings", "run").stdout
    assert HINT in prose(text)
    assert "  tourney ratings run --method adjusted" in text
    assert "resume" not in text
    adjusted = prose(cli("ratings", "run", "--method", "adjusted").stdout)
    assert "The order is settled" in adjusted
    assert "TrueSkill with luck taken out" in adjusted


def test_a_table_that_luck_would_not_settle_does_not(here):
    assert "adjusted" not in cli("ratings", lucky_run(here / "run", spread=0).name).stdout


def test_the_configs_method_is_the_default_everywhere(here):
    run = lucky_run(here / "run", spread=1, method="adjusted")
    summary = json.loads(cli("ratings", run, "--format", "json").stdout)
    assert (summary["method"], summary["tables"][0]["settled"]) == ("adjusted", True)
    assert tourney.open_run(run).summary()["tables"] == summary["tables"]
    assert not tourney.open_run(run).summary("trueskill")["tables"][0]["settled"]
    cli("report", run, "--replays", 0)
    page = text_of((run / "report.html").read_text("utf-8"))
    best = summary["tables"][0]["rows"][0]
    assert f"{best['mu']:.2f} {best['mu_low']:.2f} to {best['mu_high']:.2f}" in page
    assert "luck taken out" in page


def test_the_method_needs_luck():
    with pytest.raises(tourney.InputError, match="needs luck"):
        load(config("greedy", "random", method="adjusted", luck=False))


@pytest.mark.slow
def test_luck_that_is_lacking_is_measured_even_while_the_run_is_held(here):
    run = tourney.open_run(mixed_run(here / "run"))
    with RunWriter.open(run.path):
        unstored = run.ratings("adjusted")
    assert all(row["adjusted_score"] is None for row in run.ratings())
    assert run.ratings("adjusted") == unstored
    assert all(row["adjusted_score"] is not None for row in run.ratings())


@pytest.mark.slow
def test_a_real_run_that_raw_results_leave_open_is_settled(here):
    slipping = {"script": str(BOTS / "slipping.py"), "params": {"slips": 0.05}}
    run = play("run", "planner", slipping, games=["pickomino"], matches=60, luck="auto", method="adjusted")
    assert all(row["adjusted_score"] is not None for row in run.ratings("trueskill"))
    assert not run.summary("trueskill")["tables"][0]["settled"]
    (table,) = run.summary()["tables"]
    assert (table["settled"], table["rows"][0]["bot"]) == (True, "planner")
