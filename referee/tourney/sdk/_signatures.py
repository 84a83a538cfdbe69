"""Calls the author's code with the match, or without it, as its signature asks."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import Parameter, isclass, isfunction, ismethod, signature
from types import MethodType
from typing import Any

Function = Callable[..., Any]

_NAMES_A_MATCH = re.compile(r"(?<![a-z])match|Match")
_MAX_DECORATORS = 8


def with_optional_match(function: Function, before: int) -> Function:
    """Adapt `function` so that it can always be called with `before` arguments and then the match."""
    parameter = _match_parameter(_undecorated(function), before)
    if parameter is None:
        return lambda *arguments: function(*arguments[:-1])
    if isinstance(parameter, str):
        return lambda *arguments: function(*arguments[:-1], **{parameter: arguments[-1]})
    return function


def _match_parameter(function: Function, before: int) -> int | str | None:
    """Return the position or the keyword at which the function takes the match, if it does."""
    parameters = _parameters(function) or []
    if any(each.kind is each.VAR_POSITIONAL for each in parameters[: before + 1]):
        return before
    for position, each in enumerate(parameters[before:], before):
        comes_next = position == before and each.kind < each.VAR_POSITIONAL
        if comes_next and (each.default is each.empty or _is_for_the_match(each)):
            return position
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and _is_the_match(each):
            return each.name
    return None


def _is_for_the_match(parameter: Parameter) -> bool:
    """Tell `match=None` from an option of the bot's own, such as `depth=2` or `match_bonus=0.5`."""
    named = _NAMES_A_MATCH.search(f"{parameter.name} {parameter.annotation}")
    return bool(named) and not isinstance(parameter.default, int | float | str)


def _is_the_match(parameter: Parameter) -> bool:
    """Return whether a parameter is plainly the match, as one must be that is out of the usual place."""
    named = parameter.name in ("match", "matches") or re.search(r"\bMatch\b", str(parameter.annotation))
    return bool(named) and _is_for_the_match(parameter)


def _undecorated(function: Any, depth: int = 0) -> Any:
    """Return the callable without any decorators that only pass `*arguments` on, for its signature."""
    parameters = _parameters(function)
    names_them = parameters is not None and all(each.kind is not each.VAR_POSITIONAL for each in parameters)
    if names_them or depth > _MAX_DECORATORS:
        return function
    inside = partial(_undecorated, depth=depth + 1)
    if isinstance(function, partial):
        return partial(inside(function.func), *function.args, **function.keywords)
    if ismethod(function):
        return MethodType(inside(function.__func__), function.__self__)
    if isclass(function):
        return MethodType(inside(function.__init__), function)
    if wrapped := getattr(function, "__wrapped__", None) or _only_function_in(function):
        return inside(wrapped)
    return inside(function.__call__) if ismethod(function.__call__) else function


def _only_function_in(wrapper: Any) -> Function | None:
    """Return the function that a decorator without `functools.wraps` holds, if it holds just one."""
    held = list(getattr(wrapper, "__dict__", {}).values())
    for cell in getattr(wrapper, "__closure__", None) or ():
        with suppress(ValueError):  # The variable has no value yet.
            held.append(cell.cell_contents)
    functions = [each for each in held if isfunction(each) and each is not wrapper]
    return functions[0] if len(functions) == 1 else None


def _parameters(function: Function) -> list[Parameter] | None:
    """Return the parameters that a callable declares, or None for compiled code that declares none."""
    with suppress(TypeError, ValueError):
        return list(signature(function, follow_wrapped=False).parameters.values())
    return None
