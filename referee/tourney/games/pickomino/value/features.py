"""A position between turns as numbers, once for each seat, in the same form for every size of table."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.pickomino.rules.table import TILES, Table, Tiles, worms_on
from tourney.games.pickomino.value.solver import Floats, chance_to_reach

_WORMS = np.array([worms_on(tile) for tile in TILES])


def features(tables: Sequence[Table], mover: int) -> Floats:
    """By table, then by seat. The tables share their rules and seats, and none has an empty grill."""
    players = len(tables[0].stacks)
    seats, each_table = np.arange(players), np.arange(len(tables))[:, None]

    grills = np.array([(table.grill[0], table.grill[-1], len(table.grill)) for table in tables])
    lowest, highest, tiles_left = grills.T[..., None]
    face_up = np.array([_mask(table.grill) for table in tables])[:, None] >> np.array(TILES) & 1
    worms_left = face_up @ _WORMS[:, None]
    worms_in_reach = np.maximum.accumulate(face_up * _WORMS, axis=1)
    shared = np.hstack(
        [
            face_up,
            worms_in_reach / 2,
            tiles_left / 8,
            1 / tiles_left,
            worms_left / 20,
            [(chance_to_reach(table.grill[0]), *table.rules, 2 / players) for table in tables],
        ]
    )

    stacks = np.array([[_stack(stack) for stack in table.stacks] for table in tables])
    worms, best_tile, top = stacks[..., 0], stacks[..., 1], stacks[..., 2]
    wait = np.tile((seats - mover) % players, (len(tables), 1))
    own = _join(
        stacks[..., 3:],
        top > highest,
        (top > 0) & (top < lowest),
        wait == 0,
        wait == 1,
        wait / players,
        np.tanh((tiles_left - wait) / players),
    )
    others = (own.sum(axis=1, keepdims=True) - own) / (players - 1)

    # The highest tile breaks a tie, so it counts half a worm.
    gaps = worms[:, :, None] - worms[:, None] + np.sign(best_tile[:, :, None] - best_tile[:, None]) / 2
    rival = (gaps + 100 * np.eye(players)).argmin(axis=2)
    lead, spread = gaps[each_table, seats, rival], np.sqrt(worms_left + 2)
    return _join(
        np.concatenate(
            [shared[:, None].repeat(players, axis=1), own, own[each_table, rival], others], axis=2
        ),
        lead / 5,
        lead / spread,
        np.tanh(lead),
        np.tanh(lead / 3),
        np.tanh(lead / tiles_left),
        np.tanh(gaps).sum(axis=2) / (players - 1),
        np.tanh(gaps / spread[..., None]).sum(axis=2) / (players - 1),
    )


def _join(block: Floats, *columns: NDArray[Any]) -> Floats:
    return np.concatenate([block, np.array(columns, float).transpose(1, 2, 0)], axis=2)


def _mask(tiles: Tiles) -> int:
    return sum([1 << tile for tile in tiles])


@lru_cache(maxsize=2048)
def _stack(stack: Tiles) -> Floats:
    """Its worms, its highest tile and its top tile; then its features."""
    worms, best_tile = sum(map(worms_on, stack)), max(stack, default=0)
    top, second, third = (*reversed(stack), 0, 0, 0)[:3]
    numbers = [worms, best_tile, top, worms / 8, min(len(stack), 6) / 3, max(best_tile - 20, 0) / 8]
    numbers += [top > 0, top == best_tile]
    for tile in (top, second, third):
        at_stake, exposed = (worms_on(tile), chance_to_reach(tile)) if tile else (0, 0.0)
        numbers += [at_stake / 2, exposed, at_stake * exposed]
    return np.array(numbers, float)
