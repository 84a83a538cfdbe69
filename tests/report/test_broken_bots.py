"""Bots that always fault have no order, whichever of them was withdrawn first."""

import json

import pytest

from tests.runner.playing import play, unruly
from tests.store.making import bare, cli, config_of, prose, store
from tests.web.helpers import text_of
from tourney.model import METHODS, Fault

NO_ORDER = "There is no order between a and b: each faulted, and never finished a match."


def broken(name, does="raise", at=1):
    return unruly(name, does, at=at, limits={"faults_in_a_row": 3})


def table_of(run, method="trueskill"):
    (table,) = json.loads(cli("ratings", run, "--method", method, "--format", "json").stdout)["tables"]
    return table, {row["bot"]: row for row in table["rows"]}


def assert_no_order(run, names):
    for method in METHODS:
        table, rows = table_of(run, method)
        assert (table["settled"], table["broken"], table["identical"]) == (False, names, False)
        assert len({(rows[name]["rank"], rows[name]["mu"], rows[name]["mu_low"]) for name in names}) == 1
        assert [rows[name]["better_than_next"] for name in names] == [None] * len(names)
        assert all(row["rank"] < rows["a"]["rank"] for name, row in rows.items() if name not in names)
        between = [met for met in table["head_to_head"] if {met["bot"], met["opponent"]} <= set(names)]
        assert not any(met["wins"] for met in between)


@pytest.mark.slow
def test_two_copies_of_a_broken_bot(here):
    run = play("run", broken("a"), broken("b"), matches=30)
    assert [row["withdrawn"] for row in run.ratings()] == [True, False]
    assert_no_order("run", ["a", "b"])
    cli("report", "run", "--replays", 0)
    for text in (
        prose(cli("ratings", "run").stdout),
        text_of((here / "run" / "report.html").read_text("utf-8")),
    ):
        assert NO_ORDER in text
        assert "is settled" not in text
        assert "greatest upsets" not in text
        assert "resume" not in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "others", "schedule"),
    [
        (2, ["greedy", "random"], "round-robin"),
        (2, ["greedy", "random"], {"swiss": {"rounds": 2}}),
        (2, ["greedy"], {"gauntlet": ["greedy"]}),
        (3, ["greedy"], "round-robin"),
        (4, ["greedy", "random"], "round-robin"),
    ],
)
def test_bots_that_break_in_other_ways_among_sound_ones(here, players, others, schedule):
    game = {"game": "pickomino", "players": players}
    play(
        "run", *others, broken("a"), broken("b", "illegal", at=3), games=[game], matches=8, schedule=schedule
    )
    assert_no_order("run", ["a", "b"])
    assert NO_ORDER in prose(cli("ratings", "run").stdout)


@pytest.mark.slow
def test_a_whole_table_of_broken_bots(here):
    play("run", *map(broken, "abc"), games=[{"game": "pickomino", "players": 3}], matches=30)
    assert_no_order("run", ["a", "b", "c"])


def forfeits(losers, first_id=1):
    """Matches of the bots 0 and 1, each of which that bot forfeits."""
    fields = {"ending": "forfeit", "luck": (0.0, 0.0)}
    return [
        bare(id_, (0, 1), (2 - loser, 1 + loser), id_, faults=(Fault(loser, "error", ""),), **fields)
        for id_, loser in enumerate(losers, first_id)
    ]


def test_one_broken_bot_simply_loses(here):
    table, rows = table_of(store(here / "run", config_of("ab"), forfeits([0] * 30)))
    assert (table["settled"], table["broken"], rows["b"]["rank"], rows["b"]["wins"]) == (True, [], 1, 30)


def test_bots_that_mostly_fault_are_ranked_but_not_settled(here):
    run = store(here / "run", config_of("ab"), [bare(1), *forfeits([0, 1] * 9 + [0] * 180, 2)])
    table, rows = table_of(run)
    assert (table["settled"], table["broken"], rows["b"]["better_than_next"]) == (False, [], None)
    assert "No order between a and b counts as settled" in prose(cli("ratings", run).stdout)


def test_bots_that_seldom_fault_are_rated_as_usual(here):
    played = [*(bare(id_, deal=id_) for id_ in range(1, 41)), *forfeits([0, 1] * 3, 41)]
    assert table_of(store(here / "run", config_of("ab"), played))[0]["settled"]


def test_a_stored_run_in_which_one_of_two_broken_bots_won_by_forfeits(here):
    assert_no_order(store(here / "run", config_of("ab"), forfeits([0, 1] * 9 + [0] * 182)), ["a", "b"])
    assert NO_ORDER in prose(cli("ratings", "run").stdout)
