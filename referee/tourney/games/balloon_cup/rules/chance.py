"""Decides which card and which cube a deal brings.

Matches of one deal should share their luck even after their moves part. Every draw is still uniform over the
true deck or bag, whatever came before. Changing anything here changes the deals of a seed.
"""

from math import factorial
from typing import Any

from tourney.engine.chance import DealRng
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD, Card, Colour

_ORDERS = factorial(len(EVERY_CARD))
_PLACES = bytes(range(len(EVERY_CARD)))


def next_card(luck: DealRng, deck: bytes, shuffle: int, seat: int) -> Card:
    """Return the card that a seat draws next.

    Each shuffle is one order of all cards, and the seats draw from opposite ends of it.

    So what a seat gets does not depend on how many cards the other has drawn.
    """
    shuffled: Any = luck.memo.get(shuffle)
    order, place_of = shuffled or _shuffle(luck, shuffle)
    places = deck.translate(place_of)
    return order[max(places) if seat else min(places)]


def next_card_among_twins(luck: DealRng, deck: bytes, shuffle: int) -> Card:
    """Return the next card of a deck that holds equal cards.

    One order cannot tell those apart, so each draw has a key of its own.
    """
    return deck[luck.below(len(deck), b"card/%d/%d" % (shuffle, len(deck)))]


def next_cube(luck: DealRng, bag: bytes, tile: int, number: int) -> Colour:
    """Return the colour of a tile's next cube.

    A tile's n-th cube lies at the same fraction of the sorted bag, so like bags give like colours.
    """
    fraction = int.from_bytes(luck.digest(b"cube/%d/%d" % (tile, number))[:16])
    return bag[fraction * len(bag) >> 128]


def _shuffle(luck: DealRng, shuffle: int) -> tuple[bytes, bytes]:
    number = luck.below(_ORDERS, b"shuffle/%d" % shuffle)
    left, order = list(EVERY_CARD), bytearray()
    while left:
        number, index = divmod(number, len(left))
        order.append(left.pop(index))
    luck.memo[shuffle] = tables = bytes(order), bytes.maketrans(order, _PLACES)
    return tables
