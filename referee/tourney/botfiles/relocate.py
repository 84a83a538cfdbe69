"""A bot's settings, rewritten to hold for a copy of its files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tourney.config.model import Bot

_MAKERS_OF_ENVIRONMENTS = {"venv", "virtualenv", "uv"}


class Move:
    def __init__(self, bot: Bot, copied: Sequence[Path]) -> None:
        self.root = Path(os.path.commonpath([bot.dir, *(file.parent for file in copied)]))
        """The folder that holds all the files. It is above the bot's own if the bot names files there."""
        self.shared: set[Path] = set()
        """The virtualenvs that stay where they are, since one cannot be moved."""
        self._folder = Path(bot.dir)
        self._copied = set(copied)
        build_words = {word for step in bot.build for word in step}
        self._rebuilds_environment = not _MAKERS_OF_ENVIRONMENTS.isdisjoint(build_words)
        python = bot.python and self._moved(bot.python)
        self.bot = replace(
            bot,
            dir=self._from_root(bot.dir),
            script=bot.script and self._from_root(bot.script),
            python=python if not python or os.path.isabs(python) else self._from_root(self._folder / python),
            build=tuple(tuple(map(self._moved, step)) for step in bot.build),
            command=tuple(map(self._moved, bot.command)),
            env={name: self._moved(value) for name, value in bot.env.items()},
        )
        """With `dir`, `script` and `python` relative to the copy of `root`."""

    def _from_root(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def _moved(self, word: str) -> str:
        path = Path(os.path.normpath(self._folder / word))
        environment = path.parent.parent
        if os.path.isfile(environment / "pyvenv.cfg") and not self._rebuilds_environment:
            self.shared.add(environment)
            return str(path)
        if os.path.isabs(word) and (path in self._copied or path.is_relative_to(self._folder)):
            return os.path.join(".", os.path.relpath(path, self._folder))
        return word


def settled(moved: Bot, root: Path) -> Bot:
    """A `Move.bot` whose files now lie in `root`."""

    def absolute(path: str) -> str:
        return os.path.normpath(root / path)

    return replace(
        moved,
        dir=absolute(moved.dir),
        script=moved.script and absolute(moved.script),
        python=moved.python and absolute(moved.python),
    )
