"""Finds a game by its name."""

from functools import cache
from importlib import import_module

from tourney.game._engine import Game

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
    game: Game = getattr(import_module(f"tourney.games.{folder}"), attribute)
    return game


@cache
def of_view(view_type: type) -> Game:
    """Games that share a view share an engine, which reads the rules from the view."""
    for game in map(get, NAMES):
        if game.view_type is view_type:
            return game
    raise TypeError(f"Expected a game's view, not a {view_type.__name__}.")
