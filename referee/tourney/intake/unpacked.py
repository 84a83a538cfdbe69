"""Manages the folder in which entries are unpacked. It can be deleted whenever no command is using it.

.unpacked/SOURCE/STATE/files       what one archive, notebook or group of files gave
.unpacked/SOURCE/STATE/notes.json  what else was learnt, or why it was refused
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from tourney._errors import InputError, TourneyError
from tourney._file_names import UNPACKED
from tourney.config.model import MOST_FILES
from tourney.intake.archives import is_litter

SECONDS_TO_SETTLE = 3.0

_INNER_PATH = re.compile(r"(?:[^\s'\"]*[\\/])?\.unpacked[\\/]\w{16}[\\/]\w{16}[\\/]files[\\/]?")
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"

Notes = dict[str, Any]


def unpacked(
    home: Path, source: str, inputs: Iterable[Path], settings: object, fill: Callable[[Path], Notes | None]
) -> tuple[Path, Notes]:
    """Return the folder that `fill` makes of the inputs, and its notes. Raises the InputError of `fill`.

    It is made once for each state of the inputs and settings, and replaces what the `source` gave before.
    """
    stamps = [(status.st_mtime_ns, status.st_ctime_ns, status.st_size) for status in _statuses(inputs)]
    place = home / UNPACKED / _digest(source) / _digest((stamps, settings))
    try:
        if not (place / "notes.json").is_file():
            _make(place, fill)
        notes: Notes = json.loads((place / "notes.json").read_bytes())
    except OSError as error:
        raise TourneyError(f"cannot unpack entries into {home / UNPACKED}: {error.strerror}.") from None
    if "error" in notes:
        raise InputError(notes["error"])
    return place / "files", notes


def is_unpacked(path: Path) -> bool:
    return UNPACKED in path.parts


def without_inner_paths(text: str) -> str:
    """Shorten the paths of unpacked files to those that their author knows."""
    return _INNER_PATH.sub("", text)


def is_being_written(paths: Iterable[Path]) -> bool:
    """Tell whether any of these files, or any in these folders, has changed in the last few seconds."""
    now = time.time()
    times = (time for status in _statuses(paths) for time in (status.st_ctime, status.st_mtime))
    return any(abs(now - changed) < SECONDS_TO_SETTLE for changed in times)


def _make(place: Path, fill: Callable[[Path], Notes | None]) -> None:
    top = place.parent.parent
    top.mkdir(mode=0o700, exist_ok=True)
    (top / "CACHEDIR.TAG").write_text(_CACHE_TAG)
    place.parent.mkdir(exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".", dir=place.parent))
    try:
        (draft / "files").mkdir()
        try:
            notes = fill(draft / "files") or {}
        except InputError as error:
            shutil.rmtree(draft / "files")
            notes = {"error": str(error)}
        (draft / "notes.json").write_text(json.dumps(notes))
        with suppress(OSError):  # Another command may have been quicker.
            draft.rename(place)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    for earlier in place.parent.glob("[!.]*"):
        if earlier != place:
            shutil.rmtree(earlier, ignore_errors=True)


def _statuses(paths: Iterable[Path]) -> Iterator[os.stat_result]:
    def all_below(waiting: list[Path]) -> Iterator[os.stat_result]:
        while waiting:
            with suppress(OSError):
                yield (path := waiting.pop()).lstat()
                if path.is_dir() and not path.is_symlink():
                    waiting += sorted(each for each in path.iterdir() if not is_litter(each.name))

    return islice(all_below(list(paths)), 2 * MOST_FILES)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
