"""What a player may do with a roll. Each answer is worked out and encoded once."""

from functools import cache, lru_cache, partial
from typing import NamedTuple

from tourney.game._memo import Memo
from tourney.games.pickomino.dice import DICE, FACES, WORM, Dice, handful, total
from tourney.games.pickomino.table import TILES, Tiles, worms_on
from tourney.v1.pickomino_pb2 import (
    PICKOMINO_ACTION_FAIL,
    PICKOMINO_ACTION_ROLL,
    PICKOMINO_ACTION_TAKE,
    PickominoAction,
    PickominoMove,
    PickominoView,
)

ROLL, TAKE, FAIL = PICKOMINO_ACTION_ROLL, PICKOMINO_ACTION_TAKE, PICKOMINO_ACTION_FAIL


class Move(NamedTuple):
    """Keep all dice of a face, then roll again, take a tile or fail."""

    face: int
    action: PickominoAction
    dice: int
    total: int
    tile: int = 0
    steals: bool = False

    def message(self) -> PickominoMove:
        return PickominoMove(**self._asdict(), worms=worms_on(self.tile) if self.tile else 0)


class Choices(NamedTuple):
    """The moves that keep one face."""

    moves: tuple[Move, ...]
    encoded: bytes
    """As a piece of a view."""


class Keep(NamedTuple):
    """What comes of keeping one face of a roll, whatever lies on the table."""

    claim: int
    """The total, if stopping on it might take a tile; otherwise 0."""
    may_roll: bool
    moves: tuple[Move, ...]
    """Those where no tile is on offer."""
    encoded: bytes


@cache
def kept_after(kept: Dice, face: int, count: int) -> Dice:
    return handful([*kept, *[face] * count])


@Memo
def keeps(kept: Dice) -> Memo[Dice, Keep | None]:
    """For the dice of one face, what comes of keeping them too; None if that face has been kept."""
    return Memo(partial(_keep, kept))


def _keep(kept: Dice, group: Dice) -> Keep | None:
    if group[0] in kept:
        return None
    kept += group
    may_roll = len(kept) < DICE and len(set(kept)) < len(FACES)
    return _shared_keep(group, total(kept), may_roll, WORM in kept)


@cache
def _shared_keep(group: Dice, points: int, may_roll: bool, has_worm: bool) -> Keep:
    claim = points if has_worm and points >= TILES[0] else 0
    return Keep(claim, may_roll, *choices(group, points, may_roll, (), False))


@lru_cache(maxsize=4096)
def choices(group: Dice, points: int, may_roll: bool, tiles: Tiles, may_steal: bool) -> Choices:
    """Rolling again comes first, then each tile on offer. Only one of exactly `points` can be stolen."""
    face, count = group[0], len(group)
    moves = [Move(face, ROLL, count, points)] if may_roll else []
    moves += [Move(face, TAKE, count, points, tile, may_steal and tile == points) for tile in tiles]
    if not tiles:
        moves.append(Move(face, FAIL, count, points))
    return Choices(tuple(moves), b"".join(map(_as_legal_move, moves)))


@cache
def _as_legal_move(move: Move) -> bytes:
    return PickominoView(legal_moves=[move.message()]).SerializeToString()
