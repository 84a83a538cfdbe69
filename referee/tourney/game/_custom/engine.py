"""Makes an engine of a `Game` class."""

import json
import re
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from inspect import cleandoc
from random import Random
from typing import Any

from tourney._errors import InputError
from tourney._text import printable
from tourney.game import Game
from tourney.game._custom import messages, text
from tourney.game._custom.blame import shown, wrong
from tourney.game._custom.judge import CustomJudge
from tourney.game._custom.messages import CustomView, Step, dumps
from tourney.game._custom.state import CustomState
from tourney.game._engine import Engine, Option, State
from tourney.game._options import frozen

MAX_PLAYERS = 100
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")
_NAME_RULE = "at most 50 small letters, digits, - and _"


class CustomEngine(Engine):
    def view(self, state: State, seat: int) -> CustomView:
        assert isinstance(state, CustomState)
        view, rules = json.loads(state.encode_view(seat)), json.loads(state.rules)
        return CustomView(view["state"], view["legal_moves"], seat, state.players, self.name, rules)

    def event_in(self, wrapper: Any) -> Step:
        return Step.FromString(wrapper.custom)

    def view_in(self, observation: Any) -> CustomView:
        return CustomView.FromString(observation.custom)

    def describe_moves(self, state: State) -> list[str]:
        assert isinstance(state, CustomState)
        return [printable(state.words(move)) or text.plain(move) for move in state.choices().values]


def engine_of(game: type[Game], game_hash: str, source: bytes | None = None) -> CustomEngine:
    def guess(state: CustomState, random: Random) -> CustomState:
        return _sample(game, engine.view(state, state.to_move), random)

    engine = CustomEngine(
        name=game.name,
        title=game.name,
        game_hash=game_hash,
        bots=game.bots,
        about=cleandoc(game.__doc__ or ""),
        source=source,
        rules_version=1,
        players=_sizes(game),
        options={name: Option(frozen(default), "") for name, default in game.options.items()},
        score_unit=("point", "points"),
        house_bots=("random", *game.bots),
        field="custom",
        view_type=CustomView,
        event_type=Step,
        rules=lambda options: dumps(dict(options)),
        start=lambda rules, players: CustomState(game, players, rules),
        encode_view=CustomState.encode_view,
        encode_event=bytes,
        step_of=lambda event: dumps(event.step),
        hide=messages.hide,
        describe_events=text.describe_events,
        describe_move=lambda move, seat: text.plain(move),
        describe_view=text.describe_view,
        features=lambda event: frozenset(),
        sample=partial(_sample, game) if hasattr(game, "sample") else None,
        judge=partial(CustomJudge, game_hash, guess if hasattr(game, "sample") else None)
        if hasattr(game, "win_chances")
        else None,
        draw=partial(_draw, game) if hasattr(game, "draw") else None,
    )
    return engine


def check_class(game: type[Game], place: str) -> None:
    """Raises InputError unless the class's attributes are of the right kinds. `place` is where it is from."""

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
    """The table sizes; none if `players` is not a number, or a run of them."""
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


def _sample(game: type[Game], view: CustomView, random: Random) -> CustomState:
    rules = dumps(dict(view.rules))
    position = CustomState(game, view.players, rules).call("sample", deepcopy(view.state), random)
    if not isinstance(position, Game):
        raise wrong(game, "sample", f"must give a position, not {shown(position)}")
    return CustomState(game, view.players, rules, position)


def _draw(game: type[Game], rules: str, players: int, view: CustomView) -> str:
    picture = CustomState(game, players, rules).call("draw", deepcopy(view.state))
    if not isinstance(picture, str) or "<svg" not in picture:
        raise wrong(game, "draw", f"must give an SVG picture as text, not {shown(picture)}")
    return picture
