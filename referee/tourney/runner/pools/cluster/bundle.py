"""Defines what a runner sends to each Dask worker, and how the bots are installed there."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney._version import __version__
from tourney.botfiles import archives
from tourney.botfiles.manifest import check_built_size, trust_in
from tourney.botfiles.relocate import settled
from tourney.botfiles.versions import version_in
from tourney.botfiles.walk import remove_tree
from tourney.config.model import Bot, Config
from tourney.engine import registry as games
from tourney.process.build import build
from tourney.sandbox.settings import hidden_paths

_LOCKS: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
"""The locks on installing bots, since two runs may bring the same bot at once."""


class Bundle(NamedTuple):
    """What each Dask worker is told of a run: its config, and the archives that hold its bots."""

    config: Config
    """The run's config. A bot that has files has paths relative to its archive."""
    archives: Mapping[int, str]
    """For each bot that has files, the name of its archive."""
    unsent: Mapping[int, str]
    """For a bot whose files could not be packed, why."""
    release: str
    """The runner's release, as the function `release` names it."""


def load(config: Config) -> tuple[Bundle, dict[str, bytes]]:
    """Pack a config's bots. Return the bundle, and the archives by name."""
    packed, unsent = {}, {}
    for index, bot in enumerate(config.bots):
        try:
            if bot.dir:
                packed[index] = archives.pack(bot, trust_in(config, bot))
        except BotFailure as failure:
            unsent[index] = failure.reason
    bots = tuple(packed[index].bot if index in packed else bot for index, bot in enumerate(config.bots))
    names = {index: archive.name for index, archive in packed.items()}
    bundle = Bundle(replace(config, bots=bots), names, unsent, release(config))
    return bundle, {archive.name: archive.data for archive in packed.values()}


def release(config: Config) -> str:
    """Name all that must be the same on every machine: tourney's version, its rules and its house bots."""
    rules = [games.of(entry).rules_version for entry in config.games]
    house = [version_in(config, bot) for bot in config.bots if bot.house]
    return f"{__version__} ({_digest(rules, house)[:8]})"


class InstalledBots:
    """The bots that a Dask worker holds. They stay for later runs, until Dask clears its folder."""

    def __init__(self, bundle: Bundle, home: Path) -> None:
        self._bundle = bundle
        self._folders = {
            # Two builds of the same files must not overwrite each other.
            index: home / f"{name}-{_digest(bot.build, dict(bot.env), bundle.config.sandboxes(bot))[:12]}"
            for index, name in bundle.archives.items()
            for bot in [bundle.config.bots[index]]
        }
        bots = tuple(
            settled(bot, self._folders[index]) if index in self._folders else bot
            for index, bot in enumerate(bundle.config.bots)
        )
        self.config = replace(bundle.config, bots=bots)

    def localised(self, config: Config) -> Config:
        """Return an order's config with this machine's paths. Its seed and its bots' params stay."""
        pairs = zip(self.config.bots, config.bots, strict=True)
        return replace(config, bots=tuple(replace(here, params=there.params) for here, there in pairs))

    def missing(self) -> set[str]:
        """Return the names of the archives that are not yet installed here."""
        lacking = (index for index, folder in self._folders.items() if not _mark(folder).exists())
        return {self._bundle.archives[index] for index in lacking}

    def install(self, sent: Mapping[str, bytes], abandoned: Callable[[], bool]) -> dict[int, str]:
        """Unpack and build what is missing. Returns why the bots that fail do."""
        failures = dict(self._bundle.unsent)
        for index, folder in self._folders.items():
            with _LOCKS[folder]:
                if _mark(folder).exists() or abandoned():
                    continue
                remove_tree(folder)
                Path(self.config.bots[index].dir).mkdir(parents=True)
                archives.unpack(sent[self._bundle.archives[index]], folder)
                try:
                    self._build(self.config.bots[index], abandoned)
                    _mark(folder).touch()
                except BotFailure as failure:
                    failures[index] = failure.reason
        return failures

    def _build(self, bot: Bot, abandoned: Callable[[], bool]) -> None:
        config = self.config
        hidden = hidden_paths(config, None)
        build(
            bot,
            sandbox=config.sandboxes(bot),
            network=config.build_network,
            hidden=hidden,
            abandoned=abandoned,
        )
        if bot.build and trust_in(config, bot) != "own":
            check_built_size(bot, trust_in(config, bot))


def _mark(folder: Path) -> Path:
    return folder.with_suffix(".built")


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
