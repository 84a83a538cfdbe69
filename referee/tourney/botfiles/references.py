"""Finds the files that a bot's settings and sources refer to."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from tourney.botfiles import kinds
from tourney.botfiles.imports import strings_in, with_imports
from tourney.botfiles.walk import MAX_FILES_BEHIND_A_LINK, Skip, Walk
from tourney.config.model import Bot

_DEEPEST_PROGRAM = 3


def named(bot: Bot) -> set[Path]:
    """Return a bot's script, the sources in its command and build, and its programs if it builds none."""
    inputs = [path_of(bot, word) for step in bot.build for word in step if not os.path.isabs(word)]
    words = [path_of(bot, word) for word in bot.command]
    files = {path for path in (*inputs, *words) if kinds.is_source(path) and not _is_built(bot, path)}
    if not bot.build:
        files |= {path for path in words if kinds.is_program(path) and not _is_interpreter(bot, path)}
    return files | {Path(bot.script)} if bot.script else files


def needed(bot: Bot) -> set[Path]:
    """Return the named files that are neither built nor installed, and the scripts of the bot's build."""
    starts = [path_of(bot, word) for step in bot.build for word in step[:2] if not os.path.isabs(word)]
    files = {path for path in named(bot) if not _is_built(bot, path)} | set(filter(kinds.is_source, starts))
    return {path for path in files if not _is_installed(bot, path)}


def listed(bot: Bot, walk: Walk) -> set[Path]:
    """Return the files that a bot's `files` match. A folder stands for all that is in it."""
    found: set[Path] = set()
    skip = cache(kinds.is_left_out)
    for pattern in bot.files:
        for match in walk.glob(pattern) or [Path(bot.dir, pattern)]:
            name = match.relative_to(bot.dir) if match.is_relative_to(bot.dir) else match
            # What is usually left out counts only if the pattern spells out its name.
            by_wildcard = [part for part in (name, *name.parents) if part.name not in pattern]
            if not any(skip(Path(bot.dir, part)) for part in by_wildcard):
                found.add(path_of(bot, str(name)))
    files = set(filter(os.path.isfile, found))
    searched: set[Path] = set()
    for folder in sorted(filter(os.path.isdir, found)):
        if folder.parent not in searched or skip(folder) or os.path.islink(folder):
            files.update(walk.files(folder, skip, through_a_link=MAX_FILES_BEHIND_A_LINK))
        searched.add(folder)
    return files


def modules(bot: Bot, files: Iterable[Path]) -> set[Path]:
    """Return the Python files among `files`, and the local modules that they import."""
    scripts = [file for file in files if file.suffix == ".py" or str(file) == bot.script]
    return {module for script in scripts for module in with_imports([script], script.parent)}


def mentioned(bot: Bot, files: set[Path], walk: Walk) -> set[Path]:
    """Return the data that is named by a string in a bot's Python files, params, environment or command."""
    scripts = {file for file in files if file.suffix == ".py"}
    texts, skip = {*strings_in(scripts), *_settings(bot)}, no_part_of(bot)
    below = partial(walk.files, skip=kinds.is_left_out, through_a_link=MAX_FILES_BEHIND_A_LINK)
    found: set[Path] = set()
    for base in {Path(bot.dir), *(script.parent for script in scripts)}:
        for path in (Path(os.path.normpath(base / text)) for text in texts):
            is_there = base in path.parents and os.path.exists(path)
            if is_there and not any(skip(step) for step in (path, *path.parents) if base in step.parents):
                found.update([path] if os.path.isfile(path) else below(path))
    return found


def names(bot: Bot, sources: Iterable[Path], file: Path) -> bool:
    """Tell whether a bot's settings, or a quoted text in its sources, name a file or a folder above it."""
    parts = [part for part in Path(os.path.relpath(file, bot.dir)).parts if part != ".."]
    texts = [os.fsencode(f'"{text}"') for text in (*_settings(bot), *bot.files)]
    for source in sources:
        with suppress(OSError):
            texts.append(source.read_bytes())
    name = b"|".join(re.escape(os.fsencode(part)) for part in parts)
    return any(re.search(rb"""["'`/\\](?:%b)["'`/\\]""" % name, text) for text in texts)


def built_programs(bot: Bot) -> set[Path]:
    """Return the programs that a bot's build makes and its command runs.

    If its command names none, as with a wrapper script, these are the programs near its folder's top.
    """
    if not bot.build:
        return set()
    folder, walk = Path(bot.dir), Walk(bot)
    words = argument_paths(bot) + ([path_of(bot, bot.script)] if bot.script else [])
    files = {path for path in words if kinds.is_binary(path) and not _is_interpreter(bot, path)}
    for path in (path for path in words if _is_built(bot, path) and "node_modules" not in path.parts):
        # A built script needs the modules that were built beside it, and a class path its classes.
        below = walk.files(path.parent if kinds.is_source(path) else path, kinds.is_foreign)
        files |= {file for file in (path, *below) if kinds.is_source(file) or kinds.is_program(file)}
    if not files and bot.owns_dir:
        too_deep = len(folder.parts) + _DEEPEST_PROGRAM
        near = walk.files(folder, lambda path: len(path.parts) > too_deep or kinds.is_foreign(path))
        files = set(filter(kinds.is_program, near))
    files |= {path for path in words if folder in path.parents and kinds.is_program(path)}
    return {file for file in files if not kinds.virtualenv_of(file)}


def no_part_of(bot: Bot) -> Skip:
    """Return a test for the files and folders that are left out of this bot, its build folders among them."""
    return lambda path: kinds.is_left_out(path) or _is_built(bot, path)


def argument_paths(bot: Bot) -> list[Path]:
    """Return the paths that the words of a bot's command would be."""
    return [path_of(bot, part) for part in _arguments(bot)]


def path_of(bot: Bot, word: str) -> Path:
    """Return the path that a word of a command would be, from the bot's folder."""
    path = os.path.normpath(Path(bot.dir, word.replace("\0", "")))
    return Path(f"{path}.exe" if os.name == "nt" and os.path.isfile(f"{path}.exe") else path)


def _arguments(bot: Bot) -> list[str]:
    """Return the words of a bot's command, taken apart where one may hold several paths."""
    return [part for word in bot.command for part in word.rpartition("=")[2].split(os.pathsep) if part]


def _settings(bot: Bot) -> list[str]:
    """Return the texts in a bot's params, environment and command."""
    return [*_texts(bot.params), *bot.env.values(), *_arguments(bot)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _is_built(bot: Bot, path: Path) -> bool:
    """Tell whether a path lies in a build folder, such as target/, of a bot that has a build."""
    if not bot.build or not path.is_relative_to(bot.dir):
        return False
    return not kinds.BUILD_FOLDERS.isdisjoint(path.relative_to(bot.dir).parts[:1])


def _is_interpreter(bot: Bot, path: Path) -> bool:
    """Tell whether a program is a virtualenv's, or comes from outside to run another word of the command."""
    if kinds.virtualenv_of(path):
        return True
    from_outside = path in map(Path, bot.command[:1]) and not path.is_relative_to(bot.dir)
    others = [path_of(bot, word) for word in bot.command[1:]]
    return from_outside and any(kinds.is_source(other) or kinds.is_program(other) for other in others)


def _is_installed(bot: Bot, path: Path) -> bool:
    """Tell whether a program is the machine's, such as /bin/sh, which a copy goes on using."""
    places = {*os.defpath.split(os.pathsep), os.path.dirname(sys.executable)}
    return str(path.parent) in places and not path.is_relative_to(bot.dir) and str(path) != bot.script
