"""Plays to win the match: the value function's best move, on what its seat knows."""

from tourney.games.balloon_cup import BALLOON_CUP, codec
from tourney.sdk import BalloonCupView, Match


def choose(view: BalloonCupView, match: Match) -> int:
    if len(view.legal_moves) == 1:
        return 0
    # Any guess at the hidden cards gives the same values.
    [values] = BALLOON_CUP.load_judge().choice_values([codec.sample(view, match.random)])
    return values.index(max(values))
