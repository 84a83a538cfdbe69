"""Decides which files make a bot: those of its version, those of its fingerprint, and its built programs."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from tourney._errors import BotFailure
from tourney.botfiles import kinds
from tourney.botfiles.imports import strings_in, with_imports
from tourney.botfiles.walk import Skip, Walk
from tourney.config.model import MOST_FILES, Bot, Config

Trust = Literal["own", "stranger", "sandboxed"]
"""No link in a stranger's folder is followed. A sandboxed bot also gets none of its script's neighbours."""

_MOST_THROUGH_A_LINK = 2000
"""A link could lead to the whole disk."""
_DEEPEST_PROGRAM = 3
_BUILD_ALLOWANCE = 10
"""A build may leave so many times a bot's limits in all, since compilers keep large caches."""


class Contents(NamedTuple):
    """What a working copy of a bot needs. A name is a POSIX path from its folder, and may begin with `..`."""

    files: dict[str, Path]
    links: dict[str, Path]
    """A stranger's links, which are copied as links."""
    folders: list[Path]
    """A bot may count on these, even if they are empty."""
    generated: set[str]
    """The files that its build seems to make. They are copied in case it does not, but never hashed."""
    is_strange: bool = False
    """Whether the folder is a stranger's, so that a copy must share nothing with it."""


def trust_in(config: Config) -> Trust:
    return "sandboxed" if config.sandbox else "stranger" if config.contest else "own"


def contents(bot: Bot, trust: Trust = "own", *, bounded: bool = True) -> Contents:
    """List all of a bot's files, data too, without its bot.yaml, caches, logs and build folders.

    If `bounded`, it raises BotFailure for a bot with too many, too large or too deeply nested files.
    """
    if not bot.dir:
        return Contents({}, {}, [], set())
    folder = Path(bot.dir)
    is_strange = trust != "own" and bot.owns_dir
    walk = Walk(bot, follow_links=not is_strange, most_files=MOST_FILES if bounded else None)
    found: set[Path] = set()
    if bot.owns_dir:
        found.update(walk.files(folder, lambda path: kinds.is_left_out(path) or _is_product(bot, path)))
    listed = _listed(bot, walk, kinds.is_left_out)
    named = {path for path in _named(bot, with_products=True) if not _is_installed(bot, path)}
    if is_strange:
        # Only the organiser can name a file outside the entry's folder.
        outside = {path for path in named if folder not in path.parents}
        outside = outside if trust == "stranger" else {path for path in outside if str(path) == bot.script}
        found |= outside | {path for path in (named | listed) - found if _is_plainly_inside(folder, path)}
        named = outside
        for word in filter(None, (bot.python, *bot.command)):
            environment = kinds.virtualenv_of(_path(bot, word))
            if environment and _is_plainly_inside(folder, environment / "pyvenv.cfg"):
                found.update(walk.files(environment, lambda path: path.name == "__pycache__"))
    else:
        found |= named | listed
    if trust != "sandboxed":
        modules = _modules(bot, named if is_strange else named | listed)
        found |= modules if is_strange else modules | _mentioned(bot, named | listed | modules, walk)

    found -= {folder / name for name in kinds.BOT_FILES}
    links = {path for path in found if is_strange and folder in path.parents and os.path.islink(path)}
    files = set(filter(os.path.isfile, found - links))
    if bounded:
        _require_size(bot, files, bot.limits.size, "its files hold")
    generated = _generated(bot, files - listed, trust) if bot.build else set()
    names = set(_by_name(bot, generated))
    return Contents(_by_name(bot, files), _by_name(bot, links), sorted(walk.leaves), names, is_strange)


def check_built_size(bot: Bot, trust: Trust) -> None:
    """Raise BotFailure if a build has left more behind than the bot's limits allow."""
    try:
        contents(bot, trust)
        walk = Walk(bot, follow_links=False, most_files=_BUILD_ALLOWANCE * MOST_FILES)
        everything = walk.files(Path(bot.dir), lambda path: False)
        files = (file for file in everything if not os.path.islink(file))
        _require_size(bot, files, _BUILD_ALLOWANCE * bot.limits.size, "its folder holds")
    except BotFailure as failure:
        raise BotFailure(bot.name, f"after its build, {failure.reason}", "build") from None


def fingerprinted_files(bot: Bot, trust: Trust = "own", ignored: Skip | None = None) -> dict[str, Path]:
    """List a bot's sources, by names that do not depend on where its folder is.

    `ignored` takes the place of its .gitignore.
    """
    if bot.house:
        return _house_files(bot.house)
    if bot.remote:
        return {}
    folder = Path(bot.dir)
    is_strange = trust != "own" and bot.owns_dir
    walk = Walk(bot, follow_links=not is_strange, most_files=MOST_FILES if is_strange else None)
    if bot.files:
        files = _listed(bot, walk, kinds.is_clutter) | ({Path(bot.script)} if bot.script else set())
    else:
        files = _named(bot)
        if not is_strange:
            files |= _modules(bot, files)
        if bot.owns_dir:
            files |= _own_sources(bot, walk, ignored or _ignored(bot, trust))
    if is_strange:
        files = {file for file in files if folder not in file.parents or _is_plain_file(folder, file)}
    return _by_name(bot, files)


def built_programs(bot: Bot) -> dict[str, Path]:
    """List what a bot runs of its build's products.

    If its command names none, as with a wrapper script, these are the programs near its folder's top.
    """
    if not bot.build:
        return {}
    folder, walk = Path(bot.dir), Walk(bot)
    words = [_path(bot, part) for part in (*_arguments(bot), *filter(None, [bot.script]))]
    files = {path for path in words if kinds.is_binary(path) and not _is_interpreter(bot, path)}
    for path in (path for path in words if _is_product(bot, path) and "node_modules" not in path.parts):
        # A built script needs the modules that were built beside it, and a class path its classes.
        below = walk.files(path.parent if kinds.is_source(path) else path, kinds.is_foreign)
        files |= {file for file in (path, *below) if kinds.is_source(file) or kinds.is_program(file)}
    if not files and bot.owns_dir:
        too_deep = len(folder.parts) + _DEEPEST_PROGRAM
        near = walk.files(folder, lambda path: len(path.parts) > too_deep or kinds.is_foreign(path))
        files = {file for file in near if kinds.is_program(file)}
    files |= {path for path in words if folder in path.parents and kinds.is_program(path)}
    return _by_name(bot, (file for file in files if not kinds.virtualenv_of(file)))


def house_folder() -> Path:
    spec = find_spec("tourney_bots")
    assert spec and spec.origin
    return Path(spec.origin).parent


def _house_files(name: str) -> dict[str, Path]:
    package = house_folder()
    entries = [*package.glob(f"{name}.py"), *package.glob(f"*/{name}.py"), *package.glob(f"*/{name}/*.py")]
    modules = {file for file in with_imports(entries, package.parent) if file.is_relative_to(package)}
    texts = strings_in(modules)
    data = {file for file in package.rglob("*") if file.name in texts and file.is_file()}
    return {file.relative_to(package).as_posix(): file for file in sorted(modules | data)}


def _named(bot: Bot, *, with_products: bool = False) -> set[Path]:
    """Return its script, the sources in its command and build steps, and its programs if it builds none.

    With `with_products`, a build step's script counts even if it lies in a build folder.
    """
    inputs = [_path(bot, word) for step in bot.build for word in step if not os.path.isabs(word)]
    words = [_path(bot, word) for word in bot.command]
    files = {path for path in (*inputs, *words) if kinds.is_source(path) and not _is_product(bot, path)}
    if with_products:
        starts = [_path(bot, word) for step in bot.build for word in step[:2] if not os.path.isabs(word)]
        files |= set(filter(kinds.is_source, starts))
    if not bot.build:
        files |= {path for path in words if kinds.is_program(path) and not _is_interpreter(bot, path)}
    is_built = with_products and bot.script and _is_product(bot, Path(bot.script))
    return files | {Path(bot.script)} if bot.script and not is_built else files


def _listed(bot: Bot, walk: Walk, skip: Skip) -> set[Path]:
    """Return what its `files` match. A folder stands for all that is in it."""
    found: set[Path] = set()
    skip = cache(skip)
    for pattern in bot.files:
        for match in walk.glob(pattern) or [Path(bot.dir, pattern)]:
            name = match.relative_to(bot.dir) if match.is_relative_to(bot.dir) else match
            # Clutter is left out unless the pattern spells out its name.
            by_wildcard = [part for part in (name, *name.parents) if part.name not in pattern]
            if not any(skip(Path(bot.dir, part)) for part in by_wildcard):
                found.add(_path(bot, str(name)))
    folders = set(filter(os.path.isdir, found))
    files = set(filter(os.path.isfile, found))
    searched: set[Path] = set()
    for folder in sorted(folders):
        if folder.parent not in searched or skip(folder) or os.path.islink(folder):
            files.update(walk.files(folder, skip, through_a_link=_MOST_THROUGH_A_LINK))
        searched.add(folder)
    return files


def _modules(bot: Bot, files: Iterable[Path]) -> set[Path]:
    scripts = [file for file in files if file.suffix == ".py" or str(file) == bot.script]
    return {module for script in scripts for module in with_imports([script], script.parent)}


def _own_sources(bot: Bot, walk: Walk, ignored: Skip) -> set[Path]:
    def skip(path: Path) -> bool:
        generated = bool(bot.build) and (_is_product(bot, path) or ignored(path))
        return generated or path.name == "node_modules" or path.name[0] == "." or kinds.is_clutter(path)

    files = walk.files(Path(bot.dir), skip, through_a_link=_MOST_THROUGH_A_LINK)
    return {file for file in files if kinds.is_source(file) or (kinds.is_compiled(file) and not bot.build)}


def _mentioned(bot: Bot, files: set[Path], walk: Walk) -> set[Path]:
    """Return the data that its Python sources, params, environment or arguments name."""
    modules = {file for file in files if file.suffix == ".py"}
    texts = {*strings_in(modules), *_texts(bot.params), *bot.env.values(), *_arguments(bot)}
    below = partial(walk.files, skip=kinds.is_left_out, through_a_link=_MOST_THROUGH_A_LINK)
    found: set[Path] = set()
    for base in {Path(bot.dir), *(module.parent for module in modules)}:
        for path in (Path(os.path.normpath(base / text)) for text in texts):
            if base in path.parents and os.path.exists(path):
                steps = [step for step in (path, *path.parents) if base in step.parents]
                if not any(kinds.is_left_out(step) or _is_product(bot, step) for step in steps):
                    found.update([path] if os.path.isfile(path) else below(path))
    return found


def _generated(bot: Bot, files: set[Path], trust: Trust) -> set[Path]:
    """Return the files that a build in place seems to have left among the sources.

    Data that git ignores is not among them, since large weights often are ignored.
    """
    ignored = _ignored(bot, trust)
    compiles = any(map(kinds.needs_compiling, files))
    commanded = {_path(bot, word) for word in _arguments(bot)} if compiles else set()
    return {
        file
        for file in files
        if kinds.is_by_product(file)
        or (file in commanded and kinds.is_binary(file))
        or (ignored(file) and (kinds.is_source(file) or kinds.is_binary(file)))
    }


def _ignored(bot: Bot, trust: Trust) -> Skip:
    # A stranger's patterns could be made to match for hours, and such a bot is never built in place.
    return kinds.ignored_by_git(Path(bot.dir)) if bot.build and trust == "own" else lambda path: False


def _require_size(bot: Bot, files: Iterable[Path], most: int, subject: str) -> None:
    size = 0
    for file in files:
        with suppress(OSError):
            size += os.path.getsize(file)
    if size > most:
        limit = "`limits.size`" if most == bot.limits.size else f"{_BUILD_ALLOWANCE} times `limits.size`"
        raise BotFailure(bot.name, f"{subject} {size / 1e6:,.6g} MB, more than {limit}, {most / 1e6:,g} MB.")


def _arguments(bot: Bot) -> list[str]:
    """Return the words of its command, taken apart where one may hold paths."""
    return [part for word in bot.command for part in word.rpartition("=")[2].split(os.pathsep) if part]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _is_product(bot: Bot, path: Path) -> bool:
    if not bot.build or not path.is_relative_to(bot.dir):
        return False
    return not kinds.BUILD_FOLDERS.isdisjoint(path.relative_to(bot.dir).parts[:1])


def _is_interpreter(bot: Bot, path: Path) -> bool:
    """Tell whether it is a virtualenv's, or comes from outside to run another word of the command."""
    if kinds.virtualenv_of(path):
        return True
    from_outside = path in map(Path, bot.command[:1]) and not path.is_relative_to(bot.dir)
    others = [_path(bot, word) for word in bot.command[1:]]
    return from_outside and any(kinds.is_source(other) or kinds.is_program(other) for other in others)


def _is_installed(bot: Bot, path: Path) -> bool:
    """Tell whether it is a program of the machine's, such as /bin/sh, which a copy goes on using."""
    places = {*os.defpath.split(os.pathsep), os.path.dirname(sys.executable)}
    return str(path.parent) in places and not path.is_relative_to(bot.dir) and str(path) != bot.script


def _is_plainly_inside(folder: Path, path: Path) -> bool:
    """Tell whether the way from the folder to the path passes through no link."""
    if folder not in path.parents:
        return False
    return Path(os.path.realpath(path.parent)) == os.path.realpath(folder) / path.parent.relative_to(folder)


def _is_plain_file(folder: Path, path: Path) -> bool:
    return _is_plainly_inside(folder, path) and not os.path.islink(path)


def _path(bot: Bot, word: str) -> Path:
    path = os.path.normpath(Path(bot.dir, word.replace("\0", "")))
    return Path(f"{path}.exe" if os.name == "nt" and os.path.isfile(f"{path}.exe") else path)


def _by_name(bot: Bot, files: Iterable[Path]) -> dict[str, Path]:
    return dict(sorted((_name(file, bot.dir), file) for file in files))


def _name(file: Path, folder: str) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # It is on another of Windows's drives.
        return f"../{file.name}"
