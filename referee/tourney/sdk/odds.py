"""Computes the exact odds of one turn of Pickomino, for a player who makes the most of any payoff.

It needs numpy.

    from tourney.sdk import odds

    odds.expected(lambda total: total >= 27)                      # 0.5247..., the chance of 27 or more
    odds.move_values(view, lambda take: take.worms, failure=-1)   # one number for each legal move

A turn is solved once and remembered, so both are cheap to call at every move.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import filterfalse
from math import isfinite
from typing import NamedTuple

import numpy as np

from tourney.games.pickomino.codec import read_table
from tourney.games.pickomino.rules import dice, table
from tourney.games.pickomino.rules.moves import ROLL, TAKE, kept_after
from tourney.games.pickomino.rules.table import TILES, Table
from tourney.games.pickomino.value import solver
from tourney.games.pickomino.value.solver import MAX_TOTAL, OPEN_TURNS, Floats
from tourney.v1.pickomino_pb2 import PickominoView

__all__ = ["Take", "expected", "move_values", "worms_on"]

_MIN_TOTAL = 5


class Take(NamedTuple):
    """A tile with which a turn may end."""

    tile: int
    worms: int
    from_seat: int | None
    """The seat that the tile is stolen from, or None for the grill."""


def worms_on(tile: int) -> int:
    """Return the worms on a tile from 21 to 36."""
    if tile not in TILES:
        raise ValueError(f"there is no tile {tile!r}; tiles go from 21 to 36")
    return table.worms_on(tile)


def expected(payoff: Callable[[int], float], *, failure: float = 0, kept: Iterable[int] = ()) -> float:
    """Return the best expected payoff of rolling on, by default from the start of a turn.

    `payoff(total)` is what stopping with a worm is worth, for each total from 5 to 40. `failure` is what any
    other end of the turn is worth. `kept` are the faces kept so far, with 6 for a worm, as in `view.kept`;
    if they allow no further roll, the result is the payoff of stopping.
    """
    faces = list(kept)
    if len(faces) > dice.DICE or not all(face in dice.FACES for face in faces):
        raise ValueError(f"kept must be at most 8 faces from 1 to 6, with 6 for a worm, not {faces}")
    payoffs = _numbers([failure] * _MIN_TOTAL + [payoff(total) for total in range(_MIN_TOTAL, MAX_TOTAL + 1)])
    return _rolling(payoffs).item(solver.index(dice.handful(faces)))


def move_values(view: PickominoView, payoff: Callable[[Take], float], *, failure: float = 0) -> list[float]:
    """Return the expected payoff of each of `view.legal_moves`, with best play in the rest of the turn.

    `payoff(take)` is what ending the turn with that tile is worth, and `failure` what failing is worth.
    The tiles that each total offers follow from the view and its rule options.
    """
    if not isinstance(view, PickominoView):
        raise TypeError(f"odds are for a PickominoView, not a {type(view).__name__}")
    now, seat, kept = read_table(view), view.active_seat, bytes(view.kept)
    worths = _numbers([failure, *map(payoff, _takes(now, seat))])
    rolling, taking = _plan(now, seat, worths)
    values = []
    for move in view.legal_moves:
        action = move.action
        if action == ROLL:
            values.append(rolling.item(solver.index(kept_after(kept, move.face, move.dice))))
        else:
            values.append(taking[move.tile] if action == TAKE else worths[0])
    return values


def _numbers(payoffs: list[float]) -> tuple[float, ...]:
    if not all(map(isfinite, payoffs)):
        raise ValueError(f"a payoff must be a finite number, not {next(filterfalse(isfinite, payoffs))}")
    return tuple(map(float, payoffs))


@lru_cache(maxsize=OPEN_TURNS)
def _takes(now: Table, seat: int) -> tuple[Take, ...]:
    shown = [now.top(other) for other in range(len(now.stacks)) if other != seat]
    return tuple(
        Take(tile, table.worms_on(tile), now.shown_by(tile)) for tile in (*now.grill, *shown) if tile
    )


@lru_cache(maxsize=OPEN_TURNS)
def _plan(now: Table, seat: int, worths: tuple[float, ...]) -> tuple[Floats, dict[int, float]]:
    """Return the payoff of rolling, by hand, and of taking, by tile."""
    failure, *of_takes = worths
    taking = {take.tile: worth for take, worth in zip(_takes(now, seat), of_takes, strict=True)}
    payoffs = [failure] * TILES[0]
    for total in range(TILES[0], MAX_TOTAL + 1):
        payoffs.append(max(map(taking.__getitem__, now.offers(seat, total)), default=failure))
    return _rolling(tuple(payoffs)), taking


@lru_cache(maxsize=OPEN_TURNS)
def _rolling(payoffs: tuple[float, ...]) -> Floats:
    return solver.solve(np.array(payoffs))
