"""Knows where runs lie, and where a run keeps its bots' output and its games."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from tourney._atomic import DRAFT_SUFFIX, replacing
from tourney._errors import InputError
from tourney._file_names import ADDING_LOCK, DATABASE, LEAGUE_DATABASE, LOCK, TUNING
from tourney.config.model import GameEntry

_RUNS = Path("runs")
_LAST = _RUNS / ".last"
_MAX_NAME = 40
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def file_name(name: str) -> str:
    """Return a name that any file system takes. Different names stay different."""
    safe = _plain(name)
    if safe == name and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    return f"{safe}-{sha256(name.encode(errors='backslashreplace')).hexdigest()[:8]}".lstrip("-")


def output_file(run: Path, bot: str, worker: int | str) -> Path:
    """Return where a bot's stdout and stderr are saved."""
    return run / "output" / f"{file_name(bot)}.{worker}.log"


def output_files(run: Path, bot: str) -> dict[str, Path]:
    """Return the files of a bot's saved output, by worker."""
    pattern = output_file(run, bot, "*")
    return {file.stem.partition(".")[2]: file for file in sorted(pattern.parent.glob(pattern.name))}


def game_file(run: Path, entry: GameEntry) -> Path:
    """Return where the copy of a custom game's file is kept. It is never run unless the user names it."""
    usual, spare = game_files(run, entry)
    return spare if spare.is_file() else usual


def game_files(run: Path, entry: GameEntry) -> tuple[Path, Path]:
    """Return the usual place of a game's copy, and the place it takes if the user has a file there."""
    stem = file_name(entry.game)
    return run / "games" / f"{stem}.py", run / "games" / f"{stem}.{entry.game_hash[:8]}.py"


def is_league(folder: Path) -> bool:
    return os.path.isfile(folder / LEAGUE_DATABASE)  # noqa: PTH113 (Path.is_file can raise)


def find_run(text: str) -> Path:
    """Return the folder that a RUN argument names."""
    if text != "last":
        return Path(text)
    try:
        folder = Path(os.fsdecode(_LAST.read_bytes()))
    except OSError:
        raise InputError(
            "no run was started from this directory, so `last` names nothing. Give a run's folder, "
            "or start a run with `tourney run CONFIG`."
        ) from None
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"the last run, {folder}, has been moved or deleted. Give a run's folder.")
    return folder


def remember_as_last(folder: Path) -> None:
    # A run with a folder elsewhere must not fail because the working directory is read-only.
    with suppress(OSError):
        _RUNS.mkdir(exist_ok=True)
        with replacing(_LAST, durable=False) as draft:
            draft.write_bytes(os.fsencode(folder))


def numbered_folder(name: str) -> Path:
    """Make runs/NAME-N, with a higher N than any other run of that name."""
    stem = _plain(name) or "run"
    _RUNS.mkdir(exist_ok=True)
    sibling = re.compile(rf"{re.escape(stem)}-([0-9]+)")
    number = max(
        (int(found[1]) for path in _RUNS.iterdir() if (found := sibling.fullmatch(path.name))), default=0
    )
    while True:
        number += 1
        with suppress(FileExistsError):
            (folder := _RUNS / f"{stem}-{number}").mkdir()
            return folder


def is_unused(folder: Path) -> bool:
    """Tell whether a folder holds nothing but the locks and drafts of a start that was killed."""
    return all(path.name in (LOCK, ADDING_LOCK) or path.suffix == DRAFT_SUFFIX for path in folder.iterdir())


def require_unused(folder: Path) -> None:
    """Refuse a folder that holds anything but the remains of a start that was killed."""
    if not os.path.exists(folder):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a new folder.")
    names = {path.name for path in folder.iterdir()}
    if LEAGUE_DATABASE in names:
        raise InputError(f"{folder} holds a league. Give --out a new folder.")
    if names & {DATABASE, TUNING}:
        kind = "tuning" if TUNING in names else "run"
        raise InputError(
            f"{folder} already holds a {kind}, and a {kind} is never overwritten. Give --out a new folder, "
            f"or go on with that {kind} with `tourney resume`."
        )
    if not is_unused(folder):
        raise InputError(f"{folder} is not empty. Give --out a new or empty folder.")


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:_MAX_NAME].strip("-")
