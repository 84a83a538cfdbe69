"""Calls a function in a process of its own, beside the command that plays."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO, Self

_SECONDS_TO_END = 2.0
_SECONDS_BEFORE_A_RESTART = 1.0

Ending = SimpleQueue[float]
"""A queue that tells the function to return.

It is given one number: the seconds that the function may still spend on its work.
"""


class SideProcess:
    """Calls `function(ending)` in another process, and again if that dies. It never outlives this one."""

    def __init__(self, function: Callable[[Ending], None], sockets: Collection[int] = ()) -> None:
        """Prepare to call `function`, which must be picklable.

        The process inherits the file descriptors in `sockets`.
        """
        self._call, self._sockets = pickle.dumps(function), tuple(sockets)
        self._is_ending, self._lock = threading.Event(), threading.Lock()
        self._process = self._start()
        threading.Thread(target=self._restart_when_dead, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ask_to_end(0.0)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)
        self._process.kill()
        self._process.communicate()

    def finish(self, seconds: float) -> bool:
        """Give the function so many more seconds, and wait for it. Return whether it ended well."""
        self._ask_to_end(seconds)
        return self._process.wait() == 0

    def _ask_to_end(self, seconds: float) -> None:
        with self._lock:
            self._is_ending.set()
        _send(self._process, pickle.dumps(seconds))

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            pass_fds=self._sockets,
            # Ctrl-C is for the command alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _send(process, self._call)
        return process

    def _restart_when_dead(self) -> None:
        while True:
            self._process.wait()
            self._is_ending.wait(_SECONDS_BEFORE_A_RESTART)
            with self._lock:
                if self._is_ending.is_set():
                    return
                self._process.communicate()
                self._process = self._start()


def _send(process: subprocess.Popen[bytes], message: bytes) -> None:
    assert process.stdin
    with suppress(OSError):  # The process has ended.
        process.stdin.write(message)
        process.stdin.flush()


def _listen(pipe: BinaryIO, ending: Ending) -> None:
    try:
        while True:
            ending.put(pickle.load(pipe))
    finally:
        os._exit(1)  # The command is gone.


def _main() -> None:
    pipe = sys.stdin.buffer
    function, ending = pickle.load(pipe), Ending()
    threading.Thread(target=_listen, args=[pipe, ending], daemon=True).start()
    try:
        function(ending)
    except SystemExit:
        os._exit(1)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # Python cannot shut down while a thread reads stdin.


if __name__ == "__main__":
    _main()
