"""Writes positions with their steps, against which an author can test another copy of a game's rules."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import count
from random import Random
from typing import Any

from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._chance import DealRng
from tourney.game._custom.messages import dumps
from tourney.game._custom.state import CustomState
from tourney.game._engine import CHANCE, OVER, State
from tourney.game._json import message_dict, view_json
from tourney.report.formats import Row
from tourney.sdk import Match
from tourney.sdk._answering import index_of

_STEPS_TO_SEARCH = 20_000
_EXAMPLES_OF_A_CASE = 4
_MOST_OUTCOMES_LISTED = 25
_NOT_OF_THE_POSITION = ("seat", "rules", "hand", "legal_moves")


class VectorWriter:
    """The vectors of one game entry."""

    def __init__(self, entry: GameEntry, seed: int) -> None:
        self._entry, self._seed = entry, seed
        self._game = games.of(entry)
        self._own = self._game.vectors() if self._game.vectors else None
        self._random = Random(seed)

    def vectors(self, whole_matches: int) -> Iterator[Row]:
        """Yield every step of so many matches. Then search further ones for a few of each rare step."""
        shown: Counter[str] = Counter()
        searched = 0
        for deal in count():
            if deal >= whole_matches and (searched >= _STEPS_TO_SEARCH or not self._own):
                return
            for before, after in self._steps(deal, is_search=deal >= whole_matches):
                searched += deal >= whole_matches
                cases = self._cases(before, after)
                if deal < whole_matches or any(shown[case] < _EXAMPLES_OF_A_CASE for case in cases):
                    shown.update(cases)
                    yield self._vector(before, after, cases)

    def _steps(self, deal: int, *, is_search: bool) -> Iterator[tuple[State, State]]:
        """Yield the positions before and after each step. The second has that step's events."""
        game, rng = self._game, DealRng(self._seed, self._game.name, deal)
        before = game.start(game.rules(self._entry.rules), self._entry.players)
        stalls = is_search and deal % 8 == 0
        choose = self._at_random if is_search and deal % 4 == 1 else self._mostly_greedy
        while before.to_move != OVER:
            if stalls and self._own:
                self._own.near_a_stall(before)
            elif is_search and self._own:
                self._own.near_a_late_end(before)
            after = before.copy()
            if after.to_move == CHANCE:
                after.resolve(after.draw(rng))
            else:
                after.play(after.legal_moves()[0 if stalls else choose(after)])
            yield before, after
            before = after

    def _at_random(self, state: State) -> int:
        return int(self._random.random() * len(state.legal_moves()))

    def _mostly_greedy(self, state: State) -> int:
        """Random moves alone seldom get anywhere."""
        if self._game.game_hash or self._random.random() < 0.15:
            return self._at_random(state)
        view = self._game.view(state, state.to_move)
        return index_of(import_module(f"tourney_bots.{self._game.field}.greedy").choose(view, Match()), view)

    def _cases(self, before: State, after: State) -> list[str]:
        cases = list(self._own.cases(before, after.events)) if self._own else []
        if after.to_move == OVER:
            _, scores, stalled = after.standing()
            cases += ["stall" if stalled else "end"] + ["equal scores"] * (len(set(scores)) < len(scores))
        return cases

    def _vector(self, before: State, after: State, cases: list[str]) -> Row:
        game, seat = self._game, before.to_move
        step, *events = self._events(after)
        moves = self._view(before, seat)["legal_moves"] if seat >= 0 else []
        return {
            "game": game.name,
            "players": self._entry.players,
            "rules": dict(self._entry.rules),
            "cases": cases,
            "position": self._position(before),
            "legal_moves": moves,
            "outcomes": self._outcomes(before) if seat == CHANCE else None,
            "index": before.legal_moves().index(game.step_of(game.events(after)[0])) if moves else None,
            "step": step,
            "events": events,
            "next": self._position(after),
        }

    def _events(self, state: State) -> list[Any]:
        events = self._game.events(state)
        return [event.step for event in events] if self._game.game_hash else list(map(message_dict, events))

    def _outcomes(self, state: State) -> list[Row] | None:
        if len(outcomes := state.outcomes()) > _MOST_OUTCOMES_LISTED:
            return None
        listed = []
        for outcome, probability in outcomes:
            after = state.copy()
            after.resolve(outcome)
            listed.append({"step": self._events(after)[0], "probability": probability})
        return listed

    def _position(self, state: State) -> Row:
        position: Row = {"to_move": {CHANCE: "chance", OVER: "over"}.get(state.to_move, state.to_move)}
        if isinstance(state, CustomState):
            position |= {"fields": _json_fields(state), "views": self._views(state)}
        elif self._own:
            view = self._view(state, 0)
            position |= {key: value for key, value in view.items() if key not in _NOT_OF_THE_POSITION}
            position |= self._own.hidden(state)
        return position | {"result": state.standing()._asdict() if state.to_move == OVER else None}

    def _view(self, state: State, seat: int) -> Any:
        game = self._game
        return json.loads(
            game.encode_view(state, seat) if game.game_hash else view_json(game.view(state, seat))
        )

    def _views(self, state: State) -> list[Any]:
        return [self._game.view(state, seat).state for seat in range(self._entry.players)]


def _json_fields(state: CustomState) -> Row:
    """Those attributes of a custom game's position that are JSON."""
    fields = {}
    for name, value in vars(state.position).items():
        with suppress(TypeError, ValueError):
            fields[name] = json.loads(dumps(value))
    return fields
