"""Works out luck and the worth of moves from a game's `win_chances` and one step of looking ahead."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any
from zlib import crc32

from tourney.engine.base import CHANCE, OVER, Engine
from tourney.engine.custom.blame import shown, wrong
from tourney.engine.custom.state import CustomState
from tourney.engine.search import mean_move_values
from tourney.model import share_beaten

_TOLERANCE = 1e-3
_GUESSES = 16


class CustomJudge:
    """The value function of a custom game, built on the game's own `win_chances`."""

    def __init__(self, game: Engine) -> None:
        self.version = crc32(game.game_hash.encode())
        self._game = game

    def win_chances(self, state: CustomState) -> list[float]:
        if state.to_move == OVER:
            ranks = state.placings().ranks
            return [(rank == 1) / ranks.count(1) for rank in ranks]
        chances = state.numbers("win_chances")
        if min(chances) < -_TOLERANCE or abs(sum(chances) - 1) > _TOLERANCE:
            problem = f"must give chances from 0 to 1 that add up to 1, not {shown(chances)}"
            raise wrong(state.game, "win_chances", problem)
        return chances

    def all_win_chances(self, states: Iterable[CustomState]) -> Iterable[list[float]]:
        return map(self.win_chances, states)

    def move_values(self, state: Any) -> list[float]:
        return [self.win_chances(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def all_move_values(self, states: Iterable[CustomState]) -> Iterable[list[float]]:
        return map(self.move_values, states)

    def move_scores(self, state: CustomState) -> list[float]:
        return [self._shares(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def choice_values(
        self, states: Iterable[CustomState], played: Sequence[int] = ()
    ) -> Iterable[list[float]]:
        return map(self._mean_over_guesses if self._game.has_sample else self.move_values, states)

    def _mean_over_guesses(self, state: CustomState) -> list[float]:
        return mean_move_values(self._game, self._game.view(state, state.to_move), Random(0), _GUESSES)

    def luck(self, state: CustomState, outcome: str) -> list[float]:
        outcomes = state.outcomes()
        shares = {each: self._shares(_after(state, each)) for each, _ in outcomes}
        return [
            share - sum(shares[each][seat] * probability for each, probability in outcomes)
            for seat, share in enumerate(shares[outcome])
        ]

    def lucks(self, steps: Iterable[tuple[CustomState, str]]) -> list[list[float]]:
        return [self.luck(state, outcome) for state, outcome in steps if state.to_move == CHANCE]

    def _shares(self, state: CustomState) -> list[float]:
        """Return each seat's share of opponents beaten, if the places after the first are equally likely."""
        if state.to_move == OVER:
            ranks = state.placings().ranks
            return [share_beaten(ranks, seat) for seat in range(state.players)]
        without_a_win = (state.players - 2) / (state.players - 1) / 2
        return [chance + (1 - chance) * without_a_win for chance in self.win_chances(state)]


def _after(state: CustomState, step: str) -> CustomState:
    after = state.copy()
    after.keeps_events = False
    after.play(step)
    return after
