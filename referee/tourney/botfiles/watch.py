"""Notices when the files of a bot that plays in place are changed by anyone but the bot."""

import json
import math
import os
import sys
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from tourney._atomic import replacing
from tourney.botfiles import kinds
from tourney.botfiles.hashing import Stamp, content_hash, is_settled, stamp
from tourney.botfiles.manifest import manifest_in_place
from tourney.botfiles.versions import fingerprint_of, has_fingerprint, program_hash
from tourney.config.model import Bot

_RECORD = "watched.json"
_WRITTEN_MARK = "user.tourney.written-in-play"
_SECONDS_TO_SAVE = 0.2
"""The seconds after its first result by which a bot that saves data at the end of each match has done so."""
_REST_RATIO = 50
"""The pause between two checks of a bot's data, as a multiple of the time that a check took.

It is at most a second.
"""
_LARGEST_HASHED = 100_000_000


class CodeWatch:
    """Notices when a bot has other sources or other built programs than it had."""

    def __init__(self, bot: Bot, fingerprint: str, programs: Mapping[str, str]) -> None:
        self._bot = bot
        self._fingerprint = fingerprint
        self._programs = {Path(bot.dir, name): digest for name, digest in programs.items()}
        self._stamps: dict[Path, Stamp] | None = None
        self._changed = False

    def changed(self) -> bool:
        """Tell whether the code differs. It is listed again only if a file or a folder of it was touched."""
        if self._stamps is None or any(stamp(path) != before for path, before in self._stamps.items()):
            now, top = time.time_ns(), Path(self._bot.dir)
            manifest = manifest_in_place(self._bot)
            files = [*manifest.sources.values(), *manifest.tools.values()]
            folders = {folder for file in files for folder in file.parents if folder.is_relative_to(top)}
            stamps = {path: stamp(path) for path in (top, *folders, *files, *self._programs)}
            if is_same := has_fingerprint(self._bot, manifest, self._fingerprint):
                self._fingerprint = fingerprint_of(manifest)
            programs = {program: program_hash(program) for program in self._programs}
            self._changed = not is_same or programs != self._programs
            self._stamps = stamps if all(is_settled(each, now) for each in stamps.values()) else None
        return self._changed


class DataWatch:
    """Notices when someone else changes a data file that a bot had at the start of a run or a tuning.

    No system tells who wrote a file. So a file is taken for one that the bot writes if it changes while the
    bot starts, plays its first matches or exits, or if it was last written during an earlier run of the bot.
    Make the watch before any bot is started, and leave it after all have ended.
    """

    def __init__(self, bots: Iterable[Bot], home: Path) -> None:
        """Watch these bots. The folder `home` keeps the hashes of their data from one session to the next."""
        self._bots = {bot.name: bot for bot in bots if bot.dir and not bot.files}
        self._record = home / _RECORD
        self._found = {name: _data_of(bot) for name, bot in self._bots.items()}
        stored: dict[str, dict[str, str]] = {}
        with suppress(OSError, ValueError):
            stored = json.loads(self._record.read_bytes())
        self._hashes = {name: self._hashes_to_watch(name, stored.get(name)) for name in self._bots}
        self._starting = set(self._bots)
        """The bots that have not finished their first matches."""
        self._first_look: dict[str, float] = {}
        self._next_look: dict[str, float] = {}
        self.edited = {name: files for name in self._bots if (files := self._differing(name))}
        """For a bot, the data files that someone else has changed."""

    def __enter__(self) -> Self:
        self._save()
        return self

    def __exit__(self, *error: object) -> None:
        for name in self._bots.keys() - self.edited.keys():
            self._stop_watching(self._differing(name))
            if name in self._first_look:
                for file, _ in _data_of(self._bots[name]).items() - self._found[name].items():
                    _mark_as_written(file)

    def look(self, names: Iterable[str]) -> None:
        """Look at the data of these bots, which have just finished a match."""
        for name in (self._bots.keys() & names) - self.edited.keys():
            if (now := time.monotonic()) < self._next_look.get(name, -math.inf):
                continue
            files = self._differing(name)
            own = [file for file in files if any(file in self._hashes[bot] for bot in self._starting)]
            self._stop_watching(own)
            if edited := [file for file in files if file not in own]:
                self.edited[name] = edited
            self._next_look[name] = now + min(_REST_RATIO * (time.monotonic() - now), 1.0)
            if now > self._first_look.setdefault(name, now) + _SECONDS_TO_SAVE:
                self._starting.discard(name)

    def forget(self, name: str) -> None:
        """Stop watching a bot. A later session starts from the files that it finds."""
        for by_name in (self._bots, self._hashes, self.edited):
            by_name.pop(name, None)
        self._starting.discard(name)
        self._save()

    def _hashes_to_watch(self, name: str, stored: Mapping[str, str] | None) -> dict[Path, str]:
        if stored is None:
            return {file: _data_hash(file) for file in self._found[name] if not _is_marked_as_written(file)}
        folder = self._bots[name].dir
        return {Path(os.path.normpath(Path(folder, file))): digest for file, digest in stored.items()}

    def _differing(self, name: str) -> list[Path]:
        files = [file for file, digest in self._hashes[name].items() if _data_hash(file) != digest]
        # A file that tourney's output has since been sent to is no longer the bot's.
        data = _data_of(self._bots[name]) if files else {}
        return [file for file in files if file in data or not os.path.exists(file)]

    def _stop_watching(self, files: Collection[Path]) -> None:
        for hashes in self._hashes.values():
            for file in files:
                hashes.pop(file, None)
        if files:
            self._save()

    def _save(self) -> None:
        stored = {
            name: {os.path.relpath(file, self._bots[name].dir): digest for file, digest in hashes.items()}
            for name, hashes in self._hashes.items()
        }
        if any(self._found.values()):
            with suppress(OSError), replacing(self._record, durable=False) as draft:
                draft.write_text(json.dumps(stored), encoding="ascii")


def _data_of(bot: Bot) -> dict[Path, int]:
    """Return the data files that may decide how a bot plays, each with the time when it was written."""
    return {
        file: _written_at(file)
        for file in manifest_in_place(bot).data.values()
        if not kinds.is_for_people(file)
    }


def _written_at(file: Path) -> int:
    return found[1] if (found := stamp(file)) else 0


def _data_hash(file: Path) -> str:
    """Hash a file, or take the size and time of one that is too large to read in a moment."""
    with suppress(OSError):
        if (status := file.stat()).st_size > _LARGEST_HASHED:
            return f"{status.st_size} {status.st_mtime_ns}"
    return content_hash(file).hex()[:16]


def _mark_as_written(file: Path) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(file, _WRITTEN_MARK, b"%d" % _written_at(file))


def _is_marked_as_written(file: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(file, _WRITTEN_MARK) == b"%d" % _written_at(file)
    return False
