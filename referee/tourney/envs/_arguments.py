"""Checks what a program asks of an environment. The config's checks are for text, and lie above this."""

import operator
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tourney._errors import InputError
from tourney.game._engine import Engine, Option, OptionValue


def whole_number(value: Any) -> int | None:
    """From Python, numpy or any other library's integer. A boolean is none."""
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def one_of(choices: Collection[str], value: object, what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"There is no {what} {value!r:.100}. Choose from: {', '.join(choices)}.")
    return value


def checked_players(game: Engine, players: object) -> int:
    count = whole_number(players)
    if count is None or count not in game.players:
        sizes = " to ".join(map(str, sorted({game.players[0], game.players[-1]})))
        raise InputError(f"{game.title} is for {sizes} players, not {players!r:.100}.")
    return count


def checked_seed(seed: object) -> int:
    number = whole_number(seed)
    if number is None or number < 0:
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r:.100}.")
    return number


def checked_rules(game: Engine, rules: object) -> Any:
    """The rules message, with the default of each option that is left out or None."""
    if not isinstance(rules, Mapping):
        raise InputError(f"`rules` is a dict of options and their values, not {rules!r:.100}.")
    values = {name: option.default for name, option in game.options.items()}
    for name, value in rules.items():
        option = game.options[one_of(game.options, name, f"{game.title} option")]
        if value is not None:
            values[name] = _checked_value(name, option, value)
    return game.rules(values)


def _checked_value(name: str, option: Option, value: object) -> OptionValue:
    if option.choices:
        return one_of(option.choices, value, f"`{name}` value")
    if isinstance(option.default, bool):
        if not isinstance(value, bool):
            raise InputError(f"`{name}` is True or False, not {value!r:.100}.")
        return value
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        given = list(map(whole_number, value))
        numbers = tuple(number for number in given if number is not None and number in option.numbers)
        if len(numbers) == len(given) <= option.max_length:
            return numbers
    wanted = f"at most {option.max_length} whole numbers from {option.numbers[0]} to {option.numbers[-1]}"
    raise InputError(f"`{name}` is a list of {wanted}, not {value!r:.100}.")
