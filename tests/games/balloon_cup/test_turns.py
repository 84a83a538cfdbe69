"""Placing, scoring, exchanging, and the games that would never end."""

from collections import Counter
from random import Random

import pytest

from tests.games.balloon_cup.laws import check_pieces
from tests.games.balloon_cup.positions import (
    cards,
    cubes,
    events_of,
    mountain,
    place,
    plain,
    play,
    position,
    story,
    view_of,
)
from tests.games.playing import rules_of
from tourney.engine.base import CHANCE, OVER
from tourney.engine.state import Placings
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.games.balloon_cup.codec import read_cards
from tourney.games.balloon_cup.rules.pieces import BLUE, COLOUR, COLOURS, GREY, RED, TROPHY_COST
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, TURN
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN, PLAIN, Tile


def test_the_set_up():
    state = BALLOON_CUP.start(rules_of(BALLOON_CUP), 2)
    assert Counter(state.bag) == Counter(state.deck.translate(COLOUR))
    assert [state.bag.count(colour) for colour in COLOURS] == [13, 11, 9, 7, 5]
    while state.to_move == CHANCE:
        state.resolve(state.draw_at_random(Random(1)))
    view = view_of(state)
    assert (view.seat, len(view.hand), view.deck_size, len(view.bag)) == (0, 8, 29, 35)
    assert [(len(tile.cubes), tile.terrain) for tile in view.tiles] == list(
        enumerate([PLAIN, MOUNTAIN] * 2, 1)
    )
    assert [trophy.cost for trophy in view.open_trophies] == [7, 6, 5, 4, 3]


def test_a_side_takes_one_card_for_each_cube_of_its_colour():
    state = position(plain("e"), plain("bbe", "b1 b3", "e1"), hands=("b5 e4", ""))
    assert state.legal_moves() == [place("b5", 3, 1), place("e4", 1, 0), place("e4", 1, 1), place("e4", 3, 0)]


def test_a_player_must_place_even_where_it_helps_the_opponent_and_is_asked_all_the_same():
    state = position(mountain("e", "e1"), hands=("e13", ""))
    assert (state.to_move, state.legal_moves()) == (0, [place("e13", 1, 1)])


def test_the_turn_alternates_and_the_placer_draws():
    state = play(position(plain("e"), hands=("e1", "")), place("e1", 1, 0), *cards("b7"))
    assert state.to_move == 1
    assert cards("b7")[0] in state.hands[0]
    check_pieces(state)


@pytest.mark.parametrize(("tile", "winner", "flipped"), [(mountain, 0, PLAIN), (plain, 1, MOUNTAIN)])
def test_the_higher_sum_wins_a_mountain_and_the_lower_a_plain(tile, winner, flipped):
    state = position(tile("be", "b9", "b1 e10"), hands=("e4", ""))
    play(state, place("e4", 2, 0), RED, GREY)
    assert (state.cubes[winner], state.cubes[1 - winner]) == (cubes("be"), b"")
    assert (state.tiles[1].terrain, state.tiles[1].cubes) == (flipped, cubes("re"))
    assert sorted(state.discards) == sorted(cards("b9 e4 b1 e10"))
    check_pieces(state)


def test_on_equal_sums_the_last_to_place_wins_whichever_side_got_the_card():
    state = position(mountain("be", "b13", "b7 e7"), hands=("", "e1"), seat=1)
    play(state, place("e1", 2, 0))
    assert list(events_of(state)[1].won_tile.totals) == [14, 14]
    assert (state.cubes, state.to_move) == ([b"", cubes("be")], 0)


def test_the_loser_of_a_tile_moves_next_even_after_moving():
    state = play(position(mountain("e", "e1"), hands=("e13", "")), place("e13", 1, 1))
    assert (state.cubes[1], state.to_move) == (cubes("e"), 0)


def test_a_tile_that_the_bag_cannot_fill_leaves_and_the_others_go_on():
    four = plain("bbee", "b1 b3 e1 e4", "b5 b7 e7")
    state = position(plain("b"), mountain("bb"), plain("bbb"), four, hands=("e10", "b9"), bag="ryg")
    play(state, place("e10", 4, 1))
    assert [len(tile.cubes) for tile in state.tiles] == [1, 2, 3, 0]
    assert state.bag == cubes("ryg")
    assert {move.tile for move in state.legal_moves()} == {1, 2, 3}
    assert "The bag cannot fill tile 4, which leaves the game." in story(state)


def test_a_bag_with_just_enough_cubes_fills_the_tile():
    state = position(plain("be", "b1", "b3 e4"), hands=("e1", ""), bag="ry")
    assert play(state, place("e1", 2, 0)).tiles[1].cubes == cubes("ry")


def test_the_winner_takes_every_trophy_and_keeps_the_change():
    state = position(plain("bbe", "b1 b3", "b5 b7 e4"), hands=("e1", ""), held=("bbbee", ""))
    play(state, place("e1", 3, 0))
    assert (state.trophies[0], state.cubes[0]) == (bytes([GREY, BLUE]), cubes("b"))
    check_pieces(state)


def test_trophies_go_cheapest_first_and_the_third_wins_at_once():
    state = position(plain("be", "b1", "b3 e4"), hands=("e1", ""), held=("bbbee", ""), trophies=("ry", "g"))
    play(state, place("e1", 2, 0))
    assert (state.to_move, state.trophies[0], state.cubes[0]) == (OVER, cubes("rye"), cubes("bbbb"))
    assert state.placings() == Placings(ranks=(1, 2), scores=(3, 1), stalled=False)


def test_a_player_who_cannot_place_may_discard_any_four_cards_or_fewer():
    state = position(plain("e"))
    assert Counter(map(len, state.legal_moves())) == {0: 1, 1: 8, 2: 28, 3: 56, 4: 70}
    listed = [tuple(read_cards(move.exchange.cards)) for move in view_of(state).legal_moves]
    assert listed == state.legal_moves()


def test_a_card_from_an_exchange_must_be_placed_as_a_second_move():
    state = play(position(plain("e")), tuple(cards("r1 r2")), *cards("e4 b1"))
    assert (state.to_move, state.phase) == (0, AFTER_EXCHANGE)
    assert state.legal_moves() == [place("e4", 1, 0), place("e4", 1, 1)]
    other = view_of(state, 1)
    assert read_cards(other.players[0].shown) == cards("r3 r4 r5 r6 r7 r8")
    assert read_cards(other.discards) == cards("r1 r2")


def test_a_hand_that_still_fits_nowhere_is_shown_and_the_turn_ends():
    state = play(position(plain("e")), tuple(cards("r1")), *cards("b1"))
    assert (state.to_move, state.phase, state.idle_turns) == (1, TURN, 1)
    assert read_cards(view_of(state).players[0].shown) == cards("r2 r3 r4 r5 r6 r7 r8 b1")


def test_a_shown_card_is_known_until_it_is_played_and_every_sample_holds_it():
    state = play(position(plain("e", "e1"), hands=("", "e4")), ())
    play(state, place("e4", 1, 1), RED)
    play(state, state.legal_moves()[0])
    play(state, place("r1", 1, 1))
    assert state.shown[0] == cards("r2 r3 r4 r5 r6 r7 r8")
    assert state.to_move == 1
    guesses = [BALLOON_CUP.sample(view_of(state), Random(seed)).hands[0] for seed in range(20)]
    assert all(set(state.shown[0]) < set(hand) for hand in guesses)
    assert len(set(map(tuple, guesses))) > 5


def test_a_deck_that_runs_out_in_an_exchange_is_replaced_by_the_discards_with_those_four():
    state = position(plain("e"), deck="b1 b3")
    four = cards("r1 r2 r3 r4")
    play(state, tuple(four), *cards("b1 b3"), *four[:2])
    assert set(four[2:]) < set(state.deck)
    assert state.discards == b""
    check_pieces(state)


def test_the_discards_stay_until_a_card_must_be_drawn():
    state = play(position(plain("e"), hands=("e1", "e4"), deck="b1"), place("e1", 1, 0))
    assert (view_of(state).deck_size, len(state.discards)) == (0, 28)


def jammed():
    tile = mountain("reee", "e1 e4 e7 r1", "e10 e13")
    return play(position(tile, hands=("r2", ""), held=("yy", "gg")), place("r2", 4, 1), *cards("r3"))


def test_when_no_card_off_the_table_fits_the_table_is_cleared_and_all_tiles_return():
    state = jammed()
    assert sum("jam" in BALLOON_CUP.features(event) for event in events_of(state)) == 1
    assert [(len(tile.cubes), tile.sides) for tile in state.tiles] == [(n, (b"", b"")) for n in (1, 2, 3, 4)]
    assert [tile.terrain for tile in state.tiles] == [PLAIN, MOUNTAIN, PLAIN, MOUNTAIN]
    assert (state.to_move, len(state.discards)) == (1, 7)
    check_pieces(state)


def test_a_card_that_fits_is_no_jam_wherever_it_is():
    tile = plain("e", "e1")
    assert position(tile, deck="b1").events == position(tile).events == []


def test_only_the_refill_after_a_jam_stops_a_colour_one_short_of_its_trophy():
    state = jammed()  # Chance took red whenever it could.
    assert b"".join(tile.cubes for tile in state.tiles) == cubes("r" * (TROPHY_COST[RED] - 1) + "yyyy")
    state.unfilled, state.tiles[0] = (1,), Tile(1, PLAIN)
    state.tiles[3] = mountain("rrrr")
    assert state.is_possible(RED)


def test_tiles_that_the_refill_after_a_jam_cannot_fill_leave():
    tile = mountain("reee", "e1 e4 e7 r1", "e10 e13")
    state = play(position(tile, hands=("r2", ""), bag="eey"), place("r2", 4, 1))
    assert [tile.cubes for tile in state.tiles] == [cubes("r"), cubes("ye"), b"", b""]
    assert state.bag == cubes("eeee")


@pytest.mark.parametrize(
    ("held", "trophies", "ranks"),
    [(("rr", ""), ("", "b"), (2, 1)), (("rr", "y"), ("g", "b"), (1, 2)), (("r", "y"), ("", ""), (1, 1))],
)
def test_forty_turns_with_no_card_placed_stall_the_match(held, trophies, ranks):
    state = position(plain("e"), held=held, trophies=trophies)
    for turn in range(40):
        assert state.to_move == turn % 2
        play(state, ())
    assert state.to_move == OVER
    assert state.placings() == Placings(ranks, tuple(map(len, trophies)), stalled=True)


def test_a_placed_card_starts_the_count_of_idle_turns_afresh():
    state = play(position(plain("e"), hands=("", "e1")), ())
    assert state.idle_turns == 1
    assert play(state, place("e1", 1, 0)).idle_turns == 0
