"""Observations and actions mean what docs/pettingzoo.md says, and never change."""

import re
from array import array
from hashlib import sha256
from itertools import combinations
from math import prod
from random import Random

import numpy as np
import pytest

from tests.games.balloon_cup.positions import cards, mountain, plain, position, view_of
from tests.games.playing import rules_of
from tests.games.variants import VARIANTS
from tests.support import ROOT
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.envs import action_of, move_of, observe
from tourney.envs._arrays import highs
from tourney.games.balloon_cup import PINATA
from tourney.games.balloon_cup.codec import encode_move
from tourney.games.balloon_cup.rules.moves import claims
from tourney.games.balloon_cup.rules.pieces import COLOURS, CUBES, TROPHY_COST
from tourney.games.pickomino import PICKOMINO
from tourney.games.pickomino.codec import read_rules
from tourney.games.pickomino.rules.state import Pickomino
from tourney.games.pickomino.rules.table import Table
from tourney.sdk import BalloonCupMove, BalloonCupView, PickominoMove

HEADINGS = {"balloon-cup": "Balloon Cup and Piñata", "pickomino": "Pickomino"}


def section(game):
    return (ROOT / "docs" / "pettingzoo.md").read_text().split(f"### {HEADINGS[game]}\n")[1].split("###")[0]


def documented_parts(game):
    rows = re.findall(r"^\| (\d+) \| `(\w+)` \| ([\d x]+) \| (\d+) \|", section(game), re.MULTILINE)
    return [(int(at), name, tuple(map(int, shape.split("x"))), int(high)) for at, name, shape, high in rows]


def parts_of(game, view):
    """Each part's numbers that are not zero, by their place in it, cut out as the page says."""
    observation, parts = observe(view)["observation"], {}
    for start, name, shape, _ in documented_parts(game):
        part = observation[start : start + prod(shape)].reshape(shape)
        places = map(tuple, np.argwhere(part).tolist())
        parts[name] = {place if place[1:] else place[0]: part[place] for place in places}
    return parts


def legal_actions(view):
    return observe(view)["action_mask"].nonzero()[0].tolist()


def views_of(variant, state):
    return [variant.game.view(state, seat) for seat in range(variant.players)]


def decisions(variant, count):
    """Copies of so many positions in which a seat is asked, spread over a random match."""
    states = [state.copy() for state in variant.positions(0) if state.to_move != CHANCE]
    return states[:: max(1, len(states) // count)]


@pytest.mark.parametrize("game", HEADINGS)
def test_the_page_gives_the_true_layout(game):
    arrays, start, layout = games.get(game).arrays(), 0, []
    for part in arrays.parts:
        layout.append((start, part.name, part.shape, part.high))
        start += prod(part.shape)
    assert documented_parts(game) == layout
    assert f"has {start} numbers" in section(game)
    assert f"are {arrays.action_count} actions" in section(game)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_legal_move_is_one_action_and_nothing_hidden_shows(variant):
    arrays = variant.game.arrays()
    high = highs(arrays)
    for state in decisions(variant, 12):
        for view in views_of(variant, state):
            observation, mask = observe(view).values()
            assert observation.tolist() == array(arrays.typecode, arrays.numbers(state, view.seat)).tolist()
            assert ((observation >= 0) & (observation <= high)).all()
            assert mask.sum() == (len(state.legal_moves()) if view.seat == state.to_move else 0)
        view = views_of(variant, state)[state.to_move]
        for move in view.legal_moves[:: 1 + len(view.legal_moves) // 3]:
            assert move_of(view, action_of(view, move)) == move
        other_world = views_of(variant, variant.game.sample(view, Random(1)))[view.seat]
        assert np.array_equal(observe(other_world)["observation"], observe(view)["observation"])


@pytest.mark.parametrize(
    ("game", "digest"),
    [("balloon-cup", "9baee7f55e01230a"), ("pinata", "6099447ee50aaf2a"), ("pickomino", "2ea1fe652235d0e7")],
)
def test_the_arrays_never_change(game, digest):
    seen = sha256()
    for variant in [variant for variant in VARIANTS if variant.game.name == game][:3]:
        for state in decisions(variant, 30):
            view = views_of(variant, state)[state.to_move]
            numbers = observe(view)["observation"].astype(int).tolist()
            seen.update(repr((numbers, variant.game.arrays().actions(state))).encode())
    assert seen.hexdigest()[:16] == digest


def pickomino_view(roll, seat=1, **options):
    """Seat 1 of three has kept three worms and two 2s."""
    rules = read_rules(rules_of(PICKOMINO, options))
    table = Table(rules, stacks=((29,), (24, 33), ()), grill=(21, 23, 30), turned=(36,))
    state = Pickomino(table, active=1, turns=7, kept=bytes([2, 2, 6, 6, 6]))
    state.resolve(bytes(roll))
    return PICKOMINO.view(state, seat)


def test_a_pickomino_observation():
    assert parts_of("pickomino", pickomino_view([1, 5, 5], seat=2, steal="optional")) == {
        "roll": {0: 1, 4: 2},
        "kept": {1: 2, 5: 3},
        "total": {0: 19},
        "grill": {0: 1, 2: 1, 9: 1},
        "turned": {15: 1},
        "tops": {(1, 8): 1, (2, 12): 1},
        "stacks": {(1, 8): 1, (2, 12): 1, (2, 3): 2},
        "worms": {1: 3, 2: 5},
        "seated": {0: 1, 1: 1, 2: 1},
        "active": {2: 1},
        "turns": {0: 7},
        "rules": {1: 1},
    }


@pytest.mark.parametrize(
    ("options", "lesser_tiles"),
    [
        ({}, {}),
        ({"lower_tile": "any"}, {}),
        ({"steal": "optional"}, {28: 23}),
        ({"steal": "optional", "lower_tile": "any"}, {16: 21, 28: 23}),
    ],
)
def test_pickomino_actions(options, lesser_tiles):
    view = pickomino_view([1, 5, 5], **options)
    tiles = {action: move_of(view, action).tile for action in legal_actions(view)}
    assert tiles == {0: 0, 4: 0, 6: 0, 10: 29} | lesser_tiles


def test_the_last_pickomino_action_passes_over_36_for_35():
    table = Table(read_rules(rules_of(PICKOMINO, {"lower_tile": "any"})), stacks=((), ()))
    state = Pickomino(table)
    state.resolve(bytes([6] * 8))
    view = PICKOMINO.view(state, 0)
    assert legal_actions(view) == list(range(11, 102, 6))
    assert [move_of(view, action).tile for action in (11, 17, 101)] == [36, 21, 35]


def test_a_balloon_cup_observation():
    state = position(
        plain("r", "r2"),
        mountain("ye", "", "y3 e13"),
        hands=("b1 b3 b5 b7 b9 b11 b13 g1", "r1 r13 y1 g2 g4 g6 e1 w5"),
        held=("gg", "rbb"),
        trophies=("y", ""),
        bag="rre",
        deck="r3 r4",
        seat=1,
        game=PINATA,
        wild_values=(5, 5),
    )
    state.shown[0], state.discards, state.idle_turns = cards("g1"), cards("w5"), 3
    assert parts_of("balloon-cup", view_of(state)) == {
        "hand": dict.fromkeys([0, 12, 13, 25, 26, 27, 40, 49], 1),
        "slot_colours": dict.fromkeys(enumerate([0, 0, 1, 2, 2, 2, 4, 5]), 1),
        "slot_values": dict(enumerate([1, 13, 1, 2, 4, 6, 1, 5])),
        "shown": {(1, 24): 1},
        "discards": {49: 1},
        "sides": {(0, 1, 1): 1, (1, 0, 15): 1, (1, 0, 44): 1},
        "totals": {(0, 1): 2, (1, 0): 16},
        "mountains": {1: 1, 3: 1},
        "tile_cubes": {(0, 0): 1, (1, 1): 1, (1, 4): 1},
        "cubes": {(0, 0): 1, (0, 3): 2, (1, 2): 2},
        "trophies": {(1, 1): 1},
        "bag": {0: 2, 4: 1},
        "deck_size": {0: 2},
        "idle_turns": {0: 3},
        "active": {0: 1},
        "phase": {0: 1},
        "trade": {},
        "placement": {1: 1},
        "no_ties": {0: 1},
        "wild_values": {4: 2},
    }


@pytest.mark.parametrize("seat", [0, 1])
def test_places_and_trades_are_numbered_alike_for_both_seats(seat):
    hands, held = ["", ""], ["", ""]
    hands[seat], held[seat] = "y2", "rrr"
    view = view_of(position(plain("yyy"), hands=hands, held=held, trophies=("r", ""), bag="ge", seat=seat))
    own_side = 8 * 14 + 2 * (3 - 1)
    assert legal_actions(view) == [own_side, own_side + 1, 629, 631]
    assert [move_of(view, own_side + side).place.side for side in (0, 1)] == [seat, 1 - seat]
    assert move_of(view, 631) == BalloonCupMove(trade={"give": 1, "take": 5})


def test_exchanges_are_numbered_by_slots_and_stand_beside_trades():
    view = view_of(position(plain("e"), held=("rrr", ""), trophies=("r", ""), bag="y"))
    assert legal_actions(view) == [*range(464, 627), 628]
    assert not move_of(view, 464).exchange.cards
    assert move_of(view, 464 + 1 + 8).exchange.cards == view.hand[:2]
    assert move_of(view, 626).exchange.cards == view.hand[4:]


def test_of_equal_wild_cards_only_the_earliest_slots_are_exchanged():
    # Each wild card would tie the only tile.
    view = view_of(position(plain("e", "e7"), hands=("w7 w7 w7", ""), game=PINATA, wild_values=(7, 7, 7)))
    slots = [chosen for count in range(5) for chosen in combinations(range(8), count)]
    earliest = [chosen for chosen in slots if all(slot - 1 in chosen for slot in chosen if slot > 5)]
    assert legal_actions(view) == [464 + slots.index(chosen) for chosen in earliest]
    assert len(earliest) == len(view.legal_moves) < len(slots)


def test_every_claim_that_the_cubes_allow_has_its_action():
    moves = [BalloonCupMove(decline={})]
    for trophy in COLOURS:
        others = bytes(colour for colour in COLOURS if colour != trophy)
        spare = bytes(cube for cube in CUBES if cube != trophy)
        for held in reversed(range(TROPHY_COST[trophy])):
            found = claims(spare + bytes([trophy] * held), others)
            moves += [BalloonCupMove.FromString(encode_move(claim)) for claim in found]
    view = BalloonCupView(legal_moves=moves)
    assert PINATA.arrays().actions(PINATA.arrays().known(view)) == [627, *range(648, 983)]


@pytest.mark.parametrize(
    ("call", "argument", "error", "words"),
    [
        (move_of, 1, ValueError, "Action 1 is not legal for seat 1. `action_mask` allows 0, 4, 6, 10$"),
        (move_of, -102, ValueError, "Action -102 is not legal"),
        (move_of, 4.0, TypeError, "whole number, not 4.0"),
        (move_of, False, TypeError, "whole number, not False"),
        (action_of, 4, ValueError, "one of the 4 legal moves, or its index, not 4"),
        (action_of, -1, ValueError, "not -1"),
        (action_of, PickominoMove(face=3), ValueError, "not face: PICKOMINO_FACE_THREE"),
    ],
)
def test_a_wrong_action_or_move_is_named(call, argument, error, words):
    with pytest.raises(error, match=words):
        call(pickomino_view([1, 5, 5]), argument)


def test_a_wrong_view_is_named():
    with pytest.raises(ValueError, match="seat 0, which is not to move"):
        move_of(pickomino_view([1, 5, 5], seat=0), 0)
    with pytest.raises(TypeError, match="view, not a PickominoMove"):
        observe(PickominoMove())
