"""Parses a config into a checked and frozen description of a tournament. It writes nothing to disk.

Workers import this package for its model, so `game_entry`, which needs pydantic, loads on first use.
"""

from typing import TYPE_CHECKING

from tourney.config.model import Bot, Config, GameEntry, LeftOut, Limits, Listen, Schedule, from_json, to_json

if TYPE_CHECKING:
    from tourney.config.game_entries import game_entry

__all__ = [
    "Bot",
    "Config",
    "GameEntry",
    "LeftOut",
    "Limits",
    "Listen",
    "Schedule",
    "from_json",
    "game_entry",
    "to_json",
]


def __getattr__(name: str) -> object:
    if name != "game_entry":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tourney.config.game_entries import game_entry

    return game_entry
