"""Fit the value function of Balloon Cup and Piñata by self-play, and print its calibration on fresh matches.

    OMP_NUM_THREADS=1 python scripts/fit_balloon_cup.py          # rewrites weights.npz
    OMP_NUM_THREADS=1 python scripts/fit_balloon_cup.py --check  # only checks the stored weights

Each round plays matches with the network as it is, and then moves it towards their TD(lambda) returns
(Sutton, 1988). Who won each tile is a second target, from which it learns much sooner.
"""

import argparse
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.game import _registry as games
from tourney.game._engine import CHANCE, OVER
from tourney.games.balloon_cup.codec import read_rules
from tourney.games.balloon_cup.rules.moves import Move, Place
from tourney.games.balloon_cup.rules.pieces import without
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.value.features import Features, Floats, features_of
from tourney.games.balloon_cup.value.judge import WEIGHTS, Judge, best_by_move, load, prospects
from tourney.games.balloon_cup.value.network import Weights, each, forward
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of

SEED = 1
ROUNDS = 170
MATCHES_A_ROUND = 100
ROUNDS_REMEMBERED = 30
STEPS_A_ROUND = 200
BATCH = 256
TILE_LOSS = 0.1
EXPLORATION = 0.02
TILE_UNITS, OUTLOOKS, COLOUR_UNITS, MATCH_UNITS = 48, 6, 32, 48

# With the number of matches in twenty that each gets.
VARIANTS: list[tuple[str, dict[str, Any], int]] = [
    ("balloon-cup", {"trade": "bag"}, 9),
    ("balloon-cup", {"trade": "wild"}, 3),
    ("pinata", {"placement": "own-first"}, 4),
    ("pinata", {"placement": "full-side"}, 2),
    ("pinata", {"placement": "free"}, 1),
    ("pinata", {"placement": "own-first", "wild_values": (1, 7, 7, 13)}, 1),
]


class Match:
    """A match of self-play, which keeps the row of every position."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        game = games.get(name)
        defaults = {key: option.default for key, option in game.options.items()}
        rules: Any = game.rules(defaults | options)
        self.state = State(read_rules(rules))
        self.rows: list[bytes] = []
        self.seats: list[int] = []
        self.scorings: list[tuple[int, int, int]] = []  # Positions so far, tile, winner.

    def advance(self, random: Random) -> bool:
        """Go on to the next decision, if there is one."""
        state = self.state
        while state.to_move != OVER:
            self.seats.append(next_to_place(state))
            self.rows.append(row_of(state, self.seats[-1]))
            if state.to_move != CHANCE:
                return True
            state.resolve(state.draw_at_random(random))
        return False

    def guess(self, random: Random) -> State:
        """The position with the cards that the mover cannot see dealt afresh."""
        guess, other = self.state.copy(), 1 - self.state.seat
        unseen = list(guess.deck + without(bytes(guess.hands[other]), guess.shown[other]))
        hand = list(guess.shown[other])
        while len(hand) < len(guess.hands[other]):
            hand.append(unseen.pop(int(random.random() * len(unseen))))
        guess.hands[other], guess.deck = sorted(hand), bytes(unseen)
        if len(guess.moves) > 100:  # Weighing every exchange would take a third of the time.
            guess.moves = [move for move in guess.moves if random.random() < 0.25]
        return guess

    def play(self, move: Move) -> None:
        state, cubes = self.state, self.state.cubes[0]
        state.play(move)
        if isinstance(move, Place) and not any(state.tiles[move.tile - 1].sides):
            self.scorings.append((len(self.rows), move.tile, int(state.cubes[0] == cubes)))


def self_play(judge: Judge, matches: list[Match], random: Random, exploration: float) -> None:
    """Play all the matches to their ends, in step, so that the network gets large batches."""
    while matches := [match for match in matches if match.advance(random)]:
        guesses = [match.guess(random) for match in matches]
        found = list(map(prospects, guesses))
        rows = [prospect.row for of_match in found for prospect in of_match if prospect.row]
        chances = iter(evaluate(judge, rows))
        for match, guess, of_match in zip(matches, guesses, found, strict=True):
            values = best_by_move(of_match, chances, guess.seat)
            explores = random.random() < exploration * (1 if isinstance(guess.moves[-1], Place) else 5)
            index = int(random.random() * len(values)) if explores else values.index(max(values))
            match.play(guess.moves[index])


def evaluate(judge: Judge, rows: list[Any]) -> list[float]:
    """In batches that fit the processor's cache."""
    return [chance for at in range(0, len(rows), BATCH) for chance in judge.evaluate(rows[at : at + BATCH])]


class Lessons(NamedTuple):
    rows: NDArray[Any]
    wins: Floats
    tile_wins: Floats
    """NaN for a tile that was not scored again."""


def lessons_of(judge: Judge, match: Match, trace: float) -> Lessons:
    """`trace` is lambda. Targets are worked out for seat 0, and then turned to the seat of each row."""
    seats = np.array(match.seats, dtype=np.float32)
    chances = abs(seats - np.array(evaluate(judge, match.rows))).tolist()
    returns, ahead = [], judge.win_chances(match.state)[0]
    for chance in reversed(chances):
        returns.append(ahead)
        ahead = trace * ahead + (1 - trace) * chance
    tile_wins = np.full((len(seats), 4), np.nan, dtype=np.float32)
    for positions, tile, winner in reversed(match.scorings):
        tile_wins[:positions, tile - 1] = 1 - winner
    wins = abs(seats - np.array(returns[::-1], dtype=np.float32))
    return Lessons(np.frombuffer(b"".join(match.rows), ROW), wins, abs(seats[:, None] - tile_wins))


def joined(lessons: list[Lessons]) -> Lessons:
    return Lessons(*map(np.concatenate, zip(*lessons, strict=True)))


def first_weights(generator: np.random.Generator) -> dict[str, Floats]:
    features = features_of(np.zeros(1, ROW))
    general = features.general.shape[1]
    pooled = TILE_UNITS + COLOUR_UNITS + features.stakes.shape[1] * OUTLOOKS + general
    shapes = {
        "tile": (features.tiles.shape[2], TILE_UNITS),
        "tile_context": (general, TILE_UNITS),
        "tile_bias": (4, TILE_UNITS),
        "outlook": (TILE_UNITS, OUTLOOKS),
        "colour": (features.colours.shape[2], COLOUR_UNITS),
        "colour_cubes": (OUTLOOKS, COLOUR_UNITS),
        "colour_context": (general, COLOUR_UNITS),
        "colour_bias": (5, COLOUR_UNITS),
        "match": (pooled, MATCH_UNITS),
        "match_bias": (MATCH_UNITS,),
        "win": (MATCH_UNITS,),
    }
    return {name: generator.normal(0, 0.05, shape).astype(np.float32) for name, shape in shapes.items()}


def gradients(weights: Weights, features: Features, wins: Floats, tile_wins: Floats) -> dict[str, Floats]:
    """Of the summed cross-entropies: `forward` in reverse. A local is the slope at that layer's sums."""

    def outer(inputs: Floats, slopes: Floats) -> Floats:
        return inputs.reshape(-1, inputs.shape[-1]).T @ slopes.reshape(-1, slopes.shape[-1])

    layers = forward(weights, features)
    win = layers.win_chance - wins
    match = np.outer(win, weights["win"]) * (layers.match > 0)
    ends = np.cumsum([TILE_UNITS, COLOUR_UNITS, layers.expected[0].size])
    tile_sum, colour_sum, expected, _ = np.split(match @ weights["match"].T, ends, axis=1)
    colours = colour_sum[:, None] * (layers.colours > 0)
    expected = expected.reshape(layers.expected.shape)
    expected[:, :5] += each(colours, weights["colour_cubes"].T)
    outlooks = features.stakes.transpose(0, 2, 1) @ expected * layers.outlooks * (1 - layers.outlooks)
    outlooks[..., 0] += TILE_LOSS * np.nan_to_num(layers.outlooks[..., 0] - tile_wins)
    tiles = (tile_sum[:, None] + each(outlooks, weights["outlook"].T)) * (layers.tiles > 0)
    return {
        "tile": outer(features.tiles, tiles),
        "tile_context": outer(features.general, tiles.sum(axis=1)),
        "tile_bias": tiles.sum(axis=0),
        "outlook": outer(layers.tiles, outlooks),
        "colour": outer(features.colours, colours),
        "colour_cubes": outer(layers.expected[:, :5], colours),
        "colour_context": outer(features.general, colours.sum(axis=1)),
        "colour_bias": colours.sum(axis=0),
        "match": outer(layers.pooled, match),
        "match_bias": match.sum(axis=0),
        "win": win @ layers.match,
    }


class Adam:
    """Kingma and Ba (2015), with weight decay. It changes the weights in place."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights, self.steps = weights, 0
        self.means = {name: np.zeros_like(array) for name, array in weights.items()}
        self.squares = {name: np.zeros_like(array) for name, array in weights.items()}

    def step(self, slopes: dict[str, Floats], rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, slope in slopes.items():
            mean, square, weight = self.means[name], self.squares[name], self.weights[name]
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            weight -= rate * (mean / (np.sqrt(square) + 1e-6) + 0.02 * weight)


def fit() -> Iterator[Weights]:
    """The weights after each round, without end. They are a running mean, which evens out Adam's noise."""
    random, generator = Random(SEED), np.random.default_rng(SEED)
    adam = Adam(first_weights(generator))
    mean = {name: array.copy() for name, array in adam.weights.items()}
    judge = Judge(mean)
    mix = [(name, options) for name, options, share in VARIANTS for _ in range(share)]
    memory: list[Lessons] = []
    for number in count():
        # As the network improves it explores less, trusts itself more, and takes smaller steps.
        maturity = 1 + number / 25
        matches = [Match(*mix[index % len(mix)]) for index in range(MATCHES_A_ROUND)]
        self_play(judge, matches, random, EXPLORATION / maturity)
        trace = 1 - min(0.025 * maturity, 0.08)
        memory.append(joined([lessons_of(judge, match, trace) for match in matches]))
        del memory[: -min(3 + number // 3, ROUNDS_REMEMBERED)]
        rows, wins, tile_wins = joined(memory)
        for batch in generator.integers(len(rows), size=(STEPS_A_ROUND, BATCH)):
            slopes = gradients(adam.weights, features_of(rows[batch]), wins[batch], tile_wins[batch])
            adam.step(slopes, rate=0.004 / maturity)
            for name, array in adam.weights.items():
                mean[name] += (array - mean[name]) / (60 * maturity**1.5)
        yield mean


def print_calibration(judge: Judge, matches_each: int) -> None:
    """A Markdown table: how often a seat won, by the chance that it was given, over all positions."""
    random = Random(SEED + 1)
    edges = [0.5, 0.6, 0.7, 0.8, 0.9]
    print("| Rules |", " | ".join(f"{edge:.0%} to {edge + 0.1:.0%}" for edge in edges), "| Brier score |")
    print("|---" * (len(edges) + 2) + "|")
    for name, options, _ in VARIANTS[:-1]:
        matches = [Match(name, options) for _ in range(matches_each)]
        self_play(judge, matches, random, exploration=0)
        given = np.concatenate([evaluate(judge, match.rows) for match in matches])
        won = np.concatenate([np.take(judge.win_chances(match.state), match.seats) for match in matches])
        given, won = np.maximum(given, 1 - given), np.where(given < 0.5, 1 - won, won)
        bands = [np.digitize(given, edges) == band + 1 for band in range(len(edges))]
        cells = " | ".join(f"{given[band].mean():.1%}, won {won[band].mean():.1%}" for band in bands)
        print(f"| `{name}`, `{next(iter(options.values()))}` | {cells} | {np.mean((given - won) ** 2):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the value function of Balloon Cup and Piñata.")
    parser.add_argument("--check", action="store_true", help="keep the weights, and print their calibration")
    parser.add_argument("--matches", type=int, default=1000, help="for each row of the calibration")
    arguments = parser.parse_args()
    if not arguments.check:
        *_, weights = islice(fit(), ROUNDS)
        halved: dict[str, Any] = {name: array.astype(np.float16) for name, array in weights.items()}
        np.savez_compressed(Path(str(WEIGHTS)), **halved)
    print_calibration(load(), arguments.matches)


if __name__ == "__main__":
    main()
