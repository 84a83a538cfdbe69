"""Puts Balloon Cup's events, moves and views into words."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tourney.engine.addressing import Actor, actors
from tourney.games.balloon_cup.rules.moves import TRIPLE
from tourney.games.balloon_cup.rules.pieces import BLUE, GREEN, GREY, RED, VALUES, WILD, YELLOW
from tourney.games.balloon_cup.rules.tiles import FLIPPED, MOUNTAIN, PLAIN
from tourney.v1 import balloon_cup_pb2 as pb

_COLOURS = {RED: "red", YELLOW: "yellow", GREEN: "green", BLUE: "blue", GREY: "grey", WILD: "wild"}
_TERRAINS = {PLAIN: "plain", MOUNTAIN: "mountain"}
_WINNING_SUM = {PLAIN: "low", MOUNTAIN: "high"}


def describe_events(events: Sequence[pb.BalloonCupEvent], names: Sequence[str], you: int | None) -> str:
    first, *rest = events
    seats = actors(names, you)
    if first.moved.HasField("exchange") and rest:
        # The hand is shown before the discard, but a step's own event leads the record.
        actor, hand = seats[first.seat], _cards(rest.pop(0).showed_hand.cards)
        discards = f"{actor.verb('discard')} {_cards(first.moved.exchange.cards) or 'nothing'}"
        opening = f"{actor.subject} cannot place, {actor.verb('show')} {hand}, and {discards}."
    else:
        opening = _sentence(first, seats)
    return " ".join([opening, *(_sentence(event, seats) for event in rest)])


def describe_dealing(events: Sequence[pb.BalloonCupEvent], names: Sequence[str]) -> tuple[str, str] | None:
    return _dealing(events[0], Actor(names[events[0].seat])) if len(events) == 1 else None


def _dealing(event: pb.BalloonCupEvent, actor: Actor) -> tuple[str, str] | None:
    """Return who gets a card or a cube, and which. Any other event gives None."""
    if event.HasField("drew_card"):
        drawn = event.drew_card
        return actor.does("draw"), _card(drawn.card) if drawn.HasField("card") else "a card"
    if event.HasField("drew_cube"):
        return f"Tile {event.drew_cube.tile} gets", f"a {_COLOURS[event.drew_cube.colour]} cube"
    return None


def _sentence(event: pb.BalloonCupEvent, seats: Sequence[Actor]) -> str:
    actor = seats[event.seat]
    if dealing := _dealing(event, actor):
        return f"{' '.join(dealing)}."
    match event.WhichOneof("what"):
        case "moved":
            verb, rest = _move(event.moved, event.seat, actor.own, seats[1 - event.seat].possessive)
            return f"{actor.does(verb)}{rest}."
        case "showed_hand":
            hand = _cards(event.showed_hand.cards)
            return f"{actor.subject} still cannot place, and {actor.verb('show')} {hand}."
        case "won_tile":
            return _scoring(event.won_tile, event.seat, actor)
        case "took_trophy":
            return f"{actor.does('take')} the {_COLOURS[event.took_trophy.colour]} trophy."
        case "removed_tile":
            return f"The bag cannot fill tile {event.removed_tile.tile}, which leaves the game."
        case "reshuffled":
            return "The deck is empty, so the discard pile is shuffled to replace it."
        case _:
            return "No card fits anywhere: the table is cleared, and the tiles are filled afresh."


def _scoring(scoring: pb.BalloonCupScoring, seat: int, actor: Actor) -> str:
    own, other = scoring.totals[seat], scoring.totals[1 - seat]
    how = f"{own} to {other}" if own != other else f"tied at {own}, by placing the last card"
    return (
        f"{actor.does('win')} the {_TERRAINS[scoring.terrain]}, {how}, "
        f"and {actor.verb('take')} {_cubes(scoring.cubes)}. "
        f"Tile {scoring.tile} flips to a {_TERRAINS[FLIPPED[scoring.terrain]]}."
    )


def describe_move(move: pb.BalloonCupMove, seat: int) -> str:
    return "".join(_move(move, seat, "your own", "the opponent's"))


def _move(move: pb.BalloonCupMove, seat: int, own: str, others: str) -> tuple[str, str]:
    """Return a move's verb, and the words that follow it."""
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
    """Tell whether a placement puts a bad card on the mover's own side, or a good card on the other side."""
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
    if len(view.deduced) > len(view.players[1 - view.seat].shown):
        lines.append(f"By counting, {names[1 - view.seat]} must hold: {_cards(view.deduced)}")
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
