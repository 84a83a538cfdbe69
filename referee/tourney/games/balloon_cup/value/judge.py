"""Works out win chances, move values and luck with the networks."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from operator import mul
from typing import Any

import numpy as np

from tourney.engine.base import OVER
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.value import network
from tourney.games.balloon_cup.value.features import Numbers
from tourney.games.balloon_cup.value.network import Networks
from tourney.games.balloon_cup.value.prospects import (
    ProspectSet,
    blind_choice,
    choice_of,
    draws_of,
    guessed_choice,
    prospect_of,
    prospects,
    question_of,
)
from tourney.games.balloon_cup.value.rows import ROW, for_next_to_place

ByMove = dict[int, list[float]]
"""A seat's best chance after each move, in each world."""

_BLIND_SHARE = 0.35
_LEADING_MOVES = 4
"""How many of the blind network's best moves a review makes guesses for, beside the move that was played."""
_LEAST_GAP = 0.0011
"""A move without guesses stays so far below the best, which a page with rounded values then lists first."""


class BalloonCupJudge:
    """The value function of Balloon Cup and Piñata."""

    def __init__(self, networks: Networks, version: int = 0) -> None:
        self._networks = networks
        self.version = version

    def win_chances(self, state: State) -> list[float]:
        return self.all_win_chances([state])[0]

    def all_win_chances(self, states: Iterable[State]) -> list[list[float]]:
        chances = best_by_move(self._open, [choice_of(0, [prospect_of(0, state)]) for state in states])
        return [[first, 1 - first] for by_move in chances for first in by_move[0]]

    def move_values(self, state: State) -> list[float]:
        return self.all_move_values([state])[0]

    def all_move_values(self, states: Iterable[State]) -> list[list[float]]:
        choices = [choice_of(state.seat, prospects(state)) for state in states]
        return list(map(_flat, best_by_move(self._open, choices)))

    move_scores = move_values

    def choice_values(self, states: Iterable[State], played: Sequence[int] = ()) -> list[list[float]]:
        """Return the open network's mean over guesses at the other hand, steadied by the blind network."""
        questions = list(map(question_of, states))
        blind = list(map(_flat, best_by_move(self._blind, list(map(blind_choice, questions)))))
        for place, move in enumerate(played):
            if questions[place].in_hand:
                questions[place] = questions[place].about({move, *_leading(blind[place])})
        guessed = best_by_move(self._open, list(map(guessed_choice, questions)))
        return list(map(_mixed, blind, guessed))

    def luck(self, state: State, outcome: int) -> list[float]:
        return self.lucks([(state, outcome)])[0]

    def lucks(self, steps: Iterable[tuple[State, Any]]) -> list[list[float]]:
        draws, lucks = draws_of(steps), []
        for draw, by_move in zip(draws, best_by_move(self._open, [d.choice for d in draws]), strict=True):
            chances = _flat(by_move)
            gain = chances[draw.came] - sum(map(mul, chances, draw.counts)) / sum(draw.counts)
            lucks.append([gain, -gain])
        return lucks

    def _blind(self, rows: Numbers) -> Numbers:
        return network.evaluate(self._networks.blind, rows)

    def _open(self, rows: Numbers) -> Numbers:
        """Evaluate rows of either seat. The open network knows only those of the seat that places next."""
        turned, is_other = for_next_to_place(rows)
        chances = network.evaluate(self._networks.open, turned).astype(float)
        return np.where(is_other, 1 - chances, chances)


def _flat(by_move: ByMove) -> list[float]:
    """List the values of a choice that has only one world, or only one move."""
    return list(chain(*by_move.values()))


def _leading(values: list[float]) -> list[int]:
    return sorted(range(len(values)), key=values.__getitem__, reverse=True)[:_LEADING_MOVES]


def _mixed(blind: list[float], guessed: ByMove) -> list[float]:
    """Mix the two networks' values. A move without guesses keeps its blind distance from those with."""
    means = {move: sum(by_world) / len(by_world) for move, by_world in guessed.items()}
    mixed = {move: mean + _BLIND_SHARE * (blind[move] - mean) for move, mean in means.items()}
    shift = sum([value - blind[move] for move, value in mixed.items()]) / len(mixed)
    most = max(mixed.values()) - _LEAST_GAP
    return [
        mixed[move] if move in mixed else max(min(value + shift, most), 0.0)
        for move, value in enumerate(blind)
    ]


def best_by_move(evaluate: Callable[[Numbers], Numbers], choices: Sequence[ProspectSet]) -> list[ByMove]:
    """Return for each choice the seat's best chance after each move, in each world.

    All rows go through the network together, so one call with many choices is far quicker than many calls.
    """
    chances = evaluate(np.frombuffer(b"".join([choice.rows for choice in choices]), ROW))
    own, other = chances.tolist(), np.subtract(1, chances, dtype=float).tolist()
    found, end = [], 0
    for seat, its_prospects, rows, worlds in choices:
        count = len(rows) // ROW.itemsize
        start, end, by_move = end, end + count, ByMove()
        for move, whose, row in its_prospects:
            if row:
                by_world = (own if whose == seat else other)[start : end : count // worlds]
                start += 1
            else:
                by_world = [0.5 if whose == OVER else float(whose == seat)] * worlds
            by_move[move] = list(map(max, by_move[move], by_world)) if move in by_move else by_world
        found.append(by_move)
    return found


@cache
def load() -> BalloonCupJudge:
    return BalloonCupJudge(network.load(), network.version())
