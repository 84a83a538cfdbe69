"""Makes the referee's State of a `Game`, and checks all that the game returns.

A step is known by its JSON text, which is what a record holds and what can be hashed and compared.
"""

import json
import os
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy, deepcopy
from functools import partial
from itertools import accumulate
from math import isfinite
from numbers import Integral, Real
from operator import sub
from random import Random
from typing import Any, Self

from tourney._errors import InputError
from tourney.engine.base import CHANCE, OVER, GameError
from tourney.engine.chance import DealRng
from tourney.engine.custom import watchdog
from tourney.engine.custom.blame import raised, shown, wrong
from tourney.engine.custom.messages import CustomEvent, dumps
from tourney.engine.custom.printing import printing_to_stderr
from tourney.engine.state import Placings
from tourney.game import Game
from tourney.model import exact_score

MAX_VIEW_BYTES = 990_000
"""The largest size of an encoded view. With its heading, a view has to fit one message of the protocol."""
MAX_CHANCE_IN_A_ROW = 10_000


class Choices(Sequence[str]):
    """The moves or outcomes of one position. There may be thousands, so a text is made only on demand."""

    def __init__(self, values: Sequence[Any], to_text: Callable[[Any], str]) -> None:
        self.values = values
        self._to_text = to_text
        self._places: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        text = self._to_text(self.values[index])
        self._places.setdefault(text, index % len(self))
        return text

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and (text in self._places or self._find(text))

    def index(self, text: Any, start: int = 0, stop: int | None = None) -> int:
        if text not in self:
            raise ValueError(f"{text} is not among the choices")
        return self._places[text]

    def _find(self, text: str) -> bool:
        try:
            if self[self.values.index(json.loads(text))] == text:
                return True
        except ValueError:
            pass
        # A tuple does not equal the list that it is read back as, and `true` equals 1.
        return any(own == text for own in self)


class CustomState:
    """A position of a `Game`, with the events that led to it."""

    def __init__(self, game: type[Game], players: int, rules: str, position: Game | None = None) -> None:
        """Start a match under `rules`, the options as JSON; or wrap a `position`, and keep no events."""
        self.game = game
        self.players = players
        self.rules = rules
        watchdog.watch(CustomState.call.__code__, os.getpid())
        self.position: Game = (
            self.call("__init__", players, json.loads(rules)) if position is None else position
        )
        self.events: list[bytes] = []
        self.keeps_events = position is None
        self._moves_made = self._chance_steps = self._chance_in_a_row = 0
        self._stalled = False
        self._all_seen = True
        self._go_on()

    def call(self, method: str, *arguments: Any, listed: bool = False) -> Any:
        """Call a method of the position. With `listed`, what it gives or yields becomes a list."""
        try:
            function = self.game if method == "__init__" else getattr(self.position, method)
            result = printing_to_stderr(function, *arguments)
            if listed and isinstance(result, Iterable) and not isinstance(result, _NO_LISTS):
                return printing_to_stderr(list, result)
        except InputError:
            raise
        except (Exception, SystemExit, watchdog.EndlessCall) as error:
            raise raised(self.game, method, error) from error
        if listed:
            why = ", whose order is not fixed" if isinstance(result, Set) else ""
            raise wrong(self.game, method, f"must give a list, not {shown(result)}{why}")
        return result

    def text(self, method: str, value: Any) -> str:
        """Return what a method gave as JSON text."""
        try:
            return dumps(value)
        except (TypeError, ValueError, RecursionError) as error:
            raise wrong(self.game, method, f"gave {shown(value)}, which is not JSON: {error}") from None

    def _go_on(self) -> None:
        seat = self.call("to_move")
        if not (type(seat) is int or _is_whole(seat)) or not OVER <= seat < self.players:
            wanted = f"a seat from 0 to {self.players - 1}, CHANCE or OVER"
            raise wrong(self.game, "to_move", f"must give {wanted}, not {shown(seat)}")
        if self._chance_in_a_row > MAX_CHANCE_IN_A_ROW:
            raise wrong(self.game, "to_move", f"gave CHANCE {MAX_CHANCE_IN_A_ROW:,} times in a row")
        self._stalled = seat >= 0 and self._moves_made >= self.position.max_moves
        self.to_move: int = OVER if self._stalled else int(seat)
        self._choices: Choices | None = None
        self._totals: list[float] = []

    def choices(self) -> Choices:
        """Return the legal moves, or the outcomes of chance."""
        if self._choices is None:
            method = "outcomes" if self.to_move == CHANCE else "legal_moves"
            values = [] if self.to_move == OVER else self.call(method, listed=True)
            if self.to_move == CHANCE:
                values, self._totals = self._weighed(values)
            elif not values and self.to_move != OVER:
                fix = "Let it pass with a move of its own, or let to_move() skip it"
                raise wrong(self.game, method, f"gave no move, though seat {self.to_move} is to move. {fix}")
            self._choices = Choices(values, partial(self.text, method))
        return self._choices

    legal_moves = choices

    def _weighed(self, pairs: list[Any]) -> tuple[list[Any], list[float]]:
        """Return the outcomes that can happen, and the running totals of their weights."""
        values, weights = [], []
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise wrong(self.game, "outcomes", f"must give (outcome, weight) pairs, not {shown(pair)}")
            value, weight = pair
            if not (is_number(weight) and weight >= 0):
                problem = f"gave {shown(value)} the weight {shown(weight)}, which is not a number from 0 up"
                raise wrong(self.game, "outcomes", problem)
            if weight:
                values.append(value)
                weights.append(float(weight))
        totals = list(accumulate(weights))
        if not totals:
            raise wrong(self.game, "outcomes", "gave no outcome with a weight above 0")
        if not isfinite(totals[-1]):
            raise wrong(self.game, "outcomes", "gave weights that are too large to add up")
        return values, totals

    def outcomes(self) -> list[tuple[str, float]]:
        texts, totals = list(self.choices()), self._totals
        weights = map(sub, totals, [0.0, *totals])
        return [(text, weight / totals[-1]) for text, weight in zip(texts, weights, strict=True)]

    def is_possible(self, outcome: object) -> bool:
        return outcome in self.choices()

    def draw(self, luck: DealRng) -> str:
        """Draw an outcome. All matches of a deal draw the same fraction at their n-th step of chance."""
        return self._outcome_at(luck.below(2**53, b"chance/%d" % self._chance_steps) / 2**53)

    def draw_at_random(self, random: Random) -> str:
        return self._outcome_at(random.random())

    def _outcome_at(self, fraction: float) -> str:
        choices, totals = self.choices(), self._totals
        text: str = choices[min(bisect(totals, fraction * totals[-1]), len(totals) - 1)]
        return text

    def play(self, step: str) -> None:
        choices = self.choices()
        value = choices.values[choices.index(step)]
        if self.keeps_events:
            self.events.append(self._event(value, step).SerializeToString())
        if self.to_move == CHANCE:
            self._chance_steps += 1
            self._chance_in_a_row += 1
        else:
            self._moves_made += 1
            self._chance_in_a_row = 0
        self.call("play", value)
        self._go_on()

    resolve = play

    def _event(self, value: Any, step: str) -> CustomEvent:
        event = CustomEvent(
            None if self.to_move == CHANCE else self.to_move, json.loads(step), self.words(value)
        )
        if hasattr(self.game, "seen"):
            seen = [self.text("seen", self.call("seen", value, seat)) for seat in range(self.players)]
            # Once anything is hidden, the words for a later step might give it away.
            self._all_seen &= all(text == step for text in seen)
            event.seen = self._all_seen or list(map(json.loads, seen))
        return event

    @property
    def is_public(self) -> bool:
        """Whether every seat has seen every step so far whole, so that no words can give anything away."""
        return hasattr(self.game, "seen") and self._all_seen

    def words(self, value: Any) -> str:
        """Return the game's words for one of the choices, or "" if it has none."""
        if not hasattr(self.game, "describe"):
            return ""
        if not isinstance(words := self.call("describe", value), str):
            raise wrong(self.game, "describe", f"must give text, not {shown(words)}")
        return words

    def encode_view(self, seat: int) -> bytes:
        """Encode a seat's view. Its state is null while chance is to move, as pieces may be half dealt."""
        state = "null" if self.to_move == CHANCE else self.text("view", self.call("view", seat))
        moves = self.text("legal_moves", self.choices().values) if seat == self.to_move else "[]"
        view = f'{{"state":{state},"legal_moves":{moves}}}'
        if len(view) > MAX_VIEW_BYTES:
            method = "view" if len(state) > len(moves) else "legal_moves"
            raise wrong(self.game, method, f"makes a view of {len(view):,} bytes, over {MAX_VIEW_BYTES:,}")
        return view.encode()

    def placings(self) -> Placings:
        try:
            scores = self.numbers("scores")
        except GameError:
            # A game need not have scores before its end, where a forfeit or the cap asks for them.
            if self.to_move == OVER and not self._stalled:
                raise
            scores = [0] * self.players
        ranks = tuple(1 + sum(other > score for other in scores) for score in scores)
        return Placings(ranks, tuple(map(exact_score, scores)), self._stalled)

    def numbers(self, method: str) -> list[float]:
        """Call a method that must give a number for each seat."""
        numbers = self.call(method, listed=True)
        if len(numbers) != self.players or not all(map(is_number, numbers)):
            problem = f"must give a finite number for each of the {self.players} seats, not {shown(numbers)}"
            raise wrong(self.game, method, problem)
        return list(map(float, numbers))

    def copy(self) -> Self:
        twin = copy(self)
        try:
            twin.position = printing_to_stderr(deepcopy, self.position)
        except Exception as error:
            problem = f"makes a position that does not survive deepcopy: {error}"
            raise wrong(self.game, "__init__", problem) from error
        # The moves may be parts of the position, so the twin lists its own.
        twin.events, twin._choices = [], None
        return twin


_NO_LISTS = (str, bytes, Mapping, set, frozenset)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_number(value: Any) -> bool:
    try:
        return (type(value) in (int, float) or isinstance(value, Real)) and isfinite(value)
    except OverflowError:
        return False
