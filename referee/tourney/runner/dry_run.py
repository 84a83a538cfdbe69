"""A dry run: plays for a few seconds in a scratch folder, to tell how long the whole would take."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from tourney.config.model import Config
from tourney.model import FaultKind
from tourney.runner.options import Observer, Options
from tourney.runner.start import start
from tourney.store import RunReader

_SECONDS = 4.0
_MOST_SECONDS = 30.0
_FEWEST_MATCHES = 4


class Estimate(NamedTuple):
    config: Config
    """Without the entries that a contest leaves out."""
    matches: int
    seconds: float | None
    """None if no match ended in time."""
    tried: int
    faults: list[tuple[str, FaultKind, str]]
    """The first of each bot and kind in the trial: name, kind and detail."""


class _Enough(Exception):
    pass


class _Stopwatch(Observer):
    def __init__(self, outer: Observer) -> None:
        self._outer = outer
        self.marks = [(monotonic(), 0)]

    def status(self, text: str) -> None:
        self._outer.status(text)

    def warn(self, text: str) -> None:
        self._outer.warn(text)

    def started(self, run: RunReader, done: int) -> None:
        self.marks = [(monotonic(), done)]
        if all(bot.remote for bot in run.config.bots):
            raise _Enough

    def progress(self, done: int) -> None:
        if done > self.marks[-1][1]:
            self.marks.append((monotonic(), done))
        if monotonic() - self.marks[0][0] > (_SECONDS if done >= _FEWEST_MATCHES else _MOST_SECONDS):
            raise _Enough


def estimate(config: Config, options: Options) -> Estimate:
    stopwatch = _Stopwatch(options.observer)
    with TemporaryDirectory(prefix="tourney-") as scratch:
        path = Path(scratch, "run")
        with suppress(_Enough):
            start(config, path, replace(options, observer=stopwatch, seconds=None), remember=False)
        with RunReader(path) as trial:
            faults = [
                (trial.config.bots[count.bot].name, fault.kind, fault.detail)
                for count in trial.fault_counts()
                for result in [trial.result(count.first_id)]
                for fault in result.faults
                if result.bots[fault.seat] == count.bot
            ]
            return Estimate(
                trial.config, trial.total, _seconds(stopwatch.marks, trial.total), trial.count(), faults
            )


def _seconds(marks: list[tuple[float, int]], total: int) -> float | None:
    """The rest goes at the speed of the trial's later part, by when batches have grown."""
    if len(marks) < 2:
        return None
    (began, _), (ended, done) = marks[0], marks[-1]
    since, before = next(mark for mark in reversed(marks[:-1]) if mark[0] <= (began + ended) / 2)
    return ended - began + (total - done) * (ended - since) / (done - before)
