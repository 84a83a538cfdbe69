"""Copies a bot into a folder that stands alone."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from tourney._errors import InputError, TourneyError
from tourney.config.model import Bot, Limits
from tourney.processes.sources import bot_files

_MAKERS_OF_ENVIRONMENTS = {"venv", "virtualenv", "uv"}


class Frozen(NamedTuple):
    files: int
    shared: tuple[Path, ...]
    """The virtualenvs that the copy shares with the original, since one cannot be moved."""


def freeze(bot: Bot, folder: Path, *, plays_all: bool) -> Frozen:
    """Write its files and a bot.yaml into a new or empty folder; if that fails, leave nothing."""
    if not bot.dir:
        mend = "Give a Python file or a bot's folder."
        raise InputError(f"{bot.name} has no files of its own to freeze. {mend}")
    own_settings = {Path(bot.dir, "bot.yaml"), Path(bot.dir, "bot.yml")}
    files = [file for file in bot_files(bot).values() if file not in own_settings]
    # A bot that names files above its folder is copied from the folder that holds them all.
    root = Path(os.path.commonpath([bot.dir, *(file.parent for file in files)]))
    paths = _Paths(bot, files)
    settings = _settings(bot, root, paths, plays_all=plays_all)

    was_there = _claim(folder)
    try:
        (folder / Path(bot.dir).relative_to(root)).mkdir(parents=True, exist_ok=True)
        for file in files:
            copy = folder / file.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        with (folder / "bot.yaml").open("w", encoding="utf-8") as stream:
            YAML().dump(settings, stream)
    except BaseException as error:
        _clear(folder, keep=was_there)
        if isinstance(error, OSError):
            raise TourneyError(f"Cannot copy {bot.name} to {folder}: {error}. Nothing was kept.") from None
        raise
    return Frozen(len(files), tuple(sorted(paths.shared)))


class _Paths:
    """Rewrites the paths in a bot's settings, so that they hold for the copy."""

    def __init__(self, bot: Bot, copied: Sequence[Path]) -> None:
        self._folder = Path(bot.dir)
        self._copied = set(copied)
        build_words = {word for step in bot.build for word in step}
        self._rebuilds_environment = not _MAKERS_OF_ENVIRONMENTS.isdisjoint(build_words)
        self.shared: set[Path] = set()

    def moved(self, word: str) -> str:
        path = Path(os.path.normpath(self._folder / word))
        environment = path.parent.parent
        if os.path.isfile(environment / "pyvenv.cfg") and not self._rebuilds_environment:
            self.shared.add(environment)
            return str(path)
        if os.path.isabs(word) and (path in self._copied or path.is_relative_to(self._folder)):
            return os.path.join(".", os.path.relpath(path, self._folder))
        return word


def _settings(bot: Bot, root: Path, paths: _Paths, *, plays_all: bool) -> dict[str, Any]:
    """The keys of the copy's bot.yaml. It has no name, so that it can meet the original."""
    usual = asdict(Limits())
    settings = {
        "dir": Path(bot.dir).relative_to(root).as_posix() if root != Path(bot.dir) else None,
        "script": bot.script and Path(os.path.relpath(bot.script, root)).as_posix(),
        "python": bot.python and paths.moved(bot.python),
        "build": [list(map(paths.moved, step)) for step in bot.build],
        "command": list(map(paths.moved, bot.command)),
        "env": {name: paths.moved(value) for name, value in bot.env.items()},
        "params": dict(bot.params),
        "games": None if plays_all else list(bot.games),
        "files": list(bot.files),
        "limits": {key: value for key, value in asdict(bot.limits).items() if value != usual[key]},
        "max_processes": bot.max_processes,
    }
    return {key: value for key, value in settings.items() if value}


def _claim(folder: Path) -> bool:
    """Make the folder, and tell whether it was there already, empty."""
    try:
        if folder.is_dir() and not any(folder.iterdir()):
            return True
        folder.mkdir(parents=True)
    except FileExistsError:
        raise InputError(f"{folder} already exists, and nothing is overwritten. Name a new folder.") from None
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from None
    return False


def _clear(folder: Path, *, keep: bool) -> None:
    with suppress(OSError):
        for entry in folder.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        if not keep:
            folder.rmdir()
