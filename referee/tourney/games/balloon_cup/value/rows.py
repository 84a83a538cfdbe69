"""Writes a position as a row of bytes, from the side of one seat: "own" is that seat's.

An *open* row has both hands, and is that of the seat that places next. A *blind* row has only what its seat
knows. A placement or a draw changes a few bytes, so the rows of all that can follow a position are cheap.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tourney.engine.memo import Memo
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    FULL_SIDE,
    OWN_FIRST,
    TRIPLE,
    WILD_TRADING,
    Exchange,
    Placement,
    Rules,
)
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    TILE_SIZES,
    WILD,
    Card,
    Colour,
    total,
    without,
)
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, LOSER_CLAIM, TRADE, WINNER_CLAIM, State
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN, Tile

Row = bytes | bytearray
Guess = tuple[Iterable[Card], Iterable[Card]]
"""The cards that may be in the other hand, and those that are then in the deck."""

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
_OTHER_TO_PLACE = 3


def _offset(layout: np.dtype[np.void], field: str) -> int:
    assert layout.fields
    return layout.fields[field][1]


_HEAP_SIZE = 2 * (WILD + 1)
_TILES, _BAG = _offset(ROW, "tiles"), _offset(ROW, "bag")
_PLACE_OF_TILE = {
    size: slice(_TILES + (size - 1) * TILE.itemsize, _TILES + size * TILE.itemsize) for size in TILE_SIZES
}
_BIT = [1 << card for card in range(8 * _HEAP_SIZE)]
_BIT_IN_HEAP = [[bit << 8 * _HEAP_SIZE * heap for bit in _BIT] for heap in range(4)]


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


def heap_of(cards: Iterable[Card]) -> bytes:
    heap = 0
    for card in cards:
        heap |= _BIT[card]
    return heap.to_bytes(_HEAP_SIZE, "little")


_bits = Memo[bytes, bytes](heap_of)


@Memo
def _counts(heap: bytes) -> bytes:
    return bytes(map(heap.count, COLOURS))


@Memo
def _lacking(side: tuple[bytes, bytes]) -> bytes:
    """Count, for each colour, the cubes of a tile that a side's cards have not yet matched."""
    return _counts[without(*side)]


@Memo
def _rules(rules: Rules) -> bytes:
    trading = (rules.trade == BAG_TRADING, rules.trade == WILD_TRADING)
    return bytes((rules.no_ties, *trading, rules.placement == OWN_FIRST, rules.placement == FULL_SIDE))


@Memo
def _tile(seen: tuple[Tile, int, bool]) -> bytes:
    return _describe_tile(*seen)


def _describe_tile(tile: Tile, seat: int, is_unfilled: bool) -> bytes:
    size = tile.size if tile.cubes or is_unfilled else 0
    is_mountain = tile.terrain == MOUNTAIN
    high, low = tile.sides if is_mountain != seat else tile.sides[::-1]
    lead = total(high) - total(low) - MIDDLE * (len(high) - len(low))
    return (
        bytes((is_mountain, size - len(tile.cubes), EVEN + lead))
        + _counts[tile.cubes]
        + bytes((size - len(high), size - len(low)))
        + _lacking[tile.cubes, high.translate(COLOUR)]
        + _lacking[tile.cubes, low.translate(COLOUR)]
    )


def with_guesses(rows: Sequence[Row], guesses: Iterable[Guess]) -> bytes:
    """Join some rows once for each guess at the other hand and the deck, with the guessed cards put in."""
    start, end = OTHER_HAND * _HEAP_SIZE, (DECK + 1) * _HEAP_SIZE
    joined = b"".join(rows)
    cuts = range(start, len(joined), ROW.itemsize)
    around = [joined[:start], *[joined[cut + end - start : cut + ROW.itemsize] for cut in cuts]]
    return b"".join([(heap_of(hand) + heap_of(deck)).join(around) for hand, deck in guesses])


def _mirror() -> NDArray[np.uint8]:
    """Return for each byte of a row its place in the other seat's row of the same position."""
    places = np.arange(ROW.itemsize, dtype=np.uint8)
    row = places.view(ROW)[0]
    tiles = row["tiles"]
    sides = (tiles[name].swapaxes(0, 1) for name in ("cards_to_come", "lacking"))
    for pair in (row["cards"][:2], row["cubes"], row["trophies"], row["phase"][:2], *sides):
        pair[:] = pair[::-1].copy()
    return places


_MIRROR = _mirror()


def for_next_to_place(rows: NDArray[np.void]) -> tuple[NDArray[np.void], NDArray[np.bool_]]:
    """Return each row as that of the seat that places next, and which rows had to change sides for that."""
    is_other = rows["phase"][:, _OTHER_TO_PLACE] == 1
    if not is_other.any():
        return rows, is_other
    as_bytes = rows.view(np.uint8).reshape(len(rows), -1).copy()
    mirrored = as_bytes[is_other].take(_MIRROR, axis=1)
    fields = mirrored.view(ROW)
    fields["tiles"]["lead"] = 2 * EVEN - fields["tiles"]["lead"]
    fields["phase"][..., _OTHER_TO_PLACE] = 0
    as_bytes[is_other] = mirrored
    return as_bytes.view(ROW)[:, 0], is_other


def after_placing(row: bytes, seat: int, tile: Tile, place: Placement, hand: int) -> bytearray:
    """Return the seat's row after one of its two hands has placed a card that does not fill the tile."""
    after, card = bytearray(row), place.card
    after[hand * _HEAP_SIZE + card // 8] ^= 1 << card % 8
    after[_PLACE_OF_TILE[tile.size]] = _tile_with_card[tile, place, seat]
    return after


@Memo
def _tile_with_card(seen: tuple[Tile, Placement, int]) -> bytes:
    """Return a tile's part of a row after a placement. Most placements are on offer for many turns."""
    tile, place, seat = seen
    return _describe_tile(tile.with_card(place.card, place.side), seat, is_unfilled=False)


def after_moving(row: bytes, cards: Exchange, source: int, target: int) -> bytearray:
    """Return the row after cards have gone from one of its four heaps to another."""
    after = bytearray(row)
    for card in cards:
        after[source * _HEAP_SIZE + card // 8] &= ~(1 << card % 8)
        after[target * _HEAP_SIZE + card // 8] |= 1 << card % 8
    return after


def after_each_draw(row: bytes, cards: Iterable[Card], hand: int) -> bytes:
    """Return the joined rows after one of the two hands has drawn each of some cards from the deck."""
    heaps, rest = int.from_bytes(row[:_TILES], "little"), row[_TILES:]
    to_hand, from_deck = _BIT_IN_HEAP[hand], _BIT_IN_HEAP[DECK]
    afters = [((heaps | to_hand[card]) & ~from_deck[card]).to_bytes(_TILES, "little") for card in cards]
    return rest.join(afters) + rest


def after_each_cube(row: bytes, tile: Tile, colours: Iterable[Colour]) -> bytes:
    """Return the joined rows after a cube of each of some colours has gone from the bag to a waiting tile."""
    afters = []
    for colour in colours:
        afters.append(after := bytearray(row))
        after[_BAG + colour - 1] -= 1
        after[_PLACE_OF_TILE[tile.size]] = _tile_with_cube[tile.size, tile.terrain, tile.cubes, colour]
    return b"".join(afters)


@Memo
def _tile_with_cube(seen: tuple[int, int, bytes, Colour]) -> bytes:
    """Return a waiting tile's part of a row after one more cube. Without cards, both seats see the same."""
    size, terrain, cubes, colour = seen
    return _describe_tile(Tile(size, terrain, cubes).with_cube(colour), 0, is_unfilled=True)
