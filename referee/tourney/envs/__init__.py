"""The games as PettingZoo environments, and their arrays for a bot. Only `env` needs more than numpy."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tourney.envs._arrays import action_of, move_of, observe

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = ["action_of", "env", "move_of", "observe"]


def env(
    game: str, *, players: int = 2, rules: Mapping[str, Any] | None = None, render_mode: str | None = None
) -> "AECEnv":
    """A PettingZoo AEC environment, whose agent `player_N` has seat N.

    `game`, `players` and `rules` are those of a config, and `render_mode` is "ansi" or "human". A wrong one
    raises `tourney.InputError`.
    """
    if not find_spec("pettingzoo"):
        raise ModuleNotFoundError(
            "tourney.envs.env needs PettingZoo, which comes with the extra `pettingzoo`. "
            'In a checkout of tourney, run: pip install ".[pettingzoo]"',
            name="pettingzoo",
        )
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper

    from tourney.envs._environment import Environment

    return OrderEnforcingWrapper(Environment(game, players, {} if rules is None else rules, render_mode))
