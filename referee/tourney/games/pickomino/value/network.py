"""Holds the learned part of the value function: what a position between turns is worth to each seat."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Final
from zlib import crc32

import numpy as np

from tourney.games.pickomino.value.solver import Floats

WEIGHTS_FILE: Final = "weights.npz"
KINDS: Final = ("two", "more")
"""The kinds of network. Tables of two have a network to themselves."""

# What a value measures: the chance to win, and the expected share of opponents beaten.
WINS: Final = 0
SHARES: Final = 1


def kind_for(players: int) -> str:
    return KINDS[players > 2]


class Network:
    """A neural network that gives each seat two strengths, by the same weights for all.

    Values come from comparing the strengths.
    """

    def __init__(self, layers: Sequence[Floats]) -> None:
        self.layers = layers
        """The weight matrix of each layer, whose last row is its bias."""

    def activations(self, features: Floats) -> list[Floats]:
        """Return the input of each layer, with a row for each seat of each table; and last the strengths."""
        found = [features.reshape(-1, features.shape[-1])]
        *hidden, last = self.layers
        for layer in hidden:
            found.append(np.maximum(found[-1] @ layer[:-1] + layer[-1], 0))
        # The last feature is a rough strength by itself, which the layers correct.
        return [*found, found[-1] @ last[:-1] + last[-1] + found[0][:, -1:]]

    def values(self, features: Floats) -> Floats:
        """Return what positions are worth: by table, then WINS and SHARES, then by seat."""
        return compare(self.activations(features)[-1].reshape(len(features), -1, 2))


def compare(strengths: Floats) -> Floats:
    """Turn the seats' strengths into their WINS and SHARES.

    Chances to win are a softmax. Shares come from a logistic duel with each opponent.
    """
    to_win, to_beat = strengths[..., WINS], strengths[..., SHARES]
    weights = np.exp(to_win - to_win.max(axis=1, keepdims=True))
    duels = np.tanh((to_beat[:, :, None] - to_beat[:, None]) / 2)
    shares = (1 + duels.sum(axis=2) / (to_beat.shape[1] - 1)) / 2
    return np.stack([weights / weights.sum(axis=1, keepdims=True), shares], axis=1)


def load() -> dict[str, Network]:
    """Return the networks that scripts/fit_pickomino.py wrote, by kind."""
    with (files(__package__) / WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        return {
            kind: Network([stored[name].astype(float) for name in sorted(stored) if name.startswith(kind)])
            for kind in KINDS
        }


def version() -> int:
    """Return a checksum of the stored weights."""
    return crc32((files(__package__) / WEIGHTS_FILE).read_bytes())
