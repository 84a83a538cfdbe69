"""OpenSpiel's games, each as a `Game`."""

import json
from copy import copy
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from random import Random
from typing import Any, Self

from tourney._errors import InputError
from tourney._text import did_you_mean
from tourney.game import CHANCE, OVER, Game
from tourney.game._custom.engine import MAX_PLAYERS, CustomEngine, engine_of
from tourney.game._custom.messages import dumps

PREFIX = "openspiel:"
_PERFECT = "PERFECT_INFORMATION"
_SEAT_PARAMETERS = ("players", "numPlayers", "num_players")
# OpenSpiel has no flag for teams.
_PARTNERS = {"bridge", "dou_dizhu", "euchre", "skat", "social_deduction", "spades", "tiny_bridge_4p"}


class _Position(Game):
    """With hidden information, a seat gets only the strings that OpenSpiel makes for it, and no events."""

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        game = _load(self.name, dumps(options), players)
        self.kind, self.max_moves = game.get_type(), game.max_game_length()
        self.state = game.new_initial_state()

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
        """Only numbers, since naming thousands of outcomes for one draw would take long."""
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
        return view

    def scores(self) -> Any:
        return self.state.returns()


class _OpenPosition(_Position):
    """With perfect information, a seat also sees every step, and can rebuild the position from its view."""

    @property
    def is_open(self) -> bool:
        """Parameters can make a game that is registered as open one of hidden information."""
        return bool(self.kind.information.name == _PERFECT)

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
    return sorted(name for name, kind in _kinds().items() if not _refusal(kind, kind.max_num_players))


def engine(name: str) -> CustomEngine:
    kinds = _kinds()
    if name not in kinds:
        fix = did_you_mean(name, kinds) or " `tourney game list` names its games."
        if "(" in name:
            fix = " Give its parameters under `rules`, or with --rule."
        raise InputError(f"OpenSpiel has no game {name.removeprefix(PREFIX)!r}.{fix}")
    kind = kinds[name]
    _require_playable(name, kind, kind.max_num_players)
    parameters = kind.parameter_specification
    seats = next((each for each in _SEAT_PARAMETERS if each in parameters), "")
    sizes = range(max(2, kind.min_num_players), min(kind.max_num_players, MAX_PLAYERS) + 1)
    base = _OpenPosition if kind.information.name == _PERFECT else _Position
    attributes = {"name": name, "players": sizes, "options": dict(sorted(parameters.items()))}
    warning = f"{name} is played by partners. Each seat is rated by itself, so partners tie with each other."
    return replace(
        engine_of(type(kind.short_name, (base,), attributes), f"open-spiel=={_pyspiel().__version__}"),
        seats_option=seats,
        warning=warning if kind.short_name in _PARTNERS else "",
    )


@lru_cache(maxsize=32)
def _load(name: str, options: str, players: int) -> Any:
    pyspiel, defaults = _pyspiel(), _kinds()[name].parameter_specification
    # Some games work out a parameter that is left out from the others.
    changed = {key: value for key, value in json.loads(options).items() if value != defaults[key]}
    try:
        game = pyspiel.load_game(name.removeprefix(PREFIX), changed)
    except (RuntimeError, TypeError, LookupError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot start {name} with these rules: {error!s:.500}") from None
    _require_playable(name, game.get_type(), game.num_players())
    if game.num_players() != players:
        raise InputError(f"With these rules {name} is for {game.num_players()} players, not {players}.")
    return game


def _require_playable(name: str, kind: Any, players: int) -> None:
    if reason := _refusal(kind, players):
        raise InputError(f"tourney cannot play {name}: {reason}.")


def _refusal(kind: Any, players: int) -> str:
    if kind.dynamics.name == "SIMULTANEOUS":
        return "its moves are simultaneous, and tourney's seats move one at a time"
    if players < 2:
        return "it is for one player, who has nobody to beat"
    if kind.utility.name == "IDENTICAL":
        return "it is cooperative, so every match would be a tie"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it samples its own chance, so a match could be neither dealt from a seed nor replayed"
    return "" if kind.dynamics.name == "SEQUENTIAL" else "its seats do not move one at a time"
