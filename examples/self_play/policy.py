"""A network for two-player Pickomino, which train.py fits and bot.py plays."""

from collections.abc import Sequence

import numpy as np

ACTIONS = 12  # The default rules use no others.
INPUTS = 149
PIPS = np.array([1, 2, 3, 4, 5, 5], np.float32)


def lead(observations: np.ndarray) -> np.ndarray:
    """The mover's worms less the other seat's."""
    return observations[:, 269] - observations[:, 270]


def at_least(numbers: np.ndarray, bounds: Sequence[int]) -> np.ndarray:
    """Whether each number reaches each bound, which is easier to learn from than the number."""
    return (numbers[..., None] >= np.array(bounds, np.float32)).reshape(len(numbers), -1)


def features(observations: np.ndarray) -> np.ndarray:
    """The network's inputs, from the parts of an observation that docs/pettingzoo.md lists."""
    roll, kept, total = observations[:, 0:6], observations[:, 6:12], observations[:, 12:13]
    totals = total + roll * PIPS  # after keeping each face
    has_worm = (kept[:, 5:6] > 0) | (np.arange(6) == 5)
    lowest_tile = 21 + observations[:, 13:29].argmax(axis=1, keepdims=True)
    parts = [
        at_least(roll, [1, 2, 3, 4, 5]),
        at_least(kept, [1]),
        at_least(roll.sum(axis=1), range(2, 9)),
        at_least(total, range(3, 33, 2)),
        at_least(totals, range(9, 33, 4)),
        (roll > 0) & (kept == 0) & has_worm & (totals >= lowest_tile),  # a tile is in reach
        observations[:, 13:29],  # the grill
        observations[:, 45:77],  # both top tiles
        lead(observations)[:, None] / 8,
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def forward(weights: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    """Every layer, from the inputs on. The last has a score for each action, and then the mover's value."""
    layers = [inputs]
    for matrix in weights:
        layer = layers[-1] @ matrix[1:] + matrix[0]  # The first row is the bias.
        layers.append(layer if matrix is weights[-1] else np.maximum(layer, 0))
    return layers


def chances(outputs: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The chance of each action: a softmax over the legal ones."""
    scores = np.where(masks[:, :ACTIONS], outputs[:, :ACTIONS], -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
