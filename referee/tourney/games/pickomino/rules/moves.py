"""Lists what a player may do with a roll. The order of the moves is part of the protocol."""

from functools import cache, lru_cache, partial
from typing import Final, NamedTuple

from tourney.engine.memo import Memo
from tourney.games.pickomino.rules.dice import DICE, FACES, WORM, Dice, groups, handful, total
from tourney.games.pickomino.rules.table import TILES, Table, Tiles

ROLL: Final = 1
TAKE: Final = 2
FAIL: Final = 3


class Move(NamedTuple):
    """A move of Pickomino: keep all dice of a face, then roll again, take a tile or fail."""

    face: int
    action: int
    dice: int
    total: int
    tile: int = 0
    steals: bool = False


class Keep(NamedTuple):
    """The result of keeping one face of a roll, as far as it does not depend on the tiles."""

    total: int
    may_take: bool
    may_roll: bool
    moves: tuple[Move, ...]
    """The moves where no tile is on offer."""


def legal_moves(table: Table, seat: int, kept: Dice, roll: Dice) -> tuple[Move, ...]:
    """Return the moves for each face that has not been kept in this turn, lowest face first."""
    found: tuple[Move, ...] = ()
    keep_of = _keeps[kept]
    for group in groups[roll]:
        if keep := keep_of[group]:
            points, may_take, may_roll, moves = keep
            if may_take and (tiles := table.offers(seat, points)):
                moves = _choices(group, points, may_roll, tiles, tiles[0] not in table.grill)
            found += moves
    return found


@cache
def kept_after(kept: Dice, face: int, count: int) -> Dice:
    return handful([*kept, *[face] * count])


@Memo
def _keeps(kept: Dice) -> Memo[Dice, Keep | None]:
    return Memo(partial(_keep, kept))


def _keep(kept: Dice, group: Dice) -> Keep | None:
    """Return what comes of keeping a group of dice, or None if that face was kept before.

    A tile needs a worm, and a roll needs a die and a face to be left.
    """
    if group[0] in kept:
        return None
    kept += group
    points = total(kept)
    may_take = WORM in kept and points >= TILES[0]
    may_roll = len(kept) < DICE and len(set(kept)) < len(FACES)
    return _shared_keep(group, points, may_take, may_roll)


@cache
def _shared_keep(group: Dice, points: int, may_take: bool, may_roll: bool) -> Keep:
    return Keep(points, may_take, may_roll, _choices(group, points, may_roll, (), False))


@lru_cache(maxsize=4096)
def _choices(group: Dice, points: int, may_roll: bool, tiles: Tiles, may_steal: bool) -> tuple[Move, ...]:
    """Return the moves that keep a group: roll again, or stop for each tile on offer, or else stop and fail.

    Only an exact total steals.
    """
    face, count = group[0], len(group)
    rolling = [Move(face, ROLL, count, points)] if may_roll else []
    taking = [Move(face, TAKE, count, points, tile, may_steal and tile == points) for tile in tiles]
    return (*rolling, *(taking or [Move(face, FAIL, count, points)]))
