"""The network. One layer judges each tile, one each colour's trophy, and one the match."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tourney.games.balloon_cup.value.features import Features, Floats

Weights = Mapping[str, Floats]


class Layers(NamedTuple):
    tiles: Floats
    outlooks: Floats
    """A few figures from 0 to 1 for each tile, of which the first is the chance to win it."""
    expected: Floats
    """The stakes of all tiles, weighted by each outlook."""
    colours: Floats
    pooled: Floats
    match: Floats
    win_chance: Floats


def forward(weights: Weights, features: Features) -> Layers:
    count, general = len(features.general), features.general
    context = (general @ weights["tile_context"])[:, None] + weights["tile_bias"]
    tiles = _rectify(each(features.tiles, weights["tile"]) + context)
    outlooks = _logistic(each(tiles, weights["outlook"]))
    expected = features.stakes @ outlooks

    context = (general @ weights["colour_context"])[:, None] + weights["colour_bias"]
    context += each(expected[:, :5], weights["colour_cubes"])
    colours = _rectify(each(features.colours, weights["colour"]) + context)

    sums = (np.ones(4, np.float32) @ tiles, np.ones(5, np.float32) @ colours)
    pooled = np.concatenate([*sums, expected.reshape(count, -1), general], axis=1)
    match = _rectify(pooled @ weights["match"] + weights["match_bias"])
    return Layers(tiles, outlooks, expected, colours, pooled, match, _logistic(match @ weights["win"]))


def each(items: Floats, matrix: Floats) -> Floats:
    """`items @ matrix` for the tiles or colours of many positions, as one product instead of many."""
    return (items.reshape(-1, items.shape[2]) @ matrix).reshape(*items.shape[:2], -1)


def _rectify(sums: Floats) -> Floats:
    return np.maximum(sums, 0, out=sums)


def _logistic(sums: Floats) -> Floats:
    chances: Floats = np.tanh(sums / 2)
    chances += 1
    chances /= 2
    return chances
