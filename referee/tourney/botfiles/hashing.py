"""Hashes files, and caches each hash until its file is written again."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

Stamp = tuple[int, int, int, int] | None
"""The times, size and inode of a file, which change when it is written. None for a missing file."""

_NOTHING = b"nothing"
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
"""The resolutions of file times on fine and on coarse file systems.

Two writes this close together can leave a file with the same times.
"""
_MOST_CACHED = 200_000
_HASHES: dict[Path, tuple[Stamp, bytes]] = {}


def content_hash(path: Path) -> bytes:
    """Hash a file. It is read only if it was written since this process last read it."""
    now, before = time.time_ns(), stamp(path)
    if path in _HASHES and _HASHES[path][0] == before:
        return _HASHES[path][1]
    digest = _NOTHING
    with suppress(FileNotFoundError, PermissionError):
        if os.path.isfile(path) and os.path.getsize(path):  # A link to a pipe or into /proc could block.
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
    if is_settled(before, now):
        if len(_HASHES) >= _MOST_CACHED:
            _HASHES.clear()
        _HASHES[path] = before, digest
    return digest


def with_other_line_ends(path: Path, digest: str) -> bytes | None:
    """Return a file's content with the line ends that give it this hash, or None if neither kind does.

    Git changes the line ends of text files in a clone, if `core.autocrlf` is set.
    """
    with suppress(OSError):
        unix = path.read_bytes().replace(b"\r\n", b"\n") if os.path.isfile(path) else b""
        for content in (unix, unix.replace(b"\n", b"\r\n")):
            if hashlib.sha256(content).hexdigest() == digest:
                return content
    return None


def stamp(path: Path) -> Stamp:
    """Return what changes when a file is written."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def is_settled(found: Stamp, now: int) -> bool:
    """Tell whether any write after `now` is sure to change the stamp."""
    if found is None:
        return True
    # On Windows the first of the two times is that of the file's creation.
    written = found[1] if os.name == "nt" else found[0]
    return written < now - (_FINE_TICK_NS if written % 10_000_000 else _COARSE_TICK_NS)
