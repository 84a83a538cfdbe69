"""Checks what a program asks of an environment."""

import operator
from collections.abc import Collection, Mapping
from typing import Any

from tourney._errors import InputError
from tourney._values import BadValue, from_python
from tourney.engine.base import Engine
from tourney.engine.options import check_players, rule_values


def whole_number(value: Any) -> int | None:
    """Convert an integer of Python, numpy or any other library to an int.

    Return None for anything else, booleans included.
    """
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def one_of(choices: Collection[str], value: object, what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"There is no {what} {value!r:.100}. Choose from: {', '.join(choices)}.")
    return value


def checked_players(game: Engine, players: object) -> int:
    count: Any = whole_number(players)
    try:
        check_players(game, players if count is None else count)
    except BadValue as error:
        raise InputError(str(error)) from None
    return int(count)


def checked_seat(seat: object, players: int) -> int:
    number = whole_number(seat)
    if number is None or not 0 <= number < players:
        raise InputError(f"A seat is a whole number from 0 to {players - 1}, not {seat!r:.100}.")
    return number


def checked_seed(seed: object) -> int:
    number = whole_number(seed)
    if number is None or number < 0:
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r:.100}.")
    return number


def checked_rules(game: Engine, rules: object) -> Any:
    """Return the rules message, with the default of each option that is left out or None."""
    if not isinstance(rules, Mapping):
        raise InputError(f"`rules` is a dict of options and their values, not {rules!r:.100}.")
    try:
        return game.rules(rule_values(game, from_python(rules)))
    except BadValue as error:
        raise InputError(f"{'.'.join(map(str, ('rules', *error.steps[:1])))}: {error}") from None
