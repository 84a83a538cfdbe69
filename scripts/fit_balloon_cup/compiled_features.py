"""`value/features.py` a second time, for Numba. Numpy's features would take half of a fit's time.

That file says what they mean, and a test holds the two equal.
"""

from math import sqrt
from typing import Any

import numpy as np

from scripts.fit_balloon_cup.compiled_rows import Array
from scripts.fit_balloon_cup.jit import quick
from tourney.games.balloon_cup.compiled.match import COLOURS, TILES, TROPHY_COST, WILD
from tourney.games.balloon_cup.rules.moves import TRIPLE
from tourney.games.balloon_cup.rules.state import STALL_TURNS
from tourney.games.balloon_cup.value import features
from tourney.games.balloon_cup.value.features import BEST, NO_CARD, OUT_OF_REACH, SUMS, Features
from tourney.games.balloon_cup.value.rows import DECK, DISCARDS, EVEN, OTHER_HAND, OWN_HAND, ROW

Row = Any

_SHAPES = [(*array.shape[1:-1], len(array)) for array in features.features_of(np.zeros(1, ROW))]
_HAND_OFFERS, _PILE_OFFERS = 6, 5


def features_of(rows: Array) -> Features:
    """The features of one position lie together in memory, but the axes have their usual order."""
    tiles, stakes, colours = (np.empty((items, len(rows), size), np.float32) for items, size in _SHAPES[:3])
    general = np.empty((len(rows), *_SHAPES[3]), np.float32)
    scratch = np.empty((2, 2 * _HAND_OFFERS + 2 * _PILE_OFFERS), np.int32), np.empty((4, COLOURS), np.int32)
    _write_all(rows, tiles, stakes, colours, general, *scratch)
    tiles, stakes, colours = (array.transpose(2, 0, 1) for array in (tiles, stakes, colours))
    return Features(tiles, np.ascontiguousarray(stakes), colours, general.T)


@quick
def _write_all(
    rows: Array, tiles: Array, stakes: Array, colours: Array, general: Array, offers: Array, fitting: Array
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for heap in range(4):
            for colour in range(COLOURS):
                fitting[heap, colour] = _values(row, heap, colour) | _values(row, heap, WILD)
        now = _race(row, 0, -1), _race(row, 1, -1)
        deck_size = _write_general(row, now, general[index])
        for colour in range(COLOURS):
            _write_colour(row, colour, colours[colour, index])
        for tile in range(TILES):
            _write_stakes(row, tile, now, stakes[tile, index])
            written = _write_tile(row, tile, deck_size, fitting, offers, tiles[tile, index])
            for place in range(COLOURS, stakes.shape[2]):
                tiles[tile, index, written + place - COLOURS] = stakes[tile, index, place]


@quick
def _put(out: Array, place: int, figures: Any, size: float) -> int:
    """Write a group of features, and return the place after them."""
    for offset in range(len(figures)):
        out[place + offset] = np.float32(figures[offset]) * np.float32(1 / size)
    return place + len(figures)


@quick
def _values(row: Row, heap: int, colour: int) -> int:
    return int(row.cards[heap, colour + 1]) >> 1


@quick
def _is_taken(row: Row, colour: int) -> bool:
    return bool(row.trophies[0, colour] or row.trophies[1, colour])


@quick
def _missing(row: Row, seat: int, colour: int) -> int:
    return OUT_OF_REACH if _is_taken(row, colour) else max(TROPHY_COST[colour] - row.cubes[seat, colour], 1)


@quick
def _share(row: Row, seat: int, colour: int) -> float:
    return 0.0 if _is_taken(row, colour) else 1 / _missing(row, seat, colour)


@quick
def _race(row: Row, seat: int, tile: int) -> tuple[int, int, int]:
    """A seat's trophies, those that it could take, and its distance, if it won the tile; -1 is no tile."""
    won = triples = 0
    one = two = three = OUT_OF_REACH
    for colour in range(COLOURS):
        won += row.trophies[seat, colour]
        gained = int(np.int64(row.tiles[tile].cubes[colour])) if tile >= 0 else 0
        cubes = int(np.int64(row.cubes[seat, colour])) + gained
        if _is_taken(row, colour):
            triples += cubes // TRIPLE if row.rules[1] or row.rules[2] else 0
        else:
            missing = max(TROPHY_COST[colour] - cubes, 0)
            one, two, three = min(one, missing), min(two, max(one, missing)), min(three, max(two, missing))
    affordable = (one <= triples) + (one + two <= triples) + (one + two + three <= triples)
    return won, affordable, max(one + two * (won < 2) + three * (won < 1) - triples, 0)


@quick
def _write_stakes(row: Row, tile: int, now: Any, out: Array) -> None:
    own_share = other_share = 0.0
    for colour in range(COLOURS):
        out[colour] = cubes = row.tiles[tile].cubes[colour]
        own_share += cubes * _share(row, 0, colour)
        other_share += cubes * _share(row, 1, colour)
    (_, own_trophies, own), (_, other_trophies, other) = _race(row, 0, tile), _race(row, 1, tile)
    place = _put(out, COLOURS, (own_share, other_share), 1)
    place = _put(
        out, place, (1 / (own + 1) - 1 / (now[0][2] + 1), 1 / (other + 1) - 1 / (now[1][2] + 1)), 0.5
    )
    place = _put(out, place, (own_trophies, other_trophies), 1)
    _put(out, place, (own == 0, other == 0), 1)


@quick
def _best_cards(row: Row, colour: int) -> Any:
    own, other = _values(row, OWN_HAND, colour), _values(row, OTHER_HAND, colour)
    return (
        max(BEST[0, 0, own], 0),
        max(BEST[0, 0, other], 0),
        max(BEST[1, 0, own], 0),
        max(BEST[1, 0, other], 0),
    )


@quick
def _write_colour(row: Row, colour: int, out: Array) -> None:
    own, other = _missing(row, 0, colour), _missing(row, 1, colour)
    place = _put(out, 0, (_share(row, 0, colour), _share(row, 1, colour)), 1)
    place = _put(out, place, (own == 1, other == 1, own == 2, other == 2, own == 3, other == 3), 1)
    own, other = row.cubes[0, colour] * _is_taken(row, colour), row.cubes[1, colour] * _is_taken(row, colour)
    place = _put(out, place, (own // TRIPLE, other // TRIPLE), 1)
    place = _put(out, place, (own % TRIPLE, other % TRIPLE), 2)
    place = _put(out, place, row.trophies[:, colour], 1)
    cubes = high = low = 0
    for each in range(4):
        values = _values(row, each, colour)
        out[place + each], out[place + 4 + each] = (
            SUMS[0, values] / 3,
            (SUMS[1, values] + SUMS[2, values]) / 12,
        )
        cubes += row.tiles[each].cubes[colour]
        high += row.tiles[each].lacking[0, colour]
        low += row.tiles[each].lacking[1, colour]
    place = _put(out, place + 8, _best_cards(row, colour), 6)
    place = _put(out, place, (row.bag[colour],), 6)
    place = _put(out, place, (cubes, high, low), 3)
    _put(out, place, (TROPHY_COST[colour] - 5,), 2)


@quick
def _write_general(row: Row, now: Any, out: Array) -> int:
    """Returns the size of the deck."""
    (own_won, own_trophies, own), (other_won, other_trophies, other) = now
    own_spare = other_spare = bag = 0
    for colour in range(COLOURS):
        own_spare += row.cubes[0, colour] % TRIPLE * _is_taken(row, colour)
        other_spare += row.cubes[1, colour] % TRIPLE * _is_taken(row, colour)
        bag += row.bag[colour]
    out[0] = 1
    place = _put(out, 1, row.rules, 1)
    place = _put(out, place, row.phase[:-1], 1)
    place = _put(out, place, row.phase[-1:], STALL_TURNS)
    place = _put(out, place, (own_won == 1, other_won == 1, own_won == 2, other_won == 2), 1)
    place = _put(out, place, (own - 6, other - 6), 5)
    place = _put(out, place, (1 / (own + 1), 1 / (other + 1)), 0.5)
    place = _put(out, place, (own_trophies, other_trophies), 1)
    place = _put(out, place, (own_spare, other_spare), 3)
    deck_size = 0
    for heap in range(4):
        size = strength = 0
        for colour in range(WILD + 1):
            values = _values(row, heap, colour)
            size, strength = size + SUMS[0, values], strength + SUMS[1, values] + SUMS[2, values]
        out[place + heap], out[place + 5 + heap] = (size - 8) / (8 if heap else 1), (strength - 28) / 16
        deck_size = size if heap == DECK else deck_size
    out[place + 4] = deck_size <= 2
    wilds = SUMS[0, _values(row, OWN_HAND, WILD)], SUMS[0, _values(row, OTHER_HAND, WILD)]
    place = _put(out, _put(out, place + 9, wilds, 1), _best_cards(row, WILD), 6)
    _put(out, place, (bag,), 16)
    return deck_size


@quick
def _add_hand_offers(offers: Array, gain: int, rival: int) -> None:
    if gain > NO_CARD:
        offers[0] += 3
        offers[1] += max(gain, 0)
        offers[2] += max(gain - 3, 0) * 2
        offers[3] += max(-gain, 0)
        offers[4] += max(gain, 0) * (rival <= 0)
        offers[5] += 4 * (rival == NO_CARD)


@quick
def _add_pile_offers(offers: Array, values: int, side: int) -> None:
    offers[0] += SUMS[0, values]
    for first in (1, 3):
        offers[first] += SUMS[first + side, values]
        offers[first + 1] += SUMS[first + 1 - side, values]


@quick
def _write_tile(row: Row, number: int, deck_size: int, fitting: Array, offers: Array, out: Array) -> int:
    """Writes all but its stakes, and returns the place for those."""
    tile, deck, discards = row.tiles[number], 2 * _HAND_OFFERS, 2 * _HAND_OFFERS + _PILE_OFFERS
    for offer in range(offers.shape[1]):
        offers[0, offer] = offers[1, offer] = 0
    own_most = other_most = own_best = other_best = swing = contested = in_no_hand = not_drawn = gone = 0
    for side in range(2):
        for colour in range(COLOURS):
            for nth in range(min(tile.lacking[side, colour], tile.cards_to_come[side], 2)):
                own = BEST[side, nth, fitting[OWN_HAND, colour]]
                other = BEST[1 - side, nth, fitting[OTHER_HAND, colour]]
                _add_hand_offers(offers[side], own, other)
                _add_hand_offers(offers[side, _HAND_OFFERS:], other, own)
                _add_pile_offers(offers[side, deck:], fitting[DECK, colour], side)
                _add_pile_offers(offers[side, discards:], fitting[DISCARDS, colour], side)
                anywhere = fitting[0, colour] | fitting[1, colour] | fitting[2, colour] | fitting[3, colour]
                own_most += BEST[side, nth, anywhere] - NO_CARD
                other_most += BEST[1 - side, nth, anywhere] - NO_CARD
                contested += max(min(own, other), 0)
                in_no_hand += max(own, other) == NO_CARD
                not_drawn += max(own, other) == NO_CARD and not fitting[DECK, colour]
                gone += BEST[side, nth, anywhere] == NO_CARD
                own_best, other_best = max(own_best, own - NO_CARD), max(other_best, other - NO_CARD)
                swing = max(swing, max(own, 0) + max(other, 0))

    lead, left = np.int64(tile.lead) - EVEN, np.int64(tile.cards_to_come[0]) + tile.cards_to_come[1]
    own_side, no_ties = 0 if tile.mountain else 1, row.rules[0]
    own_wins = left == 1 and own_best > 0 and own_best + NO_CARD + lead >= no_ties
    other_wins = left == 1 and other_best > 0 and other_best + NO_CARD - lead >= no_ties
    place = _put(out, 0, (number == 0, number == 1, number == 2, number == 3), 1)
    place = _put(out, place, (own_side == 0, left == 0, left == 1, left == 2), 1)
    place = _put(out, place, (own_wins, other_wins, own_best > 0, other_best > 0), 1)
    place = _put(out, place, (tile.cubes_to_come,), 2)
    place = _put(out, place, (left, np.int64(tile.cards_to_come[own_side])), 4)
    place = _put(out, _put(out, place, (1 / sqrt(left + 0.5),), 1), (lead,), 6)
    own_gain, other_gain = (
        offers[0, 1] + offers[1, 1],
        offers[0, _HAND_OFFERS + 1] + offers[1, _HAND_OFFERS + 1],
    )
    for ahead in (lead, lead + own_gain, lead - other_gain, lead + own_gain - other_gain):
        place = _put(out, place, (ahead / sqrt(ahead * ahead + 36 * left + 18),), 1)
    for reach in (own_most + lead, other_most - lead):
        place = _put(out, place, (min(max(reach + NO_CARD * left, -1), 4),), 3)
    place = _put(out, _put_both(out, place, offers[:, :deck], 6), offers[own_side, :deck], 6)
    place = _put_both(out, place, offers[:, deck:discards], 2 * max(deck_size, 2))
    place = _put(out, place, offers[own_side, deck : deck + 3], 2 * max(deck_size, 2))
    place = _put_both(out, place, offers[:, discards : discards + 3], 24)
    place = _put(out, place, (contested, in_no_hand, not_drawn, gone), 2)
    return _put(out, place, (own_best, other_best, swing), 8)


@quick
def _put_both(out: Array, place: int, offers: Array, size: float) -> int:
    """`_put` for the sums of the two sides."""
    for offset in range(offers.shape[1]):
        out[place + offset] = np.float32(offers[0, offset] + offers[1, offset]) * np.float32(1 / size)
    return int(place + offers.shape[1])
