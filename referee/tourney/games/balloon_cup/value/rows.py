"""A position as a row of bytes, from the side of one seat: "own" is that seat's.

An *open* row has both hands, and is that of the seat that places next. A *blind* row has only what its seat
knows. A placement or a draw changes a few bytes, so the rows of all that can follow a position are cheap.
"""

import numpy as np

from tourney.game._memo import Memo
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    FULL_SIDE,
    OWN_FIRST,
    TRIPLE,
    WILD_TRADING,
    Exchange,
    Place,
    Rules,
)
from tourney.games.balloon_cup.rules.pieces import COLOUR, COLOURS, VALUE, WILD, Colour, total, without
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, LOSER_CLAIM, TRADE, WINNER_CLAIM, State
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN, Tile

MIDDLE = 7
EVEN = 64

# A tile's high side is the one where the seat wants high cards: its own on a mountain, the other on a plain.
TILE = np.dtype(
    [
        ("mountain", "u1"),
        ("cubes_to_come", "u1"),
        ("lead", "u1"),  # Above EVEN, with the cards to come counted as MIDDLE.
        ("cubes", "u1", 5),
        ("cards_to_come", "u1", 2),  # On the high side and the low side.
        ("lacking", "u1", (2, 5)),
    ]
)
ROW = np.dtype(
    [
        ("cards", "<u2", (4, WILD + 1)),  # Own hand, other hand, deck, discards: a bit for each card.
        ("tiles", TILE, 4),
        ("bag", "u1", 5),
        ("cubes", "u1", (2, 5)),
        ("trophies", "u1", (2, 5)),
        ("rules", "u1", 5),
        ("phase", "u1", 5),  # Own trade or claim, the other's, after an exchange, other to place, idle turns.
    ]
)
OWN_HAND, OTHER_HAND, DECK, DISCARDS = range(4)


def _offset(layout: np.dtype[np.void], field: str) -> int:
    assert layout.fields
    return layout.fields[field][1]


_HEAP_SIZE = 2 * (WILD + 1)
_TILES, _BAG = _offset(ROW, "tiles"), _offset(ROW, "bag")
_CUBES_TO_COME, _LEAD, _CUBES, _CARDS_TO_COME, _LACKING = (
    _offset(TILE, field) for field in ("cubes_to_come", "lead", "cubes", "cards_to_come", "lacking")
)
_PLACE_OF = [slice(heap * _HEAP_SIZE, (heap + 1) * _HEAP_SIZE) for heap in range(4)]
_BIT = [1 << card for card in range(8 * _HEAP_SIZE)]


def next_to_place(state: State) -> int:
    return 1 - state.seat if state.phase in (TRADE, WINNER_CLAIM) else state.seat


def row_of(state: State, seat: int) -> bytes:
    other = 1 - seat
    deck, discards = (state.deck, state.discards) if state.deck else (state.discards, b"")
    asked = state.phase in (TRADE, WINNER_CLAIM, LOSER_CLAIM) and any(
        state.cubes[state.seat].count(spare) >= TRIPLE for spare in state.taken()
    )
    phase = (asked and state.seat == seat, asked and state.seat == other, state.phase == AFTER_EXCHANGE)
    pieces = (
        _bits[bytes(state.hands[seat])],
        _bits[bytes(state.hands[other])],
        _bits[deck],
        _bits[discards],
        *[_tile[tile, seat, tile.size in state.unfilled] for tile in state.tiles],
        _counts[state.bag],
        _counts[state.cubes[seat]],
        _counts[state.cubes[other]],
        _counts[state.trophies[seat]],
        _counts[state.trophies[other]],
        _rules[state.rules],
        bytes((*phase, next_to_place(state) == other, state.idle_turns)),
    )
    return b"".join(pieces)


def heap_of(cards: bytes) -> bytes:
    return sum(map(_BIT.__getitem__, set(cards))).to_bytes(_HEAP_SIZE, "little")


_bits = Memo(heap_of)


@Memo
def _counts(heap: bytes) -> bytes:
    return bytes(map(heap.count, COLOURS))


@Memo
def _rules(rules: Rules) -> bytes:
    trading = (rules.trade == BAG_TRADING, rules.trade == WILD_TRADING)
    return bytes((rules.no_ties, *trading, rules.placement == OWN_FIRST, rules.placement == FULL_SIDE))


@Memo
def _tile(seen: tuple[Tile, int, bool]) -> bytes:
    tile, seat, is_unfilled = seen
    size = tile.size if tile.cubes or is_unfilled else 0
    is_mountain = tile.terrain == MOUNTAIN
    high, low = tile.sides if is_mountain != seat else tile.sides[::-1]
    lead = total(high) - total(low) - MIDDLE * (len(high) - len(low))
    return (
        bytes((is_mountain, size - len(tile.cubes), EVEN + lead))
        + _counts[tile.cubes]
        + bytes((size - len(high), size - len(low)))
        + _counts[without(tile.cubes, high.translate(COLOUR))]
        + _counts[without(tile.cubes, low.translate(COLOUR))]
    )


def with_heaps(row: bytes | bytearray, hand: int, cards: bytes, deck: bytes) -> bytearray:
    """The row with other cards in one of its hands and in the deck. Both are from `heap_of`."""
    after = bytearray(row)
    after[_PLACE_OF[hand]], after[_PLACE_OF[DECK]] = cards, deck
    return after


def after_placing(row: bytes, seat: int, place: Place, hand: int) -> bytearray:
    """The seat's row, after one of its two hands has placed a card that does not fill the tile."""
    card, size, side = place
    after, tile = bytearray(row), _TILES + (size - 1) * TILE.itemsize
    is_low = row[tile] != (side == seat)
    after[hand * _HEAP_SIZE + card // 8] ^= 1 << card % 8
    after[tile + _LEAD] += MIDDLE - VALUE[card] if is_low else VALUE[card] - MIDDLE
    after[tile + _CARDS_TO_COME + is_low] -= 1
    if COLOUR[card] != WILD:
        after[tile + _LACKING + 5 * is_low + COLOUR[card] - 1] -= 1
    return after


def after_moving(row: bytes, cards: Exchange, source: int, target: int) -> bytearray:
    """The row after cards have gone from one of its four heaps to another."""
    after = bytearray(row)
    for card in cards:
        after[source * _HEAP_SIZE + card // 8] &= ~(1 << card % 8)
        after[target * _HEAP_SIZE + card // 8] |= 1 << card % 8
    return after


def after_adding_cube(row: bytes, size: int, colour: Colour) -> bytearray:
    after, tile = bytearray(row), _TILES + (size - 1) * TILE.itemsize
    after[_BAG + colour - 1] -= 1
    after[tile + _CUBES_TO_COME] -= 1
    for counts in (_CUBES, _LACKING, _LACKING + 5):
        after[tile + counts + colour - 1] += 1
    return after
