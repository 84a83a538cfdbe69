"""A game for tourney. Try it with `tourney game check nim.py` and `tourney play nim.py random`."""

from typing import Any

from tourney.game import OVER, Game


class Nim(Game):
    """Take turns to take one, two or three sticks from a heap. Whoever takes the last stick wins."""

    name = "nim"
    players = range(2, 5)
    options = {"heap": 21}  # Rule options, with their defaults.

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        """An instance is one match's position."""
        self.seats = players
        self.heap: int = options["heap"]
        self.turns = 0

    def to_move(self) -> int:
        """A seat or OVER. For dice or cards, give CHANCE, and list (outcome, weight) pairs in `outcomes`."""
        return self.turns % self.seats if self.heap > 0 else OVER

    def legal_moves(self) -> list[int]:
        """Any JSON values, always in the same order."""
        return [sticks for sticks in (1, 2, 3) if sticks <= self.heap]

    def play(self, step: int) -> None:
        self.heap -= step
        self.turns += 1

    def view(self, seat: int) -> dict[str, int]:
        """All that this seat may know, as JSON."""
        return {"heap": self.heap}

    def scores(self) -> list[int]:
        """A number for each seat. The highest is best."""
        return [int(self.heap <= 0 and seat == (self.turns - 1) % self.seats) for seat in range(self.seats)]

    def seen(self, step: int, seat: int) -> int:
        """Optional: what a seat learns of a step. None is nothing."""
        return step

    def describe(self, step: int) -> str:
        """Optional: a step in words, for logs and replays."""
        return f"take {step}"
