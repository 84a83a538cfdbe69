"""Tells sources, programs and clutter apart by their names and by what lies beside them."""

import os
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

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

_CACHES = {"__pycache__", ".git", ".hg", ".svn", ".idea", ".vscode", ".cache", ".hypothesis"}
_LITTER = {".DS_Store", "Thumbs.db", "__MACOSX", ".ipynb_checkpoints", ".gradle"}
_SIGNS_OF_A_CACHE = ("CACHEDIR.TAG", "CMakeCache.txt")
_SIGNS_OF_ANOTHER = ("pyvenv.cfg", "conda-meta", *BOT_FILES, "run.sqlite", "writer.lock", "league.sqlite")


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
    """Tell whether it is a program that a compiler made, and not a script."""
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
    """Tell whether it is hidden, or is a folder of libraries, a run, a league or another bot."""
    return path.name[0] == "." or path.name == "node_modules" or _holds(path, _SIGNS_OF_ANOTHER)


def is_clutter(path: Path) -> bool:
    """Tell whether it is a folder that a fingerprint leaves out."""
    return os.path.isdir(path) and (path.name == "runs" or _is_no_part_of_the_bot(path))


def is_left_out(path: Path) -> bool:
    """Tell whether it is a file or a folder that a version and a copy leave out.

    A folder is not left out for being called `runs`, since training tools keep weights in one.
    """
    is_note_of_the_last_run = path.parent.name == "runs" and path.name.startswith(".last")
    if path.name in _LITTER or is_note_of_the_last_run or _is_no_part_of_the_bot(path):
        return True
    return path.suffix in (".log", ".swp") and not os.path.isdir(path)


def _is_no_part_of_the_bot(path: Path) -> bool:
    return path.name in _CACHES or _holds(path, (*_SIGNS_OF_A_CACHE, *_SIGNS_OF_ANOTHER))


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return os.path.isdir(folder) and any(os.path.lexists(folder / name) for name in names)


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


def ignored_by_plain_patterns(top: Path) -> Callable[[Path], bool]:
    """Return the reading of a .gitignore behind the fingerprints of runs that store no versions."""
    patterns = [line.strip().rstrip("/") for line in _gitignore_lines(top) if not line.startswith("#")]
    if any(pattern.startswith("!") for pattern in patterns):
        patterns = []

    def ignored(path: Path) -> bool:
        relative = path.relative_to(top).as_posix()
        return any(
            fnmatch(relative if "/" in pattern else path.name, pattern.lstrip("/")) for pattern in patterns
        )

    return ignored


def _gitignore_lines(top: Path) -> list[str]:
    try:
        file = top / ".gitignore"
        return file.read_text(encoding="utf-8", errors="replace").splitlines() if file.is_file() else []
    except OSError:
        return []
