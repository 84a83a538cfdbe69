"""The three methods against known answers and other implementations."""

import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
import trueskill
import trueskillthroughtime
from pytest import approx

from tests.ratings.records import at_random, by_bot, matches, paired_deals, record
from tourney.ratings import rate, trueskill_fit
from tourney.ratings.online import Online
from tourney.ratings.outcomes import Outcomes

# From the test cases of Moserware's Skills.
SINGLE_MATCHES = {
    (1, 2): [(29.396, 7.171), (20.604, 7.171)],
    (1, 1): [(25, 6.458), (25, 6.458)],
    (1, 2, 3): [(31.675, 6.656), (25, 6.208), (18.325, 6.656)],
    (1, 2, 3, 4): [(33.207, 6.348), (27.401, 5.787), (22.599, 5.787), (16.793, 6.348)],
    (1, 2, 3, 4, 5): [(34.363, 6.136), (29.058, 5.536), (25, 5.420), (20.942, 5.536), (15.637, 6.136)],
}


def after_one_match(ranks, mu=25.0, sigma=25 / 3):
    outcomes = Outcomes.of(np.arange(len(ranks))[None], np.array([ranks]))
    fit = trueskill_fit.fit(outcomes, 0.1, mu, np.hypot(sigma, 25 / 300))
    return np.stack([fit.mu, fit.sigma], axis=1)


def figures(ratings):
    return np.array([(rating.mu, rating.sigma) for rating in ratings])


def table_figures(results, method="trueskill"):
    return figures(sorted(rate(results, method).rows, key=lambda row: row.bot))


@pytest.mark.parametrize(("ranks", "known"), SINGLE_MATCHES.items())
def test_known_answers_for_one_match(ranks, known):
    assert after_one_match(ranks) == approx(np.array(known), abs=1e-3)
    assert table_figures(matches((range(len(ranks)), ranks, 1)), "online") == approx(
        np.array(known), abs=1e-3
    )


@pytest.mark.parametrize("players", range(2, 8))
def test_one_match_between_unequal_bots_agrees_with_the_package(players):
    random = np.random.default_rng(players)
    mu, sigma, ranks = (
        random.normal(25, 5, players),
        random.uniform(1, 8, players),
        random.permutation(players),
    )
    teams = [(trueskill.Rating(*pair),) for pair in zip(mu, sigma, strict=True)]
    expected = figures(rating for (rating,) in trueskill.rate(teams, list(ranks)))
    assert after_one_match(ranks, mu, sigma) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("ranks", [(1, 1, 1), (1, 1, 3), (1, 2, 2, 4), (1, 1, 3, 3, 3)])
def test_ties_give_the_packages_mean_over_every_order_of_the_list(ranks):
    mu = np.linspace(22, 28, len(ranks))
    orders = [order for order in permutations(range(len(ranks))) if tuple(ranks[i] for i in order) == ranks]
    expected = np.zeros((len(ranks), 2))
    for order in orders:
        rated = trueskill.rate([(trueskill.Rating(mu[bot]),) for bot in order], ranks)
        expected[list(order)] += figures(rating for (rating,) in rated) / len(orders)
    assert after_one_match(ranks, mu) == approx(expected, abs=0.02)


def test_bots_that_tie_get_the_same_rating_and_rank():
    rows = rate(matches(((3, 0, 2, 1), (1, 1, 1, 4), 5))).rows
    assert [row.rank for row in rows] == [1, 1, 1, 4]
    assert figures(rows[1:3]) == approx(figures([rows[0]] * 2), abs=1e-7)


def test_known_answer_for_a_whole_record():
    expected = np.array([(25.371, 0.371), (24.629, 0.371)])
    assert table_figures(matches(*record(220, 180))) == approx(expected, abs=1e-3)


@pytest.mark.parametrize(("players", "ties"), [(2, False), (2, True), (4, False), (7, False)])
def test_a_whole_record_agrees_with_trueskill_through_time(players, ties):
    results = at_random(players, bots=players + 2, players=players, count=40 // players, ties=ties)
    # The oracle mixes up three or more teams unless they are listed best first.
    placed = np.take_along_axis(results.bots, results.ranks.argsort(axis=1), axis=1)
    oracle = trueskillthroughtime.History(
        [[[str(bot)] for bot in bots] for bots in placed],
        (-np.sort(results.ranks, axis=1)).tolist(),
        times=[0] * len(results),
        mu=25,
        sigma=25 / 3,
        beta=25 / 6,
        gamma=0,
        p_draw=trueskill_fit.tie_share(Outcomes.of(results.bots, results.ranks)),
    )
    oracle.batches[0].convergence(epsilon=5e-5, iterations=300)
    expected = figures(oracle.batches[0].posterior(str(bot)) for bot in range(players + 2))
    assert table_figures(results) == approx(expected, abs=2e-3)


@pytest.fixture
def rounds(monkeypatch):
    """Grows by one item for each round of the order-free fit."""
    solve, calls = np.linalg.solve, []
    monkeypatch.setattr(np.linalg, "solve", lambda *system: calls.append(None) or solve(*system))
    return calls


@pytest.mark.parametrize(("bots", "players", "repeats"), [(20, 2, 1000), (100, 4, 1), (30, 7, 1)])
def test_large_fields_converge_in_few_rounds(rounds, bots, players, repeats):
    results = at_random(1, bots, players, 2000, ties=True)
    outcomes = Outcomes.of(results.bots, results.ranks)
    outcomes.counts[:] *= repeats
    assert trueskill_fit.fit(outcomes).mu.mean() == approx(25)
    assert len(rounds) < 25


@pytest.mark.parametrize(
    "counts",
    [
        {(0, 1): 1e6},
        {(bot, bot + 1): 1e5 for bot in range(20)} | {(20, 0): 1},
        {(0, 1, 4): 49563, (0, 2, 3): 34796, (2, 3, 4): 437},
        {(0, 1, 3, 4, 6, 7, 9): 233498, (0, 1, 3, 5, 7, 8, 10): 28810, (0, 2, 3, 4, 6, 8, 10): 161},
    ],
)
def test_one_sided_records_converge(rounds, counts):
    tables = np.array(sorted(counts))
    outcomes = Outcomes.of(tables, np.indices(tables.shape)[1])
    outcomes.counts[:] = [counts[table] for table in sorted(counts)]
    fit = trueskill_fit.fit(outcomes)
    assert len(rounds) < 150
    assert fit.mu.argmax() == 0
    assert np.abs(fit.mu - 25).max() < 300


def test_online_is_the_package_in_match_order():
    results = at_random(1, bots=4, players=3, count=30, ties=True)
    expected = [trueskill.Rating()] * 4
    for bots, ranks in zip(results.bots, results.ranks.tolist(), strict=True):
        for bot, (rating,) in zip(
            bots, trueskill.rate([(expected[bot],) for bot in bots], ranks), strict=True
        ):
            expected[bot] = rating
    assert table_figures(results, "online") == approx(figures(expected))


def test_online_survives_an_upset_that_the_package_does_not():
    weak, strong = trueskill.Rating(-200, 1), trueskill.Rating(200, 1)
    with pytest.raises(FloatingPointError):
        trueskill.rate_1vs1(weak, strong)
    winner, loser = Online().after_match([weak, strong], [1, 2])
    # So far out, each moves by its share of the variance times the whole gap.
    assert winner.mu - weak.mu == approx(strong.mu - loser.mu) == approx(11, abs=0.1)


def test_only_online_is_fooled_by_a_late_streak():
    results = matches(*record(110, 90))
    assert rate(results).rows[0].bot == 0
    top = rate(results, "online").rows[0]
    assert top.bot == 1
    assert top.mu_low < 25 < top.mu <= top.mu_high
    assert top.better_than_next < 0.5


# From the tests of fastchess.
@pytest.mark.parametrize(
    ("counts", "elo", "error"),
    [((34, 54, 63, 64, 75), 55.58, 27.65), ((332, 433, 498, 333, 334), -8.64, 10.33)],
)
def test_bradley_terry_gives_the_elo_of_fastchess(counts, elo, error):
    rows = by_bot(rate(paired_deals(counts), "bradley-terry"))
    assert rows[0].mu - rows[1].mu == approx(elo, abs=0.05)
    assert rows[0].mu == approx(-rows[1].mu)
    # Each of two bots is half the gap from the mean, so its whole interval is one side of the gap's.
    assert rows[0].mu_high - rows[0].mu_low == approx(error, rel=0.01)


def test_bradley_terry_finds_known_odds_at_larger_tables():
    # Neighbours win 10 to 5 and the ends 12 to 3, so each step doubles the odds.
    counts = {(1, 2, 3): 8000, (2, 1, 3): 2000, (1, 3, 2): 2000, (3, 2, 1): 3000}
    results = matches(*(((0, 1, 2), ranks, count) for ranks, count in counts.items()))
    step = 400 * np.log10(2)
    assert table_figures(results, "bradley-terry")[:, 0] == approx([step, 0, -step], abs=0.05)


@pytest.mark.parametrize("method", ["bradley-terry", "online"])
def test_the_trueskill_package_is_imported_only_for_its_method_and_without_a_warning(method, tmp_path):
    program = f"""
import sys
from tourney.ratings import Results, rate
sys.pycache_prefix = {str(tmp_path)!r}  # Python warns only when it compiles.
rate(Results.of([[0, 1]], [[1, 2]], [0], players=2), {method!r})
print("trueskill" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-Walways", "-c", program], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (str(method == "online"), "")
