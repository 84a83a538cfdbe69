"""Turns the moves of a record into arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.v1.record_pb2 import MatchRecord


class Moves(NamedTuple):
    """The moves of a match as arrays. Each row holds what the seat was given, and what it chose."""

    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    seat: NDArray[np.int64]
    action: NDArray[np.int64]


def moves_of(record: MatchRecord) -> Moves:
    replay = Replay(record)
    arrays, state = replay.game.arrays(), replay.state
    numbers, masks, seats, actions = bytearray(), bytearray(), [], []
    for step in replay:
        if step.seat == CHANCE:
            continue
        legal, mask = arrays.actions(state), bytearray(arrays.action_count)
        for action in legal:
            mask[action] = 1
        numbers += arrays.numbers(state, step.seat)
        masks += mask
        seats.append(step.seat)
        actions.append(legal[state.legal_moves().index(step.choice)])
    return Moves(
        np.frombuffer(numbers, arrays.typecode).astype(np.float32).reshape(-1, arrays.size),
        np.frombuffer(masks, np.int8).reshape(-1, arrays.action_count),
        np.array(seats, np.int64),
        np.array(actions, np.int64),
    )
