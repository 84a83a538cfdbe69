"""Defines a match as one numpy record. Faces are counted from 0, and a tile is its number."""

import numpy as np

from tourney.games.pickomino.arrays import SEATS
from tourney.games.pickomino.rules import dice
from tourney.games.pickomino.rules.table import TILES

FACES = len(dice.FACES)
WORM = FACES - 1
POINTS = np.array([dice.total(bytes([face])) for face in dice.FACES])

LOWEST, HIGHEST = TILES[0], TILES[-1]
# Where a tile lies.
ON_GRILL, TURNED, IN_STACK = range(3)

MATCH = np.dtype(
    [
        ("rng", np.uint64),
        ("to_move", np.int64),
        ("active", np.int64),
        ("turns", np.int16),
        ("players", np.int8),
        ("any_lower_tile", np.int8),
        ("optional_steal", np.int8),
        ("short_game", np.int8),
        # How many dice show each face, and the total of those kept.
        ("roll", np.int8, FACES),
        ("kept", np.int8, FACES),
        ("total", np.int8),
        # By tile, from the lowest.
        ("places", np.int8, len(TILES)),
        # By seat: the list of its tiles from the bottom, and its length.
        ("stacks", np.int8, (SEATS, len(TILES))),
        ("heights", np.int8, SEATS),
    ],
    align=True,
)
