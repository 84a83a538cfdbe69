"""Offers the games as environments for training, and gives a bot their arrays, which need only numpy."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tourney.envs._arrays import action_of, move_of, observe

if TYPE_CHECKING:
    from pettingzoo import AECEnv

    from tourney.envs._vector import Vector

__all__ = ["action_of", "env", "move_of", "observe", "vector"]


def env(
    game: str,
    *,
    players: int = 2,
    rules: Mapping[str, Any] | None = None,
    render_mode: str | None = None,
    opponent: str | None = None,
    seat: int | None = None,
) -> "AECEnv":
    """Return a PettingZoo AEC environment, whose agent `player_N` has seat N.

    `game`, `players` and `rules` are those of a config, and `render_mode` is "ansi" or "human". `opponent`
    names a house bot, which then plays every seat but `seat` (by default 0). A wrong argument raises
    `tourney.InputError`.
    """
    _require("env", "PettingZoo", extra="pettingzoo")
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from tourney.envs._environment import Environment

    rules = {} if rules is None else rules
    return OrderEnforcingWrapper(Environment(game, players, rules, render_mode, opponent, seat))


def vector(
    game: str,
    count: int,
    *,
    players: int = 2,
    rules: Mapping[str, Any] | None = None,
    seed: int | None = None,
) -> "Vector":
    """Return an environment of `count` matches that step together, in compiled code.

    A finished match starts anew. All cores are used, with at least 256 matches for each.
    `NUMBA_NUM_THREADS` sets fewer, and `NUMBA_CACHE_DIR` says where the compiled code is cached.

    `reset()` and `step(actions)` return the arrays `observation`, `action_mask`, `seat`, `rewards` and
    `done`, with a row for each match. A wrong argument raises `tourney.InputError`.
    """
    _require("vector", "Numba", extra="fast")
    from tourney.envs._vector import Vector

    return Vector(game, count, players, {} if rules is None else rules, seed)


def _require(function: str, library: str, extra: str) -> None:
    if not find_spec(library.lower()):
        raise ModuleNotFoundError(
            f"tourney.envs.{function} needs {library}, which comes with the extra `{extra}`. "
            f'In a checkout of tourney, run: pip install ".[{extra}]"',
            name=library.lower(),
        )
