"""The view of a custom game, which arrives as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


class ListedInt(int):
    """A move that is an integer. Its type tells it from an index when the bot returns it."""

    __slots__ = ()


@dataclass
class CustomView:
    """What a seat may know of a game that has no messages of its own. All its parts are JSON values."""

    state: Any
    legal_moves: list[Any]
    seat: int = 0
    players: int = 2
    game: str = ""
    rules: Mapping[str, Any] = field(default_factory=dict)
    """The rule options in force."""

    def __post_init__(self) -> None:
        self.legal_moves = [ListedInt(move) if type(move) is int else move for move in self.legal_moves]


def find_move(choice: Any, legal_moves: Sequence[Any]) -> int | None:
    """Return the index of the move that is the same JSON as `choice`. So a tuple will do for a list."""
    try:
        wanted = json.loads(json.dumps(choice))
    except (TypeError, ValueError):
        return None
    # To Python `true` equals 1, and to a game it need not.
    spelling = json.dumps(wanted, sort_keys=True)
    for index, move in enumerate(legal_moves):
        if move == wanted and json.dumps(move, sort_keys=True) == spelling:
            return index
    return None
