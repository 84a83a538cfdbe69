"""Evaluates the neural networks.

In each, two layers judge each tile, one each colour's trophy, and two the match.
"""

from collections.abc import Mapping
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from tourney.games.balloon_cup.value.features import Features, Floats, Numbers, features_of

Weights = Mapping[str, Floats]

_STORED = files(__package__) / "weights.npz"

# Each batch makes hundreds of numpy calls, so one batch has room for all the rows of most matches.
_BATCH = 2500
_BYTES_FOR_A_BATCH = 16 << 20


class Networks(NamedTuple):
    """The weights for the two kinds of row."""

    open: Weights
    blind: Weights


def load() -> Networks:
    # glibc returns each batch's memory to the system, and taking it back costs as much as the arithmetic.
    # Once it has freed a block this large, it keeps the memory. See M_MMAP_THRESHOLD in mallopt(3).
    np.empty(_BYTES_FOR_A_BATCH, np.uint8)
    with np.load(BytesIO(_STORED.read_bytes())) as stored:
        arrays = [(*key.split("."), array.astype(np.float32)) for key, array in stored.items()]
    return Networks(
        *({name: array for whose, name, array in arrays if whose == kind} for kind in Networks._fields)
    )


def save(networks: Networks) -> None:
    halved: dict[str, Any] = {
        f"{kind}.{name}": array.astype(np.float16)
        for kind, weights in networks._asdict().items()
        for name, array in weights.items()
    }
    np.savez_compressed(Path(str(_STORED)), **halved)


def version() -> int:
    return crc32(_STORED.read_bytes())


class Layers(NamedTuple):
    """The activations of a network's layers.

    As with features, the first axis is the unit and the last the position.
    """

    tiles: Floats
    deep_tiles: Floats
    outlooks: Floats
    """A few figures from 0 to 1 for each tile, of which the first is the chance to win it."""
    expected: Floats
    """The stakes of all tiles, weighted by each outlook."""
    colours: Floats
    pooled: Floats
    match: Floats
    deep_match: Floats
    win_chance: Floats


def evaluate(weights: Weights, rows: Numbers) -> Floats:
    """Return for each row the chance to win of the seat whose row it is."""
    batches = (rows[first : first + _BATCH] for first in range(0, len(rows), _BATCH))
    chances = [forward(weights, features_of(batch)).win_chance for batch in batches]
    return np.concatenate(chances) if chances else np.empty(0, np.float32)


def forward(weights: Weights, features: Features) -> Layers:
    general = features.general
    tiles = _rectify(each(weights["tile"], features.tiles), (weights["tile_context"] @ general)[:, None])
    deep_tiles = _rectify(each(weights["deep_tile"], tiles), weights["deep_tile_bias"][..., None])
    outlooks = _logistic(each(weights["outlook"], deep_tiles))
    expected = np.einsum("otn,stn->osn", outlooks, features.stakes)

    context = each(weights["colour_cubes"], expected[:, :5]) + (weights["colour_context"] @ general)[:, None]
    colours = _rectify(each(weights["colour"], features.colours), context)

    all_expected = expected.reshape(-1, general.shape[1])
    pooled = np.concatenate([deep_tiles.sum(axis=1), colours.sum(axis=1), all_expected, general])
    match = _rectify(weights["match"] @ pooled, weights["match_bias"])
    deep_match = _rectify(weights["deep_match"] @ match, weights["deep_match_bias"])
    [win_chance] = _logistic(weights["win"] @ deep_match)
    return Layers(tiles, deep_tiles, outlooks, expected, colours, pooled, match, deep_match, win_chance)


def each(matrix: Floats, items: Floats) -> Floats:
    """Compute `matrix @ items` for the tiles or colours of many positions, as one product instead of many."""
    return (matrix @ items.reshape(len(items), -1)).reshape(-1, *items.shape[1:])


def _rectify(sums: Floats, more: Floats) -> Floats:
    sums += more
    # numpy compares with a row of zeros three times as fast as with one zero.
    return np.maximum(sums, np.zeros(sums.shape[-1], sums.dtype), out=sums)


def _logistic(sums: Floats) -> Floats:
    chances: Floats = np.tanh(sums / 2)
    chances += 1
    chances /= 2
    return chances
