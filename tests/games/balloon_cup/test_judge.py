"""The value function. The law suite checks that its luck has a mean of zero."""

from random import Random

import numpy as np
import pytest

from scripts import fit_balloon_cup as fitting
from tests.games.balloon_cup.positions import cards, mountain, place, plain, position
from tests.games.variants import VARIANTS
from tourney.game._engine import CHANCE
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.games.balloon_cup.rules.moves import Trade
from tourney.games.balloon_cup.rules.pieces import GREY, RED
from tourney.games.balloon_cup.value.features import features_of
from tourney.games.balloon_cup.value.judge import prospects
from tourney.games.balloon_cup.value.network import forward
from tourney.games.balloon_cup.value.rows import next_to_place, row_of

JUDGE = BALLOON_CUP.judge()
OURS = [variant for variant in VARIANTS if variant.game.field == "balloon_cup"]


def values(state):
    return dict(zip(state.legal_moves(), JUDGE.move_values(state), strict=True))


def test_a_move_that_ends_the_match_has_an_exact_value():
    state = position(mountain("e", "e7"), hands=("e1 e13", ""), held=("ee", "ee"), trophies=("ry", "gb"))
    assert values(state) == {place("e1", 1, 1): 1, place("e13", 1, 1): 0}


def test_a_trade_is_worth_the_best_move_that_can_follow_it():
    state = position(plain("e", "e4"), hands=("e7", ""), held=("rrre", ""), trophies=("ry", ""))
    assert values(state)[Trade(RED, GREY)] == 1


def test_trophies_and_cubes_raise_the_chance_to_win():
    tiles, hands = (plain("b"), mountain("eb")), ("b1 e4", "b13 e10")
    behind, even, ahead = (
        JUDGE.win_chances(position(*tiles, hands=hands, held=held, trophies=trophies))[0]
        for held, trophies in [(("", "yyy"), ("", "rg")), (("", ""), ("", "")), (("yyy", ""), ("rg", ""))]
    )
    assert behind < 0.2 < even < 0.8 < ahead


def test_drawing_the_card_that_wins_the_match_is_lucky():
    state = position(
        mountain("e", "e4"), plain("bb"), hands=("b7", "b5"), held=("ee", "ee"), trophies=("ry", "g")
    )
    state.play(place("b7", 2, 0))
    lucky, dull = (JUDGE.luck(state, card) for card in cards("e1 g7"))
    assert lucky[0] == -lucky[1] > max(0, dull[0])


@pytest.mark.parametrize("variant", OURS, ids=str)
def test_the_shortcuts_agree_with_playing_the_move_or_taking_the_draw(variant):
    for state in variant.snapshots(30):
        if state.to_move != CHANCE:
            for move, seat, row in prospects(state, look_further=False):
                after = state.copy()
                after.play(state.legal_moves()[move])
                assert row is None or (seat, row) == (next_to_place(after), row_of(after, seat))
        elif state.unfilled and not state.after_jam:
            afters = [state.copy() for _ in state.outcomes()]
            for after, (outcome, _) in zip(afters, state.outcomes(), strict=True):
                after.resolve(outcome)
            (first, _), (last, _) = state.outcomes()[0], state.outcomes()[-1]
            gap = JUDGE.win_chances(afters[0])[0] - JUDGE.win_chances(afters[-1])[0]
            assert JUDGE.luck(state, first)[0] - JUDGE.luck(state, last)[0] == pytest.approx(gap, abs=1e-4)


def test_the_fitting_script_follows_the_true_gradient():
    match, generator = fitting.Match("pinata", {}), np.random.default_rng(0)
    fitting.self_play(JUDGE, [match], Random(0), exploration=0.1)
    rows, wins, tile_wins = (column[::10] for column in fitting.lessons_of(JUDGE, match, 0.9))
    features = features_of(rows)
    weights = {name: array.astype(float) for name, array in fitting.first_weights(generator).items()}

    def loss(weights):
        layers = forward(weights, features)
        pairs = (layers.win_chance, wins), (layers.outlooks[..., 0], tile_wins)
        of_match, of_tiles = (-np.nansum(y * np.log(p) + (1 - y) * np.log(1 - p)) for p, y in pairs)
        return of_match + fitting.TILE_LOSS * of_tiles

    for name, slope in fitting.gradients(weights, features, wins, tile_wins).items():
        nudge = generator.normal(0, 1e-7, slope.shape)
        rise = loss(weights | {name: weights[name] + nudge}) - loss(weights)
        assert rise == pytest.approx((slope * nudge).sum(), rel=1e-2)
