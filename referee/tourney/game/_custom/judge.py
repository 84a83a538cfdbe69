"""Luck and the worth of moves, from a game's `win_chances` and one step of looking ahead."""

from collections.abc import Callable, Iterable
from random import Random
from statistics import fmean
from zlib import crc32

from tourney.game._custom.blame import shown, wrong
from tourney.game._custom.state import CustomState
from tourney.game._engine import CHANCE, OVER
from tourney.model import share_beaten

_TOLERANCE = 1e-3
_GUESSES = 16


class CustomJudge:
    def __init__(self, game_hash: str, guess: Callable[[CustomState, Random], CustomState] | None) -> None:
        """`guess` deals afresh what is hidden from a position's mover."""
        self.version = crc32(game_hash.encode())
        self._guess = guess

    def win_chances(self, state: CustomState) -> list[float]:
        if state.to_move == OVER:
            ranks = state.standing().ranks
            return [(rank == 1) / ranks.count(1) for rank in ranks]
        chances = state.numbers("win_chances")
        if min(chances) < -_TOLERANCE or abs(sum(chances) - 1) > _TOLERANCE:
            problem = f"must give chances from 0 to 1 that add up to 1, not {shown(chances)}"
            raise wrong(state.game, "win_chances", problem)
        return chances

    def all_win_chances(self, states: Iterable[CustomState]) -> Iterable[list[float]]:
        return map(self.win_chances, states)

    def move_values(self, state: CustomState) -> list[float]:
        return [self.win_chances(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def move_scores(self, state: CustomState) -> list[float]:
        return [self._shares(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def choice_values(self, states: Iterable[CustomState]) -> Iterable[list[float]]:
        return map(self._mean_over_guesses if self._guess else self.move_values, states)

    def _mean_over_guesses(self, state: CustomState) -> list[float]:
        assert self._guess
        random, guesses = Random(0), []
        unused = random.getstate()
        for _ in range(_GUESSES):
            guesses.append(self.move_values(self._guess(state, random)))
            if random.getstate() == unused:  # Nothing is hidden.
                break
        return [fmean(of_move) for of_move in zip(*guesses, strict=True)]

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
        """Each seat's share of opponents beaten, if the places after the first are equally likely."""
        if state.to_move == OVER:
            ranks = state.standing().ranks
            return [share_beaten(ranks, seat) for seat in range(state.players)]
        without_a_win = (state.players - 2) / (state.players - 1) / 2
        return [chance + (1 - chance) * without_a_win for chance in self.win_chances(state)]


def _after(state: CustomState, step: str) -> CustomState:
    after = state.copy()
    after.keeps_events = False
    after.play(step)
    return after
