"""Numba's decorator, with the function's types kept for the type checker. Nothing is cached."""

from typing import Any, cast

import numba

from tourney.games.compiling import Function

# Counting references, which a function needs only to make arrays, would take longer than its arithmetic.
_QUICK: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": True, "forceinline": True}


def jit(function: Function) -> Function:
    return cast(Function, numba.njit(function))


def quick(function: Function) -> Function:
    """For small functions that make no arrays."""
    return cast(Function, numba.njit(**_QUICK)(function))
