"""How well Balloon Cup's value function plays and judges, in real runs on seeds that its fit never saw.

    python -m benchmarks.judge strength PYTHON DEALS [GAME]  # `expert` against that of another installation
    python -m benchmarks.judge costs DEALS RATE...           # `expert` against one that errs at each rate

A bot's costs should add up to the score that it loses against a bot whose moves cost nothing.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.luck import Measured, mean_with_range, measure, show
from benchmarks.measuring import BOTS, play, scratch
from tourney.game._review import mistakes
from tourney.store import RunReader

SEED = 2


def between(parent: Path, bots: list[Any], deals: str, game: str = "balloon-cup") -> Path:
    return play(
        parent, games=[game], bots=bots, matches=2 * int(deals), seed=SEED, luck=False, workers=1
    ).folder


def erring(rate: float) -> dict[str, Any]:
    return {"name": f"erring-{rate}", "script": str(BOTS / "erring.py"), "params": {"rate": rate}}


def strength(python: str, deals: str, game: str = "balloon-cup") -> None:
    with scratch() as parent:
        other = {"name": "other", "command": [python, "-P", "-m", "tourney_bots", "expert"]}
        folder = between(parent, [other, "expert"], deals, game)
        theirs = measure(folder)
        show(f"{game}, expert against the other", Measured(1 - theirs.scores, -theirs.luck, *theirs[2:]))
        with RunReader(folder) as reader:
            seats = [(result, result.bots.index(1)) for result in reader.results()]
        thinking_us = sum(result.thinking_us[seat] for result, seat in seats)
        moves = sum(result.moves[seat] for result, seat in seats)
        print(f"  expert took {thinking_us / moves / 1000:.1f} ms a move")


def costs(deals: str, *rates: str) -> None:
    for rate in rates:
        with scratch() as parent:
            folder = between(parent, [erring(float(rate)), erring(0)], deals)
            measured, marked = measure(folder), np.zeros((int(deals), 2))
            with RunReader(folder) as reader:
                for result in reader.results():
                    seat = result.bots.index(0)
                    marked[result.deal, seat] = sum(
                        each.cost for each in mistakes(reader.record(result.id), [seat])
                    )
        show(f"erring at a rate of {rate}", measured)
        lost = 0.5 - measured.scores + measured.luck
        print(
            f"  its costs add up to {mean_with_range(marked)}, and it lost {mean_with_range(lost)}",
            flush=True,
        )


if __name__ == "__main__":
    task, *arguments = sys.argv[1:] or [""]
    if task == "strength":
        strength(*arguments)
    elif task == "costs":
        costs(*arguments)
    else:
        sys.exit(__doc__)
