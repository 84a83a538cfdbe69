"""How fast the games are as arrays: `envs.vector`, the PettingZoo environment and `export --format npz`.

    python -m benchmarks.arrays [--pgx PYTHON] [--only PART]

PYTHON has Pgx installed. Those that are compared take turns, and a figure is the median of the rounds.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.measuring import TOURNEY, cpu_timed, play, scratch, twins
from tourney import envs
from tourney.games.compiling import compiled, inner

COUNT = 1024
TABLES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "Balloon Cup": ("balloon-cup", 2, {}),
    "Balloon Cup, trade: wild": ("balloon-cup", 2, {"trade": "wild"}),
    "Piñata": ("pinata", 2, {}),
    "Pickomino": ("pickomino", 2, {}),
    "Pickomino for 7, lower_tile: any": ("pickomino", 7, {"lower_tile": "any"}),
}
PGX = "Pgx's Connect Four"

# It takes a number of steps, and returns their CPU time and their time.
Stepper = Callable[[int], tuple[float, float]]

# tourney as it runs where Numba is not installed.
WITHOUT_NUMBA = [
    sys.executable,
    "-c",
    "import sys; sys.modules['numba'] = None; from tourney.cli import main; main()",
]


@inner
def count_ones(mask: NDArray[np.int8], first: int, length: int) -> int:
    # Narrow sums and unsigned places let the compiler add many at once.
    ones = np.int16(0)
    for place in range(length):
        ones = np.int16(ones + mask[np.uint64(first + place)])
    return int(ones)


@compiled
def pick(masks: NDArray[np.int8], fractions: NDArray[np.float64], actions: NDArray[np.int64]) -> None:
    """For each row, pick the legal action that lies at this fraction of them."""
    stride = 32
    for row in range(len(masks)):
        mask, action = masks[row], 0
        to_pass = int(fractions[row] * count_ones(mask, 0, len(mask)))
        while action + stride < len(mask) and count_ones(mask, action, stride) <= to_pass:
            to_pass -= count_ones(mask, action, stride)
            action += stride
        while to_pass >= mask[action]:
            to_pass -= mask[action]
            action += 1
        actions[row] = action


def vector_stepper(game: str, players: int, rules: dict[str, Any]) -> Stepper:
    env, random = envs.vector(game, COUNT, players=players, rules=rules, seed=1), np.random.default_rng(1)
    batch, actions = env.reset(), np.zeros(COUNT, np.int64)

    def run(steps: int) -> tuple[float, float]:
        nonlocal batch
        cpu, wall = time.process_time(), time.perf_counter()
        for _ in range(steps):
            pick(batch.action_mask, random.random(COUNT), actions)
            batch = env.step(actions)
        return time.process_time() - cpu, time.perf_counter() - wall

    return run


def pgx_stepper(python: Path, stack: ExitStack) -> Stepper:
    command = [str(python), str(Path(__file__).with_name("pgx_connect_four.py")), str(COUNT)]
    process = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )

    def run(steps: int) -> tuple[float, float]:
        assert process.stdin and process.stdout
        print(steps, file=process.stdin, flush=True)
        cpu, wall = map(float, process.stdout.readline().split())
        return cpu, wall

    return run


def vector(options: argparse.Namespace) -> None:
    steps = 300
    with ExitStack() as stack:
        steppers = {name: vector_stepper(*table) for name, table in TABLES.items()}
        if options.pgx:
            steppers[PGX] = pgx_stepper(options.pgx, stack)
        # The first round compiles, and spreads the matches over all stages of the game.
        rounds = [{name: run(steps) for name, run in steppers.items()} for _ in range(options.rounds + 1)][1:]
    for name in steppers:
        cpu, wall = (steps * COUNT / median(each[name][kind] for each in rounds) for kind in (0, 1))
        ratio = (
            f", {median(each[PGX][0] / each[name][0] for each in rounds):.2f} of Pgx's" if options.pgx else ""
        )
        print(f"{name}: {cpu:,.0f} steps a CPU second{ratio}; {wall:,.0f} a second")


def start_up(options: argparse.Namespace) -> None:
    code = (
        "from tourney import envs; e = envs.vector({!r}, 1024); e.step(e.reset().action_mask.argmax(axis=1))"
    )
    commands = {game: code.format(game) for game in ("balloon-cup", "pickomino")}
    commands["Numba alone"] = "import numba; numba.njit(lambda: 0)()"
    for name, command in commands.items():
        times = [cpu_timed([sys.executable, "-c", command], Path.cwd()) for _ in range(options.rounds + 1)]
        print(f"{name}: a process that takes one step needs {median(times[1:]):.2f} CPU seconds")


def pettingzoo(options: argparse.Namespace) -> None:
    steps = 10_000
    for game in ("balloon-cup", "pickomino"):
        env, random = envs.env(game), np.random.default_rng(1)
        env.reset(seed=1)
        began = time.process_time()
        for fraction in random.random(steps):
            if env.terminations[env.agent_selection]:
                env.reset()
            legal = env.last()[0]["action_mask"].nonzero()[0]
            env.step(legal[int(fraction * len(legal))])
        print(f"{game} in PettingZoo: {steps / (time.process_time() - began):,.0f} steps a CPU second")


def export(options: argparse.Namespace) -> None:
    """Measure the whole export process. Without Numba it exports a part of the run, less its start-up."""
    with scratch() as home:
        for game, matches in (("balloon-cup", 2000), ("pickomino", 1000)):
            run = play(home, games=[game], bots=twins("greedy"), matches=matches, luck=False)
            out = home / "moves.npz"
            arrays = ["export", run.folder, "--per", "move", "--format", "npz", "--out", out]
            cpu_timed([*TOURNEY, *arrays], home)
            with np.load(out) as stored:
                moves_in = np.cumsum(np.unique(stored["match"], return_counts=True)[1])
            size = out.stat().st_size / run.moves
            speeds: dict[str, list[float]] = {"npz": [], "npz without Numba": []}
            for _ in range(options.rounds):
                speeds["npz"].append(run.moves / cpu_timed([*TOURNEY, *arrays], home))
                long, short = (cpu_timed([*WITHOUT_NUMBA, *arrays, "--limit", n], home) for n in (200, 1))
                speeds["npz without Numba"].append((moves_in[199] - moves_in[0]) / (long - short))
            print(f"{game}: {run.moves:,} moves, of {size:.0f} bytes each")
            for name, each in speeds.items():
                print(f"  {name}: {median(each):,.0f} moves a CPU second")


def main() -> None:
    parts = {part.__name__: part for part in (vector, start_up, pettingzoo, export)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pgx", type=Path, metavar="PYTHON")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
