"""Defines the views and events of a custom game. They are JSON, with the methods of protobuf's messages."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

dumps = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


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

    @classmethod
    def FromString(cls, encoded: bytes | str) -> Self:
        return cls(**json.loads(encoded))

    def SerializeToString(self) -> bytes:
        return dumps({"state": self.state, "legal_moves": self.legal_moves}).encode()


@dataclass
class CustomEvent:
    """An event: a seat's move, or with no seat an outcome of chance."""

    seat: int | None
    step: Any
    text: str = ""
    """The game's words for this event."""
    seen: list[Any] | bool = False
    """What each seat learns of this event. True is everything, and False nothing."""

    @classmethod
    def FromString(cls, encoded: bytes | str) -> Self:
        try:
            return cls(**json.loads(encoded))
        except (TypeError, RecursionError) as error:
            raise ValueError(f"not an event: {error}") from None

    def SerializeToString(self) -> bytes:
        extras = {name: value for name, value in (("text", self.text), ("seen", self.seen)) if value}
        return dumps({"seat": self.seat, "step": self.step, **extras}).encode()


def hide(encoded: bytes, seat: int) -> bytes:
    """Return an encoded event as a seat saw it."""
    event = CustomEvent.FromString(encoded)
    if isinstance(event.seen, bool):
        return encoded if event.seen else b""
    return b"" if event.seen[seat] is None else CustomEvent(event.seat, event.seen[seat]).SerializeToString()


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
