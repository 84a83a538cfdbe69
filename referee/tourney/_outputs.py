"""Recognises the files and folders that tourney wrote, so that none is taken for a bot or a bot's file."""

import os
import stat
import sys
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path

from tourney._atomic import DRAFT_SUFFIX
from tourney._file_names import (
    DATABASE,
    GENERATIONS,
    LEAGUE_CONFIG,
    LEAGUE_DATABASE,
    LOCAL_FILES,
    LOCAL_FOLDERS,
    LOCK,
    TUNING,
)

COPY_RECORDS = ".manifests"
"""The folder beside the copies of bots that has a file for each copy."""

_SIGNS_OF_RESULTS = (DATABASE, LEAGUE_DATABASE, TUNING, LOCK)
_FILES_OF_A_LEAGUE = (LEAGUE_DATABASE, LEAGUE_CONFIG, *LOCAL_FILES, *LOCAL_FOLDERS)
_SIGNS_OF_A_PAGE = (b'<meta name="generator" content="tourney ', b"<title>Private pages</title>")
_HEAD_BYTES = 2000
_ARRAYS_OF_AN_EXPORT = {"bot_names.npy", "observation.npy"}
_MARK = "user.tourney.output"
_DEEPEST_OUTPUT = 2


def is_output(path: Path, levels: int = _DEEPEST_OUTPUT) -> bool:
    """Tell whether tourney wrote a file, or all that a folder holds, as it does in a site and in runs/."""
    if os.path.islink(path):
        return False
    if not os.path.isdir(path):
        return is_page(path) or is_export(path) or is_redirected_output(path) or is_bookkeeping(path)
    with suppress(OSError):
        inside = list(path.iterdir())
        return holds_results(path) or (
            bool(levels and inside) and all(is_output(p, levels - 1) for p in inside)
        )
    return False


def holds_results(folder: Path) -> bool:
    """Tell whether a folder is a run, a league or a tuning, or a published copy of one."""
    signs = {name for name in _SIGNS_OF_RESULTS if os.path.lexists(folder / name)}
    # A bot may have a tuning.json of its own.
    return bool(signs - {TUNING}) or (bool(signs) and os.path.lexists(folder / GENERATIONS))


def is_copy(folder: Path) -> bool:
    """Tell whether a folder is the copy of a bot that a contest or a league keeps."""
    return os.path.lexists(folder.parent / COPY_RECORDS / f"{folder.name}.json")


def is_bookkeeping(path: Path) -> bool:
    """Tell whether a file is a draft, the note of the last run, or one of a league's own files."""
    name, folder = path.name, path.parent
    if name.endswith(DRAFT_SUFFIX) or (folder.name == "runs" and name.startswith(".last")):
        return True
    return name.startswith(_FILES_OF_A_LEAGUE) and os.path.lexists(folder / LEAGUE_DATABASE)


def is_page(file: Path) -> bool:
    """Tell whether a file is a report or a page of a site."""
    if file.suffix.lower() in (".html", ".htm") and os.path.isfile(file):
        with suppress(OSError), file.open("rb") as page:
            head = page.read(_HEAD_BYTES)
            return any(sign in head for sign in _SIGNS_OF_A_PAGE)
    return False


def is_export(file: Path) -> bool:
    """Tell whether a file holds the arrays that `tourney export` writes."""
    if file.suffix.lower() == ".npz" and os.path.isfile(file):
        from zipfile import BadZipFile, ZipFile

        with suppress(OSError, ValueError, NotImplementedError, BadZipFile), ZipFile(file) as archive:
            return _ARRAYS_OF_AN_EXPORT.issubset(archive.namelist())
    return False


def is_redirected_output(file: Path) -> bool:
    """Tell whether a file holds what this command prints, or on Linux what an earlier command printed."""
    if file.name == "nohup.out" or is_being_printed_to(file):
        return True
    if sys.platform == "linux":
        with suppress(OSError):
            return _MARK in os.listxattr(file)
    return False


def is_being_printed_to(file: Path) -> bool:
    """Tell whether this command's stdout or stderr goes to a file."""
    with suppress(OSError):
        return any(os.path.samestat(file.stat(), printed) for printed in mark_redirected_output())
    return False


@cache
def mark_redirected_output() -> list[os.stat_result]:
    """Mark the files that this command prints to, so that later commands know them. Return their status."""
    found = []
    streams: list[int | Path] = [1, 2, *_files_of_tee()]
    for stream in streams:
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(stream)).st_mode):
                found.append(status)
                if sys.platform == "linux":
                    os.setxattr(stream, _MARK, b"")
    return found


def _files_of_tee() -> list[Path]:
    """Return the links in /proc to the open files of a `tee` that reads this command's output."""
    pipes = set()
    for stream in (1, 2) if sys.platform == "linux" else ():
        with suppress(OSError):
            if stat.S_ISFIFO((status := os.fstat(stream)).st_mode):
                pipes.add(f"pipe:[{status.st_ino}]")
    links: list[Path] = []
    for process in glob("/proc/[0-9]*") if pipes else ():
        with suppress(OSError):
            if os.readlink(f"{process}/fd/0") in pipes and Path(process, "comm").read_bytes() == b"tee\n":
                links += Path(process, "fd").iterdir()
    return links
