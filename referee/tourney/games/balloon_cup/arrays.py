"""Views and moves as numbers, with the viewer's seat before the other. See docs/pettingzoo.md."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement, permutations
from typing import TypeVar

from tourney.game._engine import Arrays, Part
from tourney.game._tallies import tally
from tourney.games.balloon_cup.codec import read_cards, read_move
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    DECLINE,
    FREE,
    FULL_SIDE,
    OWN_FIRST,
    TRIPLE,
    WILD_TRADING,
    Claim,
    Move,
    Place,
    Trade,
    exchanges,
)
from tourney.games.balloon_cup.rules.pieces import (
    COLOURS,
    CUBES,
    EVERY_CARD,
    HAND_SIZE,
    TILE_SIZES,
    TROPHY_COST,
    VALUES,
    WILD,
)
from tourney.games.balloon_cup.rules.state import (
    AFTER_EXCHANGE,
    LOSER_CLAIM,
    STALL_TURNS,
    TRADE,
    TURN,
    WINNER_CLAIM,
)
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN
from tourney.v1.balloon_cup_pb2 import BalloonCupCard, BalloonCupPlayer, BalloonCupSide, BalloonCupView

Item = TypeVar("Item")

_cards = tally(EVERY_CARD)
_colours = tally(COLOURS)
_card_colours = tally((*COLOURS, WILD))
_values = tally(VALUES)
_phases = tally((TURN, AFTER_EXCHANGE, TRADE, WINNER_CLAIM, LOSER_CLAIM))
_placings = tally((FREE, OWN_FIRST, FULL_SIDE))


def _heaps(*heaps: Iterable[BalloonCupCard]) -> list[int]:
    return _cards(*map(read_cards, heaps))


def _own_first(by_seat: Sequence[Item], view: BalloonCupView) -> tuple[Item, Item]:
    return by_seat[view.seat], by_seat[1 - view.seat]


def _players(view: BalloonCupView) -> Sequence[BalloonCupPlayer]:
    return _own_first(view.players, view)


def _sides(view: BalloonCupView) -> list[BalloonCupSide]:
    return [side for tile in view.tiles for side in _own_first(tile.sides, view)]


def _slots(view: BalloonCupView) -> list[Sequence[BalloonCupCard]]:
    """A hand is a card short once its last card has ended the match."""
    hand = view.hand
    return [hand[slot : slot + 1] for slot in range(HAND_SIZE)]


def _slot_colours(view: BalloonCupView) -> list[int]:
    return _card_colours(*([card.colour for card in slot] for slot in _slots(view)))


def _slot_values(view: BalloonCupView) -> list[int]:
    return [slot[0].value if slot else 0 for slot in _slots(view)]


_CARDS = len(EVERY_CARD)

_PARTS = (
    Part("hand", (_CARDS,), HAND_SIZE, lambda view: _heaps(view.hand)),
    Part("slot_colours", (HAND_SIZE, 6), 1, _slot_colours),
    Part("slot_values", (HAND_SIZE,), 13, _slot_values),
    Part("shown", (2, _CARDS), HAND_SIZE, lambda view: _heaps(*(each.shown for each in _players(view)))),
    Part("discards", (_CARDS,), 26, lambda view: _heaps(view.discards)),
    Part("sides", (4, 2, _CARDS), 4, lambda view: _heaps(*(side.cards for side in _sides(view)))),
    Part("totals", (4, 2), 52, lambda view: [side.total for side in _sides(view)]),
    Part("mountains", (4,), 1, lambda view: [tile.terrain == MOUNTAIN for tile in view.tiles]),
    Part("tile_cubes", (4, 5), 4, lambda view: _colours(*(tile.cubes for tile in view.tiles))),
    Part("cubes", (2, 5), 13, lambda view: _colours(*(each.cubes for each in _players(view)))),
    Part("trophies", (2, 5), 1, lambda view: _colours(*(each.trophies for each in _players(view)))),
    Part("bag", (5,), 13, lambda view: _colours(view.bag)),
    Part("deck_size", (1,), 55, lambda view: [view.deck_size]),
    Part("idle_turns", (1,), STALL_TURNS, lambda view: [view.idle_turns]),
    Part("active", (2,), 1, lambda view: [view.active_seat == seat for seat in _own_first((0, 1), view)]),
    Part("phase", (5,), 1, lambda view: _phases([view.phase] if view.phase else [])),
    Part("trade", (2,), 1, lambda view: [view.rules.trade == kind for kind in (BAG_TRADING, WILD_TRADING)]),
    Part("placement", (3,), 1, lambda view: _placings([view.rules.placement])),
    Part("no_ties", (1,), 1, lambda view: [view.rules.no_ties]),
    Part("wild_values", (13,), 26, lambda view: _values(view.rules.wild_values)),
)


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
SLOTS = exchanges(range(HAND_SIZE))
FIRST_EXCHANGE = len(_places(0))
AFTER_EXCHANGES = FIRST_EXCHANGE + len(SLOTS)
SPENDING: list[Move] = [DECLINE, *(Trade(*colours) for colours in permutations(COLOURS, 2)), *_claims()]

ACTION_COUNT = AFTER_EXCHANGES + len(SPENDING)

# Moves compare as tuples, but two kinds never clash: no card's number is as low as a colour's or a tile's.
_ACTIONS_OF_SEAT: list[dict[Move, int]] = [
    {move: action for action, move in (*enumerate(_places(seat)), *enumerate(SPENDING, AFTER_EXCHANGES))}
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
    for action, slots in enumerate(SLOTS, FIRST_EXCHANGE):
        found.setdefault(tuple([hand[slot] for slot in slots]), action)
    return found


ARRAYS = Arrays(_PARTS, ACTION_COUNT, actions)
