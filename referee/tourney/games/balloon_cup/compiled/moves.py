"""Finds the legal actions in compiled code. It follows `rules/moves.py`.

A set of sides has two bits for each tile, as in `rules/tiles.py`. Each `list_` function adds actions to
the `count` that `found` holds, and returns the new count.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.compiled.match import (
    CARDS,
    CLAIMED,
    COLOUR,
    COLOURS,
    DISCARDED,
    FIRST_CLAIM,
    FIRST_EXCHANGE,
    FIRST_TRADE,
    GIVEN,
    TAKEN,
    TILES,
    TRIPLES_PAID,
    TROPHY_COST,
    VALUE,
    WILD,
)
from tourney.games.balloon_cup.rules.moves import BAG_TRADING, FREE, FULL_SIDE, TRIPLE
from tourney.games.balloon_cup.rules.pieces import HAND_SIZE, VALUES
from tourney.games.balloon_cup.rules.tiles import SIDES_OF_SEAT
from tourney.games.compiling import Match, inner

_SIDES = 2 * TILES
_HIGHEST_VALUE = VALUES[-1]
# For a set of tiles, the sides of all other tiles.
_SIDES_EXCEPT = np.array(
    [sum(0b11 << 2 * tile for tile in range(TILES) if not tiles >> tile & 1) for tiles in range(1 << TILES)]
)


@inner
def fits(match: Match, card: int, tile: int, side: int) -> bool:
    """Return whether the side has room for the card, and the card makes no forbidden tie."""
    return bool(_has_room(match, COLOUR[card], tile, side) and VALUE[card] != _tying_value(match, tile))


@inner
def _has_room(match: Match, colour: int, tile: int, side: int) -> int:
    return int((match.room[tile, side, colour] > 0) & (match.room[tile, side, WILD] > 0))


@inner
def _tying_value(match: Match, tile: int) -> int:
    """Return the value that would make a tile's sums equal, if ties are forbidden and one card is missing.

    Otherwise return 0.
    """
    first, second = match.room[tile, 0, WILD], match.room[tile, 1, WILD]
    value = (match.totals[tile, 0] - match.totals[tile, 1]) * (second - first)
    return int(value * (match.no_ties & (first + second == 1)))


@inner
def _room(match: Match) -> tuple[int, int]:
    """Return two bit sets that say where cards fit.

    The first has, for each colour, the sides with room for such a card. The second has, for each value, the
    tiles that it would tie.
    """
    sides = ties = 0
    for tile in range(TILES):
        for side in range(2):
            for colour in range(COLOURS + 1):
                sides |= _has_room(match, colour, tile, side) << _SIDES * colour + 2 * tile + side
        value = _tying_value(match, tile)
        if 0 < value <= _HIGHEST_VALUE:
            ties |= 1 << TILES * value + tile
    return sides, ties


@inner
def _fitting_sides(room: tuple[int, int], card: int) -> int:
    """Return the bit set of the sides that a card fits, which is `fits` for all sides at once."""
    sides, ties = room
    tied_tiles = ties >> TILES * VALUE[card] & (1 << TILES) - 1
    return int(sides >> _SIDES * COLOUR[card] & _SIDES_EXCEPT[tied_tiles])


@inner
def _sides_for_hand(match: Match, room: tuple[int, int]) -> int:
    sides = 0
    for slot in range(HAND_SIZE):
        sides |= _fitting_sides(room, match.hands[match.seat, slot])
    return sides


@inner
def _allowed_sides(match: Match, room: tuple[int, int]) -> int:
    """Return the bit set of the sides on which the placement rule lets the seat put a card."""
    sides: int = SIDES_OF_SEAT[match.seat]
    if match.placement == FULL_SIDE:
        for tile in range(TILES):
            if not match.room[tile, match.seat, WILD]:
                sides |= 0b11 << 2 * tile
    elif match.placement == FREE or not sides & _sides_for_hand(match, room):
        sides |= SIDES_OF_SEAT[1 - match.seat]
    return sides


@inner
def can_place(match: Match) -> bool:
    room = _room(match)
    return bool(_allowed_sides(match, room) & _sides_for_hand(match, room))


@inner
def list_places(match: Match, found: NDArray[Any], count: int) -> int:
    seat, room = match.seat, _room(match)
    allowed = _allowed_sides(match, room)
    for slot in range(HAND_SIZE):
        card = match.hands[seat, slot]
        if slot and card == match.hands[seat, slot - 1]:
            continue
        sides = allowed & _fitting_sides(room, card)
        for side in range(_SIDES):
            # It is written in any case, and counted if it fits: an `if` here would double the time.
            found[count] = _SIDES * card + (side ^ seat)
            count += sides >> side & 1
    return count


@inner
def is_jammed(match: Match) -> bool:
    """Return whether no card off the table fits anywhere."""
    for card in range(CARDS):
        off_table = match.deck[card] + match.discards[card]
        for slot in range(HAND_SIZE):
            off_table += match.hands[0, slot] == card or match.hands[1, slot] == card
        for side in range(_SIDES):
            if off_table and fits(match, card, side // 2, side % 2):
                return False
    return True


@inner
def list_exchanges(match: Match, found: NDArray[Any], count: int) -> int:
    """Append the legal exchanges to `found`, and return the new count.

    Of equal wild cards, one is discarded only with those before it.
    """
    repeats = 0
    for slot in range(1, HAND_SIZE):
        if match.hands[match.seat, slot] == match.hands[match.seat, slot - 1]:
            repeats |= 1 << slot
    for exchange in range(len(DISCARDED)):
        slots = DISCARDED[exchange]
        if not (slots & repeats) >> 1 & ~slots:
            found[count] = FIRST_EXCHANGE + exchange
            count += 1
    return count


@inner
def is_taken(match: Match, colour: int) -> bool:
    return bool(match.trophies[0, colour] or match.trophies[1, colour])


@inner
def _spare_triples(match: Match, colour: int) -> int:
    """Count the seat's triples of spare cubes of a colour.

    Cubes are spare once their colour's trophy is taken.
    """
    return int(match.cubes[match.seat, colour] // TRIPLE) if is_taken(match, colour) else 0


@inner
def _all_spare_triples(match: Match) -> int:
    triples = 0
    for colour in range(COLOURS):
        triples += _spare_triples(match, colour)
    return triples


@inner
def _may_trade(match: Match, trade: int) -> bool:
    take = TAKEN[trade]
    return bool(_spare_triples(match, GIVEN[trade]) and match.bag[take] and not is_taken(match, take))


@inner
def can_trade(match: Match) -> bool:
    if match.trade == BAG_TRADING and _all_spare_triples(match):
        for colour in range(COLOURS):
            if match.bag[colour] and not is_taken(match, colour):
                return True
    return False


@inner
def list_trades(match: Match, found: NDArray[Any], count: int) -> int:
    if can_trade(match):
        for trade in range(len(GIVEN)):
            if _may_trade(match, trade):
                found[count] = FIRST_TRADE + trade
                count += 1
    return count


@inner
def can_claim(match: Match) -> bool:
    triples = _all_spare_triples(match)
    for trophy in range(COLOURS):
        if not is_taken(match, trophy) and match.cubes[match.seat, trophy] + triples >= TROPHY_COST[trophy]:
            return True
    return False


@inner
def _may_claim(match: Match, claim: int) -> bool:
    """Tell whether the seat may make this claim.

    A triple stands for each missing cube, and no more are paid.
    """
    trophy = CLAIMED[claim]
    missing = TROPHY_COST[trophy] - match.cubes[match.seat, trophy]
    for colour in range(COLOURS):
        if TRIPLES_PAID[claim, colour] > _spare_triples(match, colour):
            return False
        missing -= TRIPLES_PAID[claim, colour]
    return bool(missing == 0 and not is_taken(match, trophy))


@inner
def list_claims(match: Match, found: NDArray[Any], count: int) -> int:
    for claim in range(len(CLAIMED)):
        if _may_claim(match, claim):
            found[count] = FIRST_CLAIM + claim
            count += 1
    return count
