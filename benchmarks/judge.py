"""How well Balloon Cup's value function judges, in real runs on seeds that its fit never saw.

    python -m benchmarks.judge DEALS RATE...  # `expert` against one that errs at each rate

A bot's costs should add up to the score that it loses against a bot whose moves cost nothing.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.luck import mean_with_range, measure, show
from benchmarks.measuring import BOTS, play, scratch
from tourney.engine.review import mistakes
from tourney.reviews.cache import decisions
from tourney.store import RunReader

SEED = 2


def between(parent: Path, bots: list[Any], deals: str) -> Path:
    return play(
        parent, games=["balloon-cup"], bots=bots, matches=2 * int(deals), seed=SEED, luck=False, workers=1
    ).folder


def erring(rate: float) -> dict[str, Any]:
    return {"name": f"erring-{rate}", "script": str(BOTS / "erring.py"), "params": {"rate": rate}}


def costs(deals: str, *rates: str) -> None:
    for rate in rates:
        with scratch() as parent:
            folder = between(parent, [erring(float(rate)), erring(0)], deals)
            measured, marked = measure(folder), np.zeros((int(deals), 2))
            with RunReader(folder) as reader:
                for result in reader.results():
                    seat = result.bots.index(0)
                    marked[result.deal, seat] = sum(
                        each.cost for each in mistakes(decisions(reader.record(result.id), [seat]))
                    )
        show(f"erring at a rate of {rate}", measured)
        lost = 0.5 - measured.scores + measured.luck
        print(
            f"  its costs add up to {mean_with_range(marked)}, and it lost {mean_with_range(lost)}",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    costs(*sys.argv[1:])
