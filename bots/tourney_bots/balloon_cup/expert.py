"""Plays to win the match: the value function's best move, over a few guesses at the hidden cards."""

from tourney.sdk import BalloonCupView, Match, sample

GUESSES = 4


def choose(view: BalloonCupView, match: Match) -> int:
    if len(view.legal_moves) == 1:
        return 0
    guesses = [sample(view, match.random).move_values() for _ in range(GUESSES)]
    values = [sum(of_move) for of_move in zip(*guesses, strict=True)]
    return values.index(max(values))
