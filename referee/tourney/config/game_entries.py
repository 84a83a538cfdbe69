"""Turns the `games` of a config into entries with a value for every rule option."""

from collections.abc import Mapping, Sequence
from typing import Any

from tourney import _values
from tourney._text import spelt_like
from tourney._values import BadValue, quoted
from tourney.config.forms import GameForm
from tourney.config.model import GameEntry
from tourney.config.names import folded
from tourney.config.places import Place, read_python
from tourney.game import _registry as games
from tourney.game._options import check_players, rule_values


def game_entry(name: str, players: int | None = None, rules: Mapping[str, object] | None = None) -> GameEntry:
    """The entry for a game that a command or a program names."""
    place = read_python({"game": name, "players": players, "rules": rules})
    return _entry(GameForm.read(place), place)


def game_entries(forms: Sequence[GameForm], place: Place) -> tuple[GameEntry, ...]:
    entries: dict[str, GameEntry] = {}
    for index, form in enumerate(forms):
        entry = _entry(form, place / index)
        if folded(entry.name) in entries:
            cause = f"Two game entries are called {quoted(entry.name)}. Give each its own `name`."
            raise place.error(cause, index, "name")
        entries[folded(entry.name)] = entry
    return tuple(entries.values())


def entries_called(word: str, entries: Sequence[GameEntry]) -> list[GameEntry]:
    """The entry of that name, and if it is a game's name, every entry of that game."""
    game = spelt_like(word, games.NAMES)
    return [entry for entry in entries if entry.game == game or folded(entry.name) == folded(word)]


def _entry(form: GameForm, place: Place) -> GameEntry:
    game = games.get(form.game)
    players = game.players[0] if form.players is None else form.players
    try:
        with _values.inside("players"):
            check_players(game, players)
        with _values.inside("rules"):
            rules = rule_values(game, form.rules)
    except BadValue as error:
        raise place.error(str(error), *error.steps) from None
    resolved: dict[str, Any] = {"name": form.name or form.game, "players": players, "rules": rules}
    return GameEntry(**form.given_for(GameEntry) | resolved)
