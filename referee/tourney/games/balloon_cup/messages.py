"""Cards and moves, to and from the protocol's messages."""

from collections.abc import Callable, Iterable
from typing import Any

from google.protobuf.message import Message

from tourney.game._memo import Memo
from tourney.game._wire import nested
from tourney.games.balloon_cup.moves import DECLINE, Claim, Decline, Move, Place, Trade
from tourney.games.balloon_cup.pieces import COLOUR, EVERY_CARD, VALUE, Card
from tourney.v1 import balloon_cup_pb2 as pb

_CARDS = {(COLOUR[card], VALUE[card]): card for card in EVERY_CARD}


def encode(message_type: type[Message], **fields: Any) -> bytes:
    return message_type(**fields).SerializeToString()


def card_fields(card: Card) -> dict[str, int]:
    return {"colour": COLOUR[card], "value": VALUE[card]}


def read_card(message: pb.BalloonCupCard) -> Card:
    return _CARDS[message.colour, message.value]


def read_cards(messages: Iterable[pb.BalloonCupCard]) -> bytes:
    return bytes([_CARDS[message.colour, message.value] for message in messages])


def card_field(field_number: int) -> Callable[[Card], bytes]:
    """Encodes a card as an entry of this repeated field."""

    def entry(card: Card) -> bytes:
        return nested(field_number, encode(pb.BalloonCupCard, **card_fields(card)))

    return Memo(entry).__getitem__


def packed(field_number: int, numbers: bytes) -> bytes:
    """Numbers below 128, such as a heap of cubes, are already a packed list."""
    return nested(field_number, numbers) if numbers else b""


_EXCHANGED = card_field(pb.BalloonCupExchange.CARDS_FIELD_NUMBER)


def encode_move(move: Move) -> bytes:
    match move:
        case Place(card, tile, side):
            return encode(pb.BalloonCupMove, place={"card": card_fields(card), "tile": tile, "side": side})
        case Trade(give, take):
            return encode(pb.BalloonCupMove, trade={"give": give, "take": take})
        case Claim(trophy, triples):
            return encode(pb.BalloonCupMove, claim={"trophy": trophy, "triples": triples})
        case Decline():
            return encode(pb.BalloonCupMove, decline={})
        case cards:
            return nested(pb.BalloonCupMove.EXCHANGE_FIELD_NUMBER, b"".join(map(_EXCHANGED, cards)))


def read_move(message: pb.BalloonCupMove) -> Move:
    match message.WhichOneof("action"):
        case "place":
            return Place(read_card(message.place.card), message.place.tile, message.place.side)
        case "exchange":
            return tuple(read_cards(message.exchange.cards))
        case "trade":
            return Trade(message.trade.give, message.trade.take)
        case "claim":
            return Claim(message.claim.trophy, tuple(message.claim.triples))
        case "decline":
            return DECLINE
    raise ValueError("the move has no action")
