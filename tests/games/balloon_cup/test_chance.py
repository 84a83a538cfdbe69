"""Matches of one deal share their luck, and each draw is fair all the same."""

from collections import Counter
from itertools import islice, permutations

from tests.games.balloon_cup.positions import cards, cubes, events_of
from tests.games.playing import at_random, positions, rules_of
from tourney.engine.chance import DealRng
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.games.balloon_cup.rules.chance import next_card, next_cube
from tourney.games.balloon_cup.rules.pieces import without


def early_draws(deal, seed):
    state = BALLOON_CUP.start(rules_of(BALLOON_CUP), 2)
    list(islice(positions(state, DealRng(1, "balloon-cup", deal), at_random(seed)), 80))
    drawn = [event for event in events_of(state) if event.HasField("drew_card")]
    return [[event.drew_card for event in drawn if event.seat == seat][:13] for seat in (0, 1)]


def test_a_seat_draws_the_same_cards_whatever_is_played():
    assert early_draws(deal=0, seed=1) == early_draws(deal=0, seed=2) != early_draws(deal=1, seed=1)


def test_every_order_of_a_deck_is_as_likely_when_the_seats_take_turns():
    pack, orders = cards("r1 y5 b7 e13"), Counter()
    for deal in range(2400):
        luck, drawn = DealRng(1, "balloon-cup", deal), b""
        for seat in (0, 1, 1, 0):
            drawn += bytes([next_card(luck, without(pack, drawn), 1, seat)])
        orders[tuple(drawn)] += 1
    # With 23 degrees of freedom, chi-squared passes 57 once in 10,000 times.
    assert sum((orders[order] - 100) ** 2 / 100 for order in permutations(pack)) < 57


def test_bags_that_differ_by_a_cube_mostly_give_the_same_colour():
    luck, one, other = DealRng(1, "balloon-cup", 0), cubes("rrrrrryyyyygggbbe"), cubes("rrrrrryyyygggbbe")
    assert sum(next_cube(luck, one, 2, n) == next_cube(luck, other, 2, n) for n in range(200)) > 170
