"""Defines the kinds of move, and lists the legal moves of each kind. Their order is part of the protocol."""

from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from tourney.engine.memo import Memo
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURED_CARDS,
    COLOURS,
    EVERY_CARD,
    TILE_SIZES,
    TROPHY_COST,
    VALUE,
    WILD,
    Card,
    Colour,
    card_of,
    joined,
)
from tourney.games.balloon_cup.rules.tiles import SIDES_OF_SEAT, Tile, side_bit

MOST_DISCARDS = 4
TRIPLE = 3

# What spare cubes can do, and when a card may go on the opponent's side.
BAG_TRADING, WILD_TRADING, NO_TRADING = 1, 2, 3
FREE, OWN_FIRST, FULL_SIDE = 1, 2, 3


class Rules:
    """The rule options in force in a match."""

    __slots__ = ("cards", "has_twins", "no_ties", "placement", "trade", "wild_values")

    def __init__(self, trade: int, placement: int, wild_values: Sequence[int], no_ties: bool) -> None:
        self.trade = trade
        self.placement = placement
        self.wild_values = wild_values
        self.no_ties = no_ties
        self.cards = joined(COLOURED_CARDS, bytes(card_of(WILD, value) for value in wild_values))
        self.has_twins = len(set(wild_values)) < len(wild_values)


class Placement(NamedTuple):
    """The move that puts a card on one side of a tile."""

    card: Card
    tile: int
    side: int


# The cards to discard. A bare tuple, since a hand has 163 of these and `combinations` makes them at once.
Exchange = tuple[Card, ...]


class Trade(NamedTuple):
    """The move that gives three spare cubes for one cube from the bag."""

    give: Colour
    take: Colour


class Claim(NamedTuple):
    """The move that takes a trophy by paying three spare cubes for each missing cube."""

    trophy: Colour
    triples: tuple[Colour, ...]


class Decline(Enum):
    """The move that passes on spending spare cubes."""

    DECLINE = "decline"


DECLINE = Decline.DECLINE

Move = Placement | Exchange | Trade | Claim | Decline


def placements(hand: Iterable[Card], seat: int, tiles: Sequence[Tile], rules: Rules) -> list[Placement]:
    """List the legal placements, ordered by card, then tile, then side."""
    if rules.placement == FREE:
        return fits(hand, tiles, rules)
    own = SIDES_OF_SEAT[seat]
    if rules.placement == OWN_FIRST:
        return fits(hand, tiles, rules, own) or fits(hand, tiles, rules)
    assert rules.placement == FULL_SIDE
    opened = sum(side_bit(tile.size, 1 - seat) for tile in tiles if len(tile.sides[seat]) == tile.size)
    return fits(hand, tiles, rules, own | opened)


def fits(cards: Iterable[Card], tiles: Sequence[Tile], rules: Rules, allowed: int = 0xFF) -> list[Placement]:
    """List every way to put one of the cards on one of the allowed sides."""
    one, two, three, four = tiles
    sides_for = (one.room | two.room | three.room | four.room).to_bytes(WILD + 1, "little")
    if rules.has_twins:
        cards = dict.fromkeys(cards)
    found: list[Placement] = []
    for card in cards:
        found += _PLACES[card][sides_for[COLOUR[card]] & allowed]
    if rules.no_ties:
        for tile in tiles:
            if value := tile.tying_value():
                found = [place for place in found if place.tile != tile.size or VALUE[place.card] != value]
    return found


def _places_by_sides(card: Card) -> Memo[int, tuple[Placement, ...]]:
    places = [Placement(card, size, side) for size in TILE_SIZES for side in (0, 1)]
    return Memo(lambda sides: tuple(place for place in places if sides & side_bit(place.tile, place.side)))


_PLACES = {card: _places_by_sides(card) for card in EVERY_CARD}


def exchanges(hand: Sequence[Card]) -> list[Exchange]:
    """List the legal exchanges, ordered by the number of cards, from none, and then in the hand's order."""
    found: list[Exchange] = []
    for count in range(MOST_DISCARDS + 1):
        found += combinations(hand, count)
    return found if len(set(hand)) == len(hand) else list(dict.fromkeys(found))


def trades(cubes: bytes, taken: bytes, bag: bytes) -> list[Trade]:
    """List the legal trades, ordered by the colour given, then the colour taken.

    `taken` is the trophies of both seats.
    """
    return [
        Trade(give, take)
        for give in COLOURS
        if give in taken and cubes.count(give) >= TRIPLE
        for take in COLOURS
        if take in bag and take not in taken
    ]


def claims(cubes: bytes, taken: bytes) -> list[Claim]:
    """List the legal claims, ordered by trophy, then the colours of the triples."""
    triples = {colour: count for colour in sorted(taken) if (count := cubes.count(colour) // TRIPLE)}
    return [
        Claim(trophy, paid)
        for trophy in COLOURS
        if triples and trophy not in taken
        for paid in combinations_with_replacement(triples, TROPHY_COST[trophy] - cubes.count(trophy))
        if all(paid.count(colour) <= triples[colour] for colour in paid)
    ]
