"""Plays at random, and attaches as many metrics to each move as its param `metrics` says."""

from typing import Any

from tourney.sdk import Match, run


def choose(view: Any, match: Match) -> int:
    for number in range(match.params["metrics"]):
        match.metric(f"metric {number}", number * len(view.legal_moves) / 7)
    return match.random.randrange(len(view.legal_moves))


if __name__ == "__main__":
    run(choose)
