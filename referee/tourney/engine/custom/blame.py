"""Turns what goes wrong inside a game into an error that names the game's file and line."""

import linecache
import reprlib
import sys
import traceback
from types import TracebackType

from tourney.engine.base import GameError


def raised(game: type, method: str, error: BaseException) -> GameError:
    """Return the error for an exception that came out of one of the game's methods."""
    if found := last_line_in(game.__module__, error.__traceback__):
        return GameError(_name(game), explain(error, *found))
    if isinstance(error, NotImplementedError):
        return wrong(game, method, "is missing")
    return wrong(game, method, f"failed with {_summary(error)}")


def wrong(game: type, method: str, problem: str) -> GameError:
    """Return the error for a method that broke a law. `problem` follows its name: "gave no move"."""
    code = getattr(getattr(game, method, None), "__code__", None)
    own = any(method in vars(base) for base in game.__mro__ if base.__module__ != "tourney.game")
    if code and own:
        place = f"{code.co_filename}, line {code.co_firstlineno}"
    else:
        place = getattr(sys.modules.get(game.__module__), "__file__", None) or game.__module__
    return GameError(_name(game), f"{place}: {method}() {problem}.")


def last_line_in(module: str, frames: TracebackType | None) -> tuple[str, int, str] | None:
    """Return the file, line and function of a traceback's last frame in a module, or in its package."""
    package, found = module.partition(".")[0], None
    for frame, line in traceback.walk_tb(frames):
        name = str(frame.f_globals.get("__name__"))
        if name == module or (name.partition(".")[0] == package != "tourney"):
            found = frame.f_code.co_filename, line, frame.f_code.co_name
    return found


def explain(error: BaseException, file: str, line: int, function: str) -> str:
    inside = "" if function == "<module>" else f", in {function}"
    source = linecache.getline(file, line).strip()
    return f"{file}, line {line}{inside}: {_summary(error)}" + (f"\n    {source}" if source else "")


def shown(value: object) -> str:
    """Return the repr of a game's value, cut to fit a message."""
    return reprlib.repr(value)


def _summary(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text:.500}" if text else type(error).__name__


def _name(game: type) -> str:
    return str(getattr(game, "name", game.__name__))
