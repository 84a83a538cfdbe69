"""Converts views to arrays, and converts between moves and actions. It needs only numpy."""

from collections.abc import Sequence
from math import prod
from typing import Any, SupportsIndex

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from tourney.engine import registry as games
from tourney.engine.arrays import Arrays
from tourney.engine.base import State
from tourney.envs._arguments import whole_number
from tourney.model import share_beaten

Observation = dict[str, NDArray[Any]]

_MOST_ACTIONS_LISTED = 20


def observe(view: Any) -> Observation:
    """Return what the environment gives the view's seat: `observation` (float32) and `action_mask` (int8)."""
    arrays = games.of_view(view).arrays()
    state = arrays.known(view)
    return observation_of(arrays, state, view.seat, arrays.actions(state))


def observation_of(arrays: Arrays, state: State, seat: int, legal: list[int]) -> Observation:
    numbers = np.frombuffer(arrays.numbers(state, seat), arrays.typecode)
    mask = np.zeros(arrays.action_count, np.int8)
    mask[legal] = 1
    return {"observation": numbers.astype(np.float32), "action_mask": mask}


def move_of(view: Any, action: SupportsIndex) -> Any:
    """Return the one of `view.legal_moves` that an action stands for. Raises ValueError if it is masked."""
    index = index_among(_actions(view), action, view.seat)
    return view.legal_moves[index]


def action_of(view: Any, move: Any) -> int:
    """Return the action for one of `view.legal_moves`, or for its index.

    Raises ValueError if there is none.
    """
    actions = _actions(view)
    moves = list(view.legal_moves)
    index = moves.index(move) if isinstance(move, Message) and move in moves else whole_number(move)
    if index is None or not 0 <= index < len(moves):
        shown = " ".join(repr(move).split())
        raise ValueError(f"Expected one of the {len(moves)} legal moves, or its index, not {shown:.200}")
    return actions[index]


def highs(arrays: Arrays) -> NDArray[np.float32]:
    """Return the upper bound of each number of an observation."""
    sizes = [prod(part.shape) for part in arrays.parts]
    return np.repeat([part.high for part in arrays.parts], sizes).astype(np.float32)


def index_among(legal: Sequence[int], action: object, seat: int) -> int:
    number = whole_number(action)
    if number is None:
        raise TypeError(f"An action is a whole number, not {action!r:.100}.")
    if not legal:
        raise ValueError(f"No action is legal for seat {seat}, which is not to move.")
    if number not in legal:
        raise ValueError(not_legal(number, seat, legal))
    return legal.index(number)


def not_legal(action: int, seat: int, legal: Sequence[int]) -> str:
    listed = ", ".join(map(str, sorted(legal)[:_MOST_ACTIONS_LISTED]))
    more = ", …" if len(legal) > _MOST_ACTIONS_LISTED else ""
    return f"Action {action} is not legal for seat {seat}. `action_mask` allows {listed}{more}"


def reward_of(ranks: Sequence[int], seat: int) -> float:
    return 2 * share_beaten(ranks, seat) - 1


def _actions(view: Any) -> list[int]:
    arrays = games.of_view(view).arrays()
    return arrays.actions(arrays.known(view))
