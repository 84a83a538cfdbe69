"""Keeps the bots of a contest or a league as they were entered.

bots/NAME/                 the files, never built or played; a BOT for any command
bots/.manifests/NAME.json  their hashes, and how the bot is run
bots/.work/NAME/           a second copy, which is built and played, and can be made again
bots/.built/NAME           there once that build has ended well
bots/.replaced/            copies of versions that a restored database does not know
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

from tourney._atomic import replacing
from tourney._errors import BotFailure, InputError
from tourney._outputs import COPY_RECORDS, is_copy, is_output
from tourney.botfiles.freeze import copy_file, write_copy
from tourney.botfiles.hashing import content_hash, stamp, with_other_line_ends
from tourney.botfiles.libraries import share_libraries
from tourney.botfiles.manifest import check_built_size, manifest_of, trust_in
from tourney.botfiles.relocate import Relocation, settled
from tourney.botfiles.versions import file_hashes, version_of
from tourney.botfiles.walk import remove_tree
from tourney.config.model import INSTALL, LIBRARIES, Bot, Config
from tourney.store.database import unwritable
from tourney.store.folder import file_name

FOLDER = "bots"


@dataclass(frozen=True)
class _Record:
    """The stored description of a bot's copy: which files it holds, and how it is run.

    Paths begin at the copy's top, except in `hashes`, where they begin at the bot's folder.
    """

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
    """Manages the copies of bots in the folder `bots` of a run or a league. Each copy has its bot's name."""

    def __init__(self, home: Path, config: Config) -> None:
        self._top, self._workshop = self.folders_in(home)
        self._config = config

    @staticmethod
    def folders_in(home: Path) -> tuple[Path, Path]:
        """Return the folder of the copies as they were entered, and the folder of those that are built."""
        return home.absolute() / FOLDER, home.absolute() / FOLDER / ".work"

    def add(self, bot: Bot) -> Bot:
        """Copy a bot over any copy of that name, and return it with its version. Raises BotFailure."""
        manifest = manifest_of(bot, trust_in(self._config, bot))
        entries = self._config.games
        games = [] if len(bot.games) == len(entries) else [e.game for e in entries if e.name in bot.games]
        folder = self._folder(bot)
        with self._writing():
            self._set_aside_other_version(bot)
            self.remove(bot)
            if os.path.lexists(folder):
                raise InputError(f"{folder} is in the way of the copy of {bot.name}. Move or rename it.")
            _write(self._record_file(bot), "{}")  # It shows that tourney made the folder, even after a kill.
            try:
                relocation = write_copy(bot, manifest, folder, dict.fromkeys(games), self._config.limits)
            except BaseException:
                self.remove(bot)
                raise
            moved = relocation.bot
            # The copy is what is hashed, since the original may change at any moment.
            copied = {name: folder / relocation.from_root(file) for name, file in manifest.versioned.items()}
            hashes = file_hashes(copied, manifest.links)
            record = _Record(
                version=version_of(moved, hashes),
                hashes=hashes,
                files=[relocation.from_root(file) for file in manifest.files.values()],
                links={relocation.from_root(k): relocation.link_target(k) for k in manifest.links.values()},
                folders=[
                    relocation.from_root(k) for k in manifest.folders if k.is_relative_to(relocation.root)
                ],
                dir=moved.dir,
                script=moved.script,
                python=moved.python,
                build=[list(step) for step in moved.build],
                command=list(moved.command),
                env=dict(moved.env),
            )
            _write(self._record_file(bot), json.dumps(asdict(record)))
        return replace(bot, version=record.version)

    def remove(self, bot: Bot) -> None:
        """Remove the copies of a bot. A folder of that name that tourney did not make stays."""
        own = [self._folder(bot)] if is_copy(self._folder(bot)) else []
        if own:
            _write(self._record_file(bot), "{}")
        for path in (self._mark(bot), self._work(bot), *own, self._record_file(bot)):
            remove_tree(path)

    def has(self, bot: Bot) -> bool:
        """Tell whether there is a copy of this version of a bot."""
        record = self._read_record(bot)
        return record is not None and record.version == bot.version and self._folder(bot).is_dir()

    def is_version_of(self, stored: Bot, bot: Bot) -> bool:
        """Tell whether a bot is a stored version, though its hash differs. Raises BotFailure.

        That is so if git has changed its line ends, or if tourney's own output was once copied with it.
        """
        if (hashes := self.hashes(stored)) is None or not bot.dir:
            return False
        manifest = manifest_of(bot, trust_in(self._config, bot))
        if version_of(Relocation(bot, manifest).bot, hashes) != stored.version:
            return False
        files, top = manifest.versioned, self._folder(stored) / self._record(stored).dir
        now = file_hashes(files, manifest.links)
        for name in now.keys() | hashes.keys():
            if name not in now:
                is_same = is_output(top / name) or is_output(Path(bot.dir, name))
            elif name in files and name in hashes and now[name] != hashes[name]:
                is_same = with_other_line_ends(files[name], hashes[name]) is not None
            else:
                is_same = now[name] == hashes.get(name)
            if not is_same:
                return False
        return True

    def stored(self, bot: Bot) -> Bot:
        """Return the bot as it is run from its stored files, having checked them. Raises BotFailure.

        A file whose line ends git has changed gets its own back.
        """
        record = self._record(bot)
        stored = _placed(bot, record, self._folder(bot))
        for name, digest in record.hashes.items():
            file = Path(os.path.normpath(Path(stored.dir, name)))
            if not digest.startswith("link") and content_hash(file).hex() != digest:
                if os.path.islink(file) or (content := with_other_line_ends(file, digest)) is None:
                    raise BotFailure(bot.name, f"its stored copy was altered. Restore {file}.")
                with self._writing(), replacing(file, mode=file.stat().st_mode) as draft:
                    draft.write_bytes(content)
        return stored

    def playable(self, bot: Bot, build: Callable[[Bot], None]) -> Bot:
        """Return the bot as it is run from a copy that is built. Raises BotFailure.

        That copy is made again if its build was cut short, it was moved, or the bot wrote over its files.
        """
        if trust_in(self._config, bot) == "sandboxed" and not bot.build:
            return self.stored(bot)  # A sandbox lets it write nothing.
        record, work = self._record(bot), self._work(bot)
        working = _placed(bot, record, work)
        with suppress(OSError):
            if self._mark(bot).read_text() == self._state(bot, record):
                return working
        self.stored(bot)
        with self._writing():
            remove_tree(self._mark(bot))
            remove_tree(work)
            for folder in (work.parent, self._mark(bot).parent):
                _keep_out_of_git(folder)
            _copy_again(record, self._folder(bot), work)
        try:
            build(working)
            if bot.build:
                check_built_size(working, trust_in(self._config, bot))
            if bot.build == (INSTALL,) and trust_in(self._config, bot) == "sandboxed":
                _keep_out_of_git(self._top / LIBRARIES)
                share_libraries(working, self._top / LIBRARIES)
        except BaseException:
            with suppress(OSError):
                remove_tree(work)
            raise
        with self._writing():
            _write(self._mark(bot), self._state(bot, record))
        return working

    def hashes(self, bot: Bot) -> dict[str, str] | None:
        """Return the hash of each file of a version by its name, or None if the copy is gone."""
        return self._record(bot).hashes if self.has(bot) else None

    def file(self, bot: Bot, name: str) -> Path | None:
        """Return where a file of a version lies, or None if it is missing or is a link."""
        folder = os.path.realpath(self._folder(bot))
        path = Path(os.path.normpath(Path(folder, self._record(bot).dir, name)))
        is_inside = path.is_relative_to(folder) and os.path.realpath(path) == str(path)
        return path if is_inside and path.is_file() else None

    def _set_aside_other_version(self, bot: Bot) -> None:
        """Keep a whole copy of another version under this name, since it may be the only one."""
        record, folder = self._read_record(bot), self._folder(bot)
        if record and bot.version not in ("", record.version) and folder.is_dir():
            kept = self._top / ".replaced" / f"{folder.name}-{folder_name(record.version)}"
            if not kept.exists():
                kept.parent.mkdir(exist_ok=True)
                folder.rename(kept)

    def _state(self, bot: Bot, record: _Record) -> str:
        work = self._work(bot)
        stamps = [stamp(work / name) for name in record.files]
        state = [bot.version, str(work), trust_in(self._config, bot), stamps]
        return hashlib.sha256(ascii(state).encode()).hexdigest()

    def _record(self, bot: Bot) -> _Record:
        record = self._read_record(bot)
        if record is None or record.version != bot.version:
            raise BotFailure(bot.name, f"its stored copy is gone. Restore {self._top}.")
        return record

    def _read_record(self, bot: Bot) -> _Record | None:
        try:
            return _Record(**json.loads(self._record_file(bot).read_bytes()))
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

    def _record_file(self, bot: Bot) -> Path:
        return self._top / COPY_RECORDS / f"{folder_name(bot.name)}.json"


def folder_name(name: str) -> str:
    """Return the bot's name if every file system takes it, and else a safe one that no other name gives."""
    stem = re.split(r"[.@ +]", name)[0]
    is_safe = re.fullmatch(r"\w([\w.@ +-]{0,58}\w)?", name) and file_name(stem) == stem
    return name if is_safe else file_name(name)


def _placed(bot: Bot, record: _Record, root: Path) -> Bot:
    relocated = replace(
        bot,
        dir=record.dir,
        script=record.script,
        python=record.python,
        build=tuple(map(tuple, record.build)),
        command=tuple(record.command),
        env=record.env,
    )
    return settled(relocated, root)


def _copy_again(record: _Record, stored: Path, work: Path) -> None:
    """Copy what the record lists, and so nothing that was built in the stored folder since."""
    for name in (record.dir, *record.folders):
        (work / name).mkdir(parents=True, exist_ok=True)
    for name in (*record.files, "bot.yaml"):
        if (stored / name).is_file():
            copy_file(stored / name, work / name)
    for name, target in record.links.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).symlink_to(target)


def _keep_out_of_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        _write(folder / ".gitignore", "*\n")


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file, durable=False) as draft:
        draft.write_text(text, encoding="utf-8")
