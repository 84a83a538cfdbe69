"""Holds what the games' `compiled` folders share: Numba's settings, and chance.

A match is one numpy record of whole numbers, so assigning it to a place in an array copies it. Each game's
`compiled.rules` has the same names:

    new_matches(rules, players, seeds)  An array of matches, each of which needs `set_up`.
    set_up(match)                       Starts one anew.
    legal_actions(match, found)         Writes them in the order of the legal moves, and returns how many.
    move(match, action)                 Makes a legal move.
    draw(match)                         Picks an outcome for the next step of chance.
    resolve(match, outcome)             Takes that step.
    reward(match, seat)                 From -1 to 1, once the match is over.

Its `compiled.observation` has `observe(match, seat, numbers)`, its `compiled.records` reads the steps of a
record, and its `compiled.positions` has `match_of(state)`. `match.to_move` is a seat, CHANCE or OVER.

Nothing is checked: an action that is not legal corrupts the match, or memory.
"""

from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

Match = Any
"""The type of one match in compiled code: a numpy record with the fields of a game's MATCH."""

# Compiled code holds copies of the functions and constants that it takes from these.
_SOURCES = ("compiling.py", "*/arrays.py", "*/compiled/*.py", "*/rules/*.py")


def compiled(function: Function) -> Function:
    """Compile a function at its first call, and keep the code on disk if there is anywhere to write.

    It cannot make arrays: `_nrt=False` turns off Numba's counting of references, which slows every step.
    """
    # Numba notices changes only in the function's own file, but it names the cache after the function.
    function.__qualname__ += f"_{_digest_of_sources()}"
    options: dict[str, Any] = {"nogil": True, "_nrt": False}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**options)(function))


def compiled_for(folder: str, function: Function) -> Function:
    """Compile a closure over the modules of one game, as `compiled` does."""
    # Under one name, two games that compile at once could overwrite each other's cached code.
    function.__qualname__ = f"{function.__name__}_{folder}"
    return compiled(function)


def inner(function: Function) -> Function:
    """Let compiled code call a function. It is compiled and cached as a part of its callers."""
    return cast(Function, cast(Any, register_jitable)(function))


@cache
def _digest_of_sources() -> str:
    folder = Path(__file__).parent
    files = sorted(file for pattern in _SOURCES for file in folder.glob(pattern))
    return blake2b(b"".join(file.read_bytes() for file in files), digest_size=6).hexdigest()


class Modules(NamedTuple):
    """The modules that hold one game's compiled code."""

    rules: Any
    observation: Any
    records: Any
    positions: Any


@cache
def modules_of(folder: str) -> Modules:
    """Return the compiled code of the game in this folder of `games`."""
    return Modules(*(import_module(f"tourney.games.{folder}.compiled.{name}") for name in Modules._fields))


@inner
def below(match: Match, limit: int) -> int:
    """Return a random number from 0 to `limit` - 1, by SplitMix64 on the match's own `rng`."""
    match.rng += np.uint64(0x9E3779B97F4A7C15)
    bits = match.rng
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits >> np.uint64(32))) * limit >> 32
