"""The view's `deduced`, against a seat that lists every hand that its events allow."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from tests.games.balloon_cup.positions import cards, place, plain, play, position, view_of
from tests.games.variants import Variant
from tourney.games.balloon_cup import BALLOON_CUP, PINATA
from tourney.games.balloon_cup.codec import read_cards, read_move
from tourney.games.balloon_cup.rules.pieces import ONE, joined, without
from tourney.games.balloon_cup.value.prospects import question_of

GAMES = [
    Variant(BALLOON_CUP, 2, {}),
    Variant(PINATA, 2, {}),
    Variant(PINATA, 2, {"wild_values": (1, 7, 7, 7, 13, 13)}),
    Variant(PINATA, 2, {"wild_values": (7,) * 26, "placement": "free"}),
]


MOST_HANDS = 3000


class Counting:
    """Follows one seat's events, and lists every hand that the other seat may hold.

    `hands` is None while they are too many to list. `unseen` is the other hand and the deck together.
    """

    def __init__(self, all_cards, seat):
        self.seat, self.unseen, self.discards = seat, all_cards, b""
        self.tiles = dict.fromkeys((1, 2, 3, 4), b"")
        self.hands, self.just_lost = None, b""

    def see(self, event):
        is_other = event.seat != self.seat
        match event.WhichOneof("what"):
            case "drew_card" if is_other:
                hands = self.hands or ()
                hands = {joined(hand, ONE[card]) for hand in hands for card in without(self.unseen, hand)}
                self.hands, self.just_lost = hands if 0 < len(hands) <= MOST_HANDS else None, b""
            case "drew_card":
                card = read_cards([event.drew_card.card])
                self.unseen = without(self.unseen, card)
                self.hands = self.hands and {
                    h for h in self.hands if h.count(card) <= self.unseen.count(card)
                }
            case "moved" if event.moved.HasField("place"):
                card, tile, _ = read_move(event.moved)
                self.tiles[tile] += ONE[card]
                self.lose(ONE[card] if is_other else b"")
            case "moved" if event.moved.HasField("exchange"):
                self.discards += bytes(read_move(event.moved))
                self.lose(bytes(read_move(event.moved)) if is_other else b"")
            case "showed_hand" if is_other:
                # An exchange shows the hand as it was before the discards.
                self.hands = {without(read_cards(event.showed_hand.cards), self.just_lost)}
            case "won_tile":
                self.clear([event.won_tile.tile])
            case "jammed":
                self.clear(list(self.tiles))
            case "reshuffled":
                self.hands, self.unseen, self.discards = (
                    {self.unseen},
                    joined(self.unseen, self.discards),
                    b"",
                )

    def lose(self, lost):
        self.just_lost, self.unseen = lost, without(self.unseen, lost)
        if self.hands and lost:
            rests = {hand: without(hand, lost) for hand in self.hands}
            self.hands = {rest for hand, rest in rests.items() if len(rest) == len(hand) - len(lost)}
            assert self.hands

    def clear(self, sizes):
        for size in sizes:
            self.discards, self.tiles[size] = self.discards + self.tiles[size], b""

    def in_every_hand(self, deck_size):
        """Return the cards that all possible hands share: exactly, or at least if they are not listed."""
        if self.hands is None and deck_size <= 2:
            decks = combinations(self.unseen, deck_size)
            return "at least", shared({without(self.unseen, deck) for deck in decks})
        return ("exactly", shared(self.hands)) if self.hands else ("at least", b"")


def shared(hands):
    first = next(iter(hands))
    return bytes(card for card in sorted(set(first)) for _ in range(min(hand.count(card) for hand in hands)))


def check_a_match(variant, seed):
    """Return how often `deduced` was compared in full, and told more than the shown cards."""
    state, game, read, compared = variant.start(), variant.game, 0, 0
    counters = [Counting(state.rules.cards, seat) for seat in (0, 1)]
    for _ in variant.positions(seed, state):
        events, read = game.events(state, read), len(state.events)
        for seat, counter in enumerate(counters):
            for event in game.as_seen(events, seat):
                counter.see(event)
            view = game.view(state, seat)
            deduced, (how, counted) = read_cards(view.deduced), counter.in_every_hand(view.deck_size)
            assert deduced == counted if how == "exactly" else Counter(deduced) >= Counter(counted)
            assert Counter(deduced) <= Counter(state.hands[1 - seat])
            compared += how == "exactly" and len(deduced) > len(view.players[1 - seat].shown)
    return compared


@pytest.mark.parametrize("variant", GAMES, ids=["balloon-cup", "pinata", "some twins", "26 twins"])
@pytest.mark.parametrize(
    "seeds", [[0], pytest.param(range(1, 6), marks=pytest.mark.slow)], ids=["one", "more"]
)
def test_deduced_is_what_every_possible_hand_holds(variant, seeds):
    assert sum(check_a_match(variant, seed) for seed in seeds) > 5


@pytest.mark.parametrize("variant", GAMES, ids=["balloon-cup", "pinata", "some twins", "26 twins"])
def test_deduced_follows_from_the_seats_events_alone(variant):
    """Counts each card by itself, which needs no list of hands, and so reaches every step of a match."""
    for seed in range(2):
        state, game, read = variant.start(), variant.game, 0
        counter, least = Counting(state.rules.cards, seed), Counter()
        for _ in variant.positions(seed, state):
            events, read = game.events(state, read), len(state.events)
            for event in game.as_seen(events, seed):
                counter.hands = None
                counter.see(event)
                if counter.hands:
                    least = Counter(*counter.hands)
                elif event.moved.WhichOneof("action") in ("place", "exchange"):
                    least -= Counter(counter.just_lost)
            view = game.view(state, seed)
            least |= Counter({card: n - view.deck_size for card, n in Counter(counter.unseen).items()})
            assert Counter(read_cards(view.deduced)) == least


def test_twins_that_the_deck_cannot_hold_are_in_the_other_hand():
    state = position(plain("e"), hands=("e1", "w7 w7"), deck="w7 b1", game=PINATA, wild_values=(7, 7, 7))
    assert read_cards(view_of(state).deduced) == cards("w7")


def test_samples_the_judge_and_the_words_keep_to_what_is_deduced():
    state = position(plain("ee"), hands=("e1 e7", "e4"), deck="")
    hand = bytes(state.hands[1])
    play(play(state, place("e1", 2, 0)), place("e4", 2, 0))
    view, kept = view_of(state), without(hand, cards("e4"))
    assert read_cards(view.deduced) == question_of(state).known == kept
    hands = {bytes(BALLOON_CUP.sample(view, Random(seed)).hands[1]) for seed in range(20)}
    assert {len(without(guess, kept)) for guess in hands} == {1}
    assert len(hands) > 5
    assert "By counting, bob must hold: red" in BALLOON_CUP.describe_view(view, ["ann", "bob"])
