"""Plays OpenSpiel's games, by making a `Game` of each."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any, Self

from tourney._errors import InputError
from tourney._text import did_you_mean
from tourney.engine.base import Engine, OptionValue
from tourney.engine.custom.engine import MAX_PLAYERS, CustomEngine
from tourney.engine.custom.messages import dumps
from tourney.engine.custom.openspiel_secrets import CHECKED, masked
from tourney.game import CHANCE, OVER, Game

PREFIX = "openspiel:"
_PERFECT_INFORMATION = "PERFECT_INFORMATION"
_SEAT_PARAMETERS = ("players", "numPlayers", "num_players")
# Some games work these parameters out from the size of the board, whatever default they declare.
_DERIVED = ("fen", "max_game_length", "num_cols", "num_rows", "wall_count")
# The range of these games' returns misleads.
_HAS_AMOUNTS = {"skat": True, "maedn": False}
# OpenSpiel has no flag for teams.
_GAMES_WITH_PARTNERS = {
    "bridge",
    "dou_dizhu",
    "euchre",
    "skat",
    "social_deduction",
    "spades",
    "tiny_bridge_4p",
}


class _Position(Game):
    """A position with hidden information. A seat gets only OpenSpiel's strings for it, and no events."""

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        game = _game_for(self.name, dumps(options), players)
        self.kind, self.max_moves = game.get_type(), game.max_game_length()
        self.state = game.new_initial_state()
        self.least_points, self.most_points = game.min_utility(), game.max_utility()
        self.rate = "points" if _returns_are_amounts(game) else "wins"

    def __deepcopy__(self, memo: object) -> Self:
        twin = copy(self)
        twin.state = self.state.clone()
        return twin

    def to_move(self) -> int:
        state = self.state
        return OVER if state.is_terminal() else CHANCE if state.is_chance_node() else state.current_player()

    def legal_moves(self) -> list[dict[str, Any]]:
        state, seat = self.state, self.state.current_player()
        return [
            {"action": each, "name": state.action_to_string(seat, each)} for each in state.legal_actions()
        ]

    def outcomes(self) -> Any:
        """Return the outcomes as bare numbers, since naming thousands for one draw would take long."""
        return self.state.chance_outcomes()

    def play(self, step: Any) -> None:
        self.state.apply_action(_number(step))

    def describe(self, step: Any) -> str:
        return " ".join(self.state.action_to_string(self.state.current_player(), _number(step)).split())

    def view(self, seat: int) -> dict[str, Any]:
        view = {}
        if self.kind.provides_observation_string:
            view["observation"] = self.state.observation_string(seat)
        if self.kind.provides_information_state_string:
            view["information_state"] = self.state.information_state_string(seat)
        return {key: masked(self.kind.short_name, text, self.state, seat) for key, text in view.items()}

    def scores(self) -> Any:
        return self.state.returns()


class _OpenPosition(_Position):
    """A position with perfect information. A seat sees every step, and its view rebuilds the position."""

    @property
    def is_open(self) -> bool:
        """Whether nothing is hidden. Parameters can hide information in a game registered as open."""
        return bool(self.kind.information.name == _PERFECT_INFORMATION)

    def view(self, seat: int) -> dict[str, Any]:
        return super().view(seat) | ({"history": self.state.history()} if self.is_open else {})

    def seen(self, step: Any, seat: int) -> Any:
        return step if self.is_open else None

    def sample(self, view: dict[str, Any], random: Random) -> Self:
        if not self.is_open:
            raise InputError(f"With these rules {self.name} hides information, so it has no forward model.")
        for action in view["history"]:
            self.play(action)
        return self


def _returns_are_amounts(game: Any) -> bool:
    """Tell whether a game's returns are amounts, and say more than who won.

    Returns that say only who won give a winner 1, or else 1 from each other seat.
    """
    if (name := game.get_type().short_name) in _HAS_AMOUNTS:
        return _HAS_AMOUNTS[name]
    return (game.min_utility(), game.max_utility()) not in ((0, 1), (-1, 1), (-1, game.num_players() - 1))


def _number(step: Any) -> int:
    return int(step["action"] if isinstance(step, dict) else step)


def _pyspiel() -> Any:
    try:
        return import_module("pyspiel")
    except ImportError:
        raise InputError(
            "OpenSpiel's games need the extra `openspiel`: pip install 'tourney-referee[openspiel]'."
        ) from None


def _kinds() -> dict[str, Any]:
    return {PREFIX + kind.short_name: kind for kind in _pyspiel().registered_games()}


def playable() -> list[str]:
    """Return the names of the games that tourney plays."""
    return sorted(
        name for name, kind in _kinds().items() if _is_safe(kind) and not _refusal(kind, kind.max_num_players)
    )


class OpenSpielEngine(CustomEngine):
    """Plays one of OpenSpiel's games. The game's parameters are its rule options."""

    options_combine = False
    is_known_to_repeat = True

    def __init__(self, name: str) -> None:
        kind = _kind_called(name)
        _require_playable(name, kind, kind.max_num_players)
        parameters = kind.parameter_specification
        sizes = range(max(2, kind.min_num_players), min(kind.max_num_players, MAX_PLAYERS) + 1)
        base = (
            _OpenPosition
            if kind.information.name == _PERFECT_INFORMATION and not _is_simultaneous(kind)
            else _Position
        )
        attributes = {"name": name, "players": sizes, "options": dict(sorted(parameters.items()))}
        super().__init__(type(kind.short_name, (base,), attributes), f"open-spiel=={_pyspiel().__version__}")
        self.seats_option = next((each for each in _SEAT_PARAMETERS if each in parameters), "")
        if kind.short_name in _GAMES_WITH_PARTNERS:
            self.warning = (
                f"{name} is played by partners. "
                "Each seat is rated by itself, so partners tie with each other."
            )
        if not _is_safe(kind):
            self.refusal = (
                f"tourney cannot play {name}: it has hidden information, "
                "and nobody has checked that its views keep that hidden."
            )

    def complete_rules(self, given: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
        """Ask the game for the values in force. It may work out one that is left out from the others."""
        in_force = {**given, **_parameters(self.name, json.dumps(given, sort_keys=True))}
        return {name: in_force.get(name, option.default) for name, option in self.options.items()}

    def changed_rules(self, rules: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
        needed = super().changed_rules(rules) | {name: rules[name] for name in _DERIVED if name in rules}
        with suppress(InputError):
            for name in _DERIVED:
                fewer = {other: value for other, value in needed.items() if other != name}
                if name in needed and self.complete_rules(fewer) == rules:
                    needed = fewer
        return needed


def rules_without_dropped_defaults(name: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the rules that were in force in a run of format 1 or 2, or a league or tuning of format 1.

    Those folders store a value for every parameter, but one that equals the declared default was left out.
    """
    game = OpenSpielEngine(name)
    return game.complete_rules(Engine.changed_rules(game, stored))


def _kind_called(name: str) -> Any:
    kinds = _kinds()
    if name not in kinds:
        fix = did_you_mean(name, kinds) or " `tourney game list` names its games."
        if "(" in name:
            fix = " Give its parameters under `rules`, or with --rule."
        raise InputError(f"OpenSpiel has no game {name.removeprefix(PREFIX)!r}.{fix}")
    return kinds[name]


@lru_cache(maxsize=256)
def _parameters(name: str, given: str) -> dict[str, Any]:
    """Load a game with some parameters, given as JSON, and return all that it reads."""
    with _without_stderr():
        parameters: dict[str, Any] = _load(name, given).get_parameters()
    return parameters


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Drop what OpenSpiel's C++ code prints. It repeats its errors and warnings each time it loads a game."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _load(name: str, parameters: str) -> Any:
    try:
        game = _pyspiel().load_game(name.removeprefix(PREFIX), json.loads(parameters))
        game.new_initial_state()  # Some games read their parameters only here.
    except (RuntimeError, TypeError, LookupError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot start {name} with these rules: {error!s:.500}") from None
    return game


@lru_cache(maxsize=32)
def _game_for(name: str, parameters: str, players: int) -> Any:
    game = _load(name, parameters)
    _require_playable(name, game.get_type(), game.num_players())
    if game.num_players() != players:
        raise InputError(f"With these rules {name} is for {game.num_players()} players, not {players}.")
    # The wrapper asks one seat after another, and applies their moves together once all have chosen.
    return _pyspiel().convert_to_turn_based(game) if _is_simultaneous(game.get_type()) else game


def _is_simultaneous(kind: Any) -> bool:
    return bool(kind.dynamics.name == "SIMULTANEOUS")


def _is_safe(kind: Any) -> bool:
    return kind.information.name in (_PERFECT_INFORMATION, "ONE_SHOT") or kind.short_name in CHECKED


def _require_playable(name: str, kind: Any, players: int) -> None:
    if reason := _refusal(kind, players):
        raise InputError(f"tourney cannot play {name}: {reason}.")


def _refusal(kind: Any, players: int) -> str:
    if players < 2:
        return "it is for one player, who has nobody to beat"
    if kind.utility.name == "IDENTICAL":
        return "it is cooperative, so every match would be a tie"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it samples its own chance, so a match could be neither dealt from a seed nor replayed"
    return "it is played by a crowd, and not by seats" if kind.dynamics.name == "MEAN_FIELD" else ""
