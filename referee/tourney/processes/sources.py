"""Which files make a bot: those that its fingerprint covers, and those that a copy needs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from tourney.config.model import Bot
from tourney.processes.imports import strings_in, with_imports

_SOURCE_SUFFIXES = """
    py pyx pxd js mjs cjs jsx ts mts cts tsx go rs java kt kts scala clj groovy gradle c h cc cpp cxx hh
    hpp hxx inl cu s asm cmake mk cs csproj fs fsproj swift m mm zig nim d hs cabal ml ex exs erl jl r lua
    rb php pl pm dart pas f90 lisp scm rkt sh bash bat cmd ps1 proto
"""
_PROGRAM_SUFFIXES = "so dylib dll pyd exe jar class wasm"
_SOURCES = {f".{suffix}" for suffix in _SOURCE_SUFFIXES.split()}
_PROGRAMS = {f".{suffix}" for suffix in _PROGRAM_SUFFIXES.split()}
_MANIFESTS = {"CMakeLists.txt", "Cargo.toml", "Makefile", "go.mod", "meson.build", "package.json", "pom.xml"}
_MANIFESTS |= {"pyproject.toml", "requirements.txt", "tsconfig.json"}

_CLUTTER = {
    "__pycache__",
    "runs",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vscode",
    ".cache",
    ".hypothesis",
    ".tourney",
}
_SIGNS_OF_CLUTTER = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "bot.yaml", "run.sqlite")
"""A folder below a bot's that holds one of these is an environment, a cache, another bot or a run."""
_PRODUCTS = {"target", "build", "dist", "out", "obj"}
_DOWNLOADS = "node_modules"


def fingerprinted_files(bot: Bot) -> dict[str, Path]:
    """The files that decide how it plays, by a name that does not depend on where its folder is."""
    if bot.house:
        return _house_files(bot.house)
    if bot.remote:
        return {}
    if bot.files:
        return _by_name(bot, listed_files(bot))
    programs = {file for file in named_files(bot) if _is_source(file) or not bot.build}
    files = programs | _modules(bot, programs)
    if bot.owns_dir:
        files |= _own_sources(bot)
    return _by_name(bot, files)


def bot_files(bot: Bot, *, confined: bool = False) -> dict[str, Path]:
    """The files that a working copy needs, data included, by their POSIX paths relative to its folder.

    A path begins with `..` if the bot names a file outside its folder. What `build` makes again is
    left out, and so are virtualenvs. `confined` is for a stranger's bot: it gives only what the sandbox
    would show, and so follows no link out of the folder and no import of a neighbour.
    """
    if not bot.dir:
        return {}
    folder = Path(bot.dir)
    files = named_files(bot) | listed_files(bot)
    if bot.owns_dir:
        files |= set(_walk(folder, _PRODUCTS if bot.build else set(), downloads=not bot.build))
        if confined:
            return _by_name(bot, (file for file in files if file.resolve().is_relative_to(folder.resolve())))
    if not confined:
        modules = _modules(bot, files if not bot.owns_dir else named_files(bot))
        texts = {*strings_in(modules), *_texts(bot.params), *bot.env.values(), *_arguments(bot)}
        for base in {folder, *(module.parent for module in modules)}:
            files |= set(_mentioned(texts, base, built=bool(bot.build)))
        files |= modules
    return _by_name(bot, files)


def named_files(bot: Bot) -> set[Path]:
    """Its script, or the programs and sources in its command and build steps."""
    if bot.script:
        files = {Path(bot.script)}
    else:
        paths = (Path(os.path.normpath(Path(bot.dir, word))) for word in bot.command)
        files = {path for path in paths if _is_program(path) and not _is_toolchain(bot, path)}
    inputs = (Path(bot.dir, word) for step in bot.build for word in step if not os.path.isabs(word))
    return files | {Path(os.path.normpath(path)) for path in inputs if _is_source(path)}


def listed_files(bot: Bot) -> set[Path]:
    """What its `files` match. A folder stands for all that is in it."""
    found: set[Path] = set()
    for pattern in bot.files:
        from glob import glob

        for name in glob(pattern, root_dir=bot.dir, recursive=True) or [pattern]:
            path = Path(os.path.normpath(Path(bot.dir, name)))
            if _CLUTTER.isdisjoint(set(Path(name).parts) - set(Path(pattern).parts)):
                found.update(_walk(path, set()) if os.path.isdir(path) else filter(os.path.isfile, [path]))
    return found


def house_folder() -> Path:
    spec = find_spec("tourney_bots")
    assert spec and spec.origin
    return Path(spec.origin).parent


def _house_files(name: str) -> dict[str, Path]:
    package = house_folder()
    entries = [*package.glob(f"{name}.py"), *package.glob(f"*/{name}.py"), *package.glob(f"*/{name}/*.py")]
    modules = {file for file in with_imports(entries, package.parent) if file.is_relative_to(package)}
    texts = strings_in(modules)
    data = {file for file in _walk(package, set()) if file.name in texts}
    return {file.relative_to(package).as_posix(): file for file in sorted(modules | data)}


def _modules(bot: Bot, files: Iterable[Path]) -> set[Path]:
    scripts = [file for file in files if file.suffix == ".py" or str(file) == bot.script]
    return {module for script in scripts for module in with_imports([script], script.parent)}


def _own_sources(bot: Bot) -> set[Path]:
    folder = Path(bot.dir)
    files = _walk(folder, _PRODUCTS if bot.build else set(), hidden=False)
    if not bot.build:
        return {file for file in files if _is_source(file) or file.suffix.lower() in _PROGRAMS}
    generated = _ignored_by_git(folder)
    return {file for file in files if _is_source(file) and not _matches(file.relative_to(folder), generated)}


def _ignored_by_git(folder: Path) -> list[str]:
    """The patterns of a .gitignore, which is how a folder tells what its build generates."""
    file = folder / ".gitignore"
    lines = file.read_text(errors="replace").split("\n") if os.path.isfile(file) else []
    patterns = [line.strip().rstrip("/") for line in lines if line.strip() and not line.startswith("#")]
    # With exceptions in it, it is safer to cover too much than too little.
    return [] if any(pattern.startswith("!") for pattern in patterns) else patterns


def _matches(relative: Path, patterns: list[str]) -> bool:
    return any(
        fnmatch(path.as_posix(), pattern.lstrip("/")) if "/" in pattern else fnmatch(path.name, pattern)
        for path in (relative, *relative.parents[:-1])
        for pattern in patterns
    )


def _walk(top: Path, products: set[str], *, downloads: bool = False, hidden: bool = True) -> Iterator[Path]:
    """The regular files below a folder, but for clutter and for the `products` directly in it."""
    visited = set()
    for place, folders, names in os.walk(top, followlinks=False):
        visited.add(place)
        unwanted = (
            _CLUTTER | (products if place == str(top) else set()) | (set() if downloads else {_DOWNLOADS})
        )
        folders[:] = [
            name
            for name in folders
            if name not in unwanted
            and (hidden or not name.startswith("."))
            and not any(os.path.lexists(Path(place, name, sign)) for sign in _SIGNS_OF_CLUTTER)
        ]
        files = (Path(place, name) for name in names if hidden or not name.startswith("."))
        yield from filter(os.path.isfile, files)


def _mentioned(texts: Iterable[str], base: Path, *, built: bool) -> Iterator[Path]:
    """The files and folders below `base` that the texts name."""
    for text in texts:
        path = Path(os.path.normpath(base / text))
        if base not in path.parents or not {"bot.yaml", *_CLUTTER}.isdisjoint(path.relative_to(base).parts):
            continue
        if built and path.relative_to(base).parts[0] in {_DOWNLOADS, *_PRODUCTS}:
            continue
        if os.path.isfile(path):
            yield path
        elif os.path.isdir(path) and not any((path / sign).exists() for sign in _SIGNS_OF_CLUTTER):
            yield from _walk(path, set())


def _arguments(bot: Bot) -> list[str]:
    """The words of its command, and the parts of words such as --model=big.bin or a class path."""
    return [part for word in bot.command for part in word.rpartition("=")[2].split(os.pathsep)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _is_source(path: Path) -> bool:
    return (path.suffix.lower() in _SOURCES or path.name in _MANIFESTS) and os.path.isfile(path)


def _is_program(path: Path) -> bool:
    return _is_source(path) or (
        os.path.isfile(path) and (path.suffix.lower() in _PROGRAMS or os.access(path, os.X_OK))
    )


def _is_toolchain(bot: Bot, path: Path) -> bool:
    """Whether it is a virtualenv's Python, or an interpreter from outside that runs another word."""
    if os.path.isfile(path.parent.parent / "pyvenv.cfg"):
        return True
    is_first = path == Path(bot.command[0]) and not path.is_relative_to(bot.dir)
    return is_first and any(_is_program(Path(bot.dir, word)) for word in bot.command[1:])


def _by_name(bot: Bot, files: Iterable[Path]) -> dict[str, Path]:
    return {Path(os.path.relpath(file, bot.dir)).as_posix(): file for file in sorted(files)}
