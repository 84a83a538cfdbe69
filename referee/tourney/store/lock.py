"""File locks that end with their process, also after a kill."""

import os
from contextlib import ExitStack
from pathlib import Path

from tourney._errors import TourneyError
from tourney._file_names import LOCK
from tourney.store.database import unwritable

_WAIT_SECONDS = 0.25


def try_lock(file: Path) -> ExitStack | None:
    """Take a lock, which is held until the result is closed. Return None if it stays taken for a moment."""
    from filelock import FileLock, Timeout  # Workers and readers take no lock, and save the import.

    held = ExitStack()
    try:
        held.enter_context(FileLock(file, timeout=_WAIT_SECONDS, thread_local=False))
    except Timeout:
        return None
    except OSError as error:
        raise unwritable(file.parent, error) from None
    return held


def is_locked(path: Path) -> bool:
    """Tell whether a process is playing in a folder now."""
    if not os.access(path / LOCK, os.W_OK):  # Taking the lock would make its file, or fail.
        return False
    if lock := try_lock(path / LOCK):
        lock.close()
    return lock is None


def wait_for_lock(file: Path) -> ExitStack:
    """Take a lock, however long another process holds it."""
    while not (lock := try_lock(file)):
        pass
    return lock


def locked(path: Path) -> ExitStack:
    """Take the lock that lets one process play in a folder, or refuse if another has it."""
    if not (lock := try_lock(path / LOCK)):
        raise TourneyError(
            f"another process is writing the run in {path}. Wait for it, or stop it; "
            "`tourney ratings` and `tourney matches` work meanwhile."
        )
    return lock
