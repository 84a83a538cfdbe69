"""Defines the engine of a `Game` class, which comes from a file, a plug-in or OpenSpiel."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from inspect import cleandoc
from random import Random
from typing import Any

from tourney._errors import InputError
from tourney._text import printable
from tourney.engine.base import Engine, GameError, Option, OptionValue
from tourney.engine.custom import messages, text
from tourney.engine.custom.blame import shown, wrong
from tourney.engine.custom.judge import CustomJudge
from tourney.engine.custom.messages import CustomEvent, CustomView, dumps
from tourney.engine.custom.state import CustomState, is_number
from tourney.engine.options import frozen
from tourney.engine.state import Judge, State
from tourney.engine.vectors import Vectors
from tourney.game import Game
from tourney.model import RATED_BY, PointRange, RatedBy

MAX_PLAYERS = 100
_WIDEST_RANGE = 1e100  # Its square must be finite too.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")
_NAME_RULE = "at most 50 small letters, digits, - and _"


class CustomEngine(Engine):
    """Plays a `Game` class. Its messages are JSON."""

    score_unit = ("point", "points")
    field = "custom"
    view_type = CustomView
    event_type = CustomEvent

    def __init__(self, game: type[Game], game_hash: str, source: bytes | None = None) -> None:
        self._game = game
        self.name = self.title = game.name
        self.game_hash = game_hash
        self.source = source
        self.about = cleandoc(game.__doc__ or "")
        self.players = _sizes(game)
        self.options = {name: Option(frozen(default), "") for name, default in game.options.items()}
        self.bots = game.bots
        self.house_bots = ("random", *game.bots)
        self.has_judge = hasattr(game, "win_chances")
        self.has_sample = hasattr(game, "sample")
        self.has_picture = hasattr(game, "draw")

    def rules(self, options: Mapping[str, OptionValue]) -> str:
        return dumps(dict(options))

    def start(self, rules: str, players: int) -> CustomState:
        return CustomState(self._game, players, rules)

    def rated_by(self, state: CustomState) -> RatedBy:
        # Checked here and not on loading, since a stored run's game may have a `rate` with another meaning.
        rate = state.position.rate
        if isinstance(rate, str) and rate not in RATED_BY:
            raise InputError(
                f'the `rate` of {self._game.__name__} must be "wins" or "points", not {shown(rate)}.'
            )
        return "points" if rate == "points" else "wins"

    def point_range(self, state: CustomState) -> PointRange | None:
        least: Any = state.position.least_points
        most: Any = state.position.most_points
        if least is None and most is None:
            return None
        if not (is_number(least) and is_number(most) and 0 < most - least < _WIDEST_RANGE):
            ends = f"`least_points` {shown(least)} and `most_points` {shown(most)}"
            raise self.bug(
                "__init__", f"leaves {ends}, which must be finite numbers, the least below the most"
            )
        return PointRange(float(least), float(most))

    def sample(self, view: CustomView, random: Random) -> State:
        if not self.has_sample:
            return super().sample(view, random)
        rules = self.rules(view.rules)
        position = self.start(rules, view.players).call("sample", deepcopy(view.state), random)
        if not isinstance(position, Game):
            raise self.bug("sample", f"must give a position, not {shown(position)}")
        return CustomState(self._game, view.players, rules, position)

    def bug(self, method: str, problem: str) -> GameError:
        return wrong(self._game, method, problem)

    def encode_view(self, state: CustomState, seat: int) -> bytes:
        return state.encode_view(seat)

    def encode_event(self, event: bytes) -> bytes:
        return event

    def hide(self, encoded: bytes, seat: int) -> bytes:
        return messages.hide(encoded, seat)

    def as_seen(self, events: Iterable[CustomEvent], seat: int) -> list[CustomEvent]:
        """Return events as a seat saw them.

        Its own moves are added, since it knows them even where the game tells it of no events.
        """
        known: list[CustomEvent] = []
        for event in events:
            own = [CustomEvent(seat, event.step)] if event.seat == seat else []
            known += super().as_seen([event], seat) or own
        return known

    def step_of(self, event: CustomEvent) -> str:
        return dumps(event.step)

    def find_step(self, event: Any, choices: Sequence[str]) -> int | None:
        return messages.find_move(event.get("step"), list(map(json.loads, choices)))

    def view(self, state: CustomState, seat: int) -> CustomView:
        return self._decoded_view(state.encode_view(seat), seat, state.rules, state.players)

    def view_in(self, observation: Any, seat: int, rules: str, players: int) -> CustomView:
        return self._decoded_view(observation.custom, seat, rules, players)

    def _decoded_view(self, encoded: bytes | str, seat: int, rules: str, players: int) -> CustomView:
        view = json.loads(encoded)
        return CustomView(view["state"], view["legal_moves"], seat, players, self.name, json.loads(rules))

    def event_in(self, wrapper: Any) -> CustomEvent:
        return CustomEvent.FromString(wrapper.custom)

    def json_text(self, message: Any) -> str:
        match message:
            case CustomView():
                return json.dumps({"state": message.state, "legal_moves": message.legal_moves})
            case CustomEvent():
                return json.dumps({"seat": message.seat, "step": message.step})
        return json.dumps(message)

    def describe_events(
        self, events: Sequence[CustomEvent], names: Sequence[str], you: int | None = None
    ) -> str:
        return text.describe_events(events, names, you)

    def describe_move(self, move: Any, seat: int) -> str:
        return text.plain(move)

    def describe_moves(self, state: CustomState) -> list[str]:
        return [_in_words(state, move) for move in state.choices().values]

    def describe_legal_move(self, state: CustomState, view: CustomView, index: int) -> str:
        return _in_words(state, state.choices().values[index])

    def words_for_the_mover(self, state: CustomState) -> list[str]:
        # The game's own words for a move could tell of a step that the seat has not seen.
        return self.describe_moves(state) if state.is_public else []

    def describe_view(self, view: CustomView, names: Sequence[str]) -> str:
        return text.describe_view(view, names)

    def board(self, encoded_view: bytes, rules: str, players: int) -> dict[str, Any]:
        view = CustomView.FromString(encoded_view)
        picture = self.picture(view, rules, players)
        return {"custom": ({"picture": picture} if picture else {}) | {"state": view.state}}

    def picture(self, view: CustomView, rules: str, players: int) -> str | None:
        if not self.has_picture or view.state is None:
            return None
        picture = self.start(rules, players).call("draw", deepcopy(view.state))
        if not isinstance(picture, str) or "<svg" not in picture:
            raise self.bug("draw", f"must give an SVG picture as text, not {shown(picture)}")
        return picture

    def load_judge(self) -> Judge:
        return CustomJudge(self) if self.has_judge else super().load_judge()

    def vectors(self) -> Vectors:
        return _CustomVectors()


class _CustomVectors(Vectors):
    """Shows a position as every seat's view, and as those of its attributes that are JSON."""

    def position(self, state: CustomState) -> dict[str, Any]:
        fields = {}
        for name, value in vars(state.position).items():
            with suppress(TypeError, ValueError):
                fields[name] = json.loads(dumps(value))
        views = [json.loads(state.encode_view(seat))["state"] for seat in range(state.players)]
        return {"fields": fields, "views": views}

    def event(self, message: CustomEvent) -> Any:
        return message.step


def check_class(game: type[Game], place: str) -> None:
    """Raise InputError unless the class's attributes have the right types. `place` names its source."""

    def require(holds: object, attribute: str, wanted: str) -> None:
        if not holds:
            found = f", not {shown(getattr(game, attribute))}" if hasattr(game, attribute) else ""
            raise InputError(f"{place}: the `{attribute}` of {game.__name__} must be {wanted}{found}.")

    require(_is_name(getattr(game, "name", None)), "name", _NAME_RULE)
    sizes = _sizes(game)
    require(
        sizes and sizes[0] >= 2 and sizes[-1] <= MAX_PLAYERS,
        "players",
        f"a number or a range without gaps, from 2 to {MAX_PLAYERS}",
    )
    require(_is_json_object(game.options), "options", "a dict of names and their defaults, as JSON values")
    require(type(game.max_moves) is int and game.max_moves > 0, "max_moves", "a whole number above 0")
    require(
        isinstance(game.bots, Mapping)
        and all(_is_name(name) and name != "random" and callable(bot) for name, bot in game.bots.items()),
        "bots",
        f"a dict of functions, by names other than random, of {_NAME_RULE}",
    )
    for method in ("to_move", "legal_moves", "play", "view", "scores"):
        if getattr(game, method) is getattr(Game, method):
            raise InputError(f"{place}: {game.__name__} lacks the method {method}(), which every game needs.")


def _is_name(name: object) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name))


def _sizes(game: type[Game]) -> range:
    """Return the table sizes. They are empty unless `players` is a number or consecutive numbers."""
    players: Any = game.players
    sizes = list(players[: MAX_PLAYERS + 1]) if isinstance(players, range | list | tuple) else [players]
    if not sizes or any(type(size) is not int for size in sizes):
        return range(0)
    run = range(sizes[0], sizes[0] + len(sizes))
    return run if list(run) == sizes else range(0)


def _is_json_object(value: object) -> bool:
    try:
        return isinstance(value, Mapping) and list(json.loads(dumps(dict(value)))) == list(value)
    except (TypeError, ValueError):
        return False


def _in_words(state: CustomState, move: Any) -> str:
    return printable(state.words(move)) or text.plain(move)
