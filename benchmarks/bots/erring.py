"""Balloon Cup's `expert`, which makes any legal move instead with the chance that the param `rate` gives."""

from tourney.sdk import BalloonCupView, Match, run
from tourney_bots.balloon_cup import expert


def choose(view: BalloonCupView, match: Match) -> int:
    if match.random.random() < match.params["rate"]:
        return match.random.randrange(len(view.legal_moves))
    return expert.choose(view, match)


if __name__ == "__main__":
    run(choose)
