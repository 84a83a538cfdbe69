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
from tourney.engine import registry as games
from tourney.engine.base import Engine, GameError, State
from tourney.engine.options import table_and_rules
from tourney.model import PointRange, RatedBy


def game_entry(name: str, players: int | None = None, rules: Mapping[str, object] | None = None) -> GameEntry:
    """Return the entry for a game that a command or a program names."""
    place = read_python({"game": name, "players": players, "rules": rules})
    return _entry(GameForm.read(place), place)


def game_entries(forms: Sequence[GameForm], place: Place) -> tuple[GameEntry, ...]:
    """Return the entries of a config. `intake` gives them their starts."""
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
    """Return the entry of that name. For a game's name, return every entry of that game."""
    game = spelt_like(word, [entry.game for entry in entries])
    return [entry for entry in entries if entry.game == game or folded(entry.name) == folded(word)]


def changed_entry(entry: GameEntry, players: int | None, rules: Mapping[str, object]) -> GameEntry:
    """Return the entry with these rule options on top of its own, and with the table size if it is given."""
    game = games.of(entry)
    if players is None and game.seats_option not in rules:
        players = entry.players
    rules = {**game.changed_rules(entry.rules), **rules}
    place = read_python({"game": entry.game, "players": players, "rules": rules, "rate": chosen_rate(entry)})
    changed = _entry_of(game, GameForm.read(place), place)
    return replace(entry, players=changed.players, rules=changed.rules, points=changed.points)


def chosen_rate(entry: GameEntry) -> RatedBy | None:
    """Return how an entry is rated, or None if that is its game's default."""
    game = games.of(entry)
    return (
        None
        if entry.rate == game.rated_by(game.start(game.rules(entry.rules), entry.players))
        else entry.rate
    )


def house_bots(entries: Sequence[GameEntry]) -> tuple[str, ...]:
    """Return the names of the house bots that play any of the entries."""
    return (
        tuple(dict.fromkeys(name for entry in entries for name in games.of(entry).house_bots)) or HOUSE_BOTS
    )


def _entry(form: GameForm, place: Place) -> GameEntry:
    try:
        game = games.named(_file(form.game, place) if games.is_file_name(form.game) else form.game)
    except InputError as error:
        raise place.error(f"{error}{_file_meant(form.game, place)}", "game") from None
    return _entry_of(game, form, place)


def _file_meant(name: str, place: Place) -> str:
    """Return a hint, after a space, if a custom game was called by its name and not by its file."""
    for file in (f"{name}.py", f"{name.replace('-', '_')}.py"):
        if paths.exists(paths.located(file, place.folder)):
            return f" For a game of your own, give its file: {file}"
    return ""


def _file(written: str, place: Place) -> str:
    if not paths.exists(path := paths.located(written, place.folder)):
        raise InputError(f"There is no game file {short_path(path)}.{paths.nearest_file(path)}")
    return str(path)


def _point_range(game: Engine, initial: State) -> PointRange:
    if points := game.point_range(initial):
        return points
    fix = "Give its class `least_points` and `most_points`, or write `rate: wins`"
    raise BadValue(f"{game.title} does not say how many points a seat can get. {fix}.", "rate")


def _entry_of(game: Engine, form: GameForm, place: Place) -> GameEntry:
    if game.refusal:
        raise place.error(game.refusal, "game")
    try:
        players, rules = table_and_rules(game, form.players, form.rules)
        # A game may refuse rules by failing to start, which is better found here than in play.
        initial = game.start(game.rules(rules), players)
        points = _point_range(game, initial) if (form.rate or game.rated_by(initial)) == "points" else None
    except BadValue as error:
        raise place.error(str(error), *error.steps) from None
    except InputError as error:
        raise place.error(str(error), "rules") from None
    except GameError as error:
        raise place.error(f"{game.title} does not start. {error.problem}", "game") from None
    resolved: dict[str, Any] = {"name": form.name or game.name, "players": players, "rules": rules}
    resolved |= {"game": game.name, "game_hash": game.game_hash, "start": None, "points": points}
    return GameEntry(**form.given_for(GameEntry) | resolved)


def game_keys(entry: GameEntry, file: str | None) -> Any:
    """Return an entry as a config writes it, without its start. `file` is the path of a custom game."""
    game = games.of(entry)
    rules = game.changed_rules(entry.rules)
    keys: dict[str, Any] = {
        "game": file or entry.game,
        "name": entry.name if entry.name != entry.game else None,
        "players": entry.players if entry.players != game.players[0] else None,
        "rules": rules,
        "rate": chosen_rate(entry),
    }
    keys = {key: value for key, value in keys.items() if value}
    keys |= {"weight": entry.weight} if entry.weight != 1 else {}
    return keys if len(keys) > 1 else keys["game"]
