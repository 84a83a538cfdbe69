import math

import numpy as np
import pytest
from pytest import approx

from benchmarks.sequential import OUTCOMES, PAIRS, duels, gsprts, log_likelihood
from benchmarks.simulated import Pair
from tourney._errors import InputError
from tourney.ratings import Estimate, Evidence, SequentialTest


def deals(pair, count=20_000):
    return pair.deal_scores(np.random.default_rng(1), count)


def evidence(scores, **options):
    test = SequentialTest(**options)
    test.add(scores)
    return test.evidence


def test_before_any_deal_nothing_is_known():
    assert evidence([]) == Evidence("undecided", 0, Estimate(0.5, 0, 1), approx(0), approx(0), approx(0))


def test_a_verdict_agrees_with_its_interval_and_with_the_other_bots_view():
    scores = deals(Pair(0.56, 0.4))
    first, second = evidence(scores), evidence(1 - scores)
    assert (first.finding, second.finding) == ("first", "second")
    assert first.deals == second.deals
    assert 0.5 < first.score.low < 0.56 < first.score.high
    assert first.score.low == approx(1 - second.score.high)
    assert first.score.value == approx(scores[: first.deals].mean())
    assert first.for_first == second.for_second == 1

    before = evidence(scores[: first.deals - 1])
    assert before.finding == "undecided"
    assert before.score.low < 0.5
    assert before.for_second < 0.8 < before.for_first < 1


def test_identical_bots_are_soon_even():
    result = evidence([0.5] * 1000)
    assert (result.finding, result.for_even) == ("even", 1)
    assert 0.48 < result.score.low < 0.5 < result.score.high < 0.52
    # No valid test can be quicker: a bot that wins 4% of the deals outright could have been unlucky so far.
    fewest = math.log(0.025) / math.log(0.96)
    assert fewest < result.deals < 1.5 * fewest


def test_batches_and_deals_after_the_verdict_change_nothing():
    pair = PAIRS["adjusted twins (4%), 52%"]
    scores = pair.adjusted(deals(pair, 1000), np.random.default_rng(2))
    for size in (1, 7, 300):
        test = SequentialTest()
        for start in range(0, len(scores), size):
            test.add(scores[start : start + size])
        assert test.evidence == evidence(scores)
        assert test.finding != "undecided"


def test_a_wider_margin_or_a_higher_error_rate_ends_sooner():
    scores = deals(Pair(0.5, 0.4))
    assert evidence(scores, margin=0.06).deals < evidence(scores).deals / 3
    assert evidence(scores, error=0.2).deals < evidence(scores, error=0.001).deals


def test_scores_beyond_0_and_1_count_in_full():
    # Clipped to [0, 1], their mean would be 0.6.
    result = evidence([0.75, 0.75, -0.5, 0.75, 0.75] * 10_000)
    assert result.finding == "even"
    assert result.score.value == approx(0.5, abs=1e-3)


def test_a_wild_score_breaks_nothing():
    result = evidence([0.5] * 100 + [-2.0, 3.0] + [0.5] * 100)
    assert np.isfinite([*result.score, result.for_first, result.for_second, result.for_even]).all()
    assert result.score.low <= 0.5 <= result.score.high


@pytest.mark.parametrize(
    "name", ["52%", "twins (2%), 51%", "twins (4%), 52%", "adjusted, equal", "adjusted, 95%"]
)
def test_error_rates_hold(name):
    tally = duels(PAIRS[name], runs=200)
    assert tally.wrong <= 0.07
    assert tally.coverage >= 0.93


def test_less_noise_needs_fewer_matches():
    raw, adjusted, twins = (
        duels(PAIRS[name], 40).matches for name in ("52%", "adjusted, 52%", "twins (4%), 52%")
    )
    assert raw > 2 * adjusted > 4 * twins


def test_a_clear_difference_is_found_sooner_than_by_the_gsprt():
    assert duels(PAIRS["65%"], 20).matches < min(tally.matches for tally in gsprts(PAIRS["65%"], 20))


def test_the_benchmarks_gsprt_is_near_its_normal_approximation():
    counts = np.array([[332.0], [433], [498], [333], [334]])
    squares = [(counts * (OUTCOMES - mean) ** 2).sum() for mean in (0.5, 0.51)]
    expected = counts.sum() / 2 * math.log(squares[0] / squares[1])
    assert log_likelihood(counts, 0.51) - log_likelihood(counts, 0.5) == approx(expected, rel=0.02)


@pytest.mark.parametrize("option", ["margin", "error"])
@pytest.mark.parametrize("value", [0, 0.5, -1, math.nan])
def test_bad_options_are_refused(option, value):
    with pytest.raises(InputError, match=f"The {option}.* above 0 and below 0.5"):
        SequentialTest(**{option: value})


def test_a_score_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        SequentialTest().add([0.5, math.nan])
