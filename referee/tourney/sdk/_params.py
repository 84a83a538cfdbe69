"""Decides whether a bot can be given other params for each match, without a restart.

That is safe if the bot reads them from `match.params` alone, and keeps nothing from one match for the next.
This is judged from its source and from the objects that its functions name. Any doubt means no, which
costs only time.
"""

import ast
import sys
from collections.abc import Iterable
from enum import Enum
from functools import partial
from inspect import isclass, isdatadescriptor, isfunction, ismodule, unwrap
from pathlib import Path
from typing import Any

from tourney.sdk._signatures import closure_values

# Packages that neither read the environment nor keep what they are given.
_HARMLESS = {
    *("abc", "bisect", "builtins", "collections", "copy", "dataclasses", "enum", "fractions", "functools"),
    *("google", "heapq", "itertools", "json", "math", "numpy", "operator", "random", "statistics", "sys"),
    *("time", "tourney", "types", "typing"),
}
_CONSTANTS = (type(None), int, float, complex, str, bytes, range, Enum)
_BACK_DOORS = {
    *("globals", "vars", "setattr", "exec", "eval", "modules", "argv"),
    *("__dict__", "__import__", "__setattr__", "__setitem__", "setitem"),
}
# The methods, functions and operators that change a container.
_WRITES: dict[type, set[str]] = {
    dict: {"[]=", "BitOr=", "update", "setdefault", "pop", "popitem", "clear"},
    list: {
        *("[]=", "Add=", "Mult=", "append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort"),
        *("heappush", "insort", "shuffle"),
    },
    set: {"BitOr=", "BitAnd=", "Sub=", "add", "update", "pop", "remove", "discard", "clear"},
}


class _Doubt(Exception):
    """The bot may keep something from one match for the next."""


def reads_params_for_each_match(bot: Any) -> bool:
    """Say whether the bot is sure to play each match by that match's own params."""
    survey = _Survey()
    try:
        survey.visit(bot)
        if ".params" not in survey.used or survey.may_change_something():
            return False
        return not any(b"TOURNEY_" in Path(file).read_bytes() for file in survey.files | _loaded_files())
    except Exception:  # Also source that cannot be read, and objects that object to being looked at.
        return False


class _Survey:
    """Walks all that a bot's code can reach, and raises `_Doubt` at what could hold state."""

    def __init__(self) -> None:
        self.used: set[str] = set()
        """The names, attributes and writing operators in the bot's functions."""
        self.files: set[str] = set()
        self._containers: set[type] = set()
        self._seen: dict[int, Any] = {}

    def may_change_something(self) -> bool:
        return bool(self.used & _BACK_DOORS.union(*(_WRITES[kind] for kind in self._containers)))

    def visit(self, value: Any) -> None:
        if isinstance(value, _CONSTANTS) or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if type(value) in _WRITES:
            self._containers.add(type(value))
            self._visit_all(value.items() if isinstance(value, dict) else value)
        elif isinstance(value, tuple | frozenset):
            self._visit_all(value)
        elif isinstance(value, partial):
            self._visit_all([value.func, *value.args, *value.keywords.values()])
        elif isinstance(value, staticmethod | classmethod):
            self.visit(value.__func__)
        elif isinstance(value, property):
            self._visit_all([value.fget, value.fset])
        elif ismodule(value):
            if not _is_harmless(value.__name__):
                self._visit_module(value)
        elif isclass(value):
            if not _is_harmless(value.__module__):
                self._visit_class(value)
        elif isfunction(value):
            self._visit_function(value)
        elif not _is_library_function(value):
            raise _Doubt

    def _visit_all(self, values: Iterable[Any]) -> None:
        for value in values:
            self.visit(value)

    def _visit_module(self, module: Any) -> None:
        if _package(module.__name__) in sys.stdlib_module_names or not _source_of(module):
            raise _Doubt
        self._visit_all([value for name, value in vars(module).items() if not name.startswith("__")])

    def _visit_class(self, bot_class: type) -> None:
        self._visit_all(bot_class.__bases__)
        for name, value in vars(bot_class).items():
            is_bookkeeping = name.startswith(("__", "_abc_", "_field")) and not isfunction(value)
            is_slot = isdatadescriptor(value) and not isinstance(value, property)
            # Dataclasses and named tuples write some of their own methods.
            is_generated = isfunction(value) and unwrap(value).__code__.co_filename.startswith("<")
            if not (is_bookkeeping or is_slot or is_generated):
                self.visit(value)

    def _visit_function(self, function: Any) -> None:
        self._visit_all(closure_values(function))
        if _is_harmless(function.__globals__.get("__name__", "")):
            return
        self._visit_all([*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()])
        self._visit_all(vars(function).values())
        if (file := function.__code__.co_filename) not in self.files:
            self.files.add(file)
            used = _used_in_functions(ast.parse(Path(file).read_bytes()))
            self.used |= used
            self._visit_all([function.__globals__[name] for name in used & function.__globals__.keys()])


def _used_in_functions(tree: ast.AST) -> set[str]:
    """Return what a file's functions use. The code outside them has run already."""
    used = set()
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            body = function.body if isinstance(function.body, list) else [function.body]
            used |= {_use(node) for statement in body for node in ast.walk(statement)}
    return used


def _use(node: ast.AST) -> str:
    """Name what a node uses. Raise `_Doubt` if it may store something beyond the match."""
    match node:
        case ast.Global() | ast.Nonlocal():
            raise _Doubt
        case ast.Import(names) if not all(_is_harmless(each.name) for each in names):
            raise _Doubt
        case ast.ImportFrom(module, _, level) if level or not _is_harmless(module or ""):
            raise _Doubt
        case ast.Attribute(owner, _, ast.Store()) if getattr(owner, "id", "") != "self":
            raise _Doubt
        case ast.Attribute(_, "params"):
            return ".params"
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Subscript(ctx=ast.Store() | ast.Del()):
            return "[]="
        case ast.AugAssign(op=operator):
            return f"{type(operator).__name__}="
    return ""


def _loaded_files() -> set[str]:
    """Return the files of all loaded modules but Python's own and the SDK's."""
    ours = sys.stdlib_module_names | {"tourney", "google", "grpc", "numpy"}
    files = [_source_of(module) for name, module in list(sys.modules.items()) if _package(name) not in ours]
    return set(filter(None, files))


def _source_of(module: Any) -> str | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) and file.endswith((".py", ".pyc")) else None


def _is_library_function(value: Any) -> bool:
    """Whether it is a function such as `math.sqrt` or `random.choice`, or an enum of the protocol."""
    name = getattr(value, "__name__", "")
    modules = filter(None, map(sys.modules.get, _HARMLESS))
    exported = any(vars(module).get(name) is value for module in modules)
    return exported or type(value).__module__.startswith(("google.protobuf.internal.enum", "typing"))


def _is_harmless(module: str) -> bool:
    return _package(module) in _HARMLESS


def _package(module: str) -> str:
    return module.partition(".")[0]
