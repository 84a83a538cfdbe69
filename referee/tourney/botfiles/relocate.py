"""Rewrites a bot's settings so that they hold for a copy of its files."""

import os
from dataclasses import replace
from pathlib import Path

from tourney.botfiles import kinds
from tourney.botfiles.manifest import Manifest
from tourney.config.model import Bot

_MAKERS_OF_ENVIRONMENTS = {"venv", "virtualenv", "uv"}


class Relocation:
    """Says where each of a bot's files goes in a copy, and how the copy is built and started."""

    def __init__(self, bot: Bot, copied: Manifest) -> None:
        self._folder = Path(bot.dir)
        self._copied = set(copied.files.values())
        self._is_strange = copied.is_strange
        self.root = Path(os.path.commonpath([bot.dir, *{file.parent for file in self._copied}]))
        """The folder that holds all the files. It is above the bot's own if the bot names files there."""
        self.shared: set[Path] = set()
        """The virtualenvs that the copy shares with the original."""
        build_words = {word for step in bot.build for word in step}
        self._rebuilds_environment = not _MAKERS_OF_ENVIRONMENTS.isdisjoint(build_words)
        python = bot.python and self._moved(bot.python)
        self.bot = replace(
            bot,
            dir=self.from_root(bot.dir),
            script=bot.script and self.from_root(bot.script),
            python=python if not python or os.path.isabs(python) else self.from_root(self._folder / python),
            build=tuple(tuple(map(self._moved, step)) for step in bot.build),
            command=tuple(map(self._moved, bot.command)),
            env={name: self._moved(value) for name, value in bot.env.items()},
        )
        """The bot with `dir`, `script` and `python` relative to the copy of `root`."""

    def from_root(self, path: str | Path) -> str:
        """Return the name that a file or a folder has in the copy."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def link_target(self, link: Path) -> str:
        """Return where the copy of a link must point: into the copy, or else to the same place outside."""
        target = Path(os.path.normpath(link.parent / os.readlink(link)))
        return os.path.relpath(target, link.parent) if target.is_relative_to(self._folder) else str(target)

    def _moved(self, word: str) -> str:
        path = Path(os.path.normpath(self._folder / word))
        environment = kinds.virtualenv_of(path)
        is_copied = self._is_strange and self._folder in path.parents
        if environment and not is_copied and not self._rebuilds_environment:
            self.shared.add(environment)
            return str(path)
        if os.path.isabs(word) and (path in self._copied or path.is_relative_to(self._folder)):
            return os.path.join(".", os.path.relpath(path, self._folder))
        return word


def settled(relocated: Bot, root: Path) -> Bot:
    """Return a `Relocation.bot` with absolute paths, for files that lie in `root`."""

    def absolute(path: str) -> str:
        return os.path.normpath(root.absolute() / path)

    return replace(
        relocated,
        dir=absolute(relocated.dir),
        script=relocated.script and absolute(relocated.script),
        python=relocated.python and absolute(relocated.python),
    )
