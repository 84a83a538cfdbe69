"""Writes what a seat may know of a match, in the layout of `arrays.py`."""

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.arrays import AT
from tourney.games.balloon_cup.compiled.match import CARDS, COLOUR, COLOURS, TILES, VALUE
from tourney.games.balloon_cup.rules.moves import BAG_TRADING, FREE, WILD_TRADING
from tourney.games.balloon_cup.rules.pieces import COLOURED_CARDS
from tourney.games.balloon_cup.rules.state import ENDED, TURN
from tourney.games.compiling import Match, compiled

_FIRST_WILD = len(COLOURED_CARDS)


@compiled
def observe(match: Match, seat: int, numbers: NDArray[np.float32]) -> None:
    """Write the seat's observation into `numbers`, which must hold zeros."""
    for slot in range(match.hand_sizes[seat]):
        card = match.hands[seat, slot]
        numbers[AT.hand + card] += 1
        numbers[AT.slot_colours + (COLOURS + 1) * slot + COLOUR[card]] = 1
        numbers[AT.slot_values + slot] = VALUE[card]

    # The seat's own row is before the other's.
    for row in range(2):
        owner = (seat + row) % 2
        for card in range(CARDS):
            numbers[AT.shown + CARDS * row + card] = match.shown[owner, card]
        for colour in range(COLOURS):
            numbers[AT.cubes + COLOURS * row + colour] = match.cubes[owner, colour]
            numbers[AT.trophies + COLOURS * row + colour] = match.trophies[owner, colour]
        for tile in range(TILES):
            side = 2 * tile + row
            numbers[AT.totals + side] = match.totals[tile, owner]
            # A loop of a fixed length is quicker than one over the cards that are there.
            for place in range(tile + 1):
                card = match.sides[tile, owner, place]
                numbers[AT.sides + CARDS * side + card] += place < match.placed[tile, owner]
        numbers[AT.active + row] = match.seat == owner

    for tile in range(TILES):
        numbers[AT.mountains + tile] = match.mountains[tile]
        for colour in range(COLOURS):
            numbers[AT.tile_cubes + COLOURS * tile + colour] = match.tile_cubes[tile, colour]
    for card in range(CARDS):
        numbers[AT.discards + card] = match.discards[card]
    for colour in range(COLOURS):
        numbers[AT.bag + colour] = match.bag[colour]
    numbers[AT.deck_size] = match.deck_size
    numbers[AT.idle_turns] = match.idle_turns
    if match.phase != ENDED:
        numbers[AT.phase + match.phase - TURN] = 1

    numbers[AT.trade] = match.trade == BAG_TRADING
    numbers[AT.trade + 1] = match.trade == WILD_TRADING
    numbers[AT.placement + match.placement - FREE] = 1
    numbers[AT.no_ties] = match.no_ties
    for card in range(_FIRST_WILD, CARDS):
        numbers[AT.wild_values + card - _FIRST_WILD] = match.cards[card]
