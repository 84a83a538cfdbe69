"""Events, moves and views in plain words."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tourney.games.balloon_cup.rules.moves import TRIPLE
from tourney.games.balloon_cup.rules.pieces import BLUE, GREEN, GREY, RED, VALUES, WILD, YELLOW
from tourney.games.balloon_cup.rules.tiles import FLIPPED, MOUNTAIN, PLAIN
from tourney.v1 import balloon_cup_pb2 as pb

_COLOURS = {RED: "red", YELLOW: "yellow", GREEN: "green", BLUE: "blue", GREY: "grey", WILD: "wild"}
_TERRAINS = {PLAIN: "plain", MOUNTAIN: "mountain"}
_WINNING_SUM = {PLAIN: "low", MOUNTAIN: "high"}


def describe_events(events: Sequence[pb.BalloonCupEvent], names: Sequence[str]) -> str:
    first, *rest = events
    if first.moved.HasField("exchange") and rest:
        # The hand is shown before the discard, but a step's own event leads the record.
        hand = _cards(rest.pop(0).showed_hand.cards)
        discards = _cards(first.moved.exchange.cards) or "nothing"
        opening = f"{names[first.seat]} cannot place, shows {hand}, and discards {discards}."
    else:
        opening = _sentence(first, names)
    return " ".join([opening, *(_sentence(event, names) for event in rest)])


def _sentence(event: pb.BalloonCupEvent, names: Sequence[str]) -> str:
    name = names[event.seat]
    match event.WhichOneof("what"):
        case "moved":
            verb, rest = _move(event.moved, event.seat, "its own", f"{names[1 - event.seat]}'s")
            return f"{name} {verb}{'es' if verb == 'pass' else 's'}{rest}."
        case "drew_card":
            drawn = event.drew_card
            return f"{name} draws {_card(drawn.card) if drawn.HasField('card') else 'a card'}."
        case "drew_cube":
            return f"Tile {event.drew_cube.tile} gets a {_COLOURS[event.drew_cube.colour]} cube."
        case "showed_hand":
            return f"{name} still cannot place, and shows {_cards(event.showed_hand.cards)}."
        case "won_tile":
            return _scoring(event.won_tile, event.seat, name)
        case "took_trophy":
            return f"{name} takes the {_COLOURS[event.took_trophy.colour]} trophy."
        case "removed_tile":
            return f"The bag cannot fill tile {event.removed_tile.tile}, which leaves the game."
        case "reshuffled":
            return "The deck is empty, so the discard pile is shuffled to replace it."
        case _:
            return "No card fits anywhere: the table is cleared, and the tiles are filled afresh."


def _scoring(scoring: pb.BalloonCupScoring, seat: int, name: str) -> str:
    own, other = scoring.totals[seat], scoring.totals[1 - seat]
    how = f"{own} to {other}" if own != other else f"tied at {own}, by placing the last card"
    return (
        f"{name} wins the {_TERRAINS[scoring.terrain]}, {how}, and takes {_cubes(scoring.cubes)}. "
        f"Tile {scoring.tile} flips to a {_TERRAINS[FLIPPED[scoring.terrain]]}."
    )


def describe_move(move: pb.BalloonCupMove, seat: int) -> str:
    return "".join(_move(move, seat, "your own", "the opponent's"))


def _move(move: pb.BalloonCupMove, seat: int, own: str, others: str) -> tuple[str, str]:
    """The verb, and what follows it."""
    match move.WhichOneof("action"):
        case "place":
            whose = own if move.place.side == seat else others
            return "place", f" {_card(move.place.card)} on {whose} side of tile {move.place.tile}"
        case "exchange":
            return "discard", f" {_cards(move.exchange.cards) or 'nothing'}"
        case "trade":
            give, take = _COLOURS[move.trade.give], _COLOURS[move.trade.take]
            return "trade", f" {TRIPLE} {give} cubes for a {take} one from the bag"
        case "claim":
            paid = _cubes(list(move.claim.triples) * TRIPLE)
            return "claim", f" {_COLOURS[move.claim.trophy]} with the help of {paid}"
        case _:
            return "pass", ""


def kind_of_move(view: pb.BalloonCupView, move: pb.BalloonCupMove) -> str:
    if move.HasField("place"):
        return "placing on its own side" if move.place.side == view.seat else "placing on the opponent's side"
    kinds = {"exchange": "exchanging cards", "trade": "trading cubes", "claim": "claiming a trophy"}
    return kinds.get(move.WhichOneof("action") or "", "passing")


def name_mistake(view: pb.BalloonCupView, played: pb.BalloonCupMove, better: pb.BalloonCupMove) -> str:
    action, better_action = played.WhichOneof("action"), better.WhichOneof("action")
    if action == better_action == "place":
        return _name_misplacement(view, played.place, better.place)
    if action == better_action:
        return f"making the wrong {action}"
    if better_action in ("trade", "claim"):
        return f"passing up a {better_action}"
    return f"{kind_of_move(view, played)} too early"


def _name_misplacement(
    view: pb.BalloonCupView, played: pb.BalloonCupPlace, better: pb.BalloonCupPlace
) -> str:
    if _helps_the_opponent(view, played) and not _helps_the_opponent(view, better):
        return f"helping the opponent on a {_TERRAINS[view.tiles[played.tile - 1].terrain]}"
    if played.side != better.side:
        return "neglecting the opponent's side" if played.side == view.seat else "neglecting its own side"
    return "placing on the wrong tile" if played.tile != better.tile else "placing the wrong card"


def _helps_the_opponent(view: pb.BalloonCupView, place: pb.BalloonCupPlace) -> bool:
    """Tell whether a card is bad for the side that it goes on if that is one's own, or else good for it."""
    above_middle = place.card.value - (VALUES[0] + VALUES[-1]) // 2
    is_mountain = view.tiles[place.tile - 1].terrain == MOUNTAIN
    good_for_side = above_middle if is_mountain else -above_middle
    return good_for_side < 0 if place.side == view.seat else good_for_side > 0


def describe_view(view: pb.BalloonCupView, names: Sequence[str]) -> str:
    lines = [_tile(tile, names) for tile in view.tiles]
    lines += [_player(player, name) for player, name in zip(view.players, names, strict=True)]
    trophies = ", ".join(f"{_COLOURS[trophy.colour]} for {trophy.cost}" for trophy in view.open_trophies)
    lines += [
        f"Open trophies: {trophies or 'none'}",
        f"Bag: {_cubes(view.bag)}",
        f"Deck: {view.deck_size}; discards: {_cards(view.discards) or 'none'}",
        f"Hand of {names[view.seat]}: {_cards(view.hand) or 'empty'}",
    ]
    return "\n".join(lines)


def features(event: pb.BalloonCupEvent) -> frozenset[str]:
    if event.HasField("jammed"):
        return frozenset({"jam"})
    return frozenset({"exchange", "trade", "claim"}).intersection({event.moved.WhichOneof("action")})


def _tile(tile: pb.BalloonCupTile, names: Sequence[str]) -> str:
    if not tile.cubes:
        return f"Tile {tile.size}: out of play"
    sides = "; ".join(
        f"{name} has {_cards(side.cards)} (sum {side.total})" if side.cards else f"{name} has no card"
        for side, name in zip(tile.sides, names, strict=True)
    )
    terrain = f"{_TERRAINS[tile.terrain]} ({_WINNING_SUM[tile.terrain]} wins)"
    return f"Tile {tile.size}, {terrain}, {_cubes(tile.cubes)}: {sides}"


def _player(player: pb.BalloonCupPlayer, name: str) -> str:
    trophies = _listed([_COLOURS[colour] for colour in player.trophies])
    shown = f"; has shown {_cards(player.shown)}" if player.shown else ""
    return f"{name}: {_cubes(player.cubes)}; trophies: {trophies or 'none'}{shown}"


def _card(card: pb.BalloonCupCard) -> str:
    return f"{_COLOURS[card.colour]} {card.value}"


def _cards(cards: Iterable[pb.BalloonCupCard]) -> str:
    return _listed(list(map(_card, cards)))


def _cubes(cubes: Sequence[int]) -> str:
    counts = sorted(Counter(cubes).items())
    if not counts:
        return "no cubes"
    colours = _listed([f"{count} {_COLOURS[colour]}" for colour, count in counts])
    return f"{colours} {'cube' if counts[-1][1] == 1 else 'cubes'}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
