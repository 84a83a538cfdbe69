"""Pickomino's `planner`, with its judgments as params. With the defaults it values a turn as that does."""

from tourney.sdk import Match, PickominoView, odds, run

DEFAULTS = {"any": 0.0, "steal": 2.0, "fear": 1.0, "power": 1.0, "small": 0.0, "leading": 0.0}


def choose(view: PickominoView, match: Match) -> int:
    params = {**DEFAULTS, **match.params}
    stack = view.players[view.seat].stack
    at_stake = odds.worms_on(stack[-1]) if stack else 0
    leads = len(stack) == max(len(player.stack) for player in view.players)
    fear = params["fear"] * 2 ** (params["leading"] * (1 if leads else -1))

    def gain(take: odds.Take) -> float:
        worth = take.worms ** params["power"] * (1 if take.from_seat is None else params["steal"])
        return float(params["any"] + worth + (params["small"] if take.worms == 1 else 0))

    values = odds.move_values(view, gain, failure=-fear * at_stake)
    return values.index(max(values))


run(choose, accepts_params=True)
