"""Cards and moves, to and from the protocol's messages."""

from collections.abc import Iterable
from functools import lru_cache

from tourney.games.balloon_cup.moves import DECLINE, Claim, Decline, Move, Place, Trade
from tourney.games.balloon_cup.pieces import COLOUR, EVERY_CARD, VALUE, Card
from tourney.games.wire import nested
from tourney.v1 import balloon_cup_pb2 as pb

_CARDS = {(COLOUR[card], VALUE[card]): card for card in EVERY_CARD}


def card_message(card: Card) -> pb.BalloonCupCard:
    return pb.BalloonCupCard(colour=COLOUR[card], value=VALUE[card])  # type: ignore[arg-type]


def read_card(message: pb.BalloonCupCard) -> Card:
    return _CARDS[message.colour, message.value]


def read_cards(messages: Iterable[pb.BalloonCupCard]) -> bytes:
    return bytes([_CARDS[message.colour, message.value] for message in messages])


_ENCODED_CARDS = {card: card_message(card).SerializeToString() for card in EVERY_CARD}


class CardField:
    """Encodes cards as one repeated field."""

    def __init__(self, field_number: int) -> None:
        entries = {card: nested(field_number, encoded) for card, encoded in _ENCODED_CARDS.items()}
        self._entry = entries.__getitem__

    def encode(self, cards: Iterable[Card]) -> bytes:
        return b"".join(map(self._entry, cards))


_EXCHANGED = CardField(pb.BalloonCupExchange.CARDS_FIELD_NUMBER)


@lru_cache(maxsize=1024)
def encode_move(move: Move) -> bytes:
    match move:
        case Place(card, tile, side):
            message = pb.BalloonCupMove(place={"card": card_message(card), "tile": tile, "side": side})
        case Trade(give, take):
            message = pb.BalloonCupMove(trade={"give": give, "take": take})
        case Claim(trophy, triples):
            message = pb.BalloonCupMove(claim={"trophy": trophy, "triples": triples})
        case Decline():
            message = pb.BalloonCupMove(decline=pb.BalloonCupDecline())
        case cards:
            return nested(pb.BalloonCupMove.EXCHANGE_FIELD_NUMBER, _EXCHANGED.encode(cards))
    return message.SerializeToString()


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
