"""Sends what a game prints to stderr, since stdout may be JSON."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


def printing_to_stderr(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a game's code with stderr in the place of `sys.stdout`.

    `contextlib.redirect_stdout` is slower, and would leave stderr there if two threads' calls overlapped.
    """
    if (stdout := sys.stdout) is sys.stderr:
        return function(*arguments)
    sys.stdout = sys.stderr
    try:
        return function(*arguments)
    finally:
        sys.stdout = stdout
