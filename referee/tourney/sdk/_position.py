"""The forward model: the referee's own engine, in a bot's hands."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from tourney.game import _registry as games
from tourney.game._custom.messages import CustomView
from tourney.game._engine import CHANCE, OVER, Engine, State
from tourney.sdk._answering import index_of


class Result(NamedTuple):
    """By seat. Rank 1 is best, and seats that tie share a rank."""

    ranks: tuple[int, ...]
    scores: tuple[float, ...]


class Position:
    """A playable copy of a game, from `sample`. Dice and draws happen by themselves, inside `play`."""

    __slots__ = ("_game", "_random", "_state")

    def __init__(self, game: Engine, state: State, random: Random) -> None:
        self._game = game
        self._state = state
        self._random = random

    @property
    def to_move(self) -> int | None:
        """The seat to move, or None when the game is over."""
        seat = self._state.to_move
        return None if seat == OVER else seat

    def legal_move_count(self) -> int:
        """Much quicker than `len(legal_moves())`."""
        return 0 if self._state.to_move == OVER else len(self._state.legal_moves())

    def legal_moves(self) -> Sequence[Any]:
        """The moves of the seat to move, as its view lists them."""
        return list(self.view().legal_moves)

    def view(self, seat: int | None = None) -> Any:
        """What a seat would see; by default the seat to move, or seat 0 when the game is over."""
        if seat is not None and not 0 <= seat < (players := len(self.result().ranks)):
            raise ValueError(f"there is no seat {seat}; the seats are 0 to {players - 1}")
        return self._game.view(self._state, (self.to_move or 0) if seat is None else seat)

    def play(self, move: Any) -> None:
        """Make a move, given as its index (quickest) or as one of `legal_moves()`."""
        state = self._state
        if state.to_move == OVER:
            raise ValueError("the game is over")
        moves = state.legal_moves()
        index = move if type(move) is int else index_of(move, self.view())
        if not 0 <= index < len(moves):
            raise ValueError(f"there is no move {index}; the legal moves are 0 to {len(moves) - 1}")
        state.play(moves[index])
        while state.to_move == CHANCE:
            state.resolve(state.draw_at_random(self._random))

    def copy(self) -> "Position":
        """An independent position. It takes its chances from the same generator."""
        return Position(self._game, self._state.copy(), self._random)

    def result(self) -> Result:
        """The result, or the result if the match stopped now."""
        standing = self._state.standing()
        return Result(standing.ranks, standing.scores)

    def win_chances(self) -> Sequence[float]:
        """Each seat's chance to win, by the game's value function. Needs numpy."""
        return self._game.load_judge().win_chances(self._state)

    def move_values(self) -> Sequence[float]:
        """The mover's chance to win after each legal move, by the game's value function. Needs numpy."""
        return [] if self._state.to_move == OVER else self._game.load_judge().move_values(self._state)

    def move_scores(self) -> Sequence[float]:
        """Like `move_values`, for the share of opponents beaten, which is what a larger table is rated by."""
        return [] if self._state.to_move == OVER else self._game.load_judge().move_scores(self._state)


def sample(view: Any, random: Random) -> Position:
    """A position that agrees with all that the view's seat knows; what is hidden is dealt at random."""
    game = games.in_bot(view.game) if isinstance(view, CustomView) else games.of_view(view.__class__)
    if not view.legal_moves:
        raise ValueError("sample() needs the view of the seat that is to move")
    if game.sample is None:
        raise LookupError(f"{game.title} has no forward model: it defines no sample()")
    return Position(game, game.sample(view, random), random)
