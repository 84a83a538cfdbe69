"""Reads from Python files which local modules and which other files they use."""

import ast
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

_LARGEST_PARSED = 2_000_000
_NEVER_LOCAL = sys.stdlib_module_names | {"tourney"}


def with_imports(scripts: Iterable[Path], root: Path) -> set[Path]:
    """Return the scripts and all the modules under `root` that they import, directly or not."""
    found = set(scripts)
    unread = list(found)
    while unread:
        source = unread.pop()
        new = {file for node in _nodes(source) for file in _imported(node, source, root)} - found
        found |= new
        unread += new
    return found


def strings_in(sources: Iterable[Path]) -> set[str]:
    """Return the string literals of Python files, any of which may name a file."""
    constants = (node for source in sources for node in _nodes(source) if isinstance(node, ast.Constant))
    return {constant.value for constant in constants if isinstance(constant.value, str)}


def _nodes(source: Path) -> list[ast.AST]:
    """Return a file's imports, calls and constants. There are none if it cannot be read as Python."""
    try:
        is_parsed = source.is_file() and source.stat().st_size <= _LARGEST_PARSED
        return _parsed(source.read_bytes()) if is_parsed else []
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []


@lru_cache(maxsize=256)
def _parsed(text: bytes) -> list[ast.AST]:
    with warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(text))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.Call | ast.Constant)]


def _imported(node: ast.AST, source: Path, root: Path) -> Iterator[Path]:
    match node:
        case ast.Import(names):
            modules = [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            modules = [f"{module}.{alias.name}" if module else alias.name for alias in names]
            if 0 < level <= len(source.parents):
                for name in modules:
                    yield from _files_of(name, source.parents[level - 1])
                return
        case ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(name)), *_],
        ):
            modules = [name]
        case _:
            return
    for name in modules:
        if name.partition(".")[0] not in _NEVER_LOCAL:
            yield from _files_of(name, root)


def _files_of(module: str, folder: Path) -> Iterator[Path]:
    """Yield the module's file and those of the packages above it."""
    for part in module.split("."):
        if not part.isidentifier():
            return
        names = [f"{part}/__init__.py", *(part + suffix for suffix in (".py", *EXTENSION_SUFFIXES))]
        yield from (folder / name for name in names if os.path.isfile(folder / name))
        folder /= part
