"""Tells a person, on stderr, how a run is going."""

import os
import shlex
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Self

from tourney._text import counted, duration, printable
from tourney.runner.options import Invitation, Observer
from tourney.store import RunReader, seed_hash
from tourney.worker.messages import Paused

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_A_BAR = 0.3
_SECONDS_BEFORE_A_LINE = 3.0
_MOST_SECONDS_BETWEEN_LINES = 300.0


class Console(Observer):
    """Shows a run's progress on stderr.

    On a terminal that is a bar, and elsewhere a line now and then, ever more rarely.
    """

    def __init__(self, *, show_progress: bool = True) -> None:
        self.run: Path | None = None
        """The run's folder, once play has begun."""
        self._show_progress = show_progress
        self._bar: Progress | None = None
        self._total = 0
        self._began = monotonic()
        self._done_before = 0
        self._next_line = _SECONDS_BEFORE_A_LINE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def status(self, text: str) -> None:
        if self._show_progress:
            self._say(text)

    def warn(self, text: str) -> None:
        self._say(f"Warning: {text}")

    def invite(self, invitation: Invitation) -> None:
        how = "Start it with" if invitation.attached else "Give its owner"
        self._say(f"Waiting for {invitation.bot}. {how} this environment:")
        for name, value in invitation.env.items():
            self._say(f"  {_assignment(name, value)}")
        if "TOURNEY_TLS" in invitation.env:
            self._say(
                "  # The host must be one that the certificate is for, and the path that of their copy."
            )

    def wait_for_debugger(self, paused: Paused) -> None:
        for name, processes in paused.processes.items():
            self._say(f"{name} has no clock. Attach your debugger to process {' or '.join(processes)}.")
        if paused.differs_from:
            self._say(
                "This is not the stored position, since an earlier move was different. To get that one:"
            )
            self._say(f"  debug the call tourney.open_position({paused.differs_from!r}).ask(bot), or")
            self._say("  rerun with --as-played, if a contest or a league has kept the bots that played.")
        self._say(f"Paused before move {paused.move}. Set your breakpoints, and press Enter.")
        sys.stdin.readline()

    def idle(self) -> None:
        # The tables at the end need it, and it is slow to load.
        import_module("tourney.report.terminal")

    def started(self, run: RunReader, done: int) -> None:
        self.run, self._total = run.path, run.total
        self._began, self._done_before = monotonic(), done
        if run.config.policy.secret_seed:
            self._say(f"SHA-256 of the secret seed: {seed_hash(run.current_seed)}")
        if done < self._total:
            self.status(self.opening(run, done))

    def expect(self, total: int) -> None:
        self._total = total

    def progress(self, done: int) -> None:
        elapsed = monotonic() - self._began
        if not self._show_progress or elapsed < _SECONDS_BEFORE_A_BAR:
            return
        if sys.stderr and sys.stderr.isatty():
            self._bar = self._bar or _new_bar()
            (task,) = self._bar.task_ids
            self._bar.update(task, completed=self.share_done(done), description=self.describe(done))
        elif elapsed > self._next_line:
            self._next_line = elapsed + min(elapsed, _MOST_SECONDS_BETWEEN_LINES)
            self._say(self.describe(done))

    def opening(self, run: RunReader, done: int) -> str:
        matches = counted(
            self._total - done, *(("more match", "more matches") if done else ("match", "matches"))
        )
        kind = run.config.schedule.kind
        at_most = "at most " * (kind == "knockout" or (kind == "swiss" and bool(run.catalogue.banned())))
        return f"Playing {at_most}{matches} between {counted(len(run.config.bots), 'bot')}, into {run.path}"

    def share_done(self, done: int) -> float:
        return done / self._total

    def describe(self, done: int) -> str:
        text = f"{done:,} of {counted(self._total, 'match', 'matches')}"
        if self._done_before < done < self._total:
            left = (monotonic() - self._began) / (done - self._done_before) * (self._total - done)
            text += f", about {duration(left)} left"
        return text

    def _say(self, text: str) -> None:
        if sys.stderr:
            with suppress(OSError, ValueError):  # Losing stderr stops no run.
                print(printable(text), file=sys.stderr, flush=True)


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(24), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
    bar.add_task("", total=1)
    bar.start()
    return bar


def _assignment(name: str, value: str) -> str:
    if os.name == "nt":
        return "$env:{} = '{}'".format(name, value.replace("'", "''"))
    return f"export {name}={shlex.quote(value)}"
