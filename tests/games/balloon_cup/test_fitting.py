"""The script that fits the value function. Compiling it takes most of a minute."""

import numpy as np
import pytest

from tourney.game._engine import CHANCE, OVER
from tourney.games.balloon_cup.codec import read_rules
from tourney.games.balloon_cup.rules.moves import Place
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.value import features, network
from tourney.games.balloon_cup.value.prospects import blind_prospects
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def script():
    import scripts.fit_balloon_cup.fitting

    return scripts.fit_balloon_cup


@pytest.fixture(scope="module")
def lessons(script):
    generator, networks, self_play = np.random.default_rng(0), network.load(), script.self_play
    each = [
        self_play.new_matches(name, options, 4, generator) for name, options, _ in script.fitting.VARIANTS
    ]
    matches = np.concatenate(each, dtype=each[0].dtype)
    steps = list(self_play.play(matches, self_play.best_play(networks.blind, 0.2, generator)))
    return self_play.joined(list(self_play.lessons_of(matches, steps, networks.open, 0.8, generator)))


@pytest.mark.parametrize("variant", range(6))
def test_the_compiled_rows_are_the_judges(script, variant):
    from tourney.games.balloon_cup.compiled import rules

    name, options, _ = script.fitting.VARIANTS[variant]
    generator, only = np.random.default_rng(variant), np.zeros(1, np.int64)
    matches = script.self_play.new_matches(name, options, 1, generator)
    state = State(read_rules(script.self_play.rules_of(name, options)))
    rows, prospects = np.empty(200, ROW), np.empty(200, script.compiled_rows.PROSPECT)
    actions = np.empty(200, np.int64)
    while state.to_move != OVER:
        script.compiled_rows.write_open_rows(matches, only, rows, actions)
        assert rows[0].tobytes() == row_of(state, next_to_place(state))
        if state.to_move == CHANCE:
            outcome = rules.draw(matches[0])
            rules.resolve(matches[0], outcome)
            state.resolve(outcome + 1 if state.unfilled else EVERY_CARD[outcome])
            continue
        legal = actions[: rules.legal_actions(matches[0], actions)].tolist()
        weighed = script.compiled_rows.write_prospects(matches, only, rows, prospects)[-1]
        ours = {legal.index(prospects[place]["action"]): rows[place].tobytes() for place in range(weighed)}
        for move, _, row in blind_prospects(state):
            if row and move in ours and isinstance(state.legal_moves()[move], Place):
                assert ours[move] == row
        move = generator.integers(len(legal))
        rules.move(matches[0], legal[move])
        state.play(state.legal_moves()[move])


def test_the_compiled_features_are_the_judges(script, lessons):
    both = script.compiled_features.features_of(lessons.rows), features.features_of(lessons.rows)
    for compiled, plain in zip(*both, strict=True):
        np.testing.assert_allclose(compiled, plain, atol=1e-5)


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
