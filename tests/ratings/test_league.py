"""A league's ratings, and its verdict on a new version."""

from dataclasses import replace

import numpy as np
import pytest
import trueskill
from pytest import approx

from benchmarks.leagues import (
    VERDICTS,
    WATCHED,
    SimulatedBots,
    equal_versions,
    joined,
    verdicts,
    watched_errors,
)
from benchmarks.placing import TAU, online_update
from tests.ratings.records import at_random, by_bot, matches, paired_deals, record
from tourney.ratings import METHODS, rate, rate_league, upsets
from tourney.ratings.uncertainty import Clusters


def league(results, entrants, method="trueskill", **options):
    return rate_league(replace(results, entrants=entrants), method, anchor=0, **options)


@pytest.mark.parametrize("method", METHODS)
def test_the_anchor_is_held_and_gaps_stay_as_they_are(method):
    results = matches(*record(30, 70), *record(40, 60, 1, 2))
    held, free = by_bot(league(results, (0, 1, 2), method)), by_bot(rate(results, method))
    start = 0 if method == "bradley-terry" else 25
    assert (held[0].mu, held[0].mu_low, held[0].mu_high) == (start, start, start)
    assert held[2].mu - start == approx(free[2].mu - free[0].mu)


def test_an_unchanged_bot_does_not_drift_as_stronger_ones_join():
    before = record(350, 650)
    later = [row for new in range(2, 12) for row in record(80, 20, new, new - 1)]
    first, last = (by_bot(league(matches(*rows), (0, 1)))[1] for rows in (before, [*before, *later]))
    assert last.mu == approx(first.mu, abs=0.1)
    assert last.mu_high - last.mu_low == approx(first.mu_high - first.mu_low, rel=0.05)


def test_a_league_whose_anchor_has_not_played_is_rated_all_the_same():
    ratings = league(matches(*record(6, 4, 1, 2)), (0, 1, 2))
    assert (ratings.unplayed, ratings.decided) == ((0,), False)
    assert sum(row.mu for row in ratings.rows) == approx(50)


def test_matches_on_one_deal_are_one_sample_however_far_apart_they_are_played():
    run = paired_deals((10, 0, 10, 0, 20))
    other = joined([run, run], (0, 1))
    same = replace(other, deals=np.tile(run.deals, 2))
    (once, _), (twice, _), (apart, _) = (rate(results).rows for results in (run, same, other))
    assert (rate(same).deals, rate(other).deals) == (40, 80)
    assert twice.mu_high - twice.mu == approx(once.mu_high - once.mu, rel=0.05)
    assert apart.mu_high - apart.mu == approx((once.mu_high - once.mu) / 2**0.5, rel=0.05)


def test_a_watched_order_needs_more_evidence_than_one_that_is_read_once():
    results = matches(*record(115, 85))
    assert rate(results).settled
    assert [gap.state for gap in league(results, (0, 1)).gaps] == ["open"]
    assert league(matches(*record(1150, 850)), (0, 1)).settled


@pytest.mark.parametrize(("wins", "losses"), [(115, 85), (125, 75), (135, 65), (30, 0), (1070, 930)])
def test_the_chance_of_being_better_passes_97_and_a_half_percent_just_when_the_gap_is_settled(wins, losses):
    (gap,) = league(matches(*record(wins, losses)), (0, 1)).gaps
    assert (gap.chance >= 0.975) == (gap.state == "settled")


@pytest.mark.parametrize("method", METHODS)
def test_a_bot_that_always_wins_is_soon_settled(method):
    assert league(paired_deals((0, 0, 0, 0, 16)), (0, 1), method).settled


@pytest.mark.parametrize("method", ["trueskill", "bradley-terry"])
def test_equal_bots_become_even(method):
    few, many = (league(matches(*record(wins, wins)), (0, 1), method) for wins in (1000, 4000))
    assert (few.decided, many.decided, many.settled) == (False, True, False)
    assert [gap.state for gap in many.gaps] == ["even"]
    assert many.gaps[0].deals == approx(4000, rel=0.01)


def test_retired_versions_count_but_leave_no_gap_open():
    results = matches(*record(300, 700, 0, 1), *record(5, 5, 1, 2), *record(700, 300, 3, 1))
    ratings = league(results, (0, 1, 3))
    assert len(ratings.rows) == 4
    assert [(gap.upper, gap.lower) for gap in ratings.gaps] == [(3, 1), (1, 0)]
    assert ratings.settled
    contest = league(results, (0, 3), graded={0, 3})
    assert [(row.bot, row.rank) for row in contest.rows] == [(3, 1), (0, 2)]
    assert contest.rows[0].mu == by_bot(ratings)[3].mu
    assert upsets(results, contest) == ()


def test_deals_with_few_and_with_many_bots_are_summed_alike():
    results = at_random(1, bots=30, players=3, count=600)
    deals = np.concatenate([np.arange(300), 300 + np.arange(300) // 20])
    clusters = Clusters.of(deals, results.bots)
    values = np.random.default_rng(1).normal(size=len(clusters.cell_deals))
    dense = np.zeros((315, 30))
    dense[clusters.cell_deals, clusters.cell_subjects] = values
    assert clusters.scatter(values) == approx(dense.T @ dense)


def played(scores, tables, **options):
    return SimulatedBots(scores, **options).player(np.random.default_rng(1))(tables)


def test_a_noisy_pair_counts_for_less_in_a_league_but_not_in_its_grades():
    # All three are equal. Luck explains nearly all between bots 1 and 2, and little where bot 0 plays.
    random, gaps = np.random.default_rng(1), []
    quiet, noisy = (SimulatedBots([0.5] * 3, luck_known=known).player(random) for known in (0.97, 0.3))
    for _ in range(25):
        results = joined([quiet([(1, 2)] * 80), noisy([(0, 1), (0, 2)] * 80)], range(3))
        tables = (rate_league(results, "adjusted", anchor=0, graded=graded) for graded in (None, range(3)))
        gaps.append([by_bot(table)[1].mu - by_bot(table)[2].mu for table in tables])
    weighted, alike = np.mean(np.square(gaps), axis=0)
    assert weighted < 0.6 * alike


@pytest.mark.slow
def test_equal_bots_are_seldom_settled_however_long_they_are_watched():
    assert watched_errors(WATCHED["2 equal bots, luck 90%"], leagues=60)["wrong settled"] <= 0.05


@pytest.mark.slow
def test_an_equal_version_is_seldom_called_stronger():
    shares = verdicts(VERDICTS["equal, luck 90%"], trials=100)
    assert shares["stronger"] <= 0.05
    assert shares["even"] >= 0.9


@pytest.mark.slow
def test_fifty_equal_versions_show_no_progress():
    errors, stronger, _ = equal_versions(50, 0.9, np.random.default_rng(1))
    assert abs(errors[-10:].mean() - errors[:10].mean()) < 1
    assert stronger <= 0.05


@pytest.mark.parametrize(("ranks", "score"), [((1, 2), 1), ((2, 1), 0), ((1, 1), 0.5)])
def test_the_benchmarks_copy_of_online_trueskill_agrees_with_the_package(ranks, score):
    model = trueskill.TrueSkill(tau=TAU, draw_probability=0.0001)
    rated = model.rate([[model.create_rating(27, 3)], [model.create_rating(24, 5)]], ranks)
    mu, variance = online_update(np.array([[27.0], [24.0]]), np.array([[9.0], [25.0]]), np.array([score]))
    assert np.hstack([mu, variance**0.5]) == approx(np.array([tuple(r) for (r,) in rated]), abs=1e-3)
