"""Makes stdout and stderr safe to write to, so that a lost stream never changes what an exit code means.

What cannot be written to stderr is dropped, and so is what a closed pipe refuses on stdout: the command
goes on to its true result. Any other failure of stdout is an error, since results would be lost.
"""

import errno
import io
import os
import sys
import time
from typing import TYPE_CHECKING, Any, TextIO

from tourney._errors import TourneyError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_BUFFER_BYTES = 1 << 16
_CLOSED_PIPE = (errno.EPIPE, errno.ECONNRESET, *([errno.EINVAL] if sys.platform == "win32" else []))


class ReaderLeft(Exception):
    """Raised by a write to a closed pipe on stdout, once `stop_when_the_reader_leaves` has been called."""


class _Stream(io.RawIOBase):
    """Writes the bytes of stdout or stderr. After one write has failed, it drops all later ones."""

    def __init__(self, original: TextIO, *, holds_results: bool) -> None:
        self._original = original  # It would close the descriptor if it were collected.
        self._raw: Any = getattr(original.buffer, "raw", original.buffer)
        self._holds_results = holds_results
        self._lost = False
        self.name = original.name
        self.stop_at_closed_pipe = False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: "ReadableBuffer") -> int:
        while not self._lost:
            try:
                if (written := self._raw.write(data)) is not None:
                    return int(written)
                time.sleep(0.01)  # The pipe is full, and whoever made it set it not to block.
            except OSError as error:
                self._lost = True
                if self._holds_results and error.errno not in _CLOSED_PIPE:
                    raise TourneyError(f"cannot write to standard output: {error.strerror}.") from None
                if self.stop_at_closed_pipe:
                    raise ReaderLeft from None
        return memoryview(data).nbytes


def protect() -> None:
    """Replace sys.stdout and sys.stderr with streams that survive a failed write.

    Raises TourneyError if stdout is closed.
    """
    # A closed standard descriptor would go to the next file opened, and child processes would lack it.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    if sys.stderr is None:
        sys.stderr = os.fdopen(null, "w", errors="backslashreplace")
    else:
        os.close(null)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _protected(sys.stderr, holds_results=False)
    if sys.stdout is None:
        raise TourneyError(f"standard output is closed. To throw the output away, send it to {os.devnull}.")
    if sys.stdout is sys.__stdout__:
        sys.stdout = _protected(_set_aside(sys.stdout), holds_results=True)


def finish() -> None:
    """Flush the results, and send to stderr whatever is printed later, as by a game's `atexit` handler."""
    sys.stdout.flush()
    if _own_stream():
        sys.stdout = sys.stderr


def _own_stream() -> _Stream | None:
    stream = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return stream if isinstance(stream, _Stream) else None


def _set_aside(stdout: Any) -> Any:
    """Move a file or a pipe to a descriptor of its own, and put stderr in its place.

    What a game's C code or a child process prints then stays out of the results.
    """
    if stdout.isatty():
        return stdout
    own = os.fdopen(os.dup(1), "w", encoding=stdout.encoding)
    os.dup2(2, 1)
    return own


def stop_when_the_reader_leaves() -> None:
    """Make a write to a closed pipe raise ReaderLeft. It is for commands whose only work is to print."""
    if stream := _own_stream():
        stream.stop_at_closed_pipe = True


def _protected(original: Any, *, holds_results: bool) -> TextIO:
    # Left alone, a file or a pipe would get Windows's code page, or the locale's.
    as_chosen = original.isatty() or os.environ.get("PYTHONIOENCODING")
    return io.TextIOWrapper(
        io.BufferedWriter(_Stream(original, holds_results=holds_results), _BUFFER_BYTES),
        encoding=original.encoding if as_chosen else "utf-8",
        errors="backslashreplace",
        line_buffering=original.isatty() or not holds_results,
    )
