"""Win chances, move values and luck, from the networks."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from operator import mul
from typing import Any

import numpy as np

from tourney.game._engine import OVER
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.value import network
from tourney.games.balloon_cup.value.network import Networks, Weights
from tourney.games.balloon_cup.value.prospects import (
    Prospect,
    blind_prospects,
    draws_of,
    guessed_prospects,
    prospect_of,
    prospects,
)
from tourney.games.balloon_cup.value.rows import ROW

_GUESSES = 8
_BLIND_SHARE = 0.35


class Judge:
    def __init__(self, networks: Networks, version: int = 0) -> None:
        self._open, self._blind = networks
        self.version = version

    def win_chances(self, state: State) -> list[float]:
        return self.all_win_chances([state])[0]

    def all_win_chances(self, states: Iterable[State]) -> list[list[float]]:
        chances = _best_by_move(self._open, [(0, [prospect_of(0, state)]) for state in states])
        return [[first, 1 - first] for [first] in chances]

    def move_values(self, state: State) -> list[float]:
        return _best_by_move(self._open, [(state.seat, prospects(state))])[0]

    move_scores = move_values

    def choice_values(self, states: Iterable[State]) -> list[list[float]]:
        """The open network's mean over guesses at the other hand, steadied by the blind network."""
        blind, guessed, counts = [], [], []
        for state in states:
            guesses = guessed_prospects(state, _GUESSES)
            blind.append((state.seat, blind_prospects(state)))
            guessed += [(state.seat, guess) for guess in guesses]
            counts.append(len(guesses))
        by_guess = iter(_best_by_move(self._open, guessed))
        means = (np.mean(list(islice(by_guess, count)), axis=0) for count in counts)
        return [
            (mean + _BLIND_SHARE * (values - mean)).tolist()
            for mean, values in zip(means, _best_by_move(self._blind, blind), strict=True)
        ]

    def luck(self, state: State, outcome: int) -> list[float]:
        return self.lucks([(state, outcome)])[0]

    def lucks(self, steps: Iterable[tuple[State, Any]]) -> list[list[float]]:
        draws = draws_of(steps)
        all_chances = _best_by_move(self._open, [(0, draw.prospects) for draw in draws])
        gains = (
            chances[draw.came] - sum(map(mul, chances, draw.probabilities))
            for draw, chances in zip(draws, all_chances, strict=True)
        )
        return [[gain, -gain] for gain in gains]


def _best_by_move(weights: Weights, choices: Sequence[tuple[int, Sequence[Prospect]]]) -> list[list[float]]:
    """For each seat with its prospects: its best chance after each move."""
    joined = b"".join([row for _, found in choices for _, _, row in found if row])
    chances = iter(network.evaluate(weights, np.frombuffer(joined, ROW)).tolist())
    all_values = []
    for seat, found in choices:
        values = [0.0] * (found[-1].move + 1)
        for move, whose, row in found:
            chance = next(chances) if row else 0.5 if whose == OVER else 1.0
            values[move] = max(values[move], chance if whose == seat else 1 - chance)
        all_values.append(values)
    return all_values


@cache
def load() -> Judge:
    return Judge(network.load(), network.version())
