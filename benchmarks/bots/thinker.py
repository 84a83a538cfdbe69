"""Spends 10 ms of CPU time on every move."""

import time

from tourney.sdk import BalloonCupView, Match, PickominoView, run

SECONDS = 0.01


def choose(view: BalloonCupView | PickominoView, match: Match) -> int:
    until = time.thread_time() + SECONDS
    while time.thread_time() < until:
        pass
    return int(match.random.random() * len(view.legal_moves))


if __name__ == "__main__":
    run(choose)
