"""Keeps the start and the end of a command's output, and never makes the command wait for the disk."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock

LOG_LIMIT = 1_000_000
_END_BYTES = LOG_LIMIT // 4
"""How many bytes of its start and of its end a log keeps when it passes its limit."""
GAP = b"\n[... output left out ...]\n"
TAIL_BYTES = 4000
_SAVE_EVERY = 0.05


class Output:
    """Collects a command's output. It keeps the last lines in memory, and saves the rest to a log."""

    def __init__(self, log: str | None) -> None:
        self.tail = b""
        self.log = log
        self._unsaved = bytearray()
        self._lock = Lock()
        self._wake = Event()
        self._drained = False

    def drain(self, pipe: int, echo: Callable[[bytes], None] | None) -> None:
        """Read the command's output from a pipe until the last writer has gone."""
        while chunk := os.read(pipe, 1 << 16):
            self.tail = (self.tail + chunk[-TAIL_BYTES:])[-TAIL_BYTES:]
            with self._lock:
                self._unsaved += chunk
                if len(self._unsaved) > 3 * LOG_LIMIT:
                    # Still over the limit, so that the cut in the file covers this one.
                    del self._unsaved[LOG_LIMIT:-_END_BYTES]
            self._wake.set()
            if echo:
                echo(chunk)

    def finish(self) -> None:
        self._drained = True
        self._wake.set()

    def save(self) -> None:
        """Write the output to the log as it comes, until `finish`. What the disk refuses is lost."""
        last = False
        while not last:
            self._wake.wait()
            self._wake.clear()
            last = self._drained
            with self._lock:
                unsaved, self._unsaved = self._unsaved, bytearray()
            if unsaved and (log := self.log):
                with suppress(OSError):
                    _append(log, unsaved)
            if len(unsaved) > _END_BYTES and not last:
                time.sleep(_SAVE_EVERY)


def _append(path: str, chunk: bytearray) -> None:
    """Append output to a log, and cut the log if it passes its limit.

    The file itself holds all the state, so the limit holds over any number of restarts.
    """
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b") as log:
        size = log.seek(0, os.SEEK_END)
        if size + len(chunk) <= LOG_LIMIT:
            log.write(chunk)
            return
        log.seek(max(0, size - _END_BYTES))
        end = (log.read(_END_BYTES) + chunk)[-_END_BYTES:]
        log.truncate(min(size, _END_BYTES))
        log.write(chunk[: max(0, _END_BYTES - size)] + GAP + end)
