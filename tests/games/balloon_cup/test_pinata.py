"""Where Piñata differs."""

import pytest

from tests.games.balloon_cup.positions import (
    cards,
    events_of,
    mountain,
    place,
    plain,
    play,
    position,
    view_of,
)
from tests.games.playing import rules_of
from tourney.games.balloon_cup import PINATA
from tourney.games.balloon_cup.rules.pieces import COLOURED_CARDS


def pinata(*tiles, **setting):
    return position(*tiles, game=PINATA, **setting)


def test_nine_wild_cards_join_the_deck():
    assert PINATA.start(rules_of(PINATA), 2).deck == COLOURED_CARDS + cards("w1 w2 w4 w6 w7 w8 w10 w12 w13")
    assert PINATA.start(rules_of(PINATA, {"wild_values": (9, 3, 9)}), 2).deck[45:] == cards("w3 w9 w9")


@pytest.mark.parametrize("sides", [("b13", "b7 e7"), ("b7 e7", "b13")])
def test_a_player_whose_only_card_would_tie_the_tile_exchanges(sides):
    assert pinata(mountain("be", *sides), hands=("e1", "")).legal_moves()[0] == ()


def test_only_the_last_card_may_not_tie():
    state = pinata(mountain("be", "", "b7"), hands=("e7", ""))
    assert state.legal_moves() == [place("e7", 2, 0)]


def test_a_card_that_would_tie_does_not_keep_the_opponents_sides_closed():
    state = pinata(plain("e", "e4"), mountain("be", "b13", "b7 e7"), hands=("e1", ""))
    assert state.legal_moves() == [place("e1", 1, 1)]


def test_a_card_that_would_tie_does_not_prevent_a_jam():
    four, wilds = mountain("eeee", "e1 e7 e13 w1", "e4 w4 w4"), (1, 4, 4, 10)
    assert not events_of(pinata(four, plain("e", "w10"), wild_values=(*wilds, 11)))
    assert events_of(pinata(four, plain("e", "w10"), wild_values=wilds))[0].HasField("jammed")


def test_a_wild_card_stands_for_whichever_colour_its_side_ends_up_lacking():
    state = pinata(plain("be"), hands=("w2", "b1 e1"), placement="free")
    play(state, place("w2", 2, 0), *cards("e4"))
    assert {place("b1", 2, 0), place("e1", 2, 0)} < set(state.legal_moves())
    play(state, place("b1", 2, 0))
    assert state.legal_moves() == [place("e4", 2, 1)]


def test_equal_wild_cards_give_each_move_once():
    state = pinata(plain("e"), hands=("w7 w7", ""), wild_values=(7, 7))
    assert state.legal_moves() == [place("w7", 1, 0)]
    stuck = pinata(plain("e", "e7"), hands=("w7 w7", ""), wild_values=(7, 7))
    assert len(view_of(stuck).legal_moves) == len(set(stuck.legal_moves())) == 1 + 7 + 22 + 41 + 50


@pytest.mark.parametrize(
    ("placement", "moves"),
    [
        ("own-first", [("b3", 2, 0)]),
        ("full-side", [("b3", 2, 0), ("e4", 1, 1)]),
        ("free", [("b3", 2, 0), ("b3", 2, 1), ("e4", 1, 1)]),
    ],
)
def test_when_the_opponents_side_is_open(placement, moves):
    state = pinata(plain("e", "e1"), mountain("bb"), hands=("b3 e4", ""), placement=placement)
    assert state.legal_moves() == [place(*move) for move in moves]


def test_own_first_opens_the_opponents_sides_where_full_side_does_not():
    tile = mountain("be", "", "e1")
    assert pinata(tile, hands=("", "e4"), seat=1).legal_moves() == [place("e4", 2, 0)]
    assert pinata(tile, hands=("", "e4"), seat=1, placement="full-side").legal_moves()[0] == ()
