"""`planner` with one number multiplied by the param `change`, as its author might try."""

from tourney.sdk import BalloonCupView, Match, PickominoView, odds, run
from tourney_bots.balloon_cup import planner
from tourney_bots.pickomino.best import best_move

SWING = planner.SWING


def choose(view: BalloonCupView | PickominoView, match: Match) -> int:
    change = match.params["change"]
    if isinstance(view, BalloonCupView):
        planner.SWING = SWING * change
        return planner.choose(view, match)
    stack = view.players[view.seat].stack
    at_stake = odds.worms_on(stack[-1]) if stack else 0
    stolen_worm = 1 + 1 / (len(view.players) - 1)

    def gain(take: odds.Take) -> float:
        return take.worms if take.from_seat is None else take.worms * stolen_worm

    return best_move(odds.move_values(view, gain, failure=-at_stake * change))


if __name__ == "__main__":
    run(choose, accepts_params=True)
