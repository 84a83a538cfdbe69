"""`planner` with one planted weakness in each game, for `tourney profile` to find.

The params `pickomino` and `balloon_cup` choose the weakness.
"""

from tourney.sdk import (
    BALLOON_CUP_TERRAIN_MOUNTAIN,
    PICKOMINO_ACTION_ROLL,
    PICKOMINO_ACTION_TAKE,
    BalloonCupMove,
    BalloonCupView,
    Match,
    PickominoView,
    run,
)
from tourney_bots.balloon_cup import planner as balloon_cup
from tourney_bots.pickomino import planner as pickomino


def choose_in_pickomino(view: PickominoView, match: Match) -> int:
    weakness, moves = match.params.get("pickomino", "timid"), view.legal_moves
    match.metric("tiles left", len(view.grill))
    takes = [index for index, move in enumerate(moves) if move.action == PICKOMINO_ACTION_TAKE]
    # Once few tiles are left, it stops as soon as it can take one.
    if weakness == "timid" and takes and len(view.grill) <= 8:
        return max(takes, key=lambda index: moves[index].worms)
    choice = pickomino.choose(view, match)
    # While many are left, it will not stop for a tile with one worm.
    if weakness == "proud" and len(view.grill) > 12 and moves[choice].worms == 1:
        for index, move in enumerate(moves):
            if move.face == moves[choice].face and move.action == PICKOMINO_ACTION_ROLL:
                return index
    return choice


def choose_in_balloon_cup(view: BalloonCupView, match: Match) -> BalloonCupMove:
    weakness = match.params.get("balloon_cup", "climber")
    # It takes every tile for a mountain, where the higher sum wins.
    if weakness == "climber":
        for tile in view.tiles:
            tile.terrain = BALLOON_CUP_TERRAIN_MOUNTAIN
    # It puts no card on the opponent's side unless it must.
    own_side = [move for move in view.legal_moves if move.HasField("place") and move.place.side == view.seat]
    if weakness == "polite" and own_side:
        view.ClearField("legal_moves")
        view.legal_moves.extend(own_side)
    return view.legal_moves[balloon_cup.choose(view, match)]


def choose(view: BalloonCupView | PickominoView, match: Match) -> BalloonCupMove | int:
    match.metric("choices", len(view.legal_moves))
    if isinstance(view, PickominoView):
        return choose_in_pickomino(view, match)
    return choose_in_balloon_cup(view, match)


if __name__ == "__main__":
    run(choose, accepts_params=True)
