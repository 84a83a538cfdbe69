"""The optimiser and the estimate of effects, on made-up results."""

import numpy as np
import pytest

from tourney.config.ranges import Choice, Span
from tourney.tuning.effects import effects
from tourney.tuning.optimiser import Optimiser, Pair, generation_size

UNIT = Span(0.0, 1.0)


def search(ranges, start, strength, deals, seed=0, noise=0.1, luck=0.0, mismeasured=0.0, result=float):
    """Return the estimate, and the pairs that were played."""
    rng, optimiser, played = np.random.default_rng(seed), Optimiser(ranges, start), []
    while len(played) < deals:
        generation = []
        for first, second in optimiser.ask(generation_size(len(played)), rng):
            lucky, rest, error = rng.normal(0, [luck, noise, mismeasured])
            lead = strength(*first) - strength(*second) + lucky + rest
            generation.append(Pair(first, second, [result(lead)], [lucky + error]))
        optimiser.tell(generation)
        played += generation
    return optimiser.estimate, played


def test_each_kind_of_param_finds_its_best_value():
    def strength(real, rate, depth, flag, style):
        misses = (real + 3) / 10, np.log10(rate / 1e-5) / 6, (depth - 2) / 4
        return -sum(miss**2 for miss in misses) + 0.03 * flag + 0.03 * (style == "e")

    ranges = [Span(-5.0, 5.0), Span(1e-6, 1.0, log=True), Span(1, 5), Span(0, 1), Choice(tuple("abcdef"))]
    (real, rate, *rest), _ = search(ranges, (4.0, 0.5, 5, 0, "a"), strength, 1000)
    assert real == pytest.approx(-3, abs=0.6)
    assert 4e-6 < rate < 2.5e-5
    assert rest == [2, 1, "e"]


@pytest.mark.parametrize(("best", "steepness"), [(0.7, 1), (0.7, 5), (0.03, 1), (1.0, 1)])
def test_clear_results_find_a_narrow_peak(best, steepness):
    def strength(x):
        return min(x - best, steepness * (best - x))

    (found,), _ = search([UNIT], (0.4,), strength, 500, noise=0.01, result=np.sign)
    assert found == pytest.approx(best, abs=0.015)


@pytest.mark.slow
def test_fifty_params_regain_most_of_the_lost_score():
    best = np.linspace(0.1, 0.9, 50)

    def strength(*values):
        return -0.1 * np.sum((values - best)[::2] ** 2)

    estimate, _ = search([UNIT] * 50, (0.5,) * 50, strength, 4000)
    assert strength(*estimate) > strength(*[0.5] * 50) / 4


@pytest.mark.parametrize("noise", [{"luck": 3.0}, {"mismeasured": 3.0}])
def test_luck_is_taken_out_only_as_far_as_it_explains_the_results(noise):
    (found,), _ = search([UNIT], (0.1,), lambda x: -((x - 0.7) ** 2), 200, **noise)
    assert found == pytest.approx(0.7, abs=0.06)


def test_a_param_that_began_at_its_best_has_mattered_too():
    ranges = [UNIT, UNIT, UNIT, Choice(("a", "b"))]
    _, played = search(ranges, (0.5, 0.0, 0.5, "a"), lambda x, y, *_: 0.2 * y - 2 * (x - 0.5) ** 2, 1000)
    found = effects(ranges, played)
    assert [each.mattered for each in found] == [True, True, False, False]
    assert found[1].size == pytest.approx(0.2, abs=0.05)


def test_effects_are_found_among_more_choices_than_one_regression_takes():
    ranges, rng = [UNIT, *[Choice(tuple(range(100)))] * 6], np.random.default_rng(0)
    candidates = [(rng.random(), *rng.integers(100, size=6).tolist()) for _ in range(1200)]
    pairs = zip(candidates[::2], candidates[1::2], strict=True)
    played = [Pair(one, other, [one[0] - other[0] + rng.normal(0, 0.1)], [0.0]) for one, other in pairs]
    assert [each.mattered for each in effects(ranges, played)] == [True] + [False] * 6


@pytest.mark.slow
def test_idle_params_are_rarely_said_to_matter():
    ranges = [UNIT, UNIT, Span(1, 5), Choice(("a", "b", "c"))]
    searches = (search(ranges, (0.5, 0.0, 3, "a"), lambda *_: 0, 300, seed)[1] for seed in range(100))
    assert sum(any(each.mattered for each in effects(ranges, played)) for played in searches) <= 8
