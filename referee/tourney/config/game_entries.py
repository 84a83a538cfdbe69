"""Turns the `games` of a config into entries with a value for every rule option."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tourney._errors import InputError
from tourney._text import spelt_like
from tourney._values import BadValue, quoted
from tourney.config import paths
from tourney.config.forms import HOUSE_BOTS, GameForm
from tourney.config.model import GameEntry
from tourney.config.names import folded
from tourney.config.places import Place, read_python, short_path
from tourney.game import _registry as games
from tourney.game._custom.blame import GameError
from tourney.game._engine import Engine
from tourney.game._options import table_and_rules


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
        if any(other.game == entry.game and other.game_hash != entry.game_hash for other in entries.values()):
            cause = f"Two different games are called {quoted(entry.game)}. Change the `name` in one's class."
            raise place.error(cause, index, "game")
        entries[folded(entry.name)] = entry
    return tuple(entries.values())


def entries_called(word: str, entries: Sequence[GameEntry]) -> list[GameEntry]:
    """The entry of that name, and if it is a game's name, every entry of that game."""
    game = spelt_like(word, [entry.game for entry in entries])
    return [entry for entry in entries if entry.game == game or folded(entry.name) == folded(word)]


def changed_entry(entry: GameEntry, players: int | None, rules: Mapping[str, object]) -> GameEntry:
    """The entry with another table size, if one is given, and with these rule options on top of its own."""
    game = games.of(entry)
    if players is None and game.seats_option not in rules:
        players = entry.players
    place = read_python({"game": entry.game, "players": players, "rules": {**entry.rules, **rules}})
    changed = _entry_of(game, GameForm.read(place), place)
    return replace(entry, players=changed.players, rules=changed.rules)


def house_bots(entries: Sequence[GameEntry]) -> tuple[str, ...]:
    """The names of the house bots that play any of the entries."""
    own = [name for entry in entries if entry.game_hash for name in games.of(entry).house_bots]
    has_built_in = not entries or not all(entry.game_hash for entry in entries)
    return tuple(dict.fromkeys([*(HOUSE_BOTS if has_built_in else ()), *own]))


def _entry(form: GameForm, place: Place) -> GameEntry:
    try:
        game = games.named(_file(form.game, place) if games.is_file_name(form.game) else form.game)
    except InputError as error:
        raise place.error(f"{error}{_file_meant(form.game, place)}", "game") from None
    return _entry_of(game, form, place)


def _file_meant(name: str, place: Place) -> str:
    """A sentence, after a space, for a custom game that was called by its name and not by its file."""
    for file in (f"{name}.py", f"{name.replace('-', '_')}.py"):
        if paths.exists(paths.located(file, place.folder)):
            return f" For a game of your own, give its file: {file}"
    return ""


def _file(written: str, place: Place) -> str:
    if not paths.exists(path := paths.located(written, place.folder)):
        raise InputError(f"There is no game file {short_path(path)}.{paths.nearest_file(path)}")
    return str(path)


def _entry_of(game: Engine, form: GameForm, place: Place) -> GameEntry:
    try:
        players, rules = table_and_rules(game, form.players, form.rules)
        if game.game_hash:
            # A custom game refuses rules only by failing to start, which is better found here than in play.
            game.start(game.rules(rules), players)
    except BadValue as error:
        raise place.error(str(error), *error.steps) from None
    except InputError as error:
        raise place.error(str(error), "rules") from None
    except GameError as error:
        raise place.error(f"{game.title} does not start. {error.problem}", "game") from None
    resolved: dict[str, Any] = {"name": form.name or game.name, "players": players, "rules": rules}
    resolved |= {"game": game.name, "game_hash": game.game_hash}
    return GameEntry(**form.given_for(GameEntry) | resolved)
