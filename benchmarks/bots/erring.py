"""Plays as Balloon Cup's `expert` does, but makes any legal move with the chance that the param `rate` gives.

It values the moves of many matches at once, which is several times quicker.
"""

from tourney.games.balloon_cup import BALLOON_CUP, codec
from tourney.sdk import BalloonCupView, Match, run_batch


def choose_all(views: list[BalloonCupView], matches: list[Match]) -> list[int]:
    states = [codec.sample(view, match.random) for view, match in zip(views, matches, strict=True)]
    return [
        match.random.randrange(len(values))
        if match.random.random() < match.params["rate"]
        else values.index(max(values))
        for values, match in zip(BALLOON_CUP.load_judge().choice_values(states), matches, strict=True)
    ]


if __name__ == "__main__":
    run_batch(choose_all, accepts_params=True)
