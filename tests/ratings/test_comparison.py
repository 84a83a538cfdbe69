"""The comparison of two bots, and the rule for when luck pays."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from pytest import approx

from benchmarks.leagues import SimulatedBots
from tourney.ratings import Comparison, Results, SequentialTest, Verdict, luck_pays, luck_saving


def played(scores, tables, **options):
    return SimulatedBots(scores, **options).player(np.random.default_rng(1))(tables)


def verdict_on(results, first=0, second=1):
    return Comparison(first, second).add(results).verdict


def rotations(ranks_of_first):
    """Both seatings of a deal for each two ranks."""
    bots = np.tile([[0, 1], [1, 0]], (len(ranks_of_first) // 2, 1))
    own = np.array(ranks_of_first)[:, None]
    return Results.of(bots, np.where(bots == 0, own, 3 - own), np.arange(len(bots)) // 2, players=2)


@pytest.mark.parametrize("adjusted", [False, True])
def test_the_verdict_is_the_sequential_tests_on_the_deals_that_seated_both(adjusted):
    results = played([0.5, 0.4, 0.6], [(0, 2), (1, 2)] * 300, luck_known=0.9)
    own = (results.bots == 2) & (results.bots == 0).any(axis=1, keepdims=True)
    test = SequentialTest()
    test.add(((results.ranks[own] == 1) - adjusted * results.luck[own]).reshape(-1, 2).mean(axis=1))
    results = results if adjusted else replace(results, luck=None)
    verdict = verdict_on(results, 2, 0)
    assert (verdict.verdict, verdict.matches, verdict.luck_taken_out) == ("first", 2 * test.deals, adjusted)
    assert (verdict.score, verdict.score_low, verdict.score_high) == approx(test.evidence.score)
    assert verdict_on(results, 0, 2).verdict == "second"


@pytest.mark.parametrize("fault_share", [0, 0.1, 1])
@pytest.mark.parametrize("players", [2, 3])
def test_a_duel_and_a_league_get_one_verdict_though_one_reads_by_the_deal(players, fault_share):
    results = played([0.6, 0.45, 0.5], [tuple(range(players))] * 400, players=players, luck_known=0.8)
    unlucky = np.random.default_rng(2).random((len(results), 1)) < fault_share
    results = replace(results, faulted=(results.ranks > 1) & unlucky)
    by_deal = Comparison(0, 1)
    for row in range(0, len(results), players):
        by_deal.add(results[row : row + players])
    whole = verdict_on(results)
    assert whole.has_ended
    assert asdict(by_deal.verdict) == asdict(whole) | {"raw_score": approx(whole.raw_score)}


def test_a_deal_that_lacks_a_rotation_is_left_out():
    results = played([0.5] * 3, [(0, 1, 2)] * 4, players=3)
    assert verdict_on(results[np.delete(np.arange(12), [1, 11])]).matches == 6


def test_a_rotation_is_one_sample_though_each_match_has_its_own_deal():
    shared = played([0.5] * 3, [(0, 1, 2)] * 4, players=3)
    assert verdict_on(replace(shared, deals=np.arange(12))) == verdict_on(shared)


def test_two_broken_bots_get_no_verdict():
    results = rotations([2, 2] + [1, 1] * 50)
    verdict = verdict_on(replace(results, faulted=results.ranks == 2))
    assert (verdict.verdict, verdict.neither_plays, verdict.matches) == ("undecided", True, 12)


@pytest.mark.parametrize(("rank", "finding"), [(1, "first"), (2, "second")])
def test_a_whitewash_ends_within_twenty_matches(rank, finding):
    verdict = verdict_on(rotations([rank] * 100))
    assert (verdict.verdict, verdict.matches) == (finding, 20)


def test_level_deals_are_identical_only_if_points_and_moves_agree_too():
    level = rotations([1, 2] * 10)
    alike = replace(level, points=level.ranks * 1.0, moves=np.ones_like(level.ranks))
    assert verdict_on(alike).identical
    assert not verdict_on(alike[:4]).identical
    assert not verdict_on(replace(alike, moves=level.bots)).identical


@pytest.mark.parametrize(
    ("require", "passing"),
    [(None, "first second even undecided"), ("not-weaker", "first even"), ("stronger", "first")],
)
def test_what_meets_a_requirement(require, passing):
    findings = ["first", "second", "even", "undecided"]
    assert [each for each in findings if Verdict(verdict=each).meets(require)] == passing.split()


@pytest.mark.parametrize(("luck_known", "pays"), [(0.95, True), (0.4, False)])
def test_between_quick_bots_only_a_strong_value_function_pays(luck_known, pays):
    saving = luck_saving(played([0.5, 0.5], [(0, 1)] * 300, luck_known=luck_known), 32)
    assert luck_pays(saving) is pays
    assert luck_pays(saving, thinking_us=10_000)


def test_luck_that_shared_deals_cancel_saves_nothing():
    results = rotations([1, 2] * 30 + [1, 1, 2, 2] * 5)
    first_seat_is_dealt_the_win = np.tile([0.45, -0.45], (len(results), 1))
    assert luck_saving(replace(results, luck=first_seat_is_dealt_the_win), 32) == approx(1)


def test_a_rout_tells_nothing_of_what_luck_saves():
    assert luck_saving(played([0.99, 0.01], [(0, 1)] * 100, luck_known=0.9), 32) is None
