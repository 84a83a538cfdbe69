"""What the network is told of many rows at once. Pairs are (own, other), or (high side, low side)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.rules.moves import TRIPLE
from tourney.games.balloon_cup.rules.pieces import (
    COLOURS,
    HAND_SIZE,
    TROPHIES_TO_WIN,
    TROPHY_COST,
    VALUES,
    WILD,
)
from tourney.games.balloon_cup.rules.state import STALL_TURNS
from tourney.games.balloon_cup.value.rows import EVEN, MIDDLE

Floats = NDArray[np.float32]


class Features(NamedTuple):
    """The first axis of each is the position."""

    tiles: Floats
    """By tile: the lead, and what each hand, the deck and the discards can still add."""
    stakes: Floats
    """By kind and tile: its cubes of each colour, then what winning it would bring each seat."""
    colours: Floats
    """By colour: the race for its trophy, and each hand's best cards."""
    general: Floats


def _holdings() -> tuple[Floats, Floats]:
    """Two tables by a set of values of one colour: the offers of such a heap, and a summary of it.

    An offer is four figures for one open place: whether a card fits, and three measures of how far it
    lies beyond the middle. It goes by the kind of heap, the values, the side, and first or second place.
    """
    has = (np.arange(1 << len(VALUES))[:, None] >> np.arange(len(VALUES)) & 1).astype(np.float32)
    gain = np.array(VALUES) - MIDDLE
    measures = np.stack([gain * 0 + 6, gain.clip(0), (gain - 3).clip(0) * 2, (-gain).clip(0)], axis=1) / 6
    wants = (has[:, ::-1], has)  # The best card first, for the high side and for the low.
    best = [[(cards * (cards.cumsum(axis=1) == nth)) @ measures[::-1] for nth in (1, 2)] for cards in wants]
    hand = np.array(best).transpose(2, 0, 1, 3)
    pile = np.array([[cards @ measures[::-1] / 8] * 2 for cards in wants]).transpose(2, 0, 1, 3)
    offers = np.array([hand, hand[:, ::-1], pile], dtype=np.float32).reshape(-1, 4)
    summary = np.column_stack([has.sum(axis=1) / 4, has @ abs(gain) / 16, hand[:, 0, 0, 1], hand[:, 1, 0, 1]])
    return offers, summary.astype(np.float32)


def _races() -> Floats:
    """A table by colour, whether its trophy is taken, and the cubes that a seat holds of it."""

    def race(missing: int, held: int, is_open: bool) -> list[float]:
        if is_open:
            return [missing, 1 / missing, missing == 1, missing == 2, missing == 3, 0, 0]
        return [99, 0, 0, 0, 0, held // TRIPLE, held % TRIPLE / 2]

    table = [
        race(max(TROPHY_COST[colour] - held, 1), held, is_open)
        for colour in COLOURS
        for is_open in (True, False)
        for held in range(16)
    ]
    return np.array(table, dtype=np.float32)


_OFFERS, _SUMMARIES = _holdings()
_RACES = _races()
# Where in _OFFERS a set of values starts, by side, colour, first or second place, and heap.
_OFFER_INDEX = np.arange(4).reshape(2, 1, 2, 1) + (np.array([0, 1, 2, 2]) * 4 << len(VALUES))
_RACE_INDEX = np.arange(5) * 32
_NTH = np.array([0, 1], dtype=np.uint8)
_TROPHY_COUNTS = np.eye(TROPHIES_TO_WIN + 1, dtype=np.float32)[:, 1:TROPHIES_TO_WIN]
_ALL_COLOURS = np.ones(5, dtype=np.float32)
_EIGHTH = np.float32(1 / 8)
_PHASE_SCALE = np.array([1, 1, 1, 1 / STALL_TURNS], dtype=np.float32)


def features_of(rows: NDArray[Any]) -> Features:
    count = len(rows)
    values = (rows["cards"][:, :, 1:] >> 1).astype(np.intp)
    summaries = _SUMMARIES.take(values, axis=0)
    trophies = rows["trophies"]
    taken = trophies[:, :1] | trophies[:, 1:]
    races = _RACES.take(rows["cubes"] + 16 * taken + _RACE_INDEX, axis=0)
    won = (trophies @ _ALL_COLOURS).astype(np.intp)
    stakes = _stakes(rows["tiles"]["cubes"].astype(np.float32), races, won)

    by_colour = np.concatenate([races[..., 1:], trophies[..., None], summaries[:, :2, :5]], axis=3)
    colours = (by_colour[:, 0], by_colour[:, 1], summaries[:, 2, :5, :2], rows["bag"][..., None] * _EIGHTH)
    totals = (_ALL_COLOURS @ summaries[:, :, :5, :2] + summaries[:, :, WILD - 1, :2]).reshape(count, -1)
    general = (
        rows["rules"],
        rows["phase"] * _PHASE_SCALE,
        _TROPHY_COUNTS.take(won, axis=0).reshape(count, -1),
        (_ALL_COLOURS @ races[..., 5:]).reshape(count, -1),
        totals / 2 - 1,
        (HAND_SIZE - 4 * totals[:, 0:4:2]) / 2,
        summaries[:, :2, WILD - 1].reshape(count, -1),
        (rows["bag"] @ _ALL_COLOURS)[:, None] / 16,
    )
    tiles = _tiles(rows, values, stakes)
    return Features(tiles, stakes, np.concatenate(colours, axis=2), np.concatenate(general, axis=1))


def _stakes(cubes: Floats, races: Floats, won: NDArray[np.intp]) -> Floats:
    cubes = cubes.transpose(0, 2, 1)
    trophies = _ALL_COLOURS @ (cubes[:, None] >= races[..., :1])
    wins_match = trophies >= (TROPHIES_TO_WIN - won)[..., None]
    return np.concatenate([cubes, races[..., 1] @ cubes, trophies, wins_match], axis=1)


def _tiles(rows: NDArray[Any], values: NDArray[np.intp], stakes: Floats) -> Floats:
    count, tiles = len(rows), rows["tiles"]
    to_come = tiles["cards_to_come"]
    # A wild card is on offer in every colour.
    fitting = (values[:, :, :5] | values[:, :, 5:]).transpose(0, 2, 1)
    offers = _OFFERS.take(4 * fitting[:, None, :, None] + _OFFER_INDEX, axis=0).reshape(count, 2, 10, 16)
    lacking = np.minimum(tiles["lacking"], to_come[..., None]).transpose(0, 2, 1, 3)
    places = (lacking[..., None] > _NTH).astype(np.float32).reshape(count, 2, 4, 10)
    high, low = (places @ offers).transpose(1, 0, 2, 3)

    both = high + low
    own_side = np.where(tiles["mountain"][..., None], high, low)
    own_fits, own_gain, _, own_loss, other_fits, other_gain, _, other_loss = both.transpose(2, 0, 1)[:8]
    lead = (tiles["lead"].astype(np.float32) - EVEN) / 6
    left = to_come[..., 0] + to_come[..., 1]
    nearness = 1 / np.sqrt(left + np.float32(0.5))
    is_last = left == 1
    # Half a point of a card, against the last to place where it may not tie.
    margin = (rows["rules"][:, :1] - np.float32(0.5)) / 6
    columns = (
        tiles["mountain"],
        tiles["cubes_to_come"],
        left * _EIGHTH,
        np.where(tiles["mountain"], to_come[..., 0], to_come[..., 1]) * _EIGHTH * 2,
        left == 0,
        is_last,
        left == 2,
        nearness,
        lead,
        lead * nearness,
        (lead + own_gain - other_gain) * nearness,
        is_last & (own_fits > 0) & (lead + own_gain - own_loss > margin),
        is_last & (other_fits > 0) & (other_gain - other_loss - lead > margin),
    )
    figures = np.array(columns, dtype=np.float32).transpose(1, 2, 0)
    return np.concatenate([figures, both, own_side, stakes[:, 5:].transpose(0, 2, 1)], axis=2)
