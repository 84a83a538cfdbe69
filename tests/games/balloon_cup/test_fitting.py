"""The script that fits the value function."""

import numpy as np
import pytest

from tourney.games.balloon_cup.value import features, network

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def script():
    import scripts.fit_balloon_cup.fitting

    return scripts.fit_balloon_cup


@pytest.fixture(scope="module")
def lessons(script):
    generator, networks, self_play = np.random.default_rng(0), network.load(), script.self_play
    variants = script.fitting.VARIANTS
    matches = [match for name, options, _ in variants for match in self_play.new_matches(name, options, 4)]
    steps = list(self_play.play(matches, self_play.best_play(networks.blind, 0.2, generator), generator))
    return self_play.joined(list(self_play.lessons_of(matches, steps, networks.open, 0.8, generator)))


def test_the_lessons_agree_with_the_stored_networks(script):
    generator, networks, self_play = np.random.default_rng(1), network.load(), script.self_play
    matches = self_play.new_matches("balloon-cup", {}, 30)
    steps = list(self_play.play(matches, self_play.best_play(networks.blind, 0, generator), generator))
    both = self_play.lessons_of(matches, steps, networks.open, 0.8, generator)
    for weights, (rows, wins, tile_wins) in zip(networks, both, strict=True):
        layers, known = network.forward(weights, features.features_of(rows)), ~np.isnan(tile_wins)
        assert np.corrcoef(layers.win_chance, wins)[0, 1] > 0.8
        assert np.corrcoef(layers.outlooks[0].T[known], tile_wins[known])[0, 1] > 0.4


def test_it_follows_the_true_gradient(script, lessons):
    rows, wins, tile_wins = (column[::200] for column in lessons)
    described, generator = features.features_of(rows), np.random.default_rng(0)
    first = script.learning.first_weights(script.fitting.BLIND_SHAPE, generator)
    weights = {name: array.astype(float) for name, array in first.items()}

    def loss(weights):
        layers = network.forward(weights, described)
        pairs = (layers.win_chance, wins), (layers.outlooks[0], tile_wins.T)
        of_match, of_tiles = (-np.nansum(y * np.log(p) + (1.0 - y) * np.log(1 - p)) for p, y in pairs)
        return of_match + script.learning.TILE_LOSS * of_tiles

    for name, slope in script.learning.gradients(weights, described, wins, tile_wins).items():
        nudge = generator.normal(0, 1e-7, slope.shape)
        rise = loss(weights | {name: weights[name] + nudge}) - loss(weights)
        assert rise == pytest.approx((slope * nudge).sum(), rel=1e-2)


def test_a_resumed_fit_ends_with_the_same_weights(script, tmp_path):
    whole, few = script.fitting.Fit.begin(), [("balloon-cup", {}, 30)]
    whole.play_round(few)
    whole.save(tmp_path / "fit")
    resumed = script.fitting.Fit.load(tmp_path / "fit")
    before = resumed.open.weights["win"].copy()
    for fit in (whole, resumed):
        fit.play_round(few)
    assert not np.array_equal(before, resumed.open.weights["win"])
    np.testing.assert_equal(whole.open.weights, resumed.open.weights)
    np.testing.assert_equal(whole.blind.weights, resumed.blind.weights)
