import math
import subprocess
import sys
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.ratings.records import at_random, by_bot, matches, paired_deals, record
from tourney.ratings import METHODS, Results, history, rate, upsets


def numbers(value):
    if isinstance(value, tuple):
        return [number for item in value for number in numbers(item)]
    return [value] if isinstance(value, int | float) else []


@st.composite
def any_results(draw):
    players, count = draw(st.integers(2, 7)), draw(st.integers(0, 8))

    def lists(elements, size):
        return draw(st.lists(elements, min_size=size, max_size=size))

    luck = np.repeat(lists(st.floats(-2, 2) | st.just(math.nan), count), players)
    bots, ranks = lists(st.integers(0, 9), count * players), lists(st.integers(1, 4), count * players)
    return Results.of(bots, ranks, lists(st.sampled_from([0, 1, 2**53]), count), luck, players=players)


@pytest.mark.slow
@settings(max_examples=75)
@given(any_results(), st.sampled_from(METHODS))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_results_give_finite_and_orderly_figures(results, method):
    ratings = rate(results, method)
    assert np.isfinite(numbers(astuple(ratings))).all()
    assert [row.rank for row in ratings.rows] == sorted(row.rank for row in ratings.rows)
    for row in ratings.rows:
        assert row.mu_low <= row.mu <= row.mu_high
        assert 0 <= row.score.low <= row.score.value <= row.score.high <= 1
        assert row.better_than_next is None or 0 < row.better_than_next < 1
    assert all(0 <= upset.chance < 0.5 for upset in upsets(results, ratings))


@pytest.mark.parametrize("method", ["trueskill", "bradley-terry"])
def test_the_order_of_matches_and_the_numbers_of_bots_make_no_difference(method):
    results = at_random(1, bots=6, players=4, count=200, ties=True)
    ratings = rate(results, method)
    shuffled = results[np.random.default_rng(2).permutation(len(results))]
    assert numbers(astuple(rate(shuffled, method))) == approx(numbers(astuple(ratings)), rel=1e-9)
    renamed = rate(replace(results, bots=50 - 7 * results.bots), method)
    for row, same in zip(ratings.rows, renamed.rows, strict=True):
        assert same.bot == 50 - 7 * row.bot
        assert same.better_than_next == approx(row.better_than_next)
        assert numbers(astuple(replace(row, bot=same.bot, gap=same.gap))) == approx(numbers(astuple(same)))


def test_scores_wins_and_meetings_are_counted():
    ratings = rate(matches(((4, 2, 9), (1, 2, 3), 3), ((9, 4, 2), (1, 1, 3), 1)))
    assert (ratings.matches, ratings.deals) == (4, 4)
    rows = [(row.bot, row.matches, row.wins, row.score.value) for row in ratings.rows]
    assert rows == [(4, 4, 3, 3.75 / 4), (2, 4, 0, 1.5 / 4), (9, 4, 0, 0.75 / 4)]
    meetings = {(m.bot, m.opponent): (m.wins, m.ties, m.losses, m.score.value) for m in ratings.head_to_head}
    assert len(meetings) == 6
    assert meetings[4, 9] == (3, 1, 0, 0.875)
    assert meetings[9, 2] == (1, 0, 3, 0.25)


def test_no_matches():
    results = Results.of([], [], [], players=2, entrants=(3, 5))
    ratings = rate(results)
    assert (ratings.rows, ratings.unplayed, ratings.settled) == ((), (3, 5), False)
    assert history(results) == upsets(results, ratings) == ()


def test_groups_that_never_met_and_bots_without_a_match():
    ratings = rate(matches(*record(90, 10, 0, 3), *record(30, 70, 1, 4), entrants=(0, 1, 2, 3, 4)))
    assert (ratings.groups, ratings.unplayed) == (((0, 3), (4, 1)), (2,))
    assert not ratings.settled
    assert by_bot(ratings)[0].better_than_next is None
    alone = rate(matches(*record(90, 10, 0, 3))).rows[0]
    assert by_bot(ratings)[0].mu_low == approx(alone.mu_low, abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_an_unbeaten_bot_is_finite_and_clearly_first(method):
    ratings = rate(paired_deals((0, 0, 0, 0, 100)), method)
    top, bottom = ratings.rows
    assert ratings.settled
    assert bottom.mu_high < top.mu_low < top.mu < top.mu_high < 1000
    assert 0.95 < top.score.low < 0.985


@pytest.mark.parametrize("deals", [1, 2, 3])
def test_a_few_wins_settle_nothing(deals):
    assert not rate(paired_deals((0, 0, 0, 0, deals))).settled


def test_identical_bots():
    ratings = rate(paired_deals((0, 0, 500, 0, 0)))
    assert ratings.identical
    assert (ratings.settled, ratings.matches_to_settle) == (False, None)
    assert ratings.rows[0].better_than_next == 0.5
    assert all(row.rank == 1 and row.mu_low < 25 < row.mu_high for row in ratings.rows)
    assert not rate(paired_deals((0, 1, 500, 0, 0))).identical
    assert not rate(matches(*record(1, 1))).identical


@pytest.mark.parametrize("one_sided", range(1, 9))
def test_twins_are_told_apart_when_a_sign_test_would(one_sided):
    assert rate(paired_deals((0, 0, 1000, 0, one_sided))).settled == (2 * 0.5**one_sided < 0.05)


def test_the_matches_said_to_settle_an_order_do_if_the_results_keep_up():
    counts = np.array([18, 0, 58, 0, 24])
    ratings = rate(paired_deals(counts))
    times = 1 + ratings.matches_to_settle / ratings.matches
    assert rate(paired_deals(counts * math.ceil(times))).settled
    assert not rate(paired_deals(counts * (math.floor(times) - 1))).settled


def test_playing_the_same_deals_again_adds_no_certainty():
    results = paired_deals((100, 0, 200, 0, 120))
    once, again = (rate(r).rows[0] for r in (results, results[np.arange(10 * len(results)) % len(results)]))
    assert again.sigma < once.sigma / 3
    assert (again.mu_low, again.score.low) == approx((once.mu_low, once.score.low), rel=0.002)


def test_adjusted_scores_stay_from_0_to_1_and_need_a_measure():
    results = matches(*record(100, 0), *record(1, 1, 1, 2))
    luck = np.full((102, 2), np.nan)
    luck[:50] = -0.5, 0.5
    rows = by_bot(rate(replace(results, luck=luck)))
    best, worst = rows[0].adjusted_score, rows[1].adjusted_score
    assert 0.9 < best.low < best.value == best.high == 1 and 0 == worst.low == worst.value < worst.high < 0.1
    assert rows[2].adjusted_score is None
    assert rate(results).rows[0].adjusted_score is None


def ring(wins, losses):
    return matches(*(row for bot in range(3) for row in record(wins, losses, bot, (bot + 1) % 3)))


def test_a_cycle_is_reported_only_on_good_evidence():
    assert rate(ring(70, 30)).cycles == ((0, 1, 2),)
    assert rate(ring(55, 45)).cycles == ()
    assert rate(matches(*record(70, 30), *record(70, 30, 1, 2), *record(70, 30, 0, 2))).cycles == ()


def test_the_first_seats_advantage_is_told_from_strength():
    strong_first, weak_first = record(900, 100), record(300, 700, 1, 0)
    first, second = rate(matches(*strong_first, *weak_first)).seats
    assert (first.value, second.value) == approx((0.6, 0.4))
    assert 0.57 < first.low < first.high < 0.63
    # The stronger bot sits first more often, but scores 80% from either seat.
    assert rate(matches(*record(800, 200), *record(120, 480, 1, 0))).first_seat.value == approx(0.5, abs=1e-3)
    assert rate(matches(*strong_first)).first_seat is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("repeats", [None, np.arange(50) % 3 == 2])
def test_history_holds_the_tables_of_whole_deals(method, repeats):
    results = replace(at_random(1, bots=3, players=2, count=50), repeats=repeats)
    snapshots = history(results, method, points=4)
    assert [snapshot.matches for snapshot in snapshots] == [4, 16, 32, 50]
    for snapshot in snapshots:
        rows = rate(results[: snapshot.matches], method).rows
        assert snapshot.mu == {row.bot: (row.mu, row.mu_low, row.mu_high) for row in rows}


@pytest.mark.parametrize("method", ["trueskill", "bradley-terry"])
def test_upsets_come_most_surprising_first(method):
    results = matches(*record(8, 2), *record(99, 1, 0, 2), ((0, 2), (1, 1), 1))
    found = upsets(results, rate(results, method))
    assert [(upset.row, upset.winner, upset.loser) for upset in found] == [(109, 2, 0), (8, 1, 0), (9, 1, 0)]
    assert [upset.chance for upset in found] == approx([0.015, 0.2, 0.2], abs=0.05)


def test_rating_does_not_import_scipy():
    script = """
import sys
from tourney.ratings import METHODS, Results, rate
for method in METHODS:
    rate(Results.of([0, 1], [1, 2], [0], players=2), method)
sys.exit("scipy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
