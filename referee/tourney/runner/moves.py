"""Finds the bots that play in place again, after they were moved along with their run or tuning."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney.botfiles.versions import fingerprint
from tourney.config.model import Bot, Config


class FolderMove(NamedTuple):
    """Says that what was in the folder `old` is now in `new`."""

    old: Path
    new: Path

    def path(self, text: str) -> str:
        """Return the new path of a file that has moved. Any other text stays as it is."""
        if not Path(text).is_relative_to(self.old):
            return text
        moved = self.new / Path(text).relative_to(self.old)
        return str(moved) if os.path.lexists(moved) else text

    def bot(self, bot: Bot) -> Bot:
        """Return the bot with the new paths of its files."""
        return replace(
            bot,
            dir=self.path(bot.dir),
            source=self.path(bot.source),
            script=bot.script and self.path(bot.script),
            python=bot.python and self.path(bot.python),
            command=tuple(map(self.path, bot.command)),
            build=tuple(tuple(map(self.path, step)) for step in bot.build),
            env={name: self.path(value) for name, value in bot.env.items()},
        )


def find_moves(config: Config, fingerprints: Mapping[str, str], folder: Path) -> dict[str, FolderMove]:
    """Return the move of each lost bot that is found in or above `folder`, by the bot's old place.

    Only the bots in `fingerprints` are looked for, and only files with the same fingerprint are taken.
    """
    moves: dict[str, FolderMove] = {}
    for bot in config.bots:
        if bot.dir and bot.name in fingerprints and not os.path.lexists(_place(bot)):
            for move in _possible_moves(bot, folder.resolve()):
                if fingerprint(move.bot(bot)) == fingerprints[bot.name]:
                    moves[_place(bot)] = move
                    break
    return moves


def after_moves(config: Config, moves: Mapping[str, FolderMove]) -> Config:
    """Return the config with the new paths of the bots that have moved."""
    bots = (moves[_place(bot)].bot(bot) if _place(bot) in moves else bot for bot in config.bots)
    return replace(config, bots=tuple(bots))


def _place(bot: Bot) -> str:
    return bot.script or bot.dir


def _possible_moves(bot: Bot, folder: Path) -> Iterator[FolderMove]:
    """Yield the moves that lead to something of the bot's name, first those that keep most of its path."""
    home = Path(bot.dir)
    for old in (*reversed(home.parents[:-1]), home):
        for new in (folder, *folder.parents):
            move = FolderMove(old, new)
            # A renamed folder shows by a file in it. Otherwise every folder above would have to be hashed.
            landmark = str(home / "bot.yaml") if old == home and not bot.script else _place(bot)
            if move.path(landmark) != landmark:
                yield move
