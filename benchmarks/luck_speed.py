"""What measuring luck costs in Pickomino, beside release 90d7f66: python -m benchmarks.luck_speed PYTHON

PYTHON is the interpreter of that release's installation. Each has a process of its own, and they take turns
at the same matches, so that both meet the same load. Times are CPU time on one thread.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.measuring import play, scratch, timeless_records
from tourney.v1.record_pb2 import MatchRecord

_MATCHES = {2: 120, 4: 48, 7: 28}
"""By table size."""
_WARM_UP = 4
_MEASURER = """
import json, sys, time
from {module} import match_luck
from tourney.v1.record_pb2 import MatchRecord

for line in sys.stdin:
    record = MatchRecord.FromString(bytes.fromhex(line))
    began = time.process_time()
    luck = match_luck(record)
    print(json.dumps([time.process_time() - began, *luck]), flush=True)
"""


@contextmanager
def measurer(python: str, module: str) -> Iterator[Callable[[MatchRecord], list[float]]]:
    """Yield a function that gives the seconds that a record took, and then each seat's luck."""
    command = [python, "-c", _MEASURER.format(module=module)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as process:

        def measure(record: MatchRecord) -> list[float]:
            assert process.stdin and process.stdout
            print(record.SerializeToString().hex(), file=process.stdin, flush=True)
            return list(json.loads(process.stdout.readline()))

        yield measure


def records_of(players: int) -> list[MatchRecord]:
    bots = [{"name": f"bot-{seat}", "house": ("planner", "greedy")[seat % 2]} for seat in range(players)]
    games = [{"game": "pickomino", "players": players}]
    with scratch() as parent:
        run = play(parent, games=games, bots=bots, matches=_MATCHES[players], luck=False, workers=1)
        return list(timeless_records(run.folder))


def main(released: str) -> None:
    for players in _MATCHES:
        records = records_of(players)
        with (
            measurer(sys.executable, "tourney.game._review") as ours,
            measurer(released, "tourney.games.review") as theirs,
        ):
            new, old = np.array([(ours(record), theirs(record)) for record in records]).swapaxes(0, 1)
        moves = sum(event.pickomino.HasField("moved") for each in records[_WARM_UP:] for event in each.events)
        cost, old_cost = (1e6 * figures[_WARM_UP:, 0].sum() / moves for figures in (new, old))
        print(
            f"{players} players: {cost:.0f} µs a move, against {old_cost:.0f}: {old_cost / cost:.1f} times "
            f"cheaper. Their luck differs by at most {np.abs(new - old)[:, 1:].max():.0e}.",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
