"""Connects to a run's SQLite file. The connection waits for other writers, and its errors are fit for users.

The file has a rollback journal, since WAL fails on network file systems and in read-only folders, and loses
data when the main file is copied alone. A reader therefore holds up the writer, so every query is short.
"""

import errno
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from tourney._errors import InputError, TourneyError
from tourney._file_names import DATABASE, LEAGUE_DATABASE
from tourney._text import command_line
from tourney.store import schema
from tourney.store.folder import is_league

# SQLite waits for a lock in short steps, between which Python can see Ctrl-C.
_WAIT_SECONDS = 0.25
_MOST_WAITS = 2400


class Database:
    """A connection to the SQLite file of a run or a league. Threads may share it."""

    def __init__(self, file: Path) -> None:
        self.folder, self._name = file.parent, file.name
        self._lock = threading.RLock()
        with self._explained():
            # "rw" never creates, falls back to reading, and lets a reader undo what a killed writer left.
            self._connection = sqlite3.connect(
                f"{file_uri(file.absolute())}?mode=rw",
                uri=True,
                timeout=_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            # On macOS a plain fsync leaves the data in the drive's cache, where a power cut loses it.
            self._connection.execute("PRAGMA fullfsync = ON")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._execute_when_free(query, values)

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def script(self, statements: str) -> None:
        with self._lock, self._explained():
            self._connection.executescript(statements)

    def define(self, function: Callable[..., Any]) -> None:
        """Let SQL call a function by its name."""
        self._connection.create_function(function.__name__, -1, function, deterministic=True)

    @property
    def format(self) -> int:
        """The number of the file's format. It refuses a file that tourney did not write."""
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise damaged(self.folder, f"{self._name} is not a file that tourney wrote")
        return int(self.value("PRAGMA user_version"))

    def facts(self, *keys: str) -> dict[str, str]:
        """Return the JSON of those of these facts that are stored, all from one moment."""
        query = f"SELECT key, json, crc FROM facts WHERE key IN ({', '.join('?' * len(keys))})"
        texts = {}
        for key, stored, crc in self.rows(query, *keys):
            if not isinstance(stored, bytes) or zlib.crc32(stored) != crc:
                raise damaged(self.folder, f"its {key} cannot be read")
            texts[key] = stored.decode()
        return texts

    def set_facts(self, texts: Mapping[str, str]) -> None:
        """Store facts, each given as JSON."""
        with self.transaction() as connection:
            rows = [schema.fact_row(key, text) for key, text in texts.items()]
            connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Make all writes inside the block one transaction. One that is begun inside another joins it."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                self._execute_when_free("BEGIN EXCLUSIVE", ())
                yield self._connection
                self._connection.commit()
            finally:
                self._connection.rollback()

    def _execute_when_free(self, query: str, values: Sequence[object]) -> list[Any]:
        waits_left = _MOST_WAITS
        while True:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.OperationalError as error:
                waits_left -= 1
                if _code(error) != sqlite3.SQLITE_BUSY or not waits_left:
                    raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            raise _explain(error, self.folder) from None
        except UnicodeDecodeError:
            raise damaged(self.folder, "the names of its tables are garbled") from None


def file_uri(file: PurePath) -> str:
    """Write an absolute path as a URI. `as_uri` makes a UNC path's server a host, which SQLite refuses."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{path}" if path.startswith("/") else f"file:///{path}"


def damaged(folder: Path, sign: str) -> InputError:
    if is_league(folder):
        return InputError(
            f"the league in {folder} is damaged: {sign}. Restore {LEAGUE_DATABASE} from a copy."
        )
    return InputError(
        f"the run in {folder} is damaged: {sign}. Restore the folder from a copy, or play the run again."
    )


def unwritable(folder: Path, error: OSError) -> TourneyError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return TourneyError(f"cannot write to {folder}: the disk is full. Free some space, and try again.")
    if error.errno == errno.ENAMETOOLONG:
        return InputError(f"cannot write to {folder}: the name is too long. Give --out a shorter one.")
    return InputError(
        f"cannot write to {folder}: {error.strerror or error}. Use a folder that is not read-only: "
        "give a new run --out, or copy a stored one."
    )


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _explain(error: sqlite3.Error, folder: Path) -> TourneyError:
    go_on = f"What was stored is safe, and `{command_line('tourney', 'resume', folder)}` goes on from there."
    if is_league(folder):
        go_on = f"What was stored is safe, and `{command_line('tourney', 'league', 'play', folder)}` goes on."
    elif not os.path.exists(folder / DATABASE):  # noqa: PTH110 (Path.exists can raise)
        go_on = "Nothing was stored yet, so give the same command again."
    match _code(error):
        case sqlite3.SQLITE_FULL:
            return TourneyError(f"cannot write to {folder}: the disk is full. Free some space. {go_on}")
        case sqlite3.SQLITE_IOERR:
            return TourneyError(
                f"the disk refused a read or write in {folder}. Check its free space and your quota. {go_on}"
            )
        case sqlite3.SQLITE_BUSY:
            return TourneyError(f"another program has kept the run in {folder} locked. Close it. {go_on}")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return InputError(
                f"the run in {folder} is read-only, is not yours, or was moved while in use ({error}). "
                "Check its permissions, or copy the folder to a place where you may write."
            )
    return damaged(folder, str(error))
