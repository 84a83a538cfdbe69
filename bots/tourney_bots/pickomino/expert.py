"""Plays each turn exactly, for the best place at the end of the match, by the game's value function."""

from tourney.sdk import Match, PickominoView, sample
from tourney_bots.pickomino.best import best_move


def choose(view: PickominoView, match: Match) -> int:
    return best_move(sample(view, match.random).move_scores())
