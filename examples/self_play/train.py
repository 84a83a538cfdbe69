"""Learns two-player Pickomino by actor-critic self-play, from the worms and the matches that it wins.

    python examples/self_play/train.py [--updates N]

It needs numpy and the extra `fast`, and writes weights.npz beside itself.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from policy import ACTIONS, INPUTS, chances, features, forward, lead

from tourney import envs

Arrays = list[np.ndarray]

MATCHES = 512
STEPS = 4  # of every match, between two updates
SIZES = (INPUTS, 128, 64, ACTIONS + 1)
LEARNING_RATE = 0.002
WORM = 0.5  # the reward for a worm gained on the other seat; a win is worth 1
DISCOUNT = 0.5  # how much each later turn counts
FORESIGHT = 0.7  # GAE's lambda: how far to trust what happened over what the network expected
CURIOSITY = 0.01  # the bonus for entropy, which keeps the policy trying other moves
VALUE_WEIGHT = 0.5


def play(env: Any, batch: Any, weights: Arrays, random: np.random.Generator) -> tuple[Any, Any]:
    """Play some steps. Return the last batch, and for each move the layers, chances, action and advantage."""
    moves, surprises, carried = [], [], []
    layers = forward(weights, features(batch.observation))
    for _ in range(STEPS):
        policy = chances(layers[-1], batch.action_mask)
        # Dividing by exponential noise picks each action with its chance.
        actions = (policy / random.exponential(size=policy.shape)).argmax(axis=1)
        moves.append((*layers, policy, actions))
        before, value = batch, layers[-1][:, ACTIONS]

        batch = env.step(actions)
        layers = forward(weights, features(batch.observation))
        # The next lead and value are the next mover's. They count against us if that is the other seat, and
        # not at all if they are of a new match.
        sign = np.where(batch.seat == before.seat, 1, -1) * ~batch.done
        gain = sign * lead(batch.observation) - lead(before.observation)
        reward = np.where(batch.done, batch.rewards[np.arange(MATCHES), before.seat], WORM * gain)
        carried.append(np.where(sign < 0, -DISCOUNT, sign))
        surprises.append(reward + carried[-1] * layers[-1][:, ACTIONS] - value)

    advantages = np.array(surprises, np.float32)
    for step in reversed(range(STEPS - 1)):
        advantages[step] += FORESIGHT * carried[step] * advantages[step + 1]
    *layers, policy, actions = map(np.concatenate, zip(*moves, strict=True))
    return batch, (layers, policy, actions, advantages.ravel())


def gradients(
    weights: Arrays, layers: Arrays, policy: np.ndarray, actions: np.ndarray, advantages: np.ndarray
) -> Arrays:
    """The way to change each matrix, so that moves that turned out well grow likelier and values truer."""
    chosen = np.eye(ACTIONS, dtype=np.float32)[actions]
    logs = np.log(policy + 1e-9)
    more_entropy = policy * ((policy * logs).sum(axis=1, keepdims=True) - logs)
    for_scores = advantages[:, None] * (chosen - policy) + CURIOSITY * more_entropy
    slope = np.column_stack([for_scores, VALUE_WEIGHT * advantages]) / len(actions)
    found = []
    for index in reversed(range(len(weights))):
        found.insert(0, np.vstack([slope.sum(axis=0), layers[index].T @ slope]))
        if index:
            slope = slope @ weights[index][1:].T * (layers[index] > 0)
    return found


def train(updates: int, seed: int) -> Arrays:
    random = np.random.default_rng(seed)
    weights = [
        random.normal(0, rows**-0.5, (1 + rows, columns)).astype(np.float32)
        for rows, columns in pairwise(SIZES)
    ]
    weights[-1] *= 0.01
    means, squares = ([np.zeros_like(matrix) for matrix in weights] for _ in range(2))
    env = envs.vector("pickomino", MATCHES, seed=seed)
    batch = env.reset()
    for update in range(1, updates + 1):
        batch, moves = play(env, batch, weights, random)
        # Adam, with a rate that falls to zero.
        rate = LEARNING_RATE * (1 - update / updates) * (1 - 0.99**update) ** 0.5 / (1 - 0.9**update)
        slopes = gradients(weights, *moves)
        for matrix, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            matrix += rate * mean / (np.sqrt(square) + 1e-8)
        if update % 1000 == 0 or update == updates:
            print(f"{update * STEPS * MATCHES:,} moves, {time.process_time():.0f} CPU seconds", flush=True)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn two-player Pickomino by self-play.")
    parser.add_argument("--updates", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    np.savez(Path(__file__).with_name("weights.npz"), *train(options.updates, options.seed))
