"""Lists and removes folders that may be huge, deep or full of links."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from glob import escape
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney.config.model import MOST_LEVELS, Bot

MAX_FILES_BEHIND_A_LINK = 2000
"""The most files that are listed through a symbolic link, since a link could lead to the whole disk."""
_MOST_PATTERN_STEPS = 500_000

Skip = Callable[[Path], bool]


class _Listing(NamedTuple):
    """The names in one folder, sorted. Pipes, sockets and devices are left out."""

    files: list[str]
    folders: list[str]
    links: set[str]


class Walk:
    """Lists a bot's files. It reads each folder once, and does not recurse into nested folders.

    Without `follow_links`, a link counts as a file. With `most_files`, it raises BotFailure on finding more
    files or folders than that, or folders nested too deep.
    """

    def __init__(self, bot: Bot, *, follow_links: bool = True, most_files: int | None = None) -> None:
        self._bot = bot
        self._follow_links = follow_links
        self._most_files = most_files
        self._listings: dict[Path, _Listing] = {}
        self._files = self._folders = self._pattern_steps = 0
        self.leaves: set[Path] = set()
        """The folders without folders in them that `files` has passed through."""

    def files(self, top: Path, skip: Skip, *, through_a_link: int | None = None) -> Iterator[Path]:
        """Yield the files below a folder in a fixed order, except the files and folders to `skip`.

        A link to a folder gives at most `through_a_link` files, and the links in that folder give none.
        """
        waiting = [top]
        while waiting:
            place = waiting.pop()
            listing = self._listing(place)
            if not listing.folders:
                self.leaves.add(place)
            yield from (path for name in listing.files if not skip(path := place / name))
            folders = [path for name in listing.folders if not skip(path := place / name)]
            for link in (folder for folder in folders if folder.name in listing.links):
                if not _is_loop(link):
                    yield from islice(self.files(link, skip, through_a_link=0), through_a_link)
            waiting += reversed([folder for folder in folders if folder.name not in listing.links])

    def glob(self, pattern: str) -> list[Path]:
        """Return what a pattern matches from the bot's folder, by the rules of the module `glob`."""
        parts = Path(pattern).parts
        found = [Path(self._bot.dir)]
        for position, part in enumerate(parts, 1):
            with_files = position == len(parts) and not pattern.endswith("/")
            if escape(part) == part:
                found = [path for place in found if os.path.lexists(path := self._step(place, part))]
            elif part == "**":
                found = self._descendants(found, with_files=with_files)
            else:
                found = [path for place in found for path in self._matches(place, part, with_files)]
        return found

    def _descendants(self, places: list[Path], *, with_files: bool) -> list[Path]:
        found = dict.fromkeys(filter(os.path.isdir, places))
        waiting = list(found)
        while waiting:
            for path in self._matches(waiting.pop(), "*", with_files):
                if path not in found and not (os.path.islink(path) and _is_loop(path)):
                    found[path] = None
                    waiting += [path] if os.path.isdir(path) else []
        return list(found)

    def _matches(self, place: Path, wildcard: str, with_files: bool) -> list[Path]:
        listing = self._listing(place)
        self._count_steps(len(listing.files) + len(listing.folders))
        names = [*listing.files, *listing.folders] if with_files else [*listing.folders, *listing.links]
        visible = (name for name in dict.fromkeys(names) if wildcard[0] == "." or name[0] != ".")
        return [self._step(place, name) for name in visible if fnmatch(name, wildcard)]

    def _step(self, place: Path, name: str) -> Path:
        self._count_steps(1)
        path = place / name
        if not self._follow_links and os.path.islink(path) and os.path.isdir(path):
            cause = f"its `files` reach {os.path.relpath(path, self._bot.dir)}, a link to a folder"
            raise BotFailure(self._bot.name, f"{cause}, and no link is followed. Remove the link.")
        return path

    def _count_steps(self, steps: int) -> None:
        self._pattern_steps += steps
        if self._most_files and self._pattern_steps > _MOST_PATTERN_STEPS:
            raise BotFailure(self._bot.name, "its `files` search too widely. Give narrower patterns.")

    def _listing(self, folder: Path) -> _Listing:
        if folder not in self._listings:
            self._listings[folder] = self._read(folder)
        return self._listings[folder]

    def _read(self, folder: Path) -> _Listing:
        if self._most_files and len(folder.parts) - len(Path(self._bot.dir).parts) > MOST_LEVELS:
            raise BotFailure(self._bot.name, f"its folders are nested more than {MOST_LEVELS} levels deep.")
        listing = _Listing([], [], set())
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    self._note(entry, listing)
                if self._most_files and max(self._files, self._folders) > self._most_files:
                    what = "files" if self._files > self._folders else "folders"
                    raise BotFailure(self._bot.name, f"it has more than {self._most_files:,} {what}.")
        listing.files.sort()
        listing.folders.sort()
        return listing

    def _note(self, entry: os.DirEntry[str], listing: _Listing) -> None:
        if entry.is_symlink():
            listing.links.add(entry.name)
        if entry.is_dir(follow_symlinks=self._follow_links):
            self._folders += 1
            listing.folders.append(entry.name)
        else:
            self._files += 1
            if (entry.is_symlink() and not self._follow_links) or entry.is_file():
                listing.files.append(entry.name)


def _is_loop(link: Path) -> bool:
    """Tell whether a link leads to a folder that the way to the link has passed through."""
    target = Path(os.path.realpath(link))
    return any(Path(os.path.realpath(parent)).is_relative_to(target) for parent in link.parents)


def remove_tree(top: Path) -> None:
    """Remove a folder, if it is there, however deep or read-only its parts are. No link is followed."""
    if not os.path.lexists(top):
        return
    if os.path.islink(top) or not os.path.isdir(top):
        os.unlink(top)
        return
    # Every folder is moved up to the top before it is emptied, so that no path grows too long.
    free_names = (path for number in count() if not os.path.lexists(path := top / f".{number}"))
    os.chmod(top, stat.S_IRWXU)
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry, stat.S_IRWXU)
                waiting.append(Path(entry).rename(next(free_names)))
            else:
                if os.name == "nt" and not entry.is_symlink():
                    os.chmod(entry, stat.S_IWRITE)
                os.unlink(entry)
        if folder != top:
            folder.rmdir()
    top.rmdir()
