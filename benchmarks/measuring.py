"""Runs the real command, and watches it from outside."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import psutil

from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord

TOURNEY = [str(Path(sys.executable).with_name("tourney"))]
BOTS = Path(__file__).parent / "bots"


class Run(NamedTuple):
    folder: Path
    seconds: float
    """Of the whole process, start-up and ratings included."""
    matches: int
    moves: int
    cpu_seconds: float = 0.0
    """Of all its processes, bots included."""


class Sample(NamedTuple):
    """The largest resident memory in bytes, of the runner and of any worker."""

    runner_memory: int
    worker_memory: int


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tourney-benchmark-") as folder:
        yield Path(folder)


def timed(command: Sequence[object], cwd: Path) -> float:
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


def cpu_timed(command: Sequence[object], cwd: Path) -> float:
    before = _cpu_of_children()
    timed(command, cwd)
    return _cpu_of_children() - before


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def twins(house: str) -> list[dict[str, str]]:
    return [{"name": f"{house}-{number}", "house": house} for number in (1, 2)]


def prepare(parent: Path, **config: Any) -> tuple[list[str], Path]:
    """The command that plays this config, and the folder that it will fill."""
    home = Path(mkdtemp(dir=parent))
    (home / "config.yaml").write_text(json.dumps({"seed": 1, **config}))
    return [*TOURNEY, "run", str(home / "config.yaml"), "--out", str(home / "run")], home / "run"


def play(parent: Path, /, **config: Any) -> Run:
    """Play a run with this checkout's tourney, and measure it."""
    command, folder = prepare(parent, **config)
    before = _cpu_of_children()
    return _counted(folder, timed(command, parent))._replace(cpu_seconds=_cpu_of_children() - before)


def play_watched(parent: Path, **config: Any) -> tuple[Run, list[Sample]]:
    command, folder = prepare(parent, **config)
    samples = []
    began = time.perf_counter()
    with psutil.Popen(command, cwd=parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as runner:
        while runner.poll() is None:
            with suppress(psutil.Error, ValueError):
                worker = max(child.memory_info().rss for child in runner.children())
                samples.append(Sample(runner.memory_info().rss, worker))
            time.sleep(0.1)
        if runner.returncode:
            sys.exit(f"tourney failed with code {runner.returncode}")
    return _counted(folder, time.perf_counter() - began), samples


def timeless_records(folder: Path) -> Iterator[MatchRecord]:
    """Without what depends on a clock: thinking times, and the times and output in the details of faults."""
    with RunReader(folder) as reader:
        for result in reader.results():
            record = reader.record(result.id)
            del record.thinking_us[:]
            for fault in record.faults:
                fault.detail = ""
            yield record


def _counted(folder: Path, seconds: float) -> Run:
    with RunReader(folder) as reader:
        return Run(folder, seconds, reader.count(), sum(sum(result.moves) for result in reader.results()))
