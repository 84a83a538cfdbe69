"""Defines the forward model, with which a bot plays ahead on the referee's own engine."""

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

from tourney._text import spelt_like
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.sdk._answering import index_of

_compiled_playouts: dict[str, Callable[[State, int, int], Sequence[int]]] = {}
"""What `prepare` has compiled, by the engine's field. Games that share a field share their rules."""


class Result(NamedTuple):
    """The ranks and scores of a match, by seat. Rank 1 is best, and seats that tie share a rank."""

    ranks: tuple[int, ...]
    scores: tuple[float, ...]


class Position:
    """A playable copy of a game, from `sample`. Dice and draws happen by themselves, inside `play`."""

    __slots__ = ("_game", "_random", "_state")

    def __init__(self, game: Engine, state: State, random: Random) -> None:
        self._game = game
        self._state = state
        self._random = random

    def __str__(self) -> str:
        names = [f"seat {seat}" for seat in range(self._players())]
        board = self._game.describe_view(self.view(), names)
        if self.to_move is None:
            return f"{board}\nThe game is over. Ranks by seat: {', '.join(map(str, self.result().ranks))}"
        moves = (f"  {index}: {words}" for index, words in enumerate(self._game.describe_moves(self._state)))
        return "\n".join([board, f"Seat {self.to_move} is to move:", *moves])

    def _players(self) -> int:
        return len(self.result().ranks)

    @property
    def to_move(self) -> int | None:
        """The seat to move, or None when the game is over."""
        seat = self._state.to_move
        return None if seat == OVER else seat

    def legal_move_count(self) -> int:
        """Count the legal moves. This is much quicker than `len(legal_moves())`."""
        return 0 if self._state.to_move == OVER else len(self._state.legal_moves())

    def legal_moves(self) -> Sequence[Any]:
        """Return the moves of the seat to move, as its view lists them."""
        return list(self.view().legal_moves)

    def move_keys(self) -> list[Hashable]:
        """Return a hashable key for each legal move. The same move has an equal key in every position."""
        return [] if self._state.to_move == OVER else list(self._state.legal_moves())

    def view(self, seat: int | None = None) -> Any:
        """Return a seat's view. The default seat is the mover, or seat 0 when the game is over."""
        if seat is not None and not 0 <= seat < (players := self._players()):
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
        """Return an independent position. It takes its chances from the same generator."""
        return Position(self._game, self._state.copy(), self._random)

    def result(self) -> Result:
        """Return the result, or the result if the match stopped now."""
        placings = self._state.placings()
        return Result(placings.ranks, placings.scores)

    def win_chances(self) -> Sequence[float]:
        """Return each seat's chance to win, by the game's value function. Needs numpy."""
        return self._game.load_judge().win_chances(self._state)

    def move_values(self) -> Sequence[float]:
        """Return the mover's chance to win after each legal move, by the value function. Needs numpy."""
        return [] if self._state.to_move == OVER else self._game.load_judge().move_values(self._state)

    def move_scores(self) -> Sequence[float]:
        """Return the mover's share of opponents beaten after each legal move, which rates a larger table."""
        return [] if self._state.to_move == OVER else self._game.load_judge().move_scores(self._state)

    def playouts(self, count: int) -> list[float]:
        """Play to the end `count` times with random moves, and return each seat's mean score from 0 to 1.

        A score is the share of opponents beaten. `prepare` makes this far quicker, and changes no result.
        """
        from tourney.engine.search import playout_leads

        count, players = _at_least_one(count, "the number of playouts"), self._players()
        play = _compiled_playouts.get(self._game.field, playout_leads)
        leads = play(self._state, count, self._random.getrandbits(64))
        return [(1 + lead / (count * (players - 1))) / 2 for lead in leads]


def sample(view: Any, random: Random) -> Position:
    """Return a position that agrees with all that the view's seat knows. The rest is dealt at random."""
    game = _game_of_mover(view)
    return Position(game, game.sample(view, random), random)


def win_chances(positions: Iterable[Position]) -> list[list[float]]:
    """Return each seat's chance to win in each position. This is quicker than a call for each."""
    chances: list[list[float]] = []
    for game, of_game in groupby(positions, lambda position: position._game):
        chances += map(list, game.load_judge().all_win_chances(position._state for position in of_game))
    return chances


def all_move_values(positions: Iterable[Position]) -> list[list[float]]:
    """Return `position.move_values()` for each position. This is quicker than a call for each."""
    values: list[list[float]] = []
    for (game, is_over), group in groupby(positions, lambda each: (each._game, each.to_move is None)):
        states = (position._state for position in group)
        values += [[] for _ in states] if is_over else map(list, game.load_judge().all_move_values(states))
    return values


def move_values(view: Any, random: Random, worlds: int = 8) -> list[float]:
    """Return the seat's chance to win after each of its legal moves, as the mean over `worlds` samples."""
    from tourney.engine.search import mean_move_values

    return mean_move_values(_game_of_mover(view), view, random, _at_least_one(worlds, "`worlds`"))


def prepare(game: str) -> None:
    """Load a game's value function and compile its playouts, so that no move has to wait for them.

    Call it before `run`. It leaves out what the game lacks, and what needs a library that is not installed.
    The compiled code is cached on disk.
    """
    if not isinstance(game, str):
        raise TypeError(f'prepare() takes the name of a game, such as "balloon-cup", not {game!r:.100}')
    engine = games.in_bot(spelt_like(game, games.NAMES) or game)
    with suppress(ImportError):
        if engine.has_judge:
            engine.load_judge()
        if engine.has_arrays and engine.field not in _compiled_playouts:
            from tourney.games.playouts import CompiledPlayouts

            _compiled_playouts[engine.field] = CompiledPlayouts(engine).leads


def _game_of_mover(view: Any) -> Engine:
    game = games.of_view(view)
    if not view.legal_moves:
        raise ValueError("a search needs the view of the seat that is to move")
    return game


def _at_least_one(number: int, name: str) -> int:
    if operator.index(number) < 1:
        raise ValueError(f"{name} must be at least 1, not {number}")
    return int(number)
