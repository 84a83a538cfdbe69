"""Finds the files that a config names.

The tests of `os.path` serve here, since those of pathlib raise for a name that is too long or forbidden.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from tourney.config.command_lines import Words

_INTERPRETERS = ("bin/python", "Scripts/python.exe", "python.exe")


def located(written: str, folder: Path) -> Path:
    """An absolute path, its symlinks unresolved. Backslashes part folders on every system."""
    literal = os.path.normpath(folder / written)
    if os.path.lexists(literal):
        return Path(literal)
    return Path(os.path.normpath(folder / os.path.expanduser(written.replace("\\", "/"))))


def existing(written: str, folders: Iterable[Path]) -> list[Path]:
    """The distinct things that a path names, from each of the folders."""
    paths = dict.fromkeys(located(written, folder) for folder in folders)
    return [path for path in paths if os.path.exists(path)]


def is_python_file(path: Path) -> bool:
    return path.suffix.lower() == ".py" and not os.path.isdir(path)


def bot_file_in(folder: Path) -> Path | None:
    return next((folder / name for name in ("bot.yaml", "bot.yml") if os.path.lexists(folder / name)), None)


def interpreter(written: str, folders: list[Path]) -> Path | None:
    """The interpreter that a path, a virtualenv or a program on the PATH stands for."""
    for path in existing(written, folders):
        choices = [path / inner for inner in _INTERPRETERS] if os.path.isdir(path) else [path]
        return next((choice for choice in choices if shutil.which(choice)), None)
    on_path = shutil.which(written) if PureWindowsPath(written).name == written else None
    return Path(on_path).absolute() if on_path else None


def future_interpreter(written: str, folder: Path) -> Path:
    """Where the interpreter will be, once a build has made it."""
    path = located(written, folder)
    if path.name.startswith(("python", "pypy")):
        return path
    return path / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def native_words(words: Words, folder: Path, *, is_built: bool) -> Words:
    """A command, with the paths in it that were written for Windows, or from ~, as this system needs them."""

    def native(word: str, *, will_exist: bool) -> str:
        changed = os.path.expanduser(word.replace("\\", os.sep))
        if changed == word or os.path.lexists(folder / word) or PureWindowsPath(word).drive:
            return word
        return changed if will_exist or (word[1:] and os.path.exists(folder / changed)) else word

    return tuple(native(word, will_exist=is_built and index == 0) for index, word in enumerate(words))
