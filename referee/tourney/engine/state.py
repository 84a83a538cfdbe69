"""Defines the interfaces of a game's position and of its value function."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple, Protocol, Self

from tourney.engine.chance import DealRng

# A game's own hashable values: a seat's choice, what chance brings, and anything that happens. Nothing
# outside the game's folder looks inside them.
Move = Any
Outcome = Any
Event = Any


class Placings(NamedTuple):
    """The ranks and scores of one match, by seat. Rank 1 is best, and tied seats share a rank: 1, 1, 3."""

    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    stalled: bool


class State(Protocol):
    """A position, which is changed in place. Its deck or bag has no order: chance picks each piece."""

    to_move: int
    """Who acts next: a seat, CHANCE or OVER."""

    events: list[Event]
    """All that has happened, with nothing hidden."""

    def legal_moves(self) -> Sequence[Move]:
        """Return the moves of the seat to move. They are distinct, at least one, and in a fixed order."""

    def play(self, move: Move) -> None:
        """Make one of the legal moves. The move is not checked."""

    def outcomes(self) -> Sequence[tuple[Outcome, float]]:
        """Return all that the pending chance step can bring, with probabilities."""

    def is_possible(self, outcome: Outcome) -> bool:
        """Say whether a step is among `outcomes()`, without listing them. It may be any move or outcome."""

    def draw(self, luck: DealRng) -> Outcome:
        """Return what the pending chance step brings in this deal. The position stays as it is."""

    def draw_at_random(self, random: Random) -> Outcome:
        """Return a random outcome of the pending chance step, for a bot that searches ahead."""

    def resolve(self, outcome: Outcome) -> None:
        """Take the pending chance step. The outcome is not checked."""

    def placings(self) -> Placings:
        """Return the final ranks and scores, or those that would hold if the match stopped now."""

    def copy(self) -> Self:
        """Return an independent position, with no events."""


class Judge(Protocol):
    """A game's value function. It sees the whole position, except in `choice_values`.

    A method that takes many positions reads each one before it asks for the next. So a caller may yield
    one state again and again, changed in place.
    """

    version: int
    """A checksum of the weights. `judge_version` adds what the code does."""

    def win_chances(self, state: Any) -> Sequence[float]:
        """Return each seat's chance to win, in any position. A shared win is split."""

    def all_win_chances(self, states: Iterable[Any]) -> Iterable[Sequence[float]]:
        """Yield `win_chances` for each position. This may be quicker than one call for each."""

    def move_values(self, state: Any) -> Sequence[float]:
        """Return the mover's chance to win after each legal move."""

    def all_move_values(self, states: Iterable[Any]) -> Iterable[Sequence[float]]:
        """Yield `move_values` for each position. This may be quicker than one call for each."""

    def move_scores(self, state: Any) -> Sequence[float]:
        """Return the mover's expected share of opponents beaten after each legal move."""

    def choice_values(self, states: Iterable[Any], played: Sequence[int] = ()) -> Iterable[Sequence[float]]:
        """Yield `move_values` for each position, using only what its mover can know.

        `played` has the index of the move that was made in each position. The judge may then save time by
        giving rough values to the other moves that are far from the best.
        """

    def luck(self, state: Any, outcome: Outcome) -> Sequence[float]:
        """Return what an outcome of chance adds to each seat's expected share of opponents beaten.

        Its mean over `state.outcomes()` is exactly zero.
        """

    def lucks(self, steps: Iterable[tuple[Any, Move | Outcome]]) -> Sequence[Sequence[float]]:
        """Return the luck of each chance step among a match's positions and steps.

        This may be quicker or more exact than `luck`. Each luck has a mean of zero too.
        """
