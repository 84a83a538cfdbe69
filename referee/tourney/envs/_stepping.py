"""Holds the compiled loops of `envs.vector`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from tourney.engine.base import CHANCE, OVER
from tourney.games.compiling import compiled, compiled_for, inner, modules_of

START = -1
"""The value that, given in place of an action, starts the match anew."""

_CACHE_LINE = 64


@cache
def stepper(folder: str) -> Callable[..., None]:
    """Return the function that steps a range of rows, for the game in this folder."""
    rules, observation, _, _ = modules_of(folder)

    def step(
        first: int,
        end: int,
        matches: NDArray[Any],
        actions: NDArray[np.int64],
        found: NDArray[np.int16],
        legal: NDArray[np.uint8],
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        seats: NDArray[np.int64],
        rewards: NDArray[np.float32],
        done: NDArray[np.bool_],
    ) -> None:
        for row in range(first, end):
            match, numbers, mask, bits = matches[row], observations[row], masks[row], legal[row]
            # Waiting for memory would take as long as the rules, so it is fetched in parts while they run.
            _prefetch(numbers[: len(numbers) // 2])
            if actions[row] == START:
                rules.set_up(match)
            else:
                rules.move(match, actions[row])
            while match.to_move in (CHANCE, OVER):
                if match.to_move == CHANCE:
                    rules.resolve(match, rules.draw(match))
                else:
                    done[row] = True
                    for seat in range(rewards.shape[1]):
                        rewards[row, seat] = rules.reward(match, seat)
                    rules.set_up(match)
            _prefetch(numbers[len(numbers) // 2 :])
            count = rules.legal_actions(match, found)
            _prefetch(mask)

            seats[row] = match.to_move
            _clear(numbers)
            observation.observe(match, match.to_move, numbers)
            _clear(mask)
            _clear(bits)
            for place in range(count):
                action = np.uint16(found[place])
                mask[action] = 1
                bits[action >> 3] |= 1 << (action & 7)

    return compiled_for(folder, step)


@compiled
def first_refused(actions: NDArray[np.int64], legal: NDArray[np.uint8]) -> int:
    """Return the first row whose action is not legal, or -1."""
    for row in range(len(actions)):
        action = actions[row]
        if not 0 <= action < 8 * legal.shape[1] or not legal[row, action >> 3] >> (action & 7) & 1:
            return row
    return -1


@inner
def _clear(array: NDArray[Any]) -> None:
    for place in range(len(array)):
        array[place] = 0


@inner
def _prefetch(array: NDArray[Any]) -> None:
    for offset in range(0, array.nbytes, _CACHE_LINE):
        _prefetch_line(np.int64(array.ctypes.data) + offset)


def _type_prefetch_line(context: Any, address: Any) -> Any:
    """Call LLVM's `prefetch`, a hint that changes no result. Numba has no name for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_reading, to_second_level, as_data = number(0), number(2), number(1)
        builder.call(
            prefetch, [builder.inttoptr(arguments[0], pointer), for_reading, to_second_level, as_data]
        )

    return numba.void(numba.int64), generate


_prefetch_line: Any = intrinsic(_type_prefetch_line)
