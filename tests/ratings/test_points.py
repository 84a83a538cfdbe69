"""Ratings and verdicts by points, on simulated matches."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from benchmarks.leagues import rotations
from benchmarks.points import Gamblers, duel_errors, league_errors, table_errors
from tourney.model import PointRange
from tourney.ratings import Comparison, Results, history, rate, rate_league
from tourney.ratings.disagreement import disagreement_in


def results_with(tables, points_of, point_range):
    """Results in which `points_of` gives the points by match and seat, for the bots that sat there."""
    bots, deals = rotations(tables)
    points = points_of(bots).astype(float)
    ranks = 1 + (points[:, None, :] > points[:, :, None]).sum(axis=2)
    results = Results.of(bots, ranks, deals, players=bots.shape[1], entrants=tuple(np.unique(bots).tolist()))
    return replace(results, points=points, point_range=point_range)


def gamble(deals, seed=0, **keys):
    return Gamblers(**keys).player(np.random.default_rng(seed))([(0, 1)] * deals)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_round_robin_gives_the_plain_means_in_their_order(players):
    random = np.random.default_rng(players)
    tables = list(combinations(range(4), players)) * 5
    results = results_with(tables, lambda bots: random.integers(0, 30, bots.shape), PointRange(0, 50))
    ratings = rate(results)
    means = [results.points[results.bots == row.bot].mean() for row in ratings.rows]
    assert [row.points.value for row in ratings.rows] == pytest.approx(means)
    assert means == sorted(means, reverse=True) and not ratings.predicted
    assert history(results)[-1].mu == {row.bot: row.points for row in ratings.rows}


def test_the_bot_with_most_points_is_first_though_it_wins_no_match():
    # The prisoner's dilemma: two bots that answer in kind, and one that always cheats.
    pay = np.array([[0, 30, 9], [30, 0, 9], [14, 14, 0]])
    results = results_with([(0, 1), (0, 2), (1, 2)] * 200, lambda b: pay[b, b[:, ::-1]], PointRange(0, 50))
    ratings = rate(results)
    assert [(row.bot, row.rank, row.wins) for row in ratings.rows] == [(0, 1, 0), (1, 1, 0), (2, 3, 800)]
    assert ratings.gaps[-1].state == "settled"
    assert {(met.bot, met.opponent): met.points for met in ratings.head_to_head}[2, 0] == 14
    assert rate(results, graded=range(3)).rows[0].score.value == pytest.approx(19.5 / 50)

    by_wins = replace(results, point_range=None)
    assert disagreement_in(by_wins, rate(by_wins))[1:] == pytest.approx((2, 19.5, 14))


def test_easy_opponents_give_no_better_place_in_a_league():
    skill = np.array([0, 3, 4, 5])
    tables = [(0, 1)] * 300 + [(1, 2), (2, 3)] * 100
    results = results_with(tables, lambda b: skill[b] - skill[b[:, ::-1]], PointRange(-10, 10))
    ratings = rate_league(results, "trueskill", anchor=0)
    assert [row.bot for row in ratings.rows] == [3, 2, 1, 0] and ratings.predicted
    assert [row.points.value for row in ratings.rows] == pytest.approx([8 / 3, 4 / 3, 0, -4])


def test_a_verdict_goes_by_points_and_one_by_wins_says_that_they_disagree():
    results = gamble(2000, stack=10, stack_chance=0.15, edge=-0.7)
    verdict = Comparison(0, 1, points=results.point_range).add(results).verdict
    assert verdict.verdict == "second" and verdict.score > 0.5 and verdict.points_favour is None
    assert verdict.points == pytest.approx(
        results[: verdict.matches].points[results.bots[: verdict.matches] == 0].mean()
    )
    assert verdict.points_low <= -0.7 <= verdict.points_high < 0
    assert verdict.lead == pytest.approx(2 * verdict.points)

    level = results_with([(0, 1)] * 500, lambda b: np.array([[3, -3]]) * (1 + b[:, :1]), None)
    verdict = Comparison(0, 1).add(level).verdict
    assert (verdict.verdict, verdict.points_favour, verdict.points) == ("even", "second", None)


def test_a_verdict_is_the_same_however_the_matches_are_cut():
    results = gamble(300, stack=5, stack_chance=0.05, edge=0.6)
    piecewise = Comparison(0, 1, points=results.point_range)
    for row in range(0, len(results), 6):
        assert piecewise.add(results[row : row + 6]).verdict.matches
    assert piecewise.has_ended
    assert piecewise.verdict == Comparison(0, 1, points=results.point_range).add(results).verdict


def test_points_that_only_say_who_won_give_the_verdict_of_wins():
    results = gamble(20_000, stack=1, stack_chance=0)
    by_wins = Comparison(0, 1).add(results).verdict
    by_points = Comparison(0, 1, points=results.point_range).add(results).verdict
    assert (by_points.verdict, by_points.matches) == ("even", by_wins.matches)
    assert by_points.lead_margin == pytest.approx(4 * by_wins.margin)
    unrated = replace(results, point_range=None)
    assert disagreement_in(unrated, rate(unrated)) is None


def test_the_margin_follows_the_spread_and_not_the_declared_range():
    results = replace(gamble(20_000, stack=1, stack_chance=0), entrants=(0, 1))
    wide = PointRange(-10, 10)
    verdict = Comparison(0, 1, points=wide).add(results).verdict
    assert (verdict.verdict, verdict.lead_margin) == ("even", pytest.approx(0.08))
    assert rate_league(replace(results, point_range=wide), "trueskill", anchor=0).gaps[0].state == "even"
    assert (
        rate_league(replace(results[:2000], point_range=wide), "trueskill", anchor=0).gaps[0].state == "open"
    )


def test_bots_that_never_finish_a_match_share_the_least_points():
    results = results_with([(0, 1)] * 10, lambda bots: 4 * bots - 2, PointRange(-2, 2))
    faulted = results.bots == 0
    faulted[0] = ~faulted[0]
    rows = rate(replace(results, faulted=faulted)).rows
    assert [(row.rank, row.points.value) for row in rows] == [(1, -2), (1, -2)]


@pytest.mark.slow
def test_error_rates_hold_where_a_rare_match_outweighs_hundreds():
    bots = Gamblers(100, 1 / 200)
    for deals in (20, 200):
        found = table_errors(bots, deals, 150)
        assert found["holds"] >= 0.94 and found["settled"] <= 0.06
    found = duel_errors(bots, 40, most_deals=4000)
    assert found["first"] + found["second"] <= 0.05
    assert league_errors(Gamblers(10, 1 / 20), 2)["wrong settled"] == 0
