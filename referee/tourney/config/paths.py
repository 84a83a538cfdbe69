"""Finds the files that a config names."""

# ruff: noqa: PTH111, PTH208

import os
import shutil
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from tourney._text import did_you_mean

# The tests of pathlib raise for a name that is too long or forbidden, where these say no.
exists = os.path.exists
is_file = os.path.isfile
is_folder = os.path.isdir

_INTERPRETERS = ("bin/python", "Scripts/python.exe", "python.exe")


def native(written: str) -> str:
    """Return the path as this system writes it. A backslash parts folders, and ~ is the home folder."""
    return os.path.expanduser(written.replace("\\", os.sep))


def located(written: str, folder: Path) -> Path:
    """Return an absolute path. Its symlinks stay unresolved, but for those that a `..` steps out of."""
    path = folder / (written if os.path.lexists(folder / written) else native(written))
    if ".." not in path.parts:
        return path
    last = len(path.parts) - path.parts[::-1].index("..")
    return Path(os.path.realpath(Path(*path.parts[:last])), *path.parts[last:])


def nearest_file(missing: Path) -> str:
    try:
        return did_you_mean(missing.name, sorted(os.listdir(missing.parent))[:2000])
    except (OSError, ValueError):
        return ""


def existing(written: str, folders: Iterable[Path]) -> list[Path]:
    """Return the distinct things that a path names, from each of the folders."""
    paths = dict.fromkeys(located(written, folder) for folder in folders)
    return [path for path in paths if exists(path)]


def is_python_file(path: Path) -> bool:
    return path.suffix.lower() == ".py" and not is_folder(path)


def file_in(folder: Path, *names: str) -> Path | None:
    """Return the first of these lower-case names that a folder holds, in any letter case."""
    try:
        found = [name for name in os.listdir(folder) if name.lower() in names]
    except (OSError, ValueError):
        return None
    return folder / min(found, key=lambda name: (not name.islower(), name)) if found else None


def bot_file_in(folder: Path) -> Path | None:
    return file_in(folder, "bot.yaml", "bot.yml")


def interpreter(written: str, folders: list[Path]) -> Path | None:
    """Return the interpreter that a path, a virtualenv or a program on the PATH stands for."""
    for path in existing(written, folders):
        choices = [path / inner for inner in _INTERPRETERS] if is_folder(path) else [path]
        return next((choice for choice in choices if shutil.which(choice)), None)
    on_path = shutil.which(written) if PureWindowsPath(written).name == written else None
    return Path(on_path).absolute() if on_path else None


def future_interpreter(written: str, folder: Path) -> Path:
    """Return where the interpreter will be, once a build has made it."""
    path = located(written, folder)
    if path.name.startswith(("python", "pypy")):
        return path
    return path / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def native_words(words: Iterable[str], folder: Path, *, is_built: bool) -> tuple[str, ...]:
    """Rewrite those paths of a command that have backslashes or start with ~, as this system needs."""

    def adapted(word: str, *, will_exist: bool) -> str:
        changed = native(word)
        if changed == word or os.path.lexists(folder / word) or PureWindowsPath(word).drive:
            return word
        return changed if will_exist or (word[1:] and exists(folder / changed)) else word

    return tuple(adapted(word, will_exist=is_built and index == 0) for index, word in enumerate(words))
