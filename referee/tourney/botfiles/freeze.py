"""Copies a bot into a folder that stands alone."""

import errno
import os
import shutil
import stat
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from tourney._errors import BotFailure, InputError, TourneyError
from tourney.botfiles.manifest import Manifest, manifest_of
from tourney.botfiles.relocate import Relocation
from tourney.botfiles.walk import remove_tree
from tourney.config.model import Bot, Limits

_LONG_AGO = 315_619_200
"""The time given to copied build products: 1980, the earliest that every file system and archive holds."""
_TROUBLE_OF_THE_FILE = (errno.ENAMETOOLONG, errno.ELOOP, errno.EILSEQ)


class Frozen(NamedTuple):
    """What `freeze` reports of a finished copy: its number of files, and what it shares with the original."""

    files: int
    shared: tuple[Path, ...]
    """The virtualenvs that the copy shares with the original, since one cannot be moved."""


def freeze(bot: Bot, folder: Path, games: Collection[str]) -> Frozen:
    """Copy a bot into a new or empty folder. If that fails, nothing is left.

    `games` are the only ones that the copy may play, or none if it may play any.
    """
    if not bot.dir:
        fix = "Give a Python file or a bot's folder."
        raise InputError(f"{bot.name} has no files of its own to freeze. {fix}")
    manifest = manifest_of(bot, "sandboxed" if bot.sandbox else "own", bounded=False)
    was_there = _claim(folder)
    try:
        relocation = write_copy(bot, manifest, folder, games, Limits())
    except BaseException as error:
        with suppress(OSError):
            for path in list(folder.iterdir()) if was_there else [folder]:
                remove_tree(path)
        if isinstance(error, OSError):
            raise TourneyError(f"Cannot copy {bot.name} to {folder}: {error}. Nothing was kept.") from None
        raise
    return Frozen(len(manifest.files), tuple(sorted(relocation.shared)))


def write_copy(
    bot: Bot, manifest: Manifest, folder: Path, games: Collection[str], usual: Limits
) -> Relocation:
    """Write the files, and a bot.yaml with the bot's settings and its limits that are not the `usual` ones.

    It raises BotFailure if a file of the bot's is at fault, and OSError if the folder is.
    """
    from ruamel.yaml import YAML

    relocation = Relocation(bot, manifest)
    try:
        for place in {Path(bot.dir), *manifest.folders}:
            if place.is_relative_to(relocation.root):
                (folder / relocation.from_root(place)).mkdir(parents=True, exist_ok=True)
        for name, file in manifest.files.items():
            if not os.access(file, os.R_OK):
                raise BotFailure(bot.name, f"its file {name} cannot be read. Fix that with `chmod +r`.")
            copy = folder / relocation.from_root(file)
            copy_file(file, copy)
            if name in manifest.products:
                os.utime(copy, (_LONG_AGO, _LONG_AGO))  # So that `make` builds it again.
        for link in manifest.links.values():
            copy = folder / relocation.from_root(link)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.symlink_to(relocation.link_target(link))
    except OSError as error:
        if error.errno in _TROUBLE_OF_THE_FILE:
            raise BotFailure(bot.name, f"its files cannot be copied: {error.strerror}.") from None
        raise
    with (folder / "bot.yaml").open("w", encoding="utf-8") as stream:
        YAML().dump(bot_keys(relocation.bot, games, usual), stream)
    return relocation


def copy_file(file: Path, copy: Path) -> None:
    """Copy a file with its time, which builds go by. Of its mode, only the right to run it is kept."""
    status = file.stat()
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)
    if status.st_mode & stat.S_IXUSR:
        mode = copy.stat().st_mode
        copy.chmod(mode | (mode & 0o444) >> 2)
    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def bot_keys(bot: Bot, games: Collection[str], usual: Limits) -> dict[str, Any]:
    """Return the keys of a bot.yaml for the bot. It has no name, so that a copy can meet its original."""
    settings = {
        "dir": bot.dir if bot.dir != "." else None,
        "script": bot.script,
        "python": bot.python,
        "build": [list(step) for step in bot.build],
        "command": list(bot.command),
        "protocol": bot.protocol if bot.protocol != "grpc" else None,
        "env": dict(bot.env),
        "params": dict(bot.params),
        "tune": dict(bot.tune),
        "games": list(games),
        "files": list(bot.files),
        "limits": differing_limits(bot.limits, usual),
        "max_processes": bot.max_processes,
        "sandbox": bot.sandbox,
    }
    return {key: value for key, value in settings.items() if value}


def differing_limits(limits: Limits, usual: Limits) -> dict[str, Any]:
    return {key: value for key, value in asdict(limits).items() if value != getattr(usual, key)}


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
