"""Writes what a seat knows of a match, in the layout of `arrays.py`."""

import numpy as np
from numpy.typing import NDArray

from tourney.games.compiling import Match, compiled
from tourney.games.pickomino.arrays import AT
from tourney.games.pickomino.compiled.match import FACES, HIGHEST, LOWEST, ON_GRILL, TURNED
from tourney.games.pickomino.compiled.rules import merit

_TILES = HIGHEST + 1 - LOWEST


@compiled
def observe(match: Match, seat: int, numbers: NDArray[np.float32]) -> None:
    """Write the seat's observation into `numbers`, which must hold zeros."""
    for face in range(FACES):
        numbers[AT.roll + face] = match.roll[face]
        numbers[AT.kept + face] = match.kept[face]
    numbers[AT.total] = match.total
    for column in range(_TILES):
        numbers[AT.grill + column] = match.places[column] == ON_GRILL
        numbers[AT.turned + column] = match.places[column] == TURNED

    # The seats go in turn order from the observer's.
    for row in range(match.players):
        owner = (seat + row) % match.players
        height = match.heights[owner]
        for place in range(height):
            column = _TILES * row + match.stacks[owner, place] - LOWEST
            numbers[AT.tops + column] = place == height - 1
            numbers[AT.stacks + column] = height - place
        numbers[AT.worms + row] = merit(match, owner)[0]
        numbers[AT.seated + row] = 1
        numbers[AT.active + row] = match.active == owner

    numbers[AT.turns] = match.turns
    numbers[AT.rules] = match.any_lower_tile
    numbers[AT.rules + 1] = match.optional_steal
    numbers[AT.rules + 2] = match.short_game
