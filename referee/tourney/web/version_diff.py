"""Finds what changed between two versions of a league: params, other settings, and the lines of files."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from tourney._errors import InputError
from tourney._text import printable
from tourney.botfiles.changes import changed_settings
from tourney.botfiles.copies import Copies
from tourney.botfiles.kinds import ignored_by_git
from tourney.config.model import Bot
from tourney.store import RunReader
from tourney.web.frames import Json

# Comparing takes time in the square of a file's length, and a page with more than this is no longer read.
_MOST_BYTES = 300_000
_MOST_LINES_COMPARED = 6000
_MOST_LINES_SHOWN = 3000
_MOST_FILES = 100
_LONGEST_LINE = 500
_CONTEXT_LINES = 3
# These can hold the values of `env`, or other secrets.
_UNSHOWN = ("bot.yaml", ".env", ".env.*", "*.env", "*.pem", "*.key")

DiffLine = tuple[str, int | None, int | None, str]
"""One line of a diff: a sign out of "-", "+" and " ", the line's old and new numbers, and its text."""


class _NotCompared(Exception):
    """Raised to say why a file's lines are not shown."""


def version_diff(league: RunReader, old: int, new: int, *, for_sharing: bool = False) -> Json:
    """Compare two versions. A diff `for_sharing` has no line of a file that git ignores."""
    if league.config.policy.private_entries:
        raise InputError("A contest's pages never show what is in a bot.")
    before, after = league.config.bots[old], league.config.bots[new]
    copies = Copies(league.path, league.config)
    hashes = [{} if bot.house else copies.hashes(bot) for bot in (before, after)]
    settings = changed_settings(replace(before, params={}), replace(after, params={}))
    remarks = [f"Its {phrase}." for phrase in settings]
    if before.house or after.house:
        remarks = [f"{bot.name} is the house bot {bot.house}." for bot in (before, after) if bot.house]
    changed: list[str] = []
    if hashes[0] is None or hashes[1] is None:
        gone = [bot for bot, found in zip((before, after), hashes, strict=True) if found is None]
        remarks += [f"The league has no files of {bot.name} to compare." for bot in gone]
    else:
        names = sorted(hashes[0].keys() | hashes[1].keys())
        changed = [name for name in names if hashes[0].get(name) != hashes[1].get(name)]
    files, room = [], _MOST_LINES_SHOWN
    for name in changed[:_MOST_FILES]:
        sides = [
            bot if name in (found or ()) else None for bot, found in zip((before, after), hashes, strict=True)
        ]
        is_ignored = for_sharing and any(_is_ignored(copies, bot, name) for bot in sides if bot)
        files.append(_file(copies, name, sides, room, is_ignored))
        room -= sum(map(len, files[-1]["hunks"]))
    if len(changed) > _MOST_FILES:
        remarks.append(f"Only the first {_MOST_FILES} of {len(changed):,} changed files are listed.")
    return {
        "old": printable(before.name),
        "new": printable(after.name),
        "message": printable(league.catalogue.versions[new].message, keep_lines=True),
        "params": list(_params(before, after)),
        "remarks": list(map(printable, remarks)),
        "files": files,
    }


def _is_ignored(copies: Copies, bot: Bot, name: str) -> bool:
    """Tell whether a .gitignore lists a file: one in the version's copy, or one around the original."""
    original = Path(os.path.normpath(Path(bot.dir, name)))
    places = []
    for folder in original.parents:
        places.append((folder, original))
        if (folder / ".git").exists():
            break
    if copy := copies.file(bot, name):
        places += [(folder, copy) for folder in copy.parents[: name.count("/") + 1]]
    return any(ignored_by_git(folder)(file) for folder, file in places if (folder / ".gitignore").is_file())


def _params(before: Bot, after: Bot) -> Iterator[list[str | None]]:
    """Yield the name and both values of each param that differs. One that is not set has None."""

    def shown(bot: Bot, name: str) -> str | None:
        return (
            json.dumps(bot.params[name], ensure_ascii=False, sort_keys=True) if name in bot.params else None
        )

    for name in sorted(before.params.keys() | after.params.keys()):
        if (old := shown(before, name)) != (new := shown(after, name)):
            yield [printable(name), old and printable(old), new and printable(new)]


def _file(copies: Copies, name: str, sides: Sequence[Bot | None], room: int, is_ignored: bool) -> Json:
    """Compare a file in at most `room` lines. Its `sides` are the versions, or None where it is absent."""
    status = "added" if sides[0] is None else "removed" if sides[1] is None else "changed"
    hunks: list[list[DiffLine]] = []
    try:
        if is_ignored:
            raise _NotCompared("Its lines are not shown, since git ignores it.")
        if room <= 0:
            raise _NotCompared("Its lines are left out, as the page is long enough.")
        old, new = (_lines(copies, bot, name) if bot else [] for bot in sides)
        note = "Only its line endings changed." if old == new and status == "changed" else ""
        for hunk in _hunks(old, new):
            hunks += [hunk[:room]] if room else []
            if (room := room - len(hunk)) < 0:
                raise _NotCompared("The rest is left out, as the page is long enough.")
    except _NotCompared as why:
        note = str(why)
    return {"name": printable(name), "status": status, "hunks": hunks, "note": note}


def _lines(copies: Copies, bot: Bot, name: str) -> list[str]:
    if any(fnmatch(PurePosixPath(name).name.lower(), pattern) for pattern in _UNSHOWN):
        raise _NotCompared("Its lines are not shown, since such a file can hold secrets.")
    if (path := copies.file(bot, name)) is None:
        raise _NotCompared("It is a link, or its copy is gone.")
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise _NotCompared(f"Its copy cannot be read: {error.strerror}.") from None
    if b"\0" in data:
        raise _NotCompared("It is not text.")
    lines = data.splitlines()
    if len(data) > _MOST_BYTES or len(lines) > _MOST_LINES_COMPARED:
        raise _NotCompared("It is too large to compare line by line.")
    return [line.decode(errors="backslashreplace") for line in lines]


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[list[DiffLine]]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        hunk: list[DiffLine] = []
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                offset = new_start - old_start
                hunk += [(" ", n + 1, n + 1 + offset, _shown(old[n])) for n in range(old_start, old_end)]
            else:
                hunk += [("-", n + 1, None, _shown(old[n])) for n in range(old_start, old_end)]
                hunk += [("+", None, n + 1, _shown(new[n])) for n in range(new_start, new_end)]
        yield hunk


def _shown(line: str) -> str:
    return printable(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…", keep_lines=True)
