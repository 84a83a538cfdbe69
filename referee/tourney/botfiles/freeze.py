"""Copies a bot into a folder that stands alone."""

import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from tourney._errors import InputError, TourneyError
from tourney.botfiles.relocate import Move
from tourney.botfiles.sources import bot_files
from tourney.config.model import Bot, Limits


class Frozen(NamedTuple):
    files: int
    shared: tuple[Path, ...]
    """The virtualenvs that the copy shares with the original, since one cannot be moved."""


def freeze(bot: Bot, folder: Path, *, plays_all: bool) -> Frozen:
    """Write its files and a bot.yaml into a new or empty folder; if that fails, leave nothing."""
    if not bot.dir:
        fix = "Give a Python file or a bot's folder."
        raise InputError(f"{bot.name} has no files of its own to freeze. {fix}")
    own_settings = {Path(bot.dir, "bot.yaml"), Path(bot.dir, "bot.yml")}
    files = [file for file in bot_files(bot).values() if file not in own_settings]
    move = Move(bot, files)
    root = move.root
    settings = _settings(move.bot, plays_all=plays_all)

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
    return Frozen(len(files), tuple(sorted(move.shared)))


def _settings(bot: Bot, *, plays_all: bool) -> dict[str, Any]:
    """The keys of the copy's bot.yaml. It has no name, so that it can meet the original."""
    usual = asdict(Limits())
    settings = {
        "dir": bot.dir if bot.dir != "." else None,
        "script": bot.script,
        "python": bot.python,
        "build": [list(step) for step in bot.build],
        "command": list(bot.command),
        "env": dict(bot.env),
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
