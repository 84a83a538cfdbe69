"""The value function. The law suite checks that its luck has a mean of zero."""

from random import Random

import numpy as np
import pytest

from tests.games.balloon_cup.positions import cards, mountain, place, plain, position, view_of
from tests.games.variants import VARIANTS
from tourney.engine.base import CHANCE
from tourney.games.balloon_cup import BALLOON_CUP, codec
from tourney.games.balloon_cup.rules.moves import Placement, Trade
from tourney.games.balloon_cup.rules.pieces import GREY, RED
from tourney.games.balloon_cup.value.prospects import prospects
from tourney.games.balloon_cup.value.rows import ROW, for_next_to_place, next_to_place, row_of

JUDGE = BALLOON_CUP.load_judge()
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


def test_the_last_card_of_an_exchange_is_judged_with_the_pass_that_may_follow():
    state = position(plain("e"))
    state.play(state.legal_moves()[1])
    lucks, chances = [], []
    for card, _ in state.outcomes():
        after = state.copy()
        after.resolve(card)
        lucks.append(JUDGE.luck(state, card)[0])
        chances.append(JUDGE.win_chances(after)[0])
    assert [luck - lucks[0] for luck in lucks] == pytest.approx(
        [each - chances[0] for each in chances], abs=1e-5
    )


def luck_before(state, card, move):
    after = state.copy()
    after.resolve(card)
    [luck] = JUDGE.lucks([(state, card), (after, move)])
    return luck[0]


def test_a_card_is_not_lucky_if_the_other_seat_takes_its_place_first():
    tiles = mountain("e", "e4"), plain("bb")
    state = position(*tiles, hands=("b7", "b5 e13"), held=("ee", "ee"), trophies=("ry", "gb"))
    state.play(place("b7", 2, 0))
    [winner] = cards("e1")
    assert luck_before(state, winner, place("b5", 2, 1)) > 0.05
    assert luck_before(state, winner, place("e13", 1, 1)) == 0


@pytest.mark.parametrize("variant", OURS, ids=str)
def test_luck_has_a_mean_of_zero_whatever_the_other_seat_places_next(variant):
    states = [state for state in variant.snapshots(40) if state.to_move == CHANCE and not state.unfilled]
    states = [state for state in states if state.drawer() != next_to_place(state)]
    tried = 0
    for state in reversed(states):
        after = state.copy()
        after.resolve(state.outcomes()[0][0])
        if tried < 2 and after.to_move >= 0 and isinstance(move := after.legal_moves()[0], Placement):
            lucks = [luck_before(state, card, move) * probability for card, probability in state.outcomes()]
            assert sum(lucks) == pytest.approx(0, abs=1e-6)
            tried += any(lucks)
    assert tried


@pytest.mark.parametrize("variant", OURS, ids=str)
def test_the_shortcuts_agree_with_playing_the_move_or_taking_the_draw(variant):
    for state in variant.snapshots(30):
        if state.to_move != CHANCE:
            for viewer in (None, state.seat):
                for move, seat, row in prospects(state, viewer, look_further=False):
                    after = state.copy()
                    after.play(state.legal_moves()[move])
                    whose = next_to_place(after) if viewer is None else viewer
                    assert row is None or (seat, row) == (whose, row_of(after, whose))
        elif state.unfilled and not state.after_jam:
            afters = [state.copy() for _ in state.outcomes()]
            for after, (outcome, _) in zip(afters, state.outcomes(), strict=True):
                after.resolve(outcome)
            (first, _), (last, _) = state.outcomes()[0], state.outcomes()[-1]
            gap = JUDGE.win_chances(afters[0])[0] - JUDGE.win_chances(afters[-1])[0]
            assert JUDGE.luck(state, first)[0] - JUDGE.luck(state, last)[0] == pytest.approx(gap, abs=1e-4)


@pytest.mark.parametrize("variant", OURS, ids=str)
def test_a_choice_is_judged_alike_whatever_the_other_seat_holds(variant):
    states = [state for state in variant.snapshots(30) if state.to_move >= 0]
    guesses = [codec.sample(view_of(state), Random(0)) for state in states]
    assert JUDGE.choice_values(states) == JUDGE.choice_values(guesses)
    pairs = zip(states, guesses, strict=True)
    assert any(JUDGE.move_values(state) != JUDGE.move_values(guess) for state, guess in pairs)


@pytest.mark.parametrize("variant", OURS, ids=str)
def test_a_row_of_either_seat_turns_into_that_of_the_seat_that_places_next(variant):
    states = list(variant.snapshots(30))
    wanted = b"".join(row_of(state, next_to_place(state)) for state in states)
    for seat in (0, 1):
        rows = np.frombuffer(b"".join(row_of(state, seat) for state in states), ROW)
        assert for_next_to_place(rows)[0].tobytes() == wanted


@pytest.mark.slow
def test_a_review_finds_nearly_every_cost_that_guesses_for_all_moves_give():
    states = [state for variant in OURS for state in variant.snapshots(30) if state.to_move >= 0]
    played = [Random(place).randrange(len(state.legal_moves())) for place, state in enumerate(states)]
    whole, screened = JUDGE.choice_values(states), JUDGE.choice_values(states, played)
    missed = []
    for move, exact, rough in zip(played, whole, screened, strict=True):
        for valued in (move, rough.index(max(rough))):
            assert rough[valued] == pytest.approx(exact[valued], abs=1e-5)
        missed.append(max(exact) - max(rough))
    assert np.mean(missed) < 0.001


def test_a_choice_is_judged_on_the_cards_that_the_other_seat_has_shown():
    tiles = mountain("e"), plain("bb")
    state = position(*tiles, hands=("e4 b7", "e1 e13"), held=("ee", "ee"), trophies=("ry", "g"))
    shown = state.copy()
    shown.shown[1] = bytes(shown.hands[1])
    risky = state.legal_moves().index(place("e4", 1, 1))
    unknown, known = (of_moves[risky] for of_moves in JUDGE.choice_values([state, shown]))
    assert known < unknown
