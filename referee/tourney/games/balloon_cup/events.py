"""Events, encoded. Most recur, and are encoded once."""

from functools import cache, lru_cache

from tourney.game._memo import Memo
from tourney.game._wire import nested
from tourney.games.balloon_cup.messages import (
    card_field,
    card_fields,
    encode,
    encode_move,
    packed,
    read_card,
    read_move,
)
from tourney.games.balloon_cup.moves import Move
from tourney.games.balloon_cup.pieces import COLOURS, TROPHY_COST, Card, Colour
from tourney.games.balloon_cup.tiles import Tile
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent as Event
from tourney.v1.balloon_cup_pb2 import BalloonCupHandShown, BalloonCupScoring

RESHUFFLED = encode(Event, reshuffled={})
JAMMED = encode(Event, jammed={})

_BY_SEAT = (encode(Event, seat=0), encode(Event, seat=1))
_SHOWN = card_field(BalloonCupHandShown.CARDS_FIELD_NUMBER)


@Memo
def moved(seat: int) -> Memo[Move, bytes]:
    return Memo(lambda move: _BY_SEAT[seat] + nested(Event.MOVED_FIELD_NUMBER, encode_move(move)))


@Memo
def drew_card(seat: int) -> Memo[Card, bytes]:
    return Memo(lambda card: encode(Event, seat=seat, drew_card={"card": card_fields(card)}))


@Memo
def drew_cube(size: int) -> Memo[Colour, bytes]:
    return Memo(lambda colour: encode(Event, drew_cube={"tile": size, "colour": colour}))


def showed_hand(seat: int, hand: bytes) -> bytes:
    return _BY_SEAT[seat] + nested(Event.SHOWED_HAND_FIELD_NUMBER, b"".join(map(_SHOWN, hand)))


def won_tile(seat: int, tile: Tile, totals: bytes) -> bytes:
    scoring = (
        _face(tile.size, tile.terrain)
        + packed(BalloonCupScoring.TOTALS_FIELD_NUMBER, totals)
        + packed(BalloonCupScoring.CUBES_FIELD_NUMBER, tile.cubes)
    )
    return _BY_SEAT[seat] + nested(Event.WON_TILE_FIELD_NUMBER, scoring)


@cache
def _face(size: int, terrain: int) -> bytes:
    return encode(BalloonCupScoring, tile=size, terrain=terrain)


@cache
def took_trophy(seat: int, colour: Colour) -> bytes:
    return encode(Event, seat=seat, took_trophy={"colour": colour, "cost": TROPHY_COST[colour]})


@cache
def removed_tile(size: int) -> bytes:
    return encode(Event, removed_tile={"tile": size})


@lru_cache(maxsize=4096)
def hide(encoded: bytes, seat: int) -> bytes:
    """Only the cards that the other seat draws are secret."""
    event = Event.FromString(encoded)
    if event.seat != seat and event.HasField("drew_card"):
        return encode(Event, seat=event.seat, drew_card={})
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
