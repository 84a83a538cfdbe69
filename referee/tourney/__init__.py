"""Runs tournaments between game-playing programs.

Public are the names in `__all__`, `tourney.sdk`, `tourney.game`, `tourney.v1` and `tourney.envs`. All else
may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tourney._errors import InputError, TourneyError
from tourney._version import __version__

if TYPE_CHECKING:
    from tourney.api.arena import Arena
    from tourney.api.play import duel, run
    from tourney.api.position import open_position
    from tourney.api.stored import Run, open_run
    from tourney.api.tuning import tune

__all__ = [
    "Arena",
    "InputError",
    "Run",
    "TourneyError",
    "__version__",
    "duel",
    "open_position",
    "open_run",
    "run",
    "tune",
]

# Loaded on first use, since every Python bot imports this package with only grpcio and protobuf at hand.
_LAZY = {
    "Arena": "arena",
    "duel": "play",
    "run": "play",
    "open_position": "position",
    "open_run": "stored",
    "Run": "stored",
    "tune": "tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")
    return getattr(import_module(f"tourney.api.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
