"""Turns a position of the referee's rules into a match of the compiled rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.compiled.match import MATCH
from tourney.games.balloon_cup.rules.pieces import COLOUR, COLOURS, EVERY_CARD, total
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN, Tile


def match_of(state: State) -> NDArray[Any]:
    """Return an array of one match, which stands at this position."""
    matches = np.zeros(1, MATCH)
    match, rules = matches[0], state.rules
    match["trade"], match["placement"], match["no_ties"] = rules.trade, rules.placement, rules.no_ties
    match["to_move"], match["seat"], match["phase"] = state.to_move, state.seat, state.phase
    match["idle_turns"], match["after_jam"] = state.idle_turns, state.after_jam
    if state.unfilled:
        match["filling"], match["filled_to"] = state.unfilled[0] - 1, state.unfilled[-1]
    match["cards"], match["discards"] = _card_heap(rules.cards), _card_heap(state.discards)
    match["deck"], match["deck_size"] = _card_heap(state.deck), len(state.deck)
    match["bag"] = _colour_heap(state.bag)
    for seat, hand in enumerate(state.hands):
        match["hands"][seat, : len(hand)] = _card_list(hand)
        match["hand_sizes"][seat] = len(hand)
        match["shown"][seat] = _card_heap(state.shown[seat])
        match["cubes"][seat] = _colour_heap(state.cubes[seat])
        match["trophies"][seat] = _colour_heap(state.trophies[seat])
    for index, tile in enumerate(state.tiles):
        match["mountains"][index] = tile.terrain == MOUNTAIN
        match["tile_cubes"][index] = _colour_heap(tile.cubes)
        for seat, side in enumerate(tile.sides):
            match["sides"][index, seat, : len(side)] = _card_list(side)
            match["placed"][index, seat] = len(side)
            match["totals"][index, seat] = total(side)
            match["room"][index, seat] = _room(tile, side)
    return matches


def _card_list(cards: Sequence[int]) -> list[int]:
    return list(map(EVERY_CARD.index, cards))


def _card_heap(cards: bytes) -> list[int]:
    return list(map(cards.count, EVERY_CARD))


def _colour_heap(colours: bytes) -> list[int]:
    return list(map(colours.count, COLOURS))


def _room(tile: Tile, side: bytes) -> list[int]:
    placed = side.translate(COLOUR)
    unmatched = [tile.cubes.count(colour) - placed.count(colour) for colour in COLOURS]
    return [*unmatched, len(tile.cubes) - len(side)]
