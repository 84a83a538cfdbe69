"""Balloon Cup's `planner`, with its judgments as params. With the defaults it values a move as that does."""

from math import sqrt

from tourney.sdk import BalloonCupView, Match, run
from tourney_bots.balloon_cup.greedy import choose_other
from tourney_bots.balloon_cup.planner import Race, cube_worths

DEFAULTS = {"middle": 7.0, "swing": 7.0, "power": 1.0, "own": 0.0, "close": 0.0, "thrift": 0.0}


def choose(view: BalloonCupView, match: Match) -> int:
    moves = view.legal_moves
    if not (moves[0].HasField("place") and moves[-1].HasField("place")):
        return choose_other(view)
    params = {**DEFAULTS, **match.params}
    worths = cube_worths(view)
    races = [Race(tile, view.seat, worths) for tile in view.tiles]

    def chance(lead: float, cards_to_come: int) -> float:
        if not cards_to_come:
            return float(lead >= 0)
        return 0.5 + 0.5 * lead / sqrt(lead * lead + params["swing"] ** 2 * cards_to_come)

    def gain(race: Race, value: int, side: int) -> float:
        lead = race.lead + (value - params["middle"]) * (1 if side == race.high_side else -1)
        rise = chance(lead, race.cards_to_come - 1) - chance(race.lead, race.cards_to_come)
        habits = params["own"] * (side == view.seat) + params["close"] * (race.cards_to_come == 1)
        return float(
            (race.worth / 400) ** params["power"] * rise + habits - params["thrift"] * abs(value - 7)
        )

    places = (move.place for move in moves)
    gains = [gain(races[place.tile - 1], place.card.value, place.side) for place in places]
    return gains.index(max(gains))


run(choose, accepts_params=True)
