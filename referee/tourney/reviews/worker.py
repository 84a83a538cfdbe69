"""Runs the process that does the jobs of `cores.py`. Jobs come pickled on stdin, and answers go to stdout."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from tourney.engine import registry

GREETING = b"tourney reviews\n"
"""The marker that ends whatever Python printed as it started."""
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""The threshold of the garbage collector.

A job makes many small objects and hardly any cycles, so frequent garbage collections only cost time.
"""


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A game's own code may print, which must not mix with the answers.
    with suppress(EOFError, OSError, pickle.UnpicklingError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        answers.write(GREETING)
        import_module("tourney.reviews.cache")  # Nearly every job needs these, and the first may come later.
        import_module("numpy")
        while True:
            answers.flush()
            game_files, job = pickle.load(sys.stdin.buffer)
            for file in game_files:
                registry.trust(file)
            answers.write(_answer(job))


def _answer(job: Callable[[], object]) -> bytes:
    try:
        return pickle.dumps([job()])
    except Exception:  # The command does the job again, and reports the error.
        return pickle.dumps([])


if __name__ == "__main__":
    main()
