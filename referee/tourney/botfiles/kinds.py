"""Tells sources, programs and clutter apart by their names and by what lies beside them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tourney._outputs import COPY_RECORDS, holds_results, is_bookkeeping, is_copy, is_page

BOT_FILES = ("bot.yaml", "bot.yml")
BUILD_FOLDERS = {"target", "build", "dist", "out", "obj", "node_modules"}

_COMPILED_LANGUAGES = "pyx go rs java kt scala c cc cpp cxx cu s asm cs fs swift m mm zig nim hs ml pas f90"
_OTHER_SOURCES = """
    py pxd js mjs cjs jsx ts mts cts tsx kts clj groovy gradle h hh hpp hxx inl cmake mk csproj fsproj cabal
    ex exs erl jl r lua rb php pl pm dart lisp scm rkt sh bash bat cmd ps1 proto
"""
_TO_COMPILE = {f".{suffix}" for suffix in _COMPILED_LANGUAGES.split()}
_SOURCES = _TO_COMPILE | {f".{suffix}" for suffix in _OTHER_SOURCES.split()}
_MANIFESTS = {"CMakeLists.txt", "Cargo.toml", "Makefile", "go.mod", "meson.build", "package.json", "pom.xml"}
_MANIFESTS |= {"pyproject.toml", "requirements.txt", "tsconfig.json"}
_COMPILED = {".so", ".dylib", ".dll", ".pyd", ".exe", ".jar", ".class", ".wasm"}
_OBJECTS = {".o", ".obj", ".class", ".hi", ".pdb", ".tsbuildinfo"}
_LOCK_FILES = {"Cargo.lock", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "uv.lock"}

_DOCUMENTS = {".md", ".rst", ".pdf", ".png", ".jpg", ".svg", ".html", ".ipynb"}
_LARGEST_CONFIG = 256 * 1024

_CLUTTER = {"__pycache__", ".git", ".hg", ".svn", ".idea", ".vscode", ".cache", ".hypothesis", ".gradle"}
_CLUTTER |= {".DS_Store", "Thumbs.db", "__MACOSX", ".ipynb_checkpoints"}
_BESIDE_COPIES = {COPY_RECORDS, ".work", ".built", ".libraries", ".replaced"}
_SIGNS_OF_A_CACHE = ("CACHEDIR.TAG", "CMakeCache.txt")
_SIGNS_OF_ANOTHER_BOT_OR_VENV = ("pyvenv.cfg", "conda-meta", *BOT_FILES)


def is_source(path: Path) -> bool:
    return (path.suffix.lower() in _SOURCES or path.name in _MANIFESTS) and os.path.isfile(path)


def needs_compiling(path: Path) -> bool:
    return path.suffix.lower() in _TO_COMPILE


def is_compiled(path: Path) -> bool:
    return path.suffix in _COMPILED


def is_program(path: Path) -> bool:
    # On Windows every file passes for executable.
    runnable = path.suffix.lower() in _COMPILED or (os.name != "nt" and os.access(path, os.X_OK))
    return os.path.isfile(path) and runnable


def is_binary(path: Path) -> bool:
    """Tell whether a file is a program that a compiler made, and not a script."""
    try:
        if not is_program(path):
            return False
        with path.open("rb") as file:
            return path.suffix.lower() in _COMPILED or (not path.suffix and b"\0" in file.read(64))
    except OSError:
        return False


def is_by_product(path: Path) -> bool:
    """Tell whether builds leave such a file among the sources."""
    return path.suffix in _OBJECTS or path.name in _LOCK_FILES


def virtualenv_of(program: Path) -> Path | None:
    folder = program.parent.parent
    return folder if os.path.isfile(folder / "pyvenv.cfg") else None


def is_foreign(path: Path) -> bool:
    """Tell whether a path is hidden, or is a folder of libraries, of results or of another bot."""
    return path.name[0] == "." or path.name == "node_modules" or _is_folder_of_another(path)


def is_left_out(path: Path) -> bool:
    """Tell whether a file or a folder is no part of a bot: a cache, a log, a page or results, or another bot.

    A folder is not left out for being called `runs`, since training tools keep weights in one.
    """
    if path.name in _CLUTTER:
        return True
    if os.path.isdir(path):
        is_a_leagues = path.name in _BESIDE_COPIES and os.path.isdir(path.parent / COPY_RECORDS)
        return is_a_leagues or is_copy(path) or _holds(path, _SIGNS_OF_A_CACHE) or _is_folder_of_another(path)
    return path.suffix in (".log", ".swp") or is_bookkeeping(path) or is_page(path)


def is_for_people(file: Path) -> bool:
    """Tell whether a data file is a document, a picture or a tournament's config, which no bot plays by."""
    if file.suffix.lower() in (".yaml", ".yml"):
        with suppress(OSError), file.open("rb") as config:
            return len(set(re.findall(rb"(?m)^(?:games|bots):", config.read(_LARGEST_CONFIG)))) == 2
    return file.suffix.lower() in _DOCUMENTS or file.name.startswith(".git") or file.name.endswith("~")


def _is_folder_of_another(path: Path) -> bool:
    return os.path.isdir(path) and (_holds(path, _SIGNS_OF_ANOTHER_BOT_OR_VENV) or holds_results(path))


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def ignored_by_git(top: Path) -> Callable[[Path], bool]:
    """Return a test for what the folder's .gitignore lists."""
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:  # Git passes over such a line too.
            return False
        return True

    spec = GitIgnoreSpec.from_lines(filter(is_valid, _gitignore_lines(top)))

    def ignored(path: Path) -> bool:
        ending = "/" if os.path.isdir(path) else ""
        return top in path.parents and spec.match_file(path.relative_to(top).as_posix() + ending)

    return ignored


def _gitignore_lines(top: Path) -> list[str]:
    try:
        file = top / ".gitignore"
        return file.read_text(encoding="utf-8", errors="replace").splitlines() if file.is_file() else []
    except OSError:
        return []
