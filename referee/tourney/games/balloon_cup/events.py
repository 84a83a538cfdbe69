"""Events, encoded. Most recur, and are encoded once."""

from functools import cache, lru_cache
from typing import Any

from tourney.games.balloon_cup.messages import CardField, card_message, encode_move, read_card, read_move
from tourney.games.balloon_cup.moves import Move
from tourney.games.balloon_cup.pieces import COLOURS, TROPHY_COST, Card, Colour, total
from tourney.games.balloon_cup.tiles import Tile
from tourney.games.wire import nested
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent as Event
from tourney.v1.balloon_cup_pb2 import BalloonCupHandShown


def _encode(**fields: Any) -> bytes:
    return Event(**fields).SerializeToString()


RESHUFFLED = _encode(reshuffled={})
JAMMED = _encode(jammed={})

_BY_SEAT = (_encode(seat=0), _encode(seat=1))
_SHOWN = CardField(BalloonCupHandShown.CARDS_FIELD_NUMBER)


@lru_cache(maxsize=2048)
def moved(seat: int, move: Move) -> bytes:
    return _BY_SEAT[seat] + nested(Event.MOVED_FIELD_NUMBER, encode_move(move))


@cache
def drew_card(seat: int, card: Card) -> bytes:
    return _encode(seat=seat, drew_card={"card": card_message(card)})


@cache
def drew_cube(size: int, colour: Colour) -> bytes:
    return _encode(drew_cube={"tile": size, "colour": colour})


def showed_hand(seat: int, hand: bytes) -> bytes:
    return _BY_SEAT[seat] + nested(Event.SHOWED_HAND_FIELD_NUMBER, _SHOWN.encode(hand))


def won_tile(seat: int, tile: Tile) -> bytes:
    totals = list(map(total, tile.sides))
    scoring = {"tile": tile.size, "terrain": tile.terrain, "totals": totals, "cubes": list(tile.cubes)}
    return _encode(seat=seat, won_tile=scoring)


@cache
def took_trophy(seat: int, colour: Colour) -> bytes:
    return _encode(seat=seat, took_trophy={"colour": colour, "cost": TROPHY_COST[colour]})


@cache
def removed_tile(size: int) -> bytes:
    return _encode(removed_tile={"tile": size})


@lru_cache(maxsize=4096)
def hide(encoded: bytes, seat: int) -> bytes:
    """Only the cards that the other seat draws are secret."""
    event = Event.FromString(encoded)
    if event.seat != seat and event.HasField("drew_card"):
        return _encode(seat=event.seat, drew_card={})
    return encoded


def step_of(event: Event) -> Move | Card | Colour | None:
    match event.WhichOneof("what"):
        case "moved":
            return read_move(event.moved)
        case "drew_card":
            return read_card(event.drew_card.card)
        case "drew_cube":
            if event.drew_cube.colour not in COLOURS:
                raise ValueError("no cube has this colour")
            return event.drew_cube.colour
    return None


def features(event: Event) -> frozenset[str]:
    if event.HasField("jammed"):
        return frozenset({"jam"})
    return frozenset({"exchange", "trade", "claim"}).intersection({event.moved.WhichOneof("action")})
