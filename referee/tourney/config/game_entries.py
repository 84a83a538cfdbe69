"""Turns the `games` of a config into entries with a value for every rule option."""

from collections.abc import Mapping, Sequence

from tourney._text import spelt_like, unknown
from tourney.config import values
from tourney.config.documents import read_python
from tourney.config.forms import GameForm
from tourney.config.model import GameEntry
from tourney.config.names import folded
from tourney.config.places import Place, Refusal, shown
from tourney.game import _registry as games
from tourney.game._engine import Option, OptionValue


def game_entry(name: str, players: int = 2, rules: Mapping[str, object] | None = None) -> GameEntry:
    """The entry for a game that a command or a program names."""
    place = read_python({"game": name, "players": players, "rules": rules})
    return _entry(GameForm.read(place), place)


def game_entries(forms: Sequence[GameForm], place: Place) -> tuple[GameEntry, ...]:
    entries: dict[str, GameEntry] = {}
    for index, form in enumerate(forms):
        entry = _entry(form, place / index)
        if folded(entry.name) in entries:
            cause = f"Two game entries are called {shown(entry.name)}. Give each its own `name`."
            raise place.error(cause, index, "name")
        entries[folded(entry.name)] = entry
    return tuple(entries.values())


def entries_called(word: str, entries: Sequence[GameEntry]) -> list[GameEntry]:
    """The entry of that name, and if it is a game's name, every entry of that game."""
    game = spelt_like(word, games.NAMES)
    return [entry for entry in entries if entry.game == game or folded(entry.name) == folded(word)]


def _entry(form: GameForm, place: Place) -> GameEntry:
    game = games.get(form.game)
    if form.players not in game.players:
        least, most = game.players[0], game.players[-1]
        sizes = f"{least} to {most}" if least < most else least
        raise place.error(f"{game.title} is for {sizes} players, not {form.players}.", "players")
    rules = {key: option.default for key, option in game.options.items()}
    for key, value in form.rules.items():
        if key not in game.options:
            raise place.error(unknown(f"{game.title} option", key, game.options), "rules", key)
        try:
            if not values.is_null(value):
                rules[key] = _option_value(value, game.options[key])
        except Refusal as refusal:
            raise place.error(str(refusal), "rules", key) from None
    return GameEntry(form.name or form.game, form.game, form.players, rules)


def _option_value(value: object, option: Option) -> OptionValue:
    if option.choices:
        return values.choice(value, "value", option.choices)
    if isinstance(option.default, bool):
        return values.boolean(value)
    numbers = value if isinstance(value, list) else values.text(value).replace(",", " ").split()
    if len(numbers) > option.max_length:
        raise Refusal(f"Expected at most {option.max_length} numbers, not {len(numbers)}.")
    return tuple(values.whole(number, option.numbers[0], option.numbers[-1]) for number in numbers)
