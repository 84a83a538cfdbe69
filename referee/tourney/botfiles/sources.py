"""Which files make a bot: those that its fingerprint covers, and those that a copy needs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from glob import glob
from importlib.util import find_spec
from pathlib import Path

from tourney.botfiles.folders import files_below, ignored_by_git, is_clutter
from tourney.botfiles.imports import strings_in, with_imports
from tourney.config.model import Bot

_SOURCE_SUFFIXES = """
    py pyx pxd js mjs cjs jsx ts mts cts tsx go rs java kt kts scala clj groovy gradle c h cc cpp cxx hh
    hpp hxx inl cu s asm cmake mk cs csproj fs fsproj swift m mm zig nim hs cabal ml ex exs erl jl r lua
    rb php pl pm dart pas f90 lisp scm rkt sh bash bat cmd ps1 proto
"""
_SOURCES = {f".{suffix}" for suffix in _SOURCE_SUFFIXES.split()}
_COMPILED = {".so", ".dylib", ".dll", ".pyd", ".exe", ".jar", ".class", ".wasm"}
_MANIFESTS = {"CMakeLists.txt", "Cargo.toml", "Makefile", "go.mod", "meson.build", "package.json", "pom.xml"}
_MANIFESTS |= {"pyproject.toml", "requirements.txt", "tsconfig.json"}
_PRODUCTS = {"target", "build", "dist", "out", "obj", "node_modules"}
_MOST_THROUGH_A_LINK = 2000
"""A stranger's link could lead to the whole disk."""


def fingerprinted_files(bot: Bot) -> dict[str, Path]:
    """The files that decide how it plays, by a name that does not depend on where its folder is."""
    if bot.house:
        return _house_files(bot.house)
    if bot.remote:
        return {}
    if bot.files:
        return _by_name(bot, _listed(bot) | ({Path(bot.script)} if bot.script else set()))
    files = _named(bot)
    files |= _modules(bot, files)
    return _by_name(bot, files | _own_sources(bot) if bot.owns_dir else files)


def bot_files(bot: Bot, *, confined: bool = False) -> dict[str, Path]:
    """The files that a working copy needs, data included, by their POSIX paths relative to its folder.

    A path begins with `..` if the bot names a file outside its folder. What `build` makes again is
    left out, and so are virtualenvs. `confined` is for a stranger's bot: it gives only what the sandbox
    would show, and so follows no link out of the folder and no import of a neighbour.
    """
    if not bot.dir:
        return {}
    folder = Path(bot.dir)
    files = _named(bot) | _listed(bot)
    if not confined:
        files |= _modules(bot, files)
        files |= _mentioned(bot, files)
    if bot.owns_dir:
        links = _MOST_THROUGH_A_LINK if confined else None
        files |= set(files_below(folder, lambda path: _is_product(bot, path), through_a_link=links))
        if confined:
            inside = folder.resolve()
            driver = {Path(bot.script)} if bot.script and folder not in Path(bot.script).parents else set()
            files = {file for file in files if file.resolve().is_relative_to(inside)} | driver
    return _by_name(bot, files)


def house_folder() -> Path:
    spec = find_spec("tourney_bots")
    assert spec and spec.origin
    return Path(spec.origin).parent


def _house_files(name: str) -> dict[str, Path]:
    package = house_folder()
    entries = [*package.glob(f"{name}.py"), *package.glob(f"*/{name}.py"), *package.glob(f"*/{name}/*.py")]
    modules = {file for file in with_imports(entries, package.parent) if file.is_relative_to(package)}
    texts = strings_in(modules)
    data = {file for file in files_below(package) if file.name in texts}
    return {file.relative_to(package).as_posix(): file for file in sorted(modules | data)}


def _named(bot: Bot) -> set[Path]:
    """Its script, the sources in its command and build steps, and its programs if it builds none."""
    inputs = [_path(bot, word) for step in bot.build for word in step if not os.path.isabs(word)]
    words = [_path(bot, word) for word in bot.command]
    files = {path for path in (*inputs, *words) if _is_source(path) and not _is_product(bot, path)}
    if not bot.build:
        files |= {path for path in words if _is_program(path) and not _is_interpreter(bot, path)}
    return files | {Path(bot.script)} if bot.script else files


def _listed(bot: Bot) -> set[Path]:
    """What its `files` match. A folder stands for all that is in it."""
    found: set[Path] = set()
    for pattern in bot.files:
        for name in glob(pattern, root_dir=bot.dir, recursive=True) or [pattern]:
            # Clutter is left out unless the pattern spells out its name.
            by_wildcard = [part for part in (Path(name), *Path(name).parents) if part.name not in pattern]
            if not any(is_clutter(Path(bot.dir, part)) for part in by_wildcard):
                found.update(_files_of(_path(bot, name)))
    return found


def _modules(bot: Bot, files: Iterable[Path]) -> set[Path]:
    scripts = [file for file in files if file.suffix == ".py" or str(file) == bot.script]
    return {module for script in scripts for module in with_imports([script], script.parent)}


def _own_sources(bot: Bot) -> set[Path]:
    folder = Path(bot.dir)
    ignored = ignored_by_git(folder)

    def skip(path: Path) -> bool:
        # A .gitignore is how a folder tells what its build generates.
        generated = bool(bot.build) and (_is_product(bot, path) or ignored(path))
        return generated or path.name == "node_modules" or path.name.startswith(".")

    files = files_below(folder, skip, through_a_link=_MOST_THROUGH_A_LINK)
    return {file for file in files if _is_source(file) or (file.suffix in _COMPILED and not bot.build)}


def _mentioned(bot: Bot, files: set[Path]) -> set[Path]:
    """The data that its Python sources, params, environment or arguments name."""
    modules = {file for file in files if file.suffix == ".py"}
    arguments = [part for word in bot.command for part in word.rpartition("=")[2].split(os.pathsep)]
    texts = {*strings_in(modules), *_texts(bot.params), *bot.env.values(), *arguments}
    found: set[Path] = set()
    for base in {Path(bot.dir), *(module.parent for module in modules)}:
        for path in (Path(os.path.normpath(base / text)) for text in texts):
            if base in path.parents and os.path.exists(path):
                steps = [step for step in (path, *path.parents) if base in step.parents]
                if not any(is_clutter(step) or _is_product(bot, step) for step in steps):
                    found.update(_files_of(path))
    return found


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _files_of(path: Path) -> Iterable[Path]:
    return [path] if os.path.isfile(path) else files_below(path, through_a_link=_MOST_THROUGH_A_LINK)


def _is_source(path: Path) -> bool:
    return (path.suffix.lower() in _SOURCES or path.name in _MANIFESTS) and os.path.isfile(path)


def _is_program(path: Path) -> bool:
    # On Windows every file passes for executable.
    runnable = path.suffix.lower() in _COMPILED or (os.name != "nt" and os.access(path, os.X_OK))
    return os.path.isfile(path) and runnable


def _is_product(bot: Bot, path: Path) -> bool:
    return bool(bot.build) and any(path.is_relative_to(Path(bot.dir, name)) for name in _PRODUCTS)


def _is_interpreter(bot: Bot, path: Path) -> bool:
    """Whether it is a virtualenv's, or comes from outside to run another word of the command."""
    if os.path.isfile(path.parent.parent / "pyvenv.cfg"):
        return True
    from_outside = path == Path(bot.command[0]) and not path.is_relative_to(bot.dir)
    others = [_path(bot, word) for word in bot.command[1:]]
    return from_outside and any(_is_source(other) or _is_program(other) for other in others)


def _path(bot: Bot, word: str) -> Path:
    path = os.path.normpath(Path(bot.dir, word.replace("\0", "")))
    return Path(f"{path}.exe" if os.name == "nt" and os.path.isfile(f"{path}.exe") else path)


def _by_name(bot: Bot, files: Iterable[Path]) -> dict[str, Path]:
    return {_name(file, bot.dir): file for file in sorted(files)}


def _name(file: Path, folder: str) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # It is on another of Windows's drives.
        return f"../{file.name}"
