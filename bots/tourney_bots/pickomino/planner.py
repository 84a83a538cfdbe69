"""Plays each turn exactly, for the most worms gained on the average opponent."""

from tourney.sdk import Match, PickominoView, odds
from tourney_bots.pickomino.best import best_move


def choose(view: PickominoView, match: Match) -> int:
    stack = view.players[view.seat].stack
    at_stake = odds.worms_on(stack[-1]) if stack else 0
    # A stolen worm is also one that an opponent loses.
    stolen_worm = 1 + 1 / (len(view.players) - 1)

    def gain(take: odds.Take) -> float:
        return take.worms if take.from_seat is None else take.worms * stolen_worm

    return best_move(odds.move_values(view, gain, failure=-at_stake))
