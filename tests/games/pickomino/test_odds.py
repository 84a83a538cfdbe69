from functools import cache
from random import Random

import pytest

from tests.games.pickomino.positions import dice, position, view_of
from tourney.engine.base import CHANCE
from tourney.sdk import odds


@pytest.mark.parametrize(
    ("least", "chance"),
    [
        (21, 0.8930267372),
        (24, 0.7483733339),
        (27, 0.5247594468),
        (30, 0.2637895195),
        (33, 0.0867752159),
        (36, 0.0156781452),
    ],
)
def test_the_chance_of_at_least(least, chance):
    assert odds.expected(lambda total: total >= least) == pytest.approx(chance, abs=1e-9)


@pytest.mark.parametrize(("wanted", "chance"), [(21, 0.4395967896), (24, 0.3750601884)])
def test_the_chance_of_exactly(wanted, chance):
    assert odds.expected(lambda total: total == wanted) == pytest.approx(chance, abs=1e-9)


def test_the_worms_of_a_first_turn():
    by_total = odds.expected(lambda total: odds.worms_on(min(total, 36)) if total >= 21 else 0)
    by_view = sum(
        chance * max(odds.move_values(view_of(opening(roll)), lambda take: take.worms))
        for roll, chance in position().outcomes()
    )
    assert by_total == pytest.approx(1.6447296740, abs=1e-9)
    assert by_view == pytest.approx(1.6447296740, abs=1e-9)


def opening(roll):
    state = position()
    state.resolve(roll)
    return state


def test_rolling_on_from_kept_dice():
    assert odds.expected(lambda total: 6, failure=-6, kept=dice("5555544")) == pytest.approx(1 - 5)
    assert odds.expected(lambda total: total, kept=[6] * 8) == 40
    assert odds.expected(lambda total: total, failure=-1, kept=[5] * 8) == -1


@pytest.mark.parametrize("rules", [{}, {"any_lower_tile": True, "optional_steal": True}])
def test_move_values_agree_with_a_search_through_the_engine(rules):
    random = Random(0)
    worth = {tile: random.uniform(-2, 3) for tile in range(21, 37)}
    table = {"stacks": [[22], [23, 27], [25]], "active": 2, **rules}

    def payoff(take):
        assert take.from_seat == {22: 0, 27: 1}.get(take.tile)
        assert take.worms == odds.worms_on(take.tile)
        return worth[take.tile]

    def after_move(state, move):
        state = state.copy()
        state.play(move)
        return rolling(state.kept) if state.kept else worth.get(move.tile, -0.5)

    @cache
    def rolling(kept):
        mean = 0
        for roll, chance in position(kept).outcomes():
            state = position(kept, roll, **table)
            failed = state.to_move == CHANCE
            mean += chance * (
                -0.5 if failed else max(after_move(state, move) for move in state.legal_moves())
            )
        return mean

    state = position("W44", "235WW", **table)
    searched = [after_move(state, move) for move in state.legal_moves()]
    assert odds.move_values(view_of(state), payoff, failure=-0.5) == pytest.approx(searched, abs=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: odds.expected(float, kept=[0]), "faces from 1 to 6"),
        (lambda: odds.expected(float, kept="WW"), "faces from 1 to 6"),
        (lambda: odds.expected(float, kept=[1] * 9), "at most 8"),
        (lambda: odds.expected(float, failure=float("-inf")), "finite number, not -inf"),
        (lambda: odds.move_values(view_of(position()), lambda take: float("nan")), "finite number, not nan"),
        (lambda: odds.worms_on(0), "no tile 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
