"""Fit Pickomino's value function from self-play, and show its calibration on fresh matches.

OMP_NUM_THREADS=1 python scripts/fit_pickomino.py          # a quarter of an hour; rewrites the weights
OMP_NUM_THREADS=1 python scripts/fit_pickomino.py --check  # the calibration alone
"""

import argparse
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from tourney.engine.base import CHANCE, OVER
from tourney.games.pickomino.rules.state import Pickomino
from tourney.games.pickomino.rules.table import TILES, Rules, Table
from tourney.games.pickomino.value import network
from tourney.games.pickomino.value.features import features
from tourney.games.pickomino.value.judge import PickominoJudge, final_values
from tourney.games.pickomino.value.network import SHARES, WINS, Network
from tourney.games.pickomino.value.solver import Floats

SEED = 1
HIDDEN = (96, 32)
SEATS = {"two": (2,), "more": (3, 3, 4, 4, 4, 5, 6, 7)}
# Matches in each round. Early rounds are short, since their play is soon outgrown.
ROUNDS = {
    "two": (200, 300, 500, 800, 1200, 1800, 2600, 3400, 4000),
    "more": (50, 70, 90, 120, 150, 200, 250, 300),
}
REMEMBERED_ROUNDS = 3
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 20, 256, 0.003, 0.05
TRACES = {"two": (0.95, 0.95), "more": (0.97, 0.8)}
"""TD's lambda for WINS and SHARES: how far a target trusts the rest of the match over the network.

Those behind put off the end, most of all at a large table, so a win lies beyond a short trace.
"""
BLUNDERS = 0.06
"""The share of turns played at random, so that the positions that weak bots leave are met too."""
HEAD_STARTS = 0.25
"""The share of matches that begin with tiles dealt unevenly. Equal players seldom open a great lead."""

CALIBRATION_MATCHES = {2: 1500, 4: 300, 7: 100}
BANDS = (0, 0.2, 0.4, 0.6, 0.8)

Example = tuple[Floats, Floats]
"""A position's features and the values that it should have."""


def play_turn(state: Pickomino, judge: PickominoJudge | None, random: Random) -> None:
    """By the judge, or at random."""
    turns = state.turns
    while state.turns == turns:
        if state.to_move == CHANCE:
            state.resolve(state.draw_at_random(random))
        else:
            moves = state.legal_moves()
            values = judge.move_values(state) if judge else [random.random() for _ in moves]
            state.play(moves[int(np.argmax(values))])


def uneven_table(rules: Rules, players: int, random: Random) -> Table:
    """Some of the tiles are dealt to the seats, who get very different shares, or are turned face down."""
    # As in play, the low tiles are the likeliest to be left on the grill.
    tiles = sorted(TILES, key=lambda tile: tile + 24 * random.random())
    face_up = 1 + int(random.random() * (len(tiles) - 1))
    piles: list[list[int]] = [[] for _ in range(players + 1)]
    shares = [random.random() ** 4 for _ in piles]
    for tile in sorted(tiles[face_up:], key=lambda _: random.random()):
        random.choices(piles, shares)[0].append(tile)
    turned, *stacks = piles
    return Table(rules, tuple(map(tuple, stacks)), tuple(sorted(tiles[:face_up])), tuple(sorted(turned)))


def examples_from_match(kind: str, net: Network, judge: PickominoJudge, random: Random) -> Iterator[Example]:
    """A target is the exact value of the turn, plus the errors that later turns found. No dice enter it."""
    players = SEATS[kind][int(random.random() * len(SEATS[kind]))]
    rules = Rules(*(random.random() < 0.25 for _ in Rules._fields))
    uneven = random.random() < HEAD_STARTS
    state = Pickomino(uneven_table(rules, players, random) if uneven else Table(rules, ((),) * players))
    turns = []
    while state.to_move != OVER:
        wins = judge.values(state, WINS)
        solved = np.array([wins, wins if players == 2 else judge.values(state, SHARES)])
        blunders = random.random() < BLUNDERS
        turns.append((features([state.table], [state.active]), solved, blunders))
        play_turn(state, None if blunders else judge, random)

    later_error, trace = np.zeros((2, players)), np.array(TRACES[kind])[:, None]
    for described, solved, blunders in reversed(turns):
        target = solved if blunders else solved + trace * later_error
        later_error = target - net.values(described)[0]
        yield described[0], target


def gradients(net: Network, described: Floats, targets: Floats) -> list[Floats]:
    """Of the cross-entropy, whose slope in each strength is the value minus its target."""
    *inputs, strengths = net.activations(described)
    error = network.compare(strengths.reshape(len(described), -1, 2)) - targets
    slope = error.transpose(0, 2, 1).reshape(-1, 2) / len(strengths)
    found = []
    for layer, given in zip(reversed(net.layers), reversed(inputs), strict=True):
        found.append(np.vstack([given.T @ slope, slope.sum(axis=0)]))
        slope = slope @ layer[:-1].T * (given > 0)
    return found[::-1]


def train(net: Network, examples: Sequence[Example], generator: np.random.Generator) -> None:
    """AdamW (Loshchilov and Hutter, 2019), at a rate that rises briefly and then falls to zero."""
    by_seats = defaultdict(list)
    for example in examples:
        by_seats[len(example[0])].append(example)
    sets = [[np.array(column) for column in zip(*members, strict=True)] for members in by_seats.values()]
    sizes = np.array([len(members) for members in by_seats.values()])
    means, squares = ([np.zeros_like(layer) for layer in net.layers] for _ in range(2))
    steps = EPOCHS * len(examples) // BATCH
    for step, chosen in enumerate(generator.choice(len(sets), steps, p=sizes / sizes.sum()), 1):
        rows = generator.integers(sizes[chosen], size=BATCH)
        slopes = gradients(net, *(column[rows] for column in sets[chosen]))
        rate = LEARNING_RATE * min(step / 100, 1) * (1 - step / steps)
        for layer, slope, mean, square in zip(net.layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * layer)


def fit(kind: str) -> Network:
    random, generator = Random(SEED), np.random.default_rng(SEED)
    widths = (features([Table(Rules(), ((), ()))], [0]).shape[-1], *HIDDEN)
    layers = [
        generator.normal(0, fed**-0.5, (fed + 1, width)) for fed, width in zip(widths, HIDDEN, strict=False)
    ]
    net = Network([*layers, np.zeros((HIDDEN[-1] + 1, 2))])
    recent: deque[list[Example]] = deque(maxlen=REMEMBERED_ROUNDS)
    for matches in ROUNDS[kind]:
        judge = PickominoJudge({kind: net})
        fresh = [example for _ in range(matches) for example in examples_from_match(kind, net, judge, random)]
        errors = [np.mean((net.values(described[None]) - target) ** 2) for described, target in fresh[::10]]
        print(f"{kind}: {len(fresh)} fresh positions, error {np.sqrt(np.mean(errors)):.4f}", flush=True)
        recent.append(fresh)
        train(net, [example for remembered in recent for example in remembered], generator)
    return net


def calibration_row(players: int, matches: int) -> str:
    """Each seat's forecast before each turn of the judge's own play, against how the match ended."""
    judge, random = PickominoJudge(), Random(f"calibration {players}")
    forecasts: list[float] = []
    results: list[float] = []
    for _ in range(matches):
        state = Pickomino(Table(Rules(), ((),) * players))
        while state.to_move != OVER:
            forecasts += judge.win_chances(state)
            play_turn(state, judge, random)
        results += final_values(state.table)[WINS].tolist() * state.turns
    said, won = np.array(forecasts), np.array(results)
    bands = [np.digitize(said, BANDS) == band + 1 for band in range(len(BANDS))]
    cells = " | ".join(f"{said[band].mean():.1%}, won {won[band].mean():.1%}" for band in bands)
    brier, blind = np.mean((said - won) ** 2), np.mean((1 / players - won) ** 2)
    return f"| {players} | {matches:,} | {cells} | {brier:.3f} ({blind:.3f}) |"


def print_calibration() -> None:
    """A Markdown table."""
    bands = " | ".join(f"{edge:.0%} to {edge + 0.2:.0%}" for edge in BANDS)
    print(f"| Players | Matches | {bands} | Brier score (of even odds) |")
    print("|---" * (len(BANDS) + 3) + "|")
    for players, matches in CALIBRATION_MATCHES.items():
        print(calibration_row(players, matches), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="keep the weights, and show their calibration")
    if not parser.parse_args().check:
        weights = {
            f"{kind}{number}": layer.astype(np.float16)
            for kind in network.KINDS
            for number, layer in enumerate(fit(kind).layers)
        }
        np.savez_compressed(
            Path(network.__file__).with_name(network.WEIGHTS_FILE), allow_pickle=False, **weights
        )
    print_calibration()


if __name__ == "__main__":
    main()
