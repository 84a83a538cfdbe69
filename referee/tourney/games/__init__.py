"""Private. The games, a folder each: no I/O, no clock, and no state but caches."""

from functools import cache
from importlib import import_module

from tourney.games.interface import CHANCE, OVER, Game, Judge, Standing, State
from tourney.games.luck import Luck

__all__ = ["CHANCE", "NAMES", "OVER", "Game", "Judge", "Luck", "Standing", "State", "get"]

# Folder and attribute. A game is imported only when it is played, which keeps start-up short.
_REGISTRY = {
    "balloon-cup": ("balloon_cup", "BALLOON_CUP"),
    "pinata": ("balloon_cup", "PINATA"),
    "pickomino": ("pickomino", "PICKOMINO"),
}

NAMES = tuple(_REGISTRY)


@cache
def get(name: str) -> Game:
    folder, attribute = _REGISTRY[name]
    game: Game = getattr(import_module(f"{__name__}.{folder}"), attribute)
    return game
