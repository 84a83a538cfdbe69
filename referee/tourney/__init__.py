"""Tournaments between game-playing programs.

Public are the names in `__all__`, `tourney.sdk`, `tourney.v1` and `tourney.envs`. All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tourney._errors import InputError, TourneyError
from tourney._version import __version__

if TYPE_CHECKING:
    from tourney.api import Run, open_run, run

__all__ = ["InputError", "Run", "TourneyError", "__version__", "open_run", "run"]

# Loaded on first use, since every Python bot imports this package with only grpcio and protobuf at hand.
_LAZY = ("Run", "open_run", "run")


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")
    return getattr(import_module("tourney.api"), name)


def __dir__() -> list[str]:
    return __all__
