"""A fixed number for every move. docs/pettingzoo.md lists them."""

from tourney.games.pickomino.dice import FACES
from tourney.games.pickomino.moves import ROLL
from tourney.games.pickomino.table import TILES
from tourney.v1.pickomino_pb2 import PickominoView

# Each row has an action for every face. Stopping for the best tile is one row whatever that tile is, so a
# policy for the default rules has 12 actions to learn. The highest tile is never a lesser one.
_ROLLING, _STOPPING, _FIRST_LESSER_TILE = range(3)

ACTION_COUNT = len(FACES) * (_FIRST_LESSER_TILE + len(TILES) - 1)


def actions(view: PickominoView) -> list[int]:
    found = []
    stopped_on = set()
    for move in view.legal_moves:
        if move.action == ROLL:
            row = _ROLLING
        elif move.face in stopped_on:
            row = _FIRST_LESSER_TILE + TILES.index(move.tile)
        else:
            # A face's highest tile is listed first.
            row = _STOPPING
            stopped_on.add(move.face)
        found.append(len(FACES) * row + FACES.index(move.face))
    return found
