"""Which actions are legal. It follows `rules/moves.py`.

Each `list_` function adds actions to the `count` that `found` holds, and returns the new count.
"""

from typing import Any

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
from tourney.games.balloon_cup.rules.moves import BAG_TRADING, FULL_SIDE, OWN_FIRST, TRIPLE
from tourney.games.balloon_cup.rules.pieces import HAND_SIZE
from tourney.games.compiling import Match, inner


@inner
def fits(match: Match, card: int, tile: int, side: int) -> bool:
    """Whether the side has room for the card, and the card makes no forbidden tie."""
    free = match.room[tile, side, WILD]
    if not free or not match.room[tile, side, COLOUR[card]]:
        return False
    if match.no_ties and free == 1 and not match.room[tile, 1 - side, WILD]:
        return bool(match.totals[tile, side] + VALUE[card] != match.totals[tile, 1 - side])
    return True


@inner
def _is_open(match: Match, tile: int, side: int) -> bool:
    """`full-side` keeps a seat off the other side of a tile until its own is full."""
    return bool(match.placement != FULL_SIDE or side == match.seat or not match.room[tile, match.seat, WILD])


@inner
def can_place(match: Match, own_side_only: bool) -> bool:
    for slot in range(HAND_SIZE):
        for tile in range(TILES):
            for side in range(2):
                allowed = side == match.seat if own_side_only else _is_open(match, tile, side)
                if allowed and fits(match, match.hands[match.seat, slot], tile, side):
                    return True
    return False


@inner
def list_places(match: Match, found: NDArray[Any], count: int) -> int:
    seat = match.seat
    own_side_only = match.placement == OWN_FIRST and can_place(match, True)
    for slot in range(HAND_SIZE):
        card = match.hands[seat, slot]
        if slot and card == match.hands[seat, slot - 1]:
            continue
        for tile in range(TILES):
            for side in range(2):
                allowed = side == seat if own_side_only else _is_open(match, tile, side)
                if allowed and fits(match, card, tile, side):
                    found[count] = 2 * (TILES * card + tile) + (side != seat)
                    count += 1
    return count


@inner
def is_jammed(match: Match) -> bool:
    """Whether no card off the table fits anywhere."""
    for card in range(CARDS):
        off_table = match.deck[card] + match.discards[card]
        for slot in range(HAND_SIZE):
            off_table += match.hands[0, slot] == card or match.hands[1, slot] == card
        for tile in range(TILES):
            for side in range(2):
                if off_table and fits(match, card, tile, side):
                    return False
    return True


@inner
def list_exchanges(match: Match, found: NDArray[Any], count: int) -> int:
    """Of equal wild cards, one is discarded only with those before it."""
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
    """Cubes are spare once their colour's trophy is taken."""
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
    """A triple stands for each missing cube, and no more are paid."""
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
