"""Computes the network's input features for many rows at once.

Pairs are (own, other), or (high side, low side).

The last axis of every array is the position, and most hold single bytes. So each numpy call runs along
memory, and does dozens of positions in one instruction.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.rules.moves import TRIPLE
from tourney.games.balloon_cup.rules.pieces import COLOURS, TILE_SIZES, TROPHIES_TO_WIN, TROPHY_COST, VALUES
from tourney.games.balloon_cup.rules.state import STALL_TURNS
from tourney.games.balloon_cup.value.rows import DECK, DISCARDS, EVEN, MIDDLE, OTHER_HAND, OWN_HAND

Floats = NDArray[np.float32]
Numbers = NDArray[Any]


class Features(NamedTuple):
    """The network's input for many positions. The first axis of each array is the feature."""

    tiles: Floats
    """The features by tile: the lead, and what each hand, the deck and the discards can still add."""
    stakes: Floats
    """The stakes by tile: its cubes of each colour, then what winning it would bring each seat."""
    colours: Floats
    """The features by colour: the race for its trophy, and where its cards are."""
    general: Floats


# A card's gain is how far it lies beyond the middle, in the direction that its holder wants.
_MOST_GAIN = 6
NO_CARD = -_MOST_GAIN - 1
_COSTS = np.array([TROPHY_COST[colour] for colour in COLOURS], np.int8)[:, None]
OUT_OF_REACH = 9
_SIZES = np.eye(len(TILE_SIZES), dtype=np.int8)[..., None]


def _tables() -> tuple[Numbers, Numbers]:
    """Build two look-up tables of what a set of cards can gain: its two best cards, and sums over all.

    The last axis is a set of values of one colour, with a bit for each.

    The first has the gains of its two best cards, upwards and downwards. The second has its size, the sum
    of its gains upwards and downwards, and the same for only the part of each gain beyond 3.
    """
    has = np.arange(1 << len(VALUES)) >> np.arange(len(VALUES))[:, None] & 1
    upwards = np.array(VALUES)[:, None] - MIDDLE
    best = [-np.sort(-np.where(has, gains, NO_CARD), axis=0)[:2] for gains in (upwards, -upwards)]
    parts = [upwards * 0 + 1, upwards, -upwards, upwards - 3, -upwards - 3]
    return np.array(best, np.int8), np.array([(has * part.clip(0)).sum(axis=0) for part in parts], np.int8)


BEST, SUMS = _tables()


def features_of(rows: Numbers) -> Features:
    cards = np.ascontiguousarray(rows["cards"][:, :, 1:].transpose(1, 2, 0)) >> 1
    rules, phase, bag, held, trophies = (
        _column(rows, name) for name in ("rules", "phase", "bag", "cubes", "trophies")
    )
    tiles = Tiles(*(_column(rows["tiles"], name) for name in Tiles._fields))
    sums = SUMS[:3].take(cards, axis=-1)
    counts, strengths = sums[0], sums[1] + sums[2]
    sizes = _total(counts, 1)

    races = _races(held, trophies, tiles.cubes, can_trade=rules[1] | rules[2])
    stakes = _stakes(races, tiles.cubes)
    best = np.maximum(BEST[:, 0].take(cards[:2], axis=-1), 0).reshape(4, 6, -1)
    is_open = races.missing < OUT_OF_REACH
    spare = held * ~is_open
    colours = _stack(
        (is_open / races.missing.astype(np.float32), 1),
        *((races.missing == few, 1) for few in (1, 2, 3)),
        (spare // TRIPLE, 1),
        (spare % TRIPLE, 2),
        (trophies, 1),
        (counts[:, :5], 3),
        (strengths[:, :5], 12),
        (best[:, :5], 6),
        (bag[None], 6),
        (_total(tiles.cubes, 0)[None], 3),
        (_total(tiles.lacking, 0), 3),
        (np.broadcast_to(_COSTS - 5, bag.shape)[None], 2),
    )
    won, distance = _total(trophies, 1), races.distance[:, 0]
    general = _stack(
        (np.ones_like(rules[:1]), 1),
        (rules, 1),
        (phase[:-1], 1),
        (phase[-1:], STALL_TURNS),
        (won == 1, 1),
        (won == 2, 1),
        (distance - 6, 5),
        (_nearness(distance), 0.5),
        (races.trophies[:, 0], 1),
        (_total(spare % TRIPLE, 1), 3),
        (sizes[:1] - 8, 1),
        (sizes[1:] - 8, 8),
        (sizes[DECK : DECK + 1] <= 2, 1),
        (strengths.sum(axis=1, dtype=np.int16) - 28, 16),
        (counts[:2, 5], 1),
        (best[:, 5], 6),
        (_total(bag, 0)[None], 16),
    )
    return Features(_tiles(tiles, cards, sizes, stakes[5:], no_ties=rules[0]), stakes, colours, general)


class Tiles(NamedTuple):
    """The fields of a row's tiles. The first axis of each is the tile."""

    mountain: Numbers
    cubes_to_come: Numbers
    lead: Numbers
    cubes: Numbers
    cards_to_come: Numbers
    lacking: Numbers


class Races(NamedTuple):
    """How near each seat is to the trophies. The seat is the first axis."""

    missing: Numbers
    """For each colour, how many cubes the seat lacks for the trophy."""
    trophies: Numbers
    """The trophies that the seat could take at once, with trades: now, and if it won each tile."""
    distance: Numbers
    """The fewest cubes that the seat would lack to win the match: now, and if it won each tile."""


def _races(held: Numbers, trophies: Numbers, tile_cubes: Numbers, can_trade: Numbers) -> Races:
    taken = trophies[0] | trophies[1]
    cubes = held[:, None] + np.concatenate([np.zeros_like(tile_cubes[:1]), tile_cubes])
    missing = np.maximum(_COSTS - cubes, taken * OUT_OF_REACH)
    triples = _total(cubes * taken // TRIPLE, 2) * can_trade

    # The three nearest trophies, by insertion: numpy sorts slowly along a short axis.
    nearest = np.full((TROPHIES_TO_WIN, *triples.shape), OUT_OF_REACH, np.int8)
    for colour in range(len(COLOURS)):
        further = missing[:, :, colour]
        for place in range(TROPHIES_TO_WIN):
            nearest[place], further = np.minimum(nearest[place], further), np.maximum(nearest[place], further)
    one, two, three = nearest
    won = _total(trophies, 1)[:, None]
    affordable = _total(np.array([one, one + two, one + two + three]) <= triples, 0)
    distance = np.maximum(one + two * (won < 2) + three * (won < 1) - triples, 0)
    return Races(np.maximum(missing[:, 0], 1), affordable, distance)


def _stakes(races: Races, tile_cubes: Numbers) -> Floats:
    shares = (races.missing < OUT_OF_REACH) / races.missing.astype(np.float32)
    nearness = _nearness(races.distance)
    return _stack(
        (tile_cubes.swapaxes(0, 1), 1),
        ((shares[:, None] * tile_cubes).sum(axis=2), 1),
        (nearness[:, 1:] - nearness[:, :1], 0.5),
        (races.trophies[:, 1:], 1),
        (races.distance[:, 1:] == 0, 1),
    )


def _nearness(distance: Numbers) -> Floats:
    return np.reciprocal(distance + np.float32(1))


def _tiles(tiles: Tiles, cards: Numbers, sizes: Numbers, stakes: Floats, no_ties: Numbers) -> Floats:
    fitting = cards[:, :5] | cards[:, 5:]  # A wild card fits in every colour.
    # An open place goes by side, first or second of its colour there, colour and tile.
    lacking = np.minimum(tiles.lacking, tiles.cards_to_come[:, :, None]).transpose(1, 2, 0, 3)
    places = np.stack([lacking > 0, lacking > 1], axis=1).view(np.uint8).reshape(2, 10, 4, -1)

    def at_places(offers: list[Numbers]) -> Numbers:
        """Spread offers over the tiles' open places.

        Each offer is by side, first or second place, and colour. The result is by tile as well.
        """
        return np.array(offers, np.uint8).reshape(len(offers), 2, 10, 1, -1) * places

    own, other = BEST.take(fitting[OWN_HAND], axis=-1), BEST[::-1].take(fitting[OTHER_HAND], axis=-1)
    hands = _total(at_places([*_hand_offers(own, other), *_hand_offers(other, own)]), 2)
    piles = _total(at_places([*_pile_offers(fitting[DECK]), *_pile_offers(fitting[DISCARDS])[:3]]), 2)
    anywhere = BEST.take(np.bitwise_or.reduce(fitting), axis=-1)
    in_no_hand = np.maximum(own, other) == NO_CARD
    joint = [
        anywhere - NO_CARD,
        anywhere[::-1] - NO_CARD,
        np.maximum(np.minimum(own, other), 0),
        in_no_hand,
        in_no_hand & (fitting[DECK] == 0),
        anywhere == NO_CARD,
    ]
    own_most, other_most, *hindrances = _total(at_places(joint), (1, 2)).view(np.int8)
    urgent = [own - NO_CARD, other - NO_CARD, np.maximum(own, 0) + np.maximum(other, 0)]
    own_best, other_best, swing = at_places(urgent).max(axis=(1, 2)).view(np.int8)

    lead, left = tiles.lead - EVEN, _total(tiles.cards_to_come, 1)
    both = hands[:, 0] + hands[:, 1]
    own_gain, other_gain = both[[1, len(both) // 2 + 1]].view(np.int8)
    leads = np.array([lead, lead + own_gain, lead - other_gain, lead + own_gain - other_gain], np.float32)
    closeness = 1 / np.sqrt(left + np.float32(0.5))
    is_mountain, is_last = tiles.mountain.view(np.bool_), left == 1
    flags = [
        is_mountain,
        left == 0,
        is_last,
        left == 2,
        # Whoever places the last card wins a tie, where the rules allow one.
        is_last & (own_best > 0) & (own_best + NO_CARD + lead >= no_ties),
        is_last & (other_best > 0) & (other_best + NO_CARD - lead >= no_ties),
        own_best > 0,
        other_best > 0,
    ]
    # How far the lead is from being beyond the reach of every card that is left.
    reach = np.array([own_most + lead, other_most - lead]) + NO_CARD * left
    chance_of_card = 1 / np.maximum(sizes[DECK], 2).astype(np.float32)
    return _stack(
        (np.broadcast_to(_SIZES, (4, *lead.shape)), 1),
        (np.array(flags), 1),
        (tiles.cubes_to_come[None], 2),
        (np.array([left, np.where(is_mountain, *tiles.cards_to_come.swapaxes(0, 1))]), 4),
        (closeness[None], 1),
        (lead[None], 6),
        (leads / np.sqrt(leads * leads + left * np.float32(36) + 18), 1),
        (np.clip(reach, -1, 4), 3),
        (both, 6),
        # Piñata's seats mostly play on their own sides.
        (np.where(is_mountain, hands[:, 0], hands[:, 1]), 6),
        ((piles[:5, 0] + piles[:5, 1]) * chance_of_card, 2),
        (np.where(is_mountain, piles[:3, 0], piles[:3, 1]) * chance_of_card, 2),
        (piles[5:, 0] + piles[5:, 1], 24),
        (np.array(hindrances), 2),
        (np.array([own_best, other_best, swing]), 8),
        (stakes, 1),
    )


def _hand_offers(gains: Numbers, rivals: Numbers) -> list[Numbers]:
    """Return features of what a hand's best card gains in a place, beside the other hand's best card."""
    fits, good = gains > NO_CARD, np.maximum(gains, 0)
    return [
        fits * np.int8(3),
        good,
        np.maximum(gains - 3, 0) * 2,
        np.maximum(-gains, 0) * fits,
        good * (rivals <= 0),
        (fits & (rivals == NO_CARD)) * np.int8(4),
    ]


def _pile_offers(values: Numbers) -> list[Numbers]:
    """Return how many of a pile's cards fit a place, and what they would gain for each seat."""
    count, up, down, far_up, far_down = SUMS.take(values, axis=-1)
    sides = [(count, count), (up, down), (down, up), (far_up, far_down), (far_down, far_up)]
    return list(np.array(sides)[:, :, None].repeat(2, axis=2))


def _column(rows: Numbers, name: str) -> Numbers:
    field = rows[name]
    return np.ascontiguousarray(field.transpose(*range(1, field.ndim), 0)).view(np.int8)


def _total(numbers: Numbers, axis: int | tuple[int, ...]) -> Numbers:
    """Sum along an axis, and keep the result in single bytes."""
    total: Numbers = numbers.sum(axis=axis, dtype=np.uint8 if numbers.dtype == np.uint8 else np.int8)
    return total


def _stack(*groups: tuple[Numbers, float]) -> Floats:
    """Join groups of features, each divided by a figure that brings it near the size of 1."""
    first, _ = groups[0]
    stacked, end = np.empty((sum(len(group) for group, _ in groups), *first.shape[1:]), np.float32), 0
    for group, size in groups:
        start, end = end, end + len(group)
        stacked[start:end] = group
        if size != 1:
            stacked[start:end] *= np.float32(1 / size)  # The group is still in the processor's cache.
    return stacked
