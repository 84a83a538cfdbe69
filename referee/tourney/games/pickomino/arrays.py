"""Writes positions and moves as numbers, with the seats in turn order from the viewer.

See docs/pettingzoo.md.
"""

from array import array
from collections.abc import Iterable
from functools import lru_cache

from tourney.engine.arrays import Arrays, Part, starts_of, tally
from tourney.engine.memo import Memo
from tourney.games.pickomino.codec import read_move, read_table
from tourney.games.pickomino.rules.dice import DICE, FACES, Dice, total
from tourney.games.pickomino.rules.moves import ROLL
from tourney.games.pickomino.rules.state import MAX_TURNS, Pickomino
from tourney.games.pickomino.rules.table import TILES, Table, Tiles, worms_on
from tourney.v1.pickomino_pb2 import PickominoView

# Smaller tables are padded, so that one policy can play at any.
SEATS = 7

_PARTS = (
    Part("roll", (6,), DICE),
    Part("kept", (6,), DICE),
    Part("total", (1,), 40),
    Part("grill", (16,), 1),
    Part("turned", (16,), 1),
    Part("tops", (SEATS, 16), 1),
    Part("stacks", (SEATS, 16), 16),
    Part("worms", (SEATS,), 40),
    Part("seated", (SEATS,), 1),
    Part("active", (SEATS,), 1),
    Part("turns", (1,), MAX_TURNS),
    Part("rules", (3,), 1),
)
AT = starts_of(_PARTS)

_TYPECODE = "H"
_faces = tally(FACES, _TYPECODE)
_tiles = tally(TILES, _TYPECODE)
_seats = tally(range(SEATS), _TYPECODE)


def _row(numbers: Iterable[int]) -> bytes:
    return array(_TYPECODE, numbers).tobytes()


def _numbers(state: Pickomino, seat: int) -> bytes:
    table = state.table
    active = (state.active - seat) % len(table.stacks)
    pieces = _faces[state.roll], _kept[state.kept], _table(table, seat), _seats[active,]
    return b"".join(pieces) + _row((state.turns, *table.rules))


@Memo
def _kept(kept: Dice) -> bytes:
    return _faces[kept] + _row([total(kept)])


@lru_cache(maxsize=1024)
def _table(table: Table, seat: int) -> bytes:
    """Return the parts of an observation from `grill` to `seated`, which show where the tiles lie."""
    players = len(table.stacks)
    stacks = [*table.stacks[seat:], *table.stacks[:seat], *[()] * (SEATS - players)]
    tops, depths, worms = zip(*map(_stack.__getitem__, stacks), strict=True)
    return b"".join(
        [_tiles[table.grill], _tiles[table.turned], *tops, *depths, *worms, _seats[range(players)]]
    )


@Memo
def _stack(stack: Tiles) -> tuple[bytes, bytes, bytes]:
    depths = [len(stack) - stack.index(tile) if tile in stack else 0 for tile in TILES]
    return _tiles[stack[-1:]], _row(depths), _row([sum(map(worms_on, stack))])


# Each row has an action for every face. Stopping for the best tile is one row whatever that tile is, so a
# policy for the default rules has 12 actions to learn. The highest tile is never a lesser one.
ROLLING, STOPPING, FIRST_LESSER_TILE = range(3)

_ACTION_COUNT = len(FACES) * (FIRST_LESSER_TILE + len(TILES) - 1)


def _actions(state: Pickomino) -> list[int]:
    found = []
    stopped_on = None
    for move in state.moves:
        if move.action == ROLL:
            row = ROLLING
        elif move.face == stopped_on:
            row = FIRST_LESSER_TILE + TILES.index(move.tile)
        else:
            # A face's highest tile is listed first.
            row, stopped_on = STOPPING, move.face
        found.append(len(FACES) * row + FACES.index(move.face))
    return found


def _known(view: PickominoView) -> Pickomino:
    state = Pickomino(read_table(view), view.active_seat, view.turns, bytes(view.kept))
    state.roll, state.moves = bytes(view.roll), tuple(map(read_move, view.legal_moves))
    return state


ARRAYS = Arrays(_PARTS, _ACTION_COUNT, _TYPECODE, _numbers, _actions, _known)
