"""What a seat may know of a match, in the layout of `arrays.py`."""

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.arrays import ARRAYS
from tourney.games.balloon_cup.compiled.match import CARDS, COLOUR, COLOURS, TILES, VALUE
from tourney.games.balloon_cup.rules.moves import BAG_TRADING, FREE, WILD_TRADING
from tourney.games.balloon_cup.rules.pieces import COLOURED_CARDS
from tourney.games.balloon_cup.rules.state import ENDED, TURN
from tourney.games.compiling import Match, compiled, starts_of

_AT = starts_of(ARRAYS)
_FIRST_WILD = len(COLOURED_CARDS)


@compiled
def observe(match: Match, seat: int, numbers: NDArray[np.float32]) -> None:
    """Fill in `numbers`, which holds zeros."""
    for slot in range(match.hand_sizes[seat]):
        card = match.hands[seat, slot]
        numbers[_AT.hand + card] += 1
        numbers[_AT.slot_colours + (COLOURS + 1) * slot + COLOUR[card]] = 1
        numbers[_AT.slot_values + slot] = VALUE[card]

    # The seat's own row is before the other's.
    for row in range(2):
        owner = (seat + row) % 2
        for card in range(CARDS):
            numbers[_AT.shown + CARDS * row + card] = match.shown[owner, card]
        for colour in range(COLOURS):
            numbers[_AT.cubes + COLOURS * row + colour] = match.cubes[owner, colour]
            numbers[_AT.trophies + COLOURS * row + colour] = match.trophies[owner, colour]
        for tile in range(TILES):
            side = 2 * tile + row
            numbers[_AT.totals + side] = match.totals[tile, owner]
            for place in range(match.placed[tile, owner]):
                numbers[_AT.sides + CARDS * side + match.sides[tile, owner, place]] += 1
        numbers[_AT.active + row] = match.seat == owner

    for tile in range(TILES):
        numbers[_AT.mountains + tile] = match.mountains[tile]
        for colour in range(COLOURS):
            numbers[_AT.tile_cubes + COLOURS * tile + colour] = match.tile_cubes[tile, colour]
    for card in range(CARDS):
        numbers[_AT.discards + card] = match.discards[card]
    for colour in range(COLOURS):
        numbers[_AT.bag + colour] = match.bag[colour]
    numbers[_AT.deck_size] = match.deck_size
    numbers[_AT.idle_turns] = match.idle_turns
    if match.phase != ENDED:
        numbers[_AT.phase + match.phase - TURN] = 1

    numbers[_AT.trade] = match.trade == BAG_TRADING
    numbers[_AT.trade + 1] = match.trade == WILD_TRADING
    numbers[_AT.placement + match.placement - FREE] = 1
    numbers[_AT.no_ties] = match.no_ties
    for card in range(_FIRST_WILD, CARDS):
        numbers[_AT.wild_values + card - _FIRST_WILD] = match.cards[card]
