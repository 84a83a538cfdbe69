"""Private. Reads a config into a checked and frozen description of a tournament.

Workers import this package for its model, so the readers, which need pydantic and YAML, load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tourney.config.model import Bot, Config, GameEntry, LeftOut, Limits, Listen, Schedule, from_json, to_json

if TYPE_CHECKING:
    from tourney.config.arguments import bots_from_arguments, load_for_duel, read_again, with_params
    from tourney.config.game_entries import game_entry
    from tourney.config.reader import load

__all__ = [
    "Bot",
    "Config",
    "GameEntry",
    "LeftOut",
    "Limits",
    "Listen",
    "Schedule",
    "bots_from_arguments",
    "from_json",
    "game_entry",
    "load",
    "load_for_duel",
    "read_again",
    "to_json",
    "with_params",
]

_READERS = {
    "bots_from_arguments": "arguments",
    "game_entry": "game_entries",
    "load": "reader",
    "load_for_duel": "arguments",
    "read_again": "arguments",
    "with_params": "arguments",
}


def __getattr__(name: str) -> object:
    if name not in _READERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_READERS[name]}"), name)
