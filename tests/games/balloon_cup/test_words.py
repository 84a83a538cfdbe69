from tests.games.balloon_cup.positions import (
    cards,
    events_of,
    mountain,
    place,
    plain,
    play,
    position,
    story,
    view_of,
)
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.games.balloon_cup.rules.moves import DECLINE, Claim, Trade
from tourney.games.balloon_cup.rules.pieces import GREEN, GREY, RED

NAMES = ("ann", "bob")


def features(state):
    return set().union(*map(BALLOON_CUP.features, events_of(state)))


def test_a_scoring():
    state = position(mountain("be", "b13", "b7 e7"), hands=("", "e1"), held=("", "ee"), seat=1)
    assert story(play(state, place("e1", 2, 0), RED, GREEN, *cards("b1"))) == (
        "bob places grey 1 on ann's side of tile 2. "
        "bob wins the mountain, tied at 14, by placing the last card, and takes 1 blue and 1 grey cube. "
        "Tile 2 flips to a plain. bob takes the grey trophy. "
        "Tile 2 gets a red cube. Tile 2 gets a green cube. bob draws blue 1."
    )
    assert not features(state)


def test_an_exchange():
    state = play(position(plain("e")), tuple(cards("r8")), *cards("b1"))
    seven = "red 1, red 2, red 3, red 4, red 5, red 6, red 7"
    assert story(state) == (
        f"ann cannot place, shows {seven} and red 8, and discards red 8. "
        f"ann draws blue 1. ann still cannot place, and shows {seven} and blue 1."
    )
    assert features(state) == {"exchange"}


def test_a_trade_and_a_pass():
    state = position(plain("r", "", "r13"), hands=("r1", ""), held=("rrrrr", ""), trophies=("r", ""))
    play(play(play(state, place("r1", 1, 0)), Trade(RED, GREY)), DECLINE)
    assert story(state).endswith("ann trades 3 red cubes for a grey one from the bag. ann passes.")
    assert features(state) == {"trade"}


def test_a_claim():
    state = position(
        plain("e", "", "e4"), hands=("e1", ""), held=("rrre", ""), trophies=("r", ""), trade="wild"
    )
    play(play(state, place("e1", 1, 0)), Claim(GREY, (RED,)))
    assert story(state).endswith("ann claims grey with the help of 3 red cubes. ann takes the grey trophy.")
    assert features(state) == {"claim"}


def test_the_other_seat_sees_only_that_a_card_was_drawn():
    state = play(position(plain("e"), hands=("e1", "")), place("e1", 1, 0), *cards("b1"))
    seen = [BALLOON_CUP.as_seen(BALLOON_CUP.events(state), seat)[1] for seat in (0, 1)]
    assert [BALLOON_CUP.describe_events([event], NAMES) for event in seen] == [
        "ann draws blue 1.",
        "ann draws a card.",
    ]


def test_a_move_is_an_imperative():
    view = view_of(position(plain("e"), hands=("", "e1"), seat=1))
    assert [BALLOON_CUP.describe_move(move, 1) for move in view.legal_moves] == [
        "place grey 1 on the opponent's side of tile 1",
        "place grey 1 on your own side of tile 1",
    ]
