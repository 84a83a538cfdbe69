"""Finds a game by its name."""

from functools import cache
from importlib import import_module
from typing import Protocol

from tourney.game._engine import Engine

# Folder and attribute. A game is imported only when it is played, which keeps start-up short.
_REGISTRY = {
    "balloon-cup": ("balloon_cup", "BALLOON_CUP"),
    "pinata": ("balloon_cup", "PINATA"),
    "pickomino": ("pickomino", "PICKOMINO"),
}

NAMES = tuple(_REGISTRY)


class Played(Protocol):
    """A game entry or a record."""

    @property
    def game(self) -> str: ...


def of(played: Played) -> Engine:
    """The game that an entry or a record is of."""
    return get(played.game)


@cache
def get(name: str) -> Engine:
    folder, attribute = _REGISTRY[name]
    game: Engine = getattr(import_module(f"tourney.games.{folder}"), attribute)
    return game


@cache
def of_view(view_type: type) -> Engine:
    """Games that share a view share an engine, which reads the rules from the view."""
    for game in map(get, NAMES):
        if game.view_type is view_type:
            return game
    raise TypeError(f"Expected a game's view, not a {view_type.__name__}.")
