"""Keeps the bots of a contest or a league as they were entered.

bots/NAME/                 the files, never built or played; a BOT for any command
bots/.manifests/NAME.json  their hashes, and how the bot is run
bots/.work/NAME/           a second copy, which is built and played, and can be made again
bots/.built/NAME           there once that build has ended well
bots/.libraries/           one copy of each file that entries have installed
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tourney._errors import BotFailure
from tourney.botfiles.freeze import copy_file, write_copy
from tourney.botfiles.libraries import share_libraries
from tourney.botfiles.relocate import settled
from tourney.botfiles.sources import check_built_size, contents, trust_in
from tourney.botfiles.versions import content_hash, file_hashes, stamp, version_of
from tourney.botfiles.walk import remove_tree
from tourney.config.model import INSTALL, LIBRARIES, Bot, Config
from tourney.store.database import unwritable
from tourney.store.folder import file_name

FOLDER = "bots"


@dataclass(frozen=True)
class _Manifest:
    """Paths begin at the copy's top, except in `hashes`, where they begin at the bot's folder."""

    version: str
    hashes: dict[str, str]
    files: list[str]
    links: dict[str, str]
    folders: list[str]
    dir: str
    script: str | None
    python: str | None
    build: list[list[str]]
    command: list[str]
    env: dict[str, str]


class Copies:
    """The folder `bots` of a run or a league. A copy goes by the name of its bot."""

    def __init__(self, home: Path, config: Config) -> None:
        self._top, self._workshop = self.folders_in(home)
        self._config = config
        self._trust = trust_in(config)

    @staticmethod
    def folders_in(home: Path) -> tuple[Path, Path]:
        """Return the two folders that hold copies."""
        return home.absolute() / FOLDER, home.absolute() / FOLDER / ".work"

    def add(self, bot: Bot) -> Bot:
        """Copy a bot over any copy of that name, and return it with its version. Raises BotFailure."""
        found = contents(bot, self._trust)
        entries = self._config.games
        games = [] if len(bot.games) == len(entries) else [e.game for e in entries if e.name in bot.games]
        folder = self._folder(bot)
        with self._writing():
            self.remove(bot)
            try:
                relocation = write_copy(bot, found, folder, dict.fromkeys(games), self._config.limits)
            except BaseException:
                remove_tree(folder)
                raise
            moved = relocation.bot
            # The copy is what is hashed, since the original may change at any moment.
            copied = {name: folder / relocation.from_root(file) for name, file in found.files.items()}
            hashes = file_hashes(found._replace(files=copied))
            manifest = _Manifest(
                version=version_of(moved, hashes),
                hashes=hashes,
                files=[relocation.from_root(file) for file in found.files.values()],
                links={relocation.from_root(k): relocation.link_target(k) for k in found.links.values()},
                folders=[relocation.from_root(k) for k in found.folders if k.is_relative_to(relocation.root)],
                dir=moved.dir,
                script=moved.script,
                python=moved.python,
                build=[list(step) for step in moved.build],
                command=list(moved.command),
                env=dict(moved.env),
            )
            _write_whole(self._manifest_file(bot), json.dumps(asdict(manifest)))
        return replace(bot, version=manifest.version)

    def remove(self, bot: Bot) -> None:
        for path in (self._manifest_file(bot), self._mark(bot), self._work(bot), self._folder(bot)):
            remove_tree(path)

    def has(self, bot: Bot) -> bool:
        manifest = self._read_manifest(bot)
        return manifest is not None and manifest.version == bot.version and self._folder(bot).is_dir()

    def stored(self, bot: Bot) -> Bot:
        """Return the bot as it is run from its stored files, having checked them. Raises BotFailure."""
        manifest = self._manifest(bot)
        stored = _placed(bot, manifest, self._folder(bot))
        for name, digest in manifest.hashes.items():
            file = Path(os.path.normpath(Path(stored.dir, name)))
            if not digest.startswith("link") and content_hash(file).hex() != digest:
                raise BotFailure(bot.name, f"its stored copy was altered. Restore {file}.")
        return stored

    def playable(self, bot: Bot, build: Callable[[Bot], None]) -> Bot:
        """Return the bot as it is run from a copy that is built. Raises BotFailure.

        That copy is made again if its build was cut short, it was moved, or the bot wrote over its files.
        """
        if self._trust == "sandboxed" and not bot.build:
            return self.stored(bot)  # A sandbox lets it write nothing.
        manifest, work = self._manifest(bot), self._work(bot)
        working = _placed(bot, manifest, work)
        with suppress(OSError):
            if self._mark(bot).read_text() == self._state(bot, manifest):
                return working
        self.stored(bot)
        with self._writing():
            remove_tree(self._mark(bot))
            remove_tree(work)
            _copy_again(manifest, self._folder(bot), work)
        try:
            build(working)
            if bot.build:
                check_built_size(working, self._trust)
            if bot.build == (INSTALL,) and self._trust == "sandboxed":
                share_libraries(working, self._top / LIBRARIES)
        except BaseException:
            with suppress(OSError):
                remove_tree(work)
            raise
        with self._writing():
            _write_whole(self._mark(bot), self._state(bot, manifest))
        return working

    def hashes(self, bot: Bot) -> dict[str, str] | None:
        """Return the hash of each file of a version by its name, or None if the copy is gone."""
        return self._manifest(bot).hashes if self.has(bot) else None

    def file(self, bot: Bot, name: str) -> Path | None:
        """Return where a file of a version lies, or None if it is missing or is a link."""
        folder = os.path.realpath(self._folder(bot))
        path = Path(os.path.normpath(Path(folder, self._manifest(bot).dir, name)))
        is_inside = path.is_relative_to(folder) and os.path.realpath(path) == str(path)
        return path if is_inside and path.is_file() else None

    def _state(self, bot: Bot, manifest: _Manifest) -> str:
        work = self._work(bot)
        stamps = [stamp(work / name) for name in manifest.files]
        return hashlib.sha256(ascii([bot.version, str(work), self._trust, stamps]).encode()).hexdigest()

    def _manifest(self, bot: Bot) -> _Manifest:
        manifest = self._read_manifest(bot)
        if manifest is None or manifest.version != bot.version:
            raise BotFailure(bot.name, f"its stored copy is gone. Restore {self._top}.")
        return manifest

    def _read_manifest(self, bot: Bot) -> _Manifest | None:
        try:
            return _Manifest(**json.loads(self._manifest_file(bot).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unwritable(self._top, error) from None

    def _folder(self, bot: Bot) -> Path:
        return self._top / folder_name(bot.name)

    def _work(self, bot: Bot) -> Path:
        return self._workshop / folder_name(bot.name)

    def _mark(self, bot: Bot) -> Path:
        return self._top / ".built" / folder_name(bot.name)

    def _manifest_file(self, bot: Bot) -> Path:
        return self._top / ".manifests" / f"{folder_name(bot.name)}.json"


def folder_name(name: str) -> str:
    """Return the bot's name if every file system takes it, and else a safe one that no other name gives."""
    stem = re.split(r"[.@ +]", name)[0]
    is_safe = re.fullmatch(r"\w([\w.@ +-]{0,58}\w)?", name) and file_name(stem) == stem
    return name if is_safe else file_name(name)


def _placed(bot: Bot, manifest: _Manifest, root: Path) -> Bot:
    relocated = replace(
        bot,
        dir=manifest.dir,
        script=manifest.script,
        python=manifest.python,
        build=tuple(map(tuple, manifest.build)),
        command=tuple(manifest.command),
        env=manifest.env,
    )
    return settled(relocated, root)


def _copy_again(manifest: _Manifest, stored: Path, work: Path) -> None:
    """Copy what the manifest lists, and so nothing that was built in the stored folder since."""
    for name in (manifest.dir, *manifest.folders):
        (work / name).mkdir(parents=True, exist_ok=True)
    for name in (*manifest.files, "bot.yaml"):
        if (stored / name).is_file():
            copy_file(stored / name, work / name)
    for name, target in manifest.links.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).symlink_to(target)


def _write_whole(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
