"""The option `trade`."""

from tests.games.balloon_cup.laws import check_pieces
from tests.games.balloon_cup.positions import cards, cubes, place, plain, play, position, view_of
from tourney.engine.base import OVER
from tourney.games.balloon_cup import PINATA
from tourney.games.balloon_cup.rules.moves import DECLINE, Claim, Trade
from tourney.games.balloon_cup.rules.pieces import BLUE, GREEN, GREY, RED, YELLOW
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, LOSER_CLAIM, TRADE, TURN, WINNER_CLAIM


def after_seat_0_wins(colour, *outcomes, **setting):
    state = position(plain(colour, "", f"{colour}13"), hands=(f"{colour}1", ""), **setting)
    return play(state, place(f"{colour}1", 1, 0), *outcomes)


def test_a_trade_that_completes_a_trophy_takes_it_and_the_turn_goes_on():
    state = position(plain("b"), hands=("b1", ""), held=("rrree", ""), trophies=("", "r"), bag="e")
    assert state.legal_moves() == [place("b1", 1, 0), place("b1", 1, 1), Trade(RED, GREY)]
    play(state, Trade(RED, GREY))
    assert (state.trophies[0], state.cubes[0], state.bag) == (cubes("e"), b"", cubes("rrr"))
    assert (state.to_move, state.legal_moves()) == (0, [place("b1", 1, 0), place("b1", 1, 1)])


def test_a_trade_gives_three_spare_cubes_of_one_colour_for_an_open_colour_in_the_bag():
    state = position(plain("b"), held=("rrryyggg", ""), trophies=("y", "r"), bag="ryge")
    assert state.legal_moves()[163:] == [Trade(RED, GREEN), Trade(RED, GREY)]
    assert [move.WhichOneof("action") for move in view_of(state).legal_moves[162:]] == [
        "exchange",
        *["trade"] * 2,
    ]


def test_a_trade_can_win_the_match():
    state = position(plain("b"), held=("rrree", ""), trophies=("ry", ""))
    assert play(state, Trade(RED, GREY)).to_move == OVER


def test_a_trade_after_an_exchange_leaves_the_card_to_be_placed():
    state = play(position(plain("b"), held=("rrr", ""), trophies=("r", "")), tuple(cards("r1")), *cards("b1"))
    play(state, Trade(RED, GREY))
    assert (state.phase, state.legal_moves()) == (AFTER_EXCHANGE, [place("b1", 1, 0), place("b1", 1, 1)])


def test_the_winner_of_a_tile_is_asked_until_it_cannot_trade():
    state = after_seat_0_wins("r", BLUE, held=("rrrrr", ""), trophies=("r", ""), bag="bee")
    for _ in range(2):
        assert (state.to_move, state.phase, state.legal_moves()) == (0, TRADE, [Trade(RED, GREY), DECLINE])
        assert len(state.hands[0]) == 8
        play(state, Trade(RED, GREY))
    assert (state.to_move, state.phase) == (1, TURN)


def test_the_winner_of_a_tile_may_pass():
    state = play(after_seat_0_wins("r", held=("rr", ""), trophies=("r", "")), DECLINE)
    assert (state.to_move, state.phase, state.cubes[0]) == (1, TURN, cubes("rrr"))


def test_pinata_has_no_trading():
    state = after_seat_0_wins("r", held=("rrree", ""), trophies=("r", ""), game=PINATA)
    assert (state.to_move, state.phase) == (1, TURN)


def test_a_claim_takes_all_its_cubes_out_of_the_game():
    state = after_seat_0_wins("g", held=("gggyyy", ""), trophies=("", "y"), trade="wild")
    assert (state.phase, state.legal_moves()) == (WINNER_CLAIM, [Claim(GREEN, (YELLOW,)), DECLINE])
    bag = state.bag
    play(state, Claim(GREEN, (YELLOW,)))
    assert (state.trophies[0], state.cubes[0], state.bag) == (cubes("g"), b"", bag)
    assert (state.to_move, state.phase) == (1, TURN)
    check_pieces(state)


def test_each_distinct_way_to_pay_is_one_claim_and_needs_no_cube_of_the_colour():
    state = after_seat_0_wins("b", held=("rrrrrryyyb", ""), trophies=("y", "r"), trade="wild")
    assert state.legal_moves() == [
        Claim(BLUE, (RED, RED)),
        Claim(BLUE, (RED, YELLOW)),
        Claim(GREY, (RED, RED, YELLOW)),
        DECLINE,
    ]


def test_nothing_is_claimed_or_traded_on_a_turn():
    state = position(plain("b"), hands=("b1", ""), held=("rrree", ""), trophies=("r", ""), trade="wild")
    assert state.legal_moves() == [place("b1", 1, 0), place("b1", 1, 1)]


def race_of_claims():
    """Seat 0 wins a tile, takes green and claims blue. Then seat 1, which owns red, is asked."""
    state = after_seat_0_wins(
        "g", RED, held=("yyyrrrggggbbbee", "eebbbgggyyyyy"), trophies=("", "r"), trade="wild"
    )
    play(state, Claim(BLUE, (RED,)))
    assert (state.trophies[0], state.to_move, state.phase) == (cubes("gb"), 1, LOSER_CLAIM)
    return state


def test_the_loser_who_claims_grey_first_then_claims_yellow_and_wins():
    state = play(race_of_claims(), Claim(GREY, (GREEN,)))
    play(state, Claim(YELLOW, (BLUE,)))
    assert (state.to_move, state.placings().ranks) == (OVER, (2, 1))


def test_the_loser_who_claims_yellow_first_hands_the_winner_grey():
    state = play(race_of_claims(), Claim(YELLOW, (BLUE,)))
    play(state, Claim(GREY, (YELLOW,)))
    assert (state.to_move, state.placings().ranks) == (OVER, (1, 2))


def test_the_winner_is_asked_again_after_a_pass_if_the_loser_claims():
    state = after_seat_0_wins("g", held=("gggrrr", "rrree"), trophies=("r", ""), trade="wild")
    play(play(state, DECLINE), Claim(GREY, (RED,)))
    assert (state.to_move, state.phase) == (0, WINNER_CLAIM)


def test_the_claims_end_when_the_loser_passes():
    state = after_seat_0_wins("g", held=("gggrrr", "rrree"), trophies=("r", ""), trade="wild")
    play(play(state, DECLINE), DECLINE)
    assert (state.to_move, state.phase) == (1, TURN)
