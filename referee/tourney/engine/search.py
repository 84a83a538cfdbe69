"""Looks ahead in any game: the value of each move over sampled worlds, and random playouts."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any

from tourney.engine.base import CHANCE, OVER, Engine, State

_ALL_BITS = (1 << 64) - 1


def mean_move_values(game: Engine, view: Any, random: Random, worlds: int) -> list[float]:
    """Return the mover's chance to win after each legal move, as the mean over sampled positions."""
    judge, unused = game.load_judge(), random.getstate()
    states = [game.sample(view, random)]
    if random.getstate() != unused:  # Otherwise nothing is hidden, and all worlds are the same.
        states += [game.sample(view, random) for _ in range(worlds - 1)]
    return [fmean(of_move) for of_move in zip(*judge.all_move_values(states), strict=True)]


def playout_leads(start: State, count: int, seed: int) -> Sequence[int]:
    """Play `count` matches on from a position with random moves, and return each seat's total lead.

    A seat's lead in a match is the number of opponents that it beat, less the number that beat it.
    """
    random, leads = _SplitMix(seed), [0] * len(start.placings().ranks)
    for _ in range(count):
        state = start.copy()
        while state.to_move != OVER:
            if state.to_move == CHANCE:
                state.resolve(state.draw_at_random(random))
            else:
                moves = state.legal_moves()
                state.play(moves[int(random.random() * len(moves))])
        ranks = state.placings().ranks
        for seat, own in enumerate(ranks):
            leads[seat] += sum((own < other) - (own > other) for other in ranks)
    return leads


class _SplitMix(Random):
    """The generator of the compiled rules, so that a seed gives the same playouts with and without them."""

    def __init__(self, seed: int) -> None:
        self._counter = seed

    def random(self) -> float:
        bits = self._counter = self._counter + 0x9E3779B97F4A7C15 & _ALL_BITS
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _ALL_BITS
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _ALL_BITS
        return (bits >> 32) / (1 << 32)
