"""Checks the table size and the rule options that a config, a command or a program asks of a game."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from tourney import _values
from tourney._text import unknown
from tourney._values import BadValue, Unquoted, quoted
from tourney.engine.base import Engine, Option

_LARGEST = 2**63 - 1
_MOST_COMBINATIONS = 16


def table_and_rules(
    game: Engine, players: int | None, given: Mapping[str, object]
) -> tuple[int, dict[str, Any]]:
    """Return the table size and every option's value. By default the table is the game's smallest."""
    with _values.inside("rules"):
        rules = _given_values(game, given)
    seats = game.seats_option
    usual: Any = rules.get(seats, game.options[seats].default) if seats else game.players[0]
    size: int = usual if players is None else players
    with _values.inside("players"):
        check_players(game, size)
    return size, game.complete_rules(rules | ({seats: size} if seats else {}))


def check_players(game: Engine, players: object) -> None:
    """Raise BadValue unless the game is for that many players."""
    if type(players) is not int or players not in game.players:
        raise BadValue(f"{game.title} is for {table_sizes(game)} players, not {players!r:.100}.")


def table_sizes(game: Engine) -> str:
    """Put the game's table sizes into words, such as "2" or "2 to 7"."""
    return " to ".join(map(str, sorted({game.players[0], game.players[-1]})))


def variants(
    game: Engine, players: int | None = None, fixed: Mapping[str, Any] | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield table sizes with combinations of the options that are not fixed. The sizes take turns."""
    fixed, sizes = fixed or {}, [players] if players else game.players
    values = [[fixed[name]] if name in fixed else _values_of(option) for name, option in game.options.items()]
    combinations = list(product(*values) if prod(map(len, values)) <= _MOST_COMBINATIONS else _singly(values))
    for number in range(max(len(combinations), len(sizes))):
        options = dict(zip(game.options, combinations[number % len(combinations)], strict=True))
        yield sizes[number % len(sizes)], options


def _singly(values: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """Yield option values that vary one option at a time.

    First comes the first value of every option, and then each other value with the first of the rest.
    """
    firsts = tuple(own[0] for own in values)
    yield firsts
    for place, own in enumerate(values):
        for value in own[1:]:
            yield (*firsts[:place], value, *firsts[place + 1 :])


def _values_of(option: Option) -> Sequence[Any]:
    """Return the values to try: all choices, or a list's default, its shortest and its longest value."""
    if option.numbers:
        return option.default, (), (option.numbers[0], option.numbers[-1]) * (option.max_length // 2)
    if isinstance(option.default, bool):
        return option.default, not option.default
    return option.choices or [option.default]


def rule_values(game: Engine, given: Mapping[str, object]) -> dict[str, Any]:
    """Return a value for every option of the game: the given one, or else the default. Lists become tuples.

    `given` is a document as `tourney._values` reads them. A wrong name or value raises BadValue.
    """
    return game.complete_rules(_given_values(game, given))


def _given_values(game: Engine, given: Mapping[str, object]) -> dict[str, Any]:
    rules = {}
    for name, value in given.items():
        with _values.inside(name):
            if name not in game.options:
                raise BadValue(unknown(f"{game.title} option", name, game.options))
            if not _values.is_null(value):
                rules[name] = frozen(_option_value(value, game.options[name]))
    return rules


def frozen(value: Any) -> Any:
    """Return the value with its lists as tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def _option_value(value: object, option: Option) -> Any:
    if option.choices:
        return _values.choice(value, "value", option.choices)
    if not option.numbers:
        return _typed_like(option.default, value)
    numbers = _items(value)
    if len(numbers) > option.max_length:
        raise BadValue(f"Expected at most {option.max_length} numbers, not {len(numbers)}.")
    return [_values.whole_number(number, option.numbers[0], option.numbers[-1]) for number in numbers]


def _typed_like(default: object, value: object) -> Any:
    """Read the value as the type of the default. Where that has no one type, any JSON value will do."""
    match default:
        case bool():
            return _values.boolean(value)
        case int():
            try:
                return _values.whole_number(value, -_LARGEST, _LARGEST)
            except BadValue:
                raise BadValue(f"Expected a whole number, not {quoted(value)}.") from None
        case float():
            number = _values.json_value(Unquoted(value.strip())) if isinstance(value, str) else None
            if isinstance(number, bool) or not isinstance(number, int | float) or abs(number) > 1e308:
                raise BadValue(f"Expected a number, not {quoted(value)}.")
            return float(number)
        case str():
            return _values.text(value)
        case list() | tuple():
            example = default[0] if len(set(map(type, default))) == 1 else None
            return [_typed_like(example, item) for item in _items(value)]
    return _values.json_value(value)


def _items(value: object) -> list[Any]:
    """Return the items of a list, or of text in which commas or spaces part them."""
    if isinstance(value, list):
        return value
    return list(map(Unquoted, _values.text(value).replace(",", " ").split()))
