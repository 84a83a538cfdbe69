"""Writes positions with their steps, against which an author can test another copy of a game's rules."""

from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from itertools import count
from random import Random
from typing import Any

from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, State
from tourney.engine.chance import DealRng
from tourney.report.formats import Row
from tourney.sdk import Match
from tourney.sdk._answering import index_of

_STEPS_FOR_MORE_EXAMPLES = 10_000
_MOST_STEPS = 500_000
"""The most steps of the search for rare cases. Under unusual options an expected case may be impossible."""
_EXAMPLES_OF_A_CASE = 4
_MOST_OUTCOMES_LISTED = 25


class VectorWriter:
    """Makes the test vectors of one game entry."""

    def __init__(self, entry: GameEntry, seed: int) -> None:
        self._entry, self._seed = entry, seed
        self._game = games.of(entry)
        self._own = self._game.vectors()
        self._expected = self._own.expected_cases(self._game.rules(entry.rules))
        self._random = Random(seed)

    def vectors(self, whole_matches: int) -> Iterator[Row]:
        """Yield every step of so many matches. Then search further ones for a few of each rare step."""
        shown: Counter[str] = Counter()
        searched = 0
        for deal in count():
            # After a while, one example of each case is enough.
            enough = _EXAMPLES_OF_A_CASE if searched < _STEPS_FOR_MORE_EXAMPLES else 1
            is_complete = all(shown[case] >= enough for case in self._expected)
            if deal >= whole_matches and (is_complete or searched >= _MOST_STEPS):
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
        steers = is_search and deal % 4 == 2
        choose = self._at_random if is_search and deal % 4 == 1 else self._mostly_greedy
        while before.to_move != OVER:
            is_stalling = stalls and self._own.near_a_stall(before)
            if is_search and not stalls:
                self._own.near_a_late_end(before)
            after = before.copy()
            if steers and (step := self._own.steered_step(before, self._random)) is not None:
                (after.resolve if after.to_move == CHANCE else after.play)(step)
            elif after.to_move == CHANCE:
                after.resolve(after.draw(rng))
            else:
                after.play(after.legal_moves()[0 if is_stalling else choose(after)])
            yield before, after
            before = after

    def _at_random(self, state: State) -> int:
        return int(self._random.random() * len(state.legal_moves()))

    def _mostly_greedy(self, state: State) -> int:
        """Choose a move as `greedy` does most of the time, since random moves alone seldom get anywhere."""
        if not self._expected or self._random.random() < 0.15:
            return self._at_random(state)
        view = self._game.view(state, state.to_move)
        return index_of(import_module(f"tourney_bots.{self._game.field}.greedy").choose(view, Match()), view)

    def _cases(self, before: State, after: State) -> list[str]:
        cases = list(self._own.cases(before, after.events))
        if after.to_move == OVER:
            _, scores, stalled = after.placings()
            cases += ["stall" if stalled else "end"] + ["equal scores"] * (len(set(scores)) < len(scores))
        return cases

    def _vector(self, before: State, after: State, cases: list[str]) -> Row:
        game, seat = self._game, before.to_move
        step, *events = self._events(after)
        moves = game.json_value(game.view(before, seat))["legal_moves"] if seat >= 0 else []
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
        return list(map(self._own.event, self._game.events(state)))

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
        position |= self._own.position(state)
        return position | {"result": state.placings()._asdict() if state.to_move == OVER else None}
