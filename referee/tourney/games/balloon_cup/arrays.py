"""Writes positions and moves as numbers, with the viewer's seat before the other. See docs/pettingzoo.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

from tourney.engine.arrays import Arrays, Part, starts_of, tally
from tourney.engine.memo import Memo
from tourney.games.balloon_cup.codec import read_move, read_view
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
    Placement,
    Rules,
    Trade,
    exchanges,
)
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    CUBES,
    EVERY_CARD,
    HAND_SIZE,
    TILE_SIZES,
    TROPHY_COST,
    VALUE,
    VALUES,
    WILD,
    Card,
)
from tourney.games.balloon_cup.rules.state import (
    ENDED,
    STALL_TURNS,
    TURN,
    State,
)
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN
from tourney.v1.balloon_cup_pb2 import BalloonCupView

_CARDS = len(EVERY_CARD)

_PARTS = (
    Part("hand", (_CARDS,), HAND_SIZE),
    Part("slot_colours", (HAND_SIZE, 6), 1),
    Part("slot_values", (HAND_SIZE,), 13),
    Part("shown", (2, _CARDS), HAND_SIZE),
    Part("discards", (_CARDS,), 26),
    Part("sides", (4, 2, _CARDS), 4),
    Part("totals", (4, 2), 52),
    Part("mountains", (4,), 1),
    Part("tile_cubes", (4, 5), 4),
    Part("cubes", (2, 5), 13),
    Part("trophies", (2, 5), 1),
    Part("bag", (5,), 13),
    Part("deck_size", (1,), 55),
    Part("idle_turns", (1,), STALL_TURNS),
    Part("active", (2,), 1),
    Part("phase", (5,), 1),
    Part("trade", (2,), 1),
    Part("placement", (3,), 1),
    Part("no_ties", (1,), 1),
    Part("wild_values", (13,), 26),
)
AT = starts_of(_PARTS)

_TYPECODE = "B"
_cards = tally(EVERY_CARD, _TYPECODE)
_colours = tally(COLOURS, _TYPECODE)
_values = tally(VALUES, _TYPECODE)
_COLUMN = {card: column for column, card in enumerate(EVERY_CARD)}


def _numbers(state: State, seat: int) -> bytearray:
    numbers = bytearray(AT.trade) + _rules[state.rules]
    for slot, card in enumerate(state.hands[seat]):
        numbers[AT.hand + _COLUMN[card]] += 1
        numbers[AT.slot_colours + WILD * slot + COLOUR[card] - 1] = 1
        numbers[AT.slot_values + slot] = VALUE[card]
    seats = seat, 1 - seat
    for row, side in enumerate([tile.sides[owner] for tile in state.tiles for owner in seats]):
        for card in side:
            numbers[AT.sides + _CARDS * row + _COLUMN[card]] += 1
            numbers[AT.totals + row] += VALUE[card]

    heaps = *[state.shown[owner] for owner in seats], state.discards
    numbers[AT.shown : AT.sides] = b"".join(map(_cards.__getitem__, heaps))
    numbers[AT.mountains : AT.tile_cubes] = [tile.terrain == MOUNTAIN for tile in state.tiles]
    cubes = [tile.cubes for tile in state.tiles]
    cubes += [held[owner] for held in (state.cubes, state.trophies) for owner in seats]
    numbers[AT.tile_cubes : AT.deck_size] = b"".join(map(_colours.__getitem__, (*cubes, state.bag)))
    numbers[AT.deck_size], numbers[AT.idle_turns] = len(state.deck), state.idle_turns
    numbers[AT.active + seats.index(state.seat)] = 1
    if state.phase != ENDED:
        numbers[AT.phase + state.phase - TURN] = 1
    return numbers


@Memo
def _rules(rules: Rules) -> bytes:
    trade = [rules.trade == kind for kind in (BAG_TRADING, WILD_TRADING)]
    placement = [rules.placement == kind for kind in (FREE, OWN_FIRST, FULL_SIDE)]
    return bytes([*trade, *placement, rules.no_ties]) + _values[bytes(rules.wild_values)]


def _places(seat: int) -> list[Placement]:
    sides = (seat, 1 - seat)
    return [Placement(card, tile, side) for card in EVERY_CARD for tile in TILE_SIZES for side in sides]


def _claims() -> Iterator[Claim]:
    """Yield every way to claim a trophy with spare cubes for which the box holds enough cubes."""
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
ACTIONS_OF_SEAT: list[dict[Move, int]] = [
    {move: action for action, move in (*enumerate(_places(seat)), *enumerate(SPENDING, AFTER_EXCHANGES))}
    for seat in (0, 1)
]


def _actions(state: State) -> list[int]:
    action_of = ACTIONS_OF_SEAT[state.seat]
    if state.moves and state.moves[0] == ():
        action_of = action_of | _exchange_actions(state.hands[state.seat])
    return list(map(action_of.__getitem__, state.moves))


def _exchange_actions(hand: Sequence[Card]) -> dict[Move, int]:
    """Return the action of each exchange of this hand.

    Of equal wild cards, the earliest in the hand are discarded.
    """
    found: dict[Move, int] = {}
    for action, slots in enumerate(SLOTS, FIRST_EXCHANGE):
        found.setdefault(tuple([hand[slot] for slot in slots]), action)
    return found


def _known(view: BalloonCupView) -> State:
    state = read_view(view)
    state.deck, state.moves = bytes(view.deck_size), list(map(read_move, view.legal_moves))
    return state


ARRAYS = Arrays(_PARTS, ACTION_COUNT, _TYPECODE, _numbers, _actions, _known)
