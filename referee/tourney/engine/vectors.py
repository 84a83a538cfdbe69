"""Defines the interface through which `tourney game vectors` reads and steers a game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from tourney.engine.state import Event


class Vectors(ABC):
    """What a game must provide so that test vectors can be written for it."""

    @abstractmethod
    def position(self, state: Any) -> dict[str, Any]:
        """Return a position as JSON, with nothing hidden."""

    @abstractmethod
    def event(self, message: Any) -> Any:
        """Return an event message as JSON."""

    def expected_cases(self, rules: Any) -> set[str]:
        """Name the rare steps that can happen under the game's field of Rules. The search finds each one."""
        return set()

    def steered_step(self, state: Any, random: Random) -> Any:
        """Return a move or an outcome that leads toward the rarest steps, or None for any step."""
        return None

    def cases(self, before: Any, events: Sequence[Event]) -> Iterable[str]:
        """Name the rare things about a step, given the position before the step and its events."""
        return ()

    def near_a_stall(self, state: Any) -> bool:
        """Advance the count of turns to just before the stall limit, if possible.

        Return whether the first move now leads to a stall.
        """
        return False

    def near_a_late_end(self, state: Any) -> None:  # noqa: B027
        """Put the count of turns forward if possible, so that the match may end just as it would stall."""
