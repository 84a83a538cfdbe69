"""Calls the author's code with the match, or without it, as its signature asks."""

import re
from collections.abc import Callable
from inspect import Parameter, Signature, isfunction, ismethod, signature
from typing import Any

Function = Callable[..., Any]

_NAMES_A_MATCH = re.compile(r"(?<![a-z])match|Match")
_WRONG_COUNT = re.compile(
    r"takes .*arguments?|missing \d+ required|expected .*arguments?|multiple values for|but was called with"
)
_MAX_DECORATORS = 8


def with_optional_match(function: Function, before: int) -> Function:
    """Adapt `function` so that it can always be called with `before` arguments and then the match."""

    def without_match(*arguments: Any) -> Any:
        return function(*arguments[:-1])

    parameter = _match_parameter(function, before)
    if parameter is None:
        likely, other = without_match, function
    elif isinstance(parameter, str):
        return lambda *arguments: function(*arguments[:-1], **{parameter: arguments[-1]})
    else:
        likely, other = function, without_match
    return _whichever_fits(likely, other) if _hides_its_signature(function) else likely


def _match_parameter(function: Function, before: int) -> int | str | None:
    """Return the position or the keyword at which the function takes the match, if it does."""
    form = _signature(function)
    if form is None:
        return before
    parameters = list(form.parameters.values())
    if any(each.kind is each.VAR_POSITIONAL for each in parameters[: before + 1]):
        return None if _wraps_own_option(function, before) else before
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
    """A parameter that is out of the usual place must leave no doubt."""
    named = parameter.name in ("match", "matches") or re.search(r"\bMatch\b", str(parameter.annotation))
    return bool(named) and _is_for_the_match(parameter)


def _wraps_own_option(wrapper: Any, before: int) -> bool:
    """Whether a decorator without `functools.wraps` would hand the match to an option such as `depth=2`."""
    if ismethod(wrapper):
        wrapper, before = wrapper.__func__, before + 1
    for _ in range(_MAX_DECORATORS):
        held = closure_values(wrapper) if isfunction(wrapper) else getattr(wrapper, "__dict__", {}).values()
        inner = [each for each in held if isfunction(each) and each is not wrapper]
        if len(inner) != 1:
            break
        wrapper = inner[0]
        if not _hides_its_signature(wrapper):
            takes_more = len(signature(wrapper).parameters) > before
            return takes_more and _match_parameter(wrapper, before) != before
    return False


def closure_values(function: Any) -> list[Any]:
    """Return what the function holds of the functions that it was defined in."""
    values = []
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            continue
    return values


def _signature(function: Function, *, follow_wrapped: bool = True) -> Signature | None:
    try:
        return signature(function, follow_wrapped=follow_wrapped)
    except (TypeError, ValueError):  # Compiled functions may have none.
        return None


def _hides_its_signature(function: Function) -> bool:
    form = _signature(function, follow_wrapped=False)
    if form is None or hasattr(function, "__wrapped__"):
        return True
    return any(each.kind is each.VAR_POSITIONAL for each in form.parameters.values())


def _whichever_fits(likely: Function, other: Function) -> Function:
    """Find out by trying which of two ways to call a function has the right number of arguments."""
    known: Function | None = None

    def call(*arguments: Any) -> Any:
        nonlocal known
        if known:
            return known(*arguments)
        complaints = []
        for way in (likely, other):
            try:
                result = way(*arguments)
            except TypeError as error:
                if not _WRONG_COUNT.search(str(error)):
                    raise
                complaints.append(error)
            else:
                known = way
                return result
        # The error from further in is the bot's own, and the other came only of our trying.
        raise max(complaints, key=_depth)

    return call


def _depth(error: Exception) -> int:
    depth, frames = 0, error.__traceback__
    while frames:
        depth += frames.tb_frame.f_globals is not globals()
        frames = frames.tb_next
    return depth
