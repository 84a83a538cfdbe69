"""Plays at random."""

from tourney.sdk import BalloonCupMove, BalloonCupView, Match, run


def choose(view: BalloonCupView, match: Match) -> BalloonCupMove:
    return match.random.choice(view.legal_moves)


run(choose)
