"""Defines the messages between a keeper and its owner. Both run the same Python, so `marshal` will do."""

import marshal
from collections.abc import Iterator
from io import BufferedIOBase
from threading import Lock
from types import SimpleNamespace

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from typing import Any

    Message = tuple[str, Any]

# From the owner, which closes the pipe to have everything killed at once.
RUN = "run"  # the fields of a Job
STOP = "stop"  # seconds of grace
SEND_TAIL = "send tail"
LOG = "log"  # the file for further output, or None
REST = "rest"  # whether the command is paused for long, so that it needs few looks

# From the keeper.
STARTED = "started"  # the keeper's pid
REFUSED = "refused"  # the errno with which the command could not be started
OUTPUT = "output"  # bytes, if the job asks for an echo
TAIL = "tail"  # the last bytes of the output
PEAK = "peak"  # the most memory held so far
ENDED = "ended"  # the fields of an Exit

GREETING = b"\0keeper\n"
"""The marker that the keeper sends before its first report.

All before it is what Python printed while starting.
"""

MARK = "TOURNEY_KEEPER"
"""An environment variable by which a process is known as ours after it has left the tree."""


class Job(SimpleNamespace):
    """A command, with its folder, environment and limits."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    stdio: tuple[int, int] | None = None
    """The command's stdin and stdout, which the keeper inherits: file descriptors, or on Windows handles."""
    log: str | None = None
    echo: bool = False
    often_paused: bool = False
    """Whether the command will be paused between its moves."""
    memory: int | None = None
    processes: int | None = None
    kernel_counts_processes: bool = False
    """Whether the kernel holds the command to `processes`, so that the keeper need not count often."""
    sandbox_files: dict[int, bytes] | None = None
    """If the command is bubblewrap, the content of each file descriptor that it reads."""
    sandbox_status: int = -1
    """The file descriptor on which bubblewrap reports."""

    @property
    def wrappers(self) -> int:
        """How many processes at the top of the command's tree are bubblewrap's, and not the bot's."""
        return 0 if self.sandbox_files is None else 2


class Sender:
    """The writing end of a pipe, for any thread. It stays silent once the other side has gone."""

    def __init__(self, pipe: BufferedIOBase) -> None:
        self._pipe = pipe
        self._lock = Lock()

    def send(self, kind: str, value: "Any" = None) -> None:
        with self._lock:
            try:
                self._pipe.write(marshal.dumps((kind, value)))
                self._pipe.flush()
            except (OSError, ValueError):
                return

    def close(self) -> None:
        with self._lock:
            try:
                self._pipe.close()
            except OSError:
                return


def receive(pipe: BufferedIOBase) -> "Iterator[Message]":
    while True:
        try:
            yield marshal.load(pipe)
        except (EOFError, OSError, ValueError):
            return
