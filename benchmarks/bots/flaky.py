"""Gives up half of its matches, and plays the others at random."""

from tourney.sdk import BalloonCupView, Match, run


def choose(view: BalloonCupView, match: Match) -> int:
    if match.seed % 2:
        raise RuntimeError("an odd seed")
    return int(match.random.random() * len(view.legal_moves))


run(choose)
