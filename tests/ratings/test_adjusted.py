"""The method `adjusted`: TrueSkill with luck taken out."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from benchmarks.coverage import adjusted_coverage
from benchmarks.simulated import RoundRobin
from tests.ratings.records import by_bot, matches, record
from tourney.ratings import history, mean_score, rate
from tourney.ratings.trueskill_fit import win_chance


def figures(results, method):
    rows = sorted(rate(results, method).rows, key=lambda row: row.bot)
    return np.array([(row.mu, row.mu_low, row.mu_high) for row in rows])


@pytest.mark.parametrize("luck", [None, 0.0, np.nan])
def test_without_luck_it_is_trueskill(luck):
    results = RoundRobin(4, 3, 5).play(np.random.default_rng(1))
    results = replace(results, luck=None if luck is None else np.full(results.bots.shape, luck))
    assert figures(results, "adjusted") == approx(figures(results, "trueskill"), abs=1e-4)


def test_a_lead_that_was_all_luck_is_taken_away():
    results = matches(*record(650, 350))
    results = replace(results, luck=1.5 - results.ranks)
    first, second = rate(results, "adjusted").rows
    assert rate(results).settled
    assert win_chance(np.array(first.mu - second.mu)) == approx(0.5, abs=0.005)


def test_an_unbeaten_bot_stays_on_top_however_lucky():
    results = matches(((0, 1), (1, 2), 200))
    luck = np.random.default_rng(1).uniform(0.4, 0.9, (200, 1)) * [1, -1]
    ratings = rate(replace(results, luck=luck), "adjusted")
    assert ratings.rows[0].bot == 0
    assert np.isfinite(figures(replace(results, luck=luck), "adjusted")).all()


def test_bots_whose_luck_is_not_measured_keep_their_wide_ranges():
    results = RoundRobin(4, 2, 6, luck_known=0.9).play(np.random.default_rng(1))
    results.luck[(results.bots == 3).any(axis=1)] = np.nan
    raw, adjusted = (np.ptp(figures(results, method), axis=1) for method in ("trueskill", "adjusted"))
    assert adjusted[3] == approx(raw[3], rel=0.15)
    assert (adjusted[:3] < 0.9 * raw[:3]).all()


def test_the_history_ends_in_the_adjusted_ratings():
    results = RoundRobin(3, 2, 20, luck_known=0.9).play(np.random.default_rng(1))
    last = history(results, "adjusted", points=2)[-1]
    rows = by_bot(rate(results, "adjusted"))
    assert last.mu == {bot: (row.mu, row.mu_low, row.mu_high) for bot, row in rows.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "least_saving"),
    [(RoundRobin(6, 2, 50, luck_known=0.9), 3), (RoundRobin(5, 4, 20, luck_known=0.8), 3)],
    ids=["two", "four"],
)
def test_its_ranges_hold_and_its_errors_are_smaller(field, least_saving):
    held, saving = adjusted_coverage(field, runs=200)
    assert 0.93 <= held <= 0.98
    assert saving > least_saving


@pytest.mark.slow
def test_its_ranges_hold_on_few_deals_of_two_bots():
    assert adjusted_coverage(RoundRobin(2, 2, 20, spread=1, luck_known=0.9), runs=500)[0] >= 0.94


@pytest.mark.slow
def test_luck_that_explains_nothing_does_no_harm():
    assert adjusted_coverage(RoundRobin(4, 2, 100, luck_known=0), runs=100)[1] > 0.97


@pytest.mark.parametrize("luck_known", [0.3, 0.9])
def test_the_interval_of_one_bots_mean_score_holds(luck_known):
    field, random = RoundRobin(2, 2, 50, spread=1, luck_known=luck_known), np.random.default_rng(1)
    truth, held = field.true_scores[0], []
    for _ in range(300):
        results = field.play(random)
        own = results.bots == 0
        score = mean_score((results.ranks[own] == 1).tolist(), results.luck[own].tolist(), players=2)
        held.append(score.low <= truth <= score.high)
    assert 0.92 <= np.mean(held) <= 0.98


def test_one_deal_says_nothing_of_a_mean_score():
    assert mean_score([1, 0], [0, 0], players=2) == (0.5, 0, 1)
