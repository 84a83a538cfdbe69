"""Says how a rerun went, beside the match that it repeats."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from tourney.game._engine import CHANCE
from tourney.game._replay import Replay
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord


def compare_rerun(run: Path, match: int, rerun: Path) -> Iterator[str]:
    with RunReader(run) as earlier, RunReader(rerun) as later:
        before, now, faults = earlier.record(match), later.record(1), later.result(1).faults
    yield f"Before: {_outcome(before)}"
    yield f"Now:    {_outcome(now)}"
    moves = ([step.choice for step in Replay(record) if step.seat != CHANCE] for record in (before, now))
    parting = next((n for n, (old, new) in enumerate(zip_longest(*moves), 1) if old != new), None)
    yield f"The two first differ at move {parting}." if parting else "Every move was the same."
    for fault in faults:
        yield f"{now.bots[fault.seat]} faulted ({fault.kind}): {fault.detail}"


def _outcome(record: MatchRecord) -> str:
    faulted = {fault.seat for fault in record.faults}
    seats = sorted(range(len(record.bots)), key=record.ranks.__getitem__)
    return ", ".join(
        f"{record.ranks[seat]}. {record.bots[seat]} ({'fault' if seat in faulted else record.scores[seat]})"
        for seat in seats
    )
