"""Writes a position between turns as numbers for each seat, in the same form for every size of table."""

from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.pickomino.rules.table import TILES, Table, Tiles, worms_on
from tourney.games.pickomino.value.solver import Floats, chance_to_reach

_WORMS = np.array([worms_on(tile) for tile in TILES])


def features(tables: Sequence[Table], movers: Sequence[int]) -> Floats:
    """Return the network's input, by table and then by seat.

    The tables must share their rules and seats, and none may have an empty grill.
    """
    players = len(tables[0].stacks)
    seats, each_table = np.arange(players), np.arange(len(tables))[:, None]

    tiles_left = np.array([len(table.grill) for table in tables])[:, None]
    tiles = np.frombuffer(b"".join([bytes(table.grill) for table in tables]), np.uint8)
    face_up = np.zeros((len(tables), len(TILES)), int)
    face_up[each_table.repeat(tiles_left[:, 0]), tiles - TILES[0]] = 1
    lowest = TILES[0] + face_up.argmax(axis=1, keepdims=True)
    highest = TILES[-1] - face_up[:, ::-1].argmax(axis=1, keepdims=True)
    worms_left = face_up @ _WORMS[:, None]
    worms_in_reach = np.maximum.accumulate(face_up * _WORMS, axis=1)
    shared = np.hstack(
        [
            face_up,
            worms_in_reach / 2,
            tiles_left / 8,
            1 / tiles_left,
            worms_left / 20,
            np.array([chance_to_reach(tile) for tile in TILES])[lowest - TILES[0]],
            np.tile([*tables[0].rules, 2 / players], (len(tables), 1)),
        ]
    )

    stacks = np.frombuffer(b"".join([_stack(stack) for table in tables for stack in table.stacks]))
    stacks = stacks.reshape(len(tables), players, -1)
    worms, best_tile, top = stacks[..., 0], stacks[..., 1], stacks[..., 2]
    wait = (seats - np.array(movers)[:, None]) % players
    own = _join(
        [stacks[..., 3:]],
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
        [shared[:, None].repeat(players, axis=1), own, own[each_table, rival], others],
        lead / 5,
        lead / spread,
        np.tanh(lead),
        np.tanh(lead / 3),
        np.tanh(lead / tiles_left),
        np.tanh(gaps).sum(axis=2) / (players - 1),
        np.tanh(gaps / spread[..., None]).sum(axis=2) / (players - 1),
    )


def _join(blocks: list[Floats], *columns: NDArray[Any]) -> Floats:
    return np.concatenate([*blocks, np.array(columns, float).transpose(1, 2, 0)], axis=2)


@lru_cache(maxsize=2048)
def _stack(stack: Tiles) -> bytes:
    """Encode a stack as its worms, its highest tile and its top tile, and then its features.

    Bytes are the quickest to join.
    """
    worms, best_tile = sum(map(worms_on, stack)), max(stack, default=0)
    third, second, top = (0, 0, 0, *stack)[-3:]
    numbers = [worms, best_tile, top, worms / 8, min(len(stack), 6) / 3, max(best_tile - 20, 0) / 8]
    numbers += [top > 0, top == best_tile]
    return array("d", numbers).tobytes() + _risk(top) + _risk(second) + _risk(third)


@cache
def _risk(tile: int) -> bytes:
    at_stake, exposed = (worms_on(tile), chance_to_reach(tile)) if tile else (0, 0.0)
    return array("d", [at_stake / 2, exposed, at_stake * exposed]).tobytes()
