"""`planner` with a bug: in a share `slips` of positions it makes any legal move. Fewer slips is stronger.

Bots with different shares slip in unrelated positions, so their matches on one deal soon part.
"""

from hashlib import blake2b

from tourney.sdk import BalloonCupView, Match, PickominoView, run
from tourney_bots.balloon_cup import planner as balloon_cup
from tourney_bots.pickomino import planner as pickomino


def choose(view: BalloonCupView | PickominoView, match: Match) -> int:
    slips = match.params["slips"]
    digest = blake2b(f"{slips}/{match.seed}/".encode() + view.SerializeToString(), digest_size=8).digest()
    draw = int.from_bytes(digest)
    if draw / 2**64 < slips:
        return draw % len(view.legal_moves)
    if isinstance(view, BalloonCupView):
        return balloon_cup.choose(view, match)
    return pickomino.choose(view, match)


if __name__ == "__main__":
    run(choose, accepts_params=True)
