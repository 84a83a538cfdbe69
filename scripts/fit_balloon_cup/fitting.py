"""The rounds of a fit. Each plays matches with the networks as they are, and then learns from them."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scripts.fit_balloon_cup.learning import Learner, Shape
from scripts.fit_balloon_cup.self_play import best_play, lessons_of, new_matches, play

SEED = 1
ROUNDS = 300
OPEN_SHAPE = Shape(tile=64, deep_tile=32, colour=32, match=96, deep_match=32)
BLIND_SHAPE = Shape(tile=48, deep_tile=24, colour=24, match=64, deep_match=32)

# With the number of matches that each gets in a round.
VARIANTS: list[tuple[str, dict[str, Any], int]] = [
    ("balloon-cup", {"trade": "bag"}, 600),
    ("balloon-cup", {"trade": "wild"}, 100),
    ("pinata", {"placement": "own-first"}, 180),
    ("pinata", {"placement": "full-side"}, 60),
    ("pinata", {"placement": "free"}, 40),
    ("pinata", {"placement": "own-first", "wild_values": (1, 7, 7, 13)}, 20),
]


@dataclass
class Fit:
    open: Learner
    blind: Learner
    rounds: int = 0

    @classmethod
    def begin(cls) -> "Fit":
        generator = np.random.default_rng([SEED, 0])
        return cls(Learner(OPEN_SHAPE, generator), Learner(BLIND_SHAPE, generator))

    @staticmethod
    def load(checkpoint: Path) -> "Fit":
        fit: Fit = pickle.loads(checkpoint.read_bytes())
        return fit

    def save(self, checkpoint: Path) -> None:
        unfinished = checkpoint.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(self))
        unfinished.replace(checkpoint)

    def play_round(self, variants: list[tuple[str, dict[str, Any], int]] = VARIANTS) -> None:
        """Play a round and learn from it. Its number fixes its chance, so a resumed fit ends alike."""
        self.rounds += 1
        generator = np.random.default_rng([SEED, self.rounds])
        # As the networks improve they explore less, trust themselves more, and take smaller steps.
        left = 1 - self.rounds / ROUNDS
        exploration, trace, rate = (
            0.005 + 0.025 * left,
            max(0.78, 1 - 0.02 * self.rounds),
            0.0002 + 0.003 * left,
        )

        matches = [match for variant in variants for match in new_matches(*variant)]
        steps = list(play(matches, best_play(self.blind.weights, exploration, generator), generator))
        for_open, for_blind = lessons_of(matches, steps, self.open.weights, trace, generator)
        self.open.learn(for_open, rate, generator)
        self.blind.learn(for_blind, rate, generator)
