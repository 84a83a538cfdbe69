"""Searches ahead in sampled worlds, to choose among the moves that the value function finds nearly equal."""

from random import Random
from statistics import fmean
from typing import Any

from tourney.sdk import Match, Position, all_move_values, move_values, run, sample

MOST_MOVES = 4
MARGIN = 0.03  # A move that is further behind the best is not searched.
DEPTH = 2


def choose(view: Any, match: Match) -> int:
    values = move_values(view, match.random, worlds=16)
    leading = sorted(range(len(values)), key=values.__getitem__, reverse=True)[:MOST_MOVES]
    moves = [move for move in leading if values[move] >= values[leading[0]] - MARGIN]
    if len(moves) == 1 or match.players > 2:
        return moves[0]
    # All moves meet the same hidden cards and the same chance, so that they differ by merit alone.
    worlds = max(1, match.params.get("lines", 120) // len(moves))
    seeds = [match.random.getrandbits(32) for _ in range(worlds)]
    searched = {}
    for move in moves:
        positions = [sample(view, Random(seed)) for seed in seeds]
        for position in positions:
            position.play(move)
        # The first value counts too, since chance does not shake it.
        searched[move] = fmean([values[move], *(play_best(positions, view.seat) for _ in range(DEPTH))])
    best = max(moves, key=searched.__getitem__)
    match.note(f"wins {searched[best]:.0%}")
    return best


def play_best(positions: list[Position], seat: int) -> float:
    """Make the best move in each position, and return the seat's mean chance to win after it."""
    chances = []
    for position, values in zip(positions, all_move_values(positions), strict=True):
        if position.to_move is None:
            chances.append(position.win_chances()[seat])
        else:
            best = max(values)
            chances.append(best if position.to_move == seat else 1 - best)
            position.play(values.index(best))
    return fmean(chances)


if __name__ == "__main__":
    run(choose, accepts_params=True)
