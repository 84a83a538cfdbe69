"""How the bot plays. `tourney.sdk` talks to the referee."""

from tourney.sdk import (
    BALLOON_CUP_TERRAIN_MOUNTAIN,
    PICKOMINO_ACTION_ROLL,
    PICKOMINO_ACTION_TAKE,
    PICKOMINO_FACE_WORM,
    BalloonCupMove,
    BalloonCupView,
    CustomView,
    Match,
    PickominoMove,
    PickominoView,
    run,
)

# How many matches to play at once. Set it to 1 if the bot thinks by the clock.
MAX_MATCHES = 256
# Lets tuning give each match its own params, with no restart. Set it to False if the bot keeps
# anything that depends on them from one match to the next.
ACCEPTS_PARAMS = True


def choose(view: BalloonCupView | PickominoView | CustomView, match: Match) -> int:
    """Return an index into the view's `legal_moves`. The move itself would do too."""
    if isinstance(view, BalloonCupView):  # Balloon Cup and Piñata
        return best([balloon_cup_value(view, move) for move in view.legal_moves], match)
    if isinstance(view, PickominoView):
        return best([pickomino_value(view, move) for move in view.legal_moves], match)
    if isinstance(view, CustomView):
        # Any other game. `view.state` is what this seat may know, and `view.rules` holds the options.
        return match.random.randrange(len(view.legal_moves))
    raise NotImplementedError(f"this bot does not play {match.game}")


def balloon_cup_value(view: BalloonCupView, move: BalloonCupMove) -> float:
    """High cards go on our mountains and their plains, low cards on our plains and their mountains."""
    match move.WhichOneof("action"):
        case "place":
            mountain = view.tiles[move.place.tile - 1].terrain == BALLOON_CUP_TERRAIN_MOUNTAIN
            ours = move.place.side == view.seat
            height = move.place.card.value - 7
            return height if mountain == ours else -height
        case "exchange":
            return len(move.exchange.cards)
        case "trade" | "claim":
            return 100
        case _:
            return 0


def pickomino_value(view: PickominoView, move: PickominoMove) -> float:
    """Take a tile as soon as there is one. Until then, keep dice that beat a three, and like worms."""
    if move.action == PICKOMINO_ACTION_TAKE:
        return 100 + move.tile
    if move.action == PICKOMINO_ACTION_ROLL:
        gain = move.total - view.total - 3 * move.dice
        return gain + 4 if move.face == PICKOMINO_FACE_WORM else gain
    return -100


def best(values: list[float], match: Match) -> int:
    """Return the index of the first move with the highest value."""
    noise = match.params.get("noise", 0)
    values = [value + noise * match.random.random() for value in values]
    match.note(f"value {max(values):.1f}")
    match.metric("value", max(values))
    return values.index(max(values))


if __name__ == "__main__":
    run(choose, max_matches=MAX_MATCHES, accepts_params=ACCEPTS_PARAMS)
