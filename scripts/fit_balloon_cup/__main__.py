"""Fit the value function of Balloon Cup and Piñata by self-play, and print its calibration on fresh matches.

    OMP_NUM_THREADS=1 python -m scripts.fit_balloon_cup CHECKPOINT  # rewrites weights.npz
    OMP_NUM_THREADS=1 python -m scripts.fit_balloon_cup --check     # only checks the stored weights

It learns with TD(lambda) from 300,000 seeded matches, which takes roughly four CPU hours. CHECKPOINT is a
file that it saves after each round, and from which it goes on to the same weights. Another processor may
round differently, and then ends with other weights of about the same strength. The stored weights were fitted
on self-play that ignored `deduced`, so this command does not give them again.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from scripts.fit_balloon_cup.fitting import ROUNDS, SEED, VARIANTS, Fit
from scripts.fit_balloon_cup.self_play import best_play, first_seats_scores, joined_rows, new_matches, play
from tourney.games.balloon_cup.value import network


def fit(checkpoint: Path) -> None:
    fitted = Fit.load(checkpoint) if checkpoint.exists() else Fit.begin()
    while fitted.rounds < ROUNDS:
        fitted.play_round()
        fitted.save(checkpoint)
        print(f"Round {fitted.rounds} of {ROUNDS}, {time.process_time():.0f} s of CPU", file=sys.stderr)
    network.save(network.Networks(fitted.open.weights, fitted.blind.weights))


def print_calibration(networks: network.Networks, matches_each: int) -> None:
    """Print a Markdown table of how often a seat won, by the chance that it was given, in any position."""
    generator = np.random.default_rng([SEED, ROUNDS + 1])
    edges = [0.5, 0.6, 0.7, 0.8, 0.9]
    print("| Rules |", " | ".join(f"{edge:.0%} to {edge + 0.1:.0%}" for edge in edges), "| Brier score |")
    print("|---" * (len(edges) + 2) + "|")
    for name, options, _ in VARIANTS[:-1]:
        matches = new_matches(name, options, matches_each)
        steps = list(play(matches, best_play(networks.blind, 0, generator), generator))
        given = network.evaluate(networks.open, joined_rows([step.rows for step in steps]))
        scores = first_seats_scores(matches)
        won = np.concatenate([abs(step.seats - scores[step.matches]) for step in steps])
        given, won = np.maximum(given, 1 - given), np.where(given < 0.5, 1 - won, won)
        bands = [np.digitize(given, edges) == band + 1 for band in range(len(edges))]
        cells = " | ".join(f"{given[band].mean():.1%}, won {won[band].mean():.1%}" for band in bands)
        print(f"| `{name}`, `{next(iter(options.values()))}` | {cells} | {np.mean((given - won) ** 2):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the value function of Balloon Cup and Piñata.")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument(
        "checkpoint", nargs="?", type=Path, help="the file in which the fit is saved as it goes"
    )
    task.add_argument("--check", action="store_true", help="keep the weights, and print their calibration")
    parser.add_argument("--matches", type=int, default=1000, help="for each row of the calibration")
    arguments = parser.parse_args()
    if arguments.checkpoint:
        fit(arguments.checkpoint)
    print_calibration(network.load(), arguments.matches)


if __name__ == "__main__":
    main()
