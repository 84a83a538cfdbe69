"""Plays any legal move, each as likely as the next."""

from tourney.sdk import BalloonCupView, Match, PickominoView


def choose(view: BalloonCupView | PickominoView, match: Match) -> int:
    # Of a generator's methods only `random` gives the same numbers in every version of Python.
    return int(match.random.random() * len(view.legal_moves))
