"""Small runs of benchmarks/coverage.py, with bounds that allow for their size."""

import numpy as np
import pytest
from pytest import approx
from scipy import special

from benchmarks.coverage import round_robin_coverage, twin_coverage
from benchmarks.simulated import Pair, RoundRobin
from tourney.ratings import normal, rate


@pytest.mark.slow
@pytest.mark.parametrize(
    "field", [RoundRobin(6, 2, 40, cut_short=7), RoundRobin(5, 4, 30)], ids=["two", "four"]
)
def test_intervals_hold_the_truth_95_times_in_100(field):
    coverage = round_robin_coverage(field, runs=200)
    assert all(0.93 <= coverage[figure] <= 0.97 for figure in ("mu", "score", "adjusted"))
    assert coverage["first seat"] >= 0.92


def test_intervals_hold_for_twins_that_seldom_differ():
    assert min(twin_coverage(Pair(0.51, decisive=0.02), deals=50, runs=100).values()) >= 0.95


def test_many_equal_bots_show_no_cycles():
    ratings = rate(RoundRobin(60, 2, 30, spread=0, bot_luck=0).play(np.random.default_rng(1)))
    assert ratings.cycles == ()


def test_distributions_agree_with_scipy():
    x = np.array([-1000, -40, -25.01, -24.99, -3, 0, 2, 30])
    assert normal.hazard(x) == approx(np.sqrt(2 / np.pi) / special.erfcx(-x / np.sqrt(2)), rel=1e-8)
    freedom = np.array([4, 7.5, 30, 1e6])
    assert normal.t_from_z(normal.Z_95, freedom) == approx(special.stdtrit(freedom, 0.975), rel=0.005)
    assert normal.z_from_t(normal.t_from_z(normal.Z_95, freedom), freedom) == approx(normal.Z_95)
