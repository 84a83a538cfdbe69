"""A fixed number for every move, from the mover's side of the table. docs/pettingzoo.md lists them."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations

from tourney.games.balloon_cup.messages import read_cards, read_move
from tourney.games.balloon_cup.moves import DECLINE, TRIPLE, Claim, Move, Place, Trade, exchanges
from tourney.games.balloon_cup.pieces import COLOURS, CUBES, EVERY_CARD, HAND_SIZE, TILE_SIZES, TROPHY_COST
from tourney.v1.balloon_cup_pb2 import BalloonCupView


def _places(seat: int) -> list[Place]:
    sides = (seat, 1 - seat)
    return [Place(card, tile, side) for card in EVERY_CARD for tile in TILE_SIZES for side in sides]


def _claims() -> Iterator[Claim]:
    """Every way to pay for which the box holds enough cubes."""
    for trophy in COLOURS:
        others = [colour for colour in COLOURS if colour != trophy]
        for missing in range(1, TROPHY_COST[trophy] + 1):
            for triples in combinations_with_replacement(others, missing):
                if Counter(triples * TRIPLE) <= Counter(CUBES):
                    yield Claim(trophy, triples)


# An exchange is numbered by its cards' slots in the hand: by the cards themselves there would be 450,000.
_SLOTS = exchanges(range(HAND_SIZE))
_FIRST_EXCHANGE = len(_places(0))
_AFTER_EXCHANGES = _FIRST_EXCHANGE + len(_SLOTS)
_SPENDING: list[Move] = [DECLINE, *(Trade(*colours) for colours in permutations(COLOURS, 2)), *_claims()]

ACTION_COUNT = _AFTER_EXCHANGES + len(_SPENDING)

# Moves compare as tuples, but two kinds never clash: no card's number is as low as a colour's or a tile's.
_ACTIONS_OF_SEAT: list[dict[Move, int]] = [
    {move: action for action, move in (*enumerate(_places(seat)), *enumerate(_SPENDING, _AFTER_EXCHANGES))}
    for seat in (0, 1)
]


def actions(view: BalloonCupView) -> list[int]:
    action_of = _ACTIONS_OF_SEAT[view.seat]
    if view.legal_moves and view.legal_moves[0].HasField("exchange"):
        action_of = action_of | _exchange_actions(read_cards(view.hand))
    return [action_of[read_move(move)] for move in view.legal_moves]


def _exchange_actions(hand: bytes) -> dict[Move, int]:
    """Of equal wild cards, the earliest in the hand are discarded."""
    found: dict[Move, int] = {}
    for action, slots in enumerate(_SLOTS, _FIRST_EXCHANGE):
        found.setdefault(tuple([hand[slot] for slot in slots]), action)
    return found
