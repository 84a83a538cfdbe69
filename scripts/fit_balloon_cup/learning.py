"""Moves a network's weights towards lessons."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.balloon_cup.value.features import Features, Floats, features_of
from tourney.games.balloon_cup.value.network import Weights, each, forward
from tourney.games.balloon_cup.value.rows import ROW

TILE_LOSS = 0.05
OUTLOOKS = 6


class Lessons(NamedTuple):
    """The first axis of each is the position, and the chances are those of the seat whose row it is."""

    rows: NDArray[Any]
    wins: Floats
    tile_wins: Floats
    """NaN for a tile that was not scored again."""


class Shape(NamedTuple):
    """The units of each layer."""

    tile: int
    deep_tile: int
    colour: int
    match: int
    deep_match: int


def first_weights(shape: Shape, generator: np.random.Generator) -> dict[str, Floats]:
    tiles, stakes, colours, general = map(len, features_of(np.zeros(1, ROW)))
    sizes = {
        "tile": (shape.tile, tiles),
        "tile_context": (shape.tile, general),
        "deep_tile": (shape.deep_tile, shape.tile),
        "deep_tile_bias": (shape.deep_tile, 1),
        "outlook": (OUTLOOKS, shape.deep_tile),
        "colour": (shape.colour, colours),
        "colour_cubes": (shape.colour, OUTLOOKS),
        "colour_context": (shape.colour, general),
        "match": (shape.match, shape.deep_tile + shape.colour + stakes * OUTLOOKS + general),
        "match_bias": (shape.match, 1),
        "deep_match": (shape.deep_match, shape.match),
        "deep_match_bias": (shape.deep_match, 1),
        "win": (1, shape.deep_match),
    }
    return {name: generator.normal(0, 0.07, size).astype(np.float32) for name, size in sizes.items()}


def gradients(weights: Weights, features: Features, wins: Floats, tile_wins: Floats) -> dict[str, Floats]:
    """Of the summed cross-entropies: `forward` in reverse. A local is the slope at that layer's sums."""

    def outer(slopes: Floats, inputs: Floats) -> Floats:
        return slopes.reshape(len(slopes), -1) @ inputs.reshape(len(inputs), -1).T

    layers = forward(weights, features)
    win = (layers.win_chance - wins)[None]
    deep_match = weights["win"].T * win * (layers.deep_match > 0)
    match = weights["deep_match"].T @ deep_match * (layers.match > 0)
    ends = np.cumsum([len(layers.deep_tiles), len(layers.colours), layers.expected[..., 0].size])
    tile_sum, colour_sum, expected, _ = np.split(weights["match"].T[: ends[-1]] @ match, ends)
    colours = colour_sum[:, None] * (layers.colours > 0)
    expected = expected.reshape(layers.expected.shape)
    expected[:, :5] += each(weights["colour_cubes"].T, colours)
    outlooks = np.einsum("osn,stn->otn", expected, features.stakes) * layers.outlooks * (1 - layers.outlooks)
    outlooks[0] += TILE_LOSS * np.nan_to_num(layers.outlooks[0] - tile_wins.T)
    deep_tiles = (tile_sum[:, None] + each(weights["outlook"].T, outlooks)) * (layers.deep_tiles > 0)
    tiles = each(weights["deep_tile"].T, deep_tiles)
    tiles *= layers.tiles > 0
    return {
        "tile": outer(tiles, features.tiles),
        "tile_context": outer(tiles.sum(axis=1), features.general),
        "deep_tile": outer(deep_tiles, layers.tiles),
        "deep_tile_bias": deep_tiles.sum(axis=(1, 2))[:, None],
        "outlook": outer(outlooks, layers.deep_tiles),
        "colour": outer(colours, features.colours),
        "colour_cubes": outer(colours, layers.expected[:, :5]),
        "colour_context": outer(colours.sum(axis=1), features.general),
        "match": outer(match, layers.pooled),
        "match_bias": match.sum(axis=1, keepdims=True),
        "deep_match": outer(deep_match, layers.match),
        "deep_match_bias": deep_match.sum(axis=1, keepdims=True),
        "win": outer(win, layers.deep_match),
    }


class Soap:
    """Adam in the eigenbases of a matrix's gradients (Vyas and others, 2024), with weight decay.

    Many features here are nearly alike, and plain Adam is slow to learn from their differences.
    """

    _STEPS_BETWEEN_TURNS = 100

    def __init__(self, weight: Floats) -> None:
        self.weight, self.steps = weight, 0
        self.mean, self.square = np.zeros_like(weight), np.zeros_like(weight)
        self.spreads = [np.zeros((size, size), np.float32) for size in weight.shape]
        self.bases = [np.eye(size, dtype=np.float32) for size in weight.shape]

    def step(self, slope: Floats, rate: float) -> None:
        self.steps += 1
        if self.steps % 4 == 1:
            for spread, side in zip(self.spreads, (slope, slope.T), strict=True):
                spread += 0.02 * (side @ side.T - spread)
        if self.steps in (10, 30) or self.steps % self._STEPS_BETWEEN_TURNS == 0:
            self._turn()
        left, right = self.bases
        turned = left.T @ slope @ right
        self.mean += 0.1 * (turned - self.mean)
        self.square += max(0.01, 1 / self.steps) * (turned * turned - self.square)
        change = left @ (self.mean / (np.sqrt(self.square) + 1e-5)) @ right.T
        self.weight -= rate * (change + 0.02 * self.weight)

    def _turn(self) -> None:
        """Move to the present eigenbases, and take the running means along."""
        bases = [np.linalg.eigh(spread.astype(float))[1].astype(np.float32) for spread in self.spreads]
        left, right = (old.T @ new for old, new in zip(self.bases, bases, strict=True))
        self.mean = left.T @ self.mean @ right
        self.square = (left * left).T @ self.square @ (right * right)
        self.bases = bases


class Learner:
    """A network in training. Its `weights` are a running mean, which evens out the noise of single steps."""

    _BATCH, _PARTS = 1024, 2

    def __init__(self, shape: Shape, generator: np.random.Generator) -> None:
        self.weights = first_weights(shape, generator)
        self._optimisers = {name: Soap(weight.copy()) for name, weight in self.weights.items()}
        self._steps = 0

    def learn(self, lessons: Lessons, rate: float, generator: np.random.Generator) -> None:
        """Go through the lessons once, in a random order."""
        order = generator.permutation(len(lessons.rows))
        # A batch goes in parts that fit the processor's cache.
        for batch in order[: len(order) - len(order) % self._BATCH].reshape(
            -1, self._PARTS, self._BATCH // self._PARTS
        ):
            slopes = [self._gradients(lessons, part) for part in batch]
            self._steps += 1
            for name, optimiser in self._optimisers.items():
                optimiser.step(np.add.reduce([of_part[name] for of_part in slopes]), rate)
                self.weights[name] += (optimiser.weight - self.weights[name]) / min(1 + self._steps / 30, 400)

    def _gradients(self, lessons: Lessons, chosen: NDArray[np.intp]) -> Weights:
        latest = {name: optimiser.weight for name, optimiser in self._optimisers.items()}
        rows, wins, tile_wins = (column.take(chosen, axis=0) for column in lessons)
        return gradients(latest, features_of(rows), wins, tile_wins)
