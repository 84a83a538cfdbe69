"""A view as numbers, with its own seat before the other. docs/pettingzoo.md describes each part."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from tourney.game._engine import Arrays, Part
from tourney.game._tallies import tally
from tourney.games.balloon_cup.actions import ACTION_COUNT, actions
from tourney.games.balloon_cup.messages import read_cards
from tourney.games.balloon_cup.options import BAG_TRADING, FREE, FULL_SIDE, OWN_FIRST, WILD_TRADING
from tourney.games.balloon_cup.pieces import COLOURS, EVERY_CARD, HAND_SIZE, VALUES, WILD
from tourney.games.balloon_cup.state import (
    AFTER_EXCHANGE,
    LOSER_CLAIM,
    STALL_TURNS,
    TRADE,
    TURN,
    WINNER_CLAIM,
)
from tourney.games.balloon_cup.tiles import MOUNTAIN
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

ARRAYS = Arrays(_PARTS, ACTION_COUNT, actions)
