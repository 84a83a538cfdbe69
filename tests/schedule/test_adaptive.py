"""The tables that a league chooses."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.leagues import League, SimulatedBots
from tests.ratings.records import matches, record
from tourney.ratings import rate_league
from tourney.schedule import next_tables, trial_tables


def rated(*rows, entrants):
    return rate_league(replace(matches(*rows), entrants=entrants), "trueskill", anchor=0)


def test_a_trial_is_mostly_against_the_old_version_but_keeps_the_others_in_play():
    tables = Counter(t for turn in range(20) for t in trial_tables(5, 4, range(6), 0, 2, 32, turn))
    assert (tables.total(), tables[4, 5], tables[0, 5]) == (640, 480, 80)
    assert set(tables) == {(other, 5) for other in range(5)}


def test_batches_of_one_deal_mix_too():
    assert {trial_tables(2, 1, [0, 1], 0, 2, 1, turn)[0] for turn in range(8)} == {(0, 2), (1, 2)}


@pytest.mark.parametrize("players", [3, 4, 7])
def test_a_larger_table_seats_both_versions_on_every_deal(players):
    tables = trial_tables(9, 3, range(10), 0, players, 50, 0)
    assert len(tables) == 50
    assert all(len(set(table)) == players and {3, 9} <= set(table) for table in tables)
    assert any(0 in table for table in tables)


def test_too_few_bots_fill_no_table():
    assert trial_tables(1, 0, [0, 1], 0, 3, 8, 0) == []
    assert next_tables(rated(*record(1, 1), entrants=(0, 1)), 3, 8, 0) == []


def test_a_retired_anchor_plays_no_more():
    assert set(trial_tables(3, 2, [1, 2], 0, 2, 32, 0)) == {(1, 3), (2, 3)}
    ratings = rated(*record(5, 5), *record(5, 5, 1, 2), *record(5, 5, 2, 3), entrants=(1, 2, 3))
    assert all(0 not in table for table in next_tables(ratings, 2, 32, 0))


def test_a_bot_without_a_place_plays_first():
    ratings = rated(*record(6, 4), *record(6, 4, 2, 3), entrants=(0, 1, 2, 3, 4))
    assert next_tables(ratings, 2, 3, 0) == [(0, 2), (0, 3), (0, 4)]


def test_the_top_gets_more_than_the_bottom():
    rows = [row for bot in range(5) for row in record(45, 55, bot, bot + 1)]
    tables = Counter(next_tables(rated(*rows, entrants=tuple(range(6))), 2, 1600, 0))
    assert tables[4, 5] > tables[3, 4] > tables[0, 1]


def test_nothing_is_spent_on_pairs_that_are_even_or_settled():
    rows = [*record(5000, 5000, 3, 4), *record(700, 300, 3, 2), *record(6, 5, 2, 1), *record(700, 300, 1, 0)]
    ratings = rated(*rows, entrants=tuple(range(5)))
    assert [gap.state for gap in ratings.gaps].count("even") == 1
    tables = Counter(table for turn in range(10) for table in next_tables(ratings, 2, 32, turn))
    assert tables[3, 4] == 0
    assert tables[1, 2] >= 0.75 * tables.total()
    assert next_tables(rated(*rows[:4], entrants=(2, 3, 4)), 2, 32, 0) == []


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_a_league_finds_the_order_from_nothing(players):
    bots = SimulatedBots([0.5, 0.2, 0.8, 0.35, 0.65], players, luck_known=0.9)
    *_, last = League(bots.player(np.random.default_rng(1)), players, "adjusted", range(5)).watch()
    assert last.settled
    assert last.entrants == (2, 4, 0, 3, 1)
