"""Replays a stored record step by step, and checks each step against the rules."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from tourney._errors import TourneyError
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.memo import Memo
from tourney.model import exact_score
from tourney.v1.record_pb2 import MatchRecord


class ReplayError(TourneyError):
    """Raised when a record breaks the rules."""


class Step(NamedTuple):
    """A move or an outcome of chance that is about to be applied."""

    seat: int
    """The seat that moves, or CHANCE."""
    choice: Any
    """The engine's move or outcome."""
    move_number: int
    """The move's number, counted from 1 over all seats. A step of chance has the number of the last move."""
    events: list[Any]
    """The game's event messages: this step's own, then those that follow from it."""
    in_start: bool = False
    """Whether the step belongs to the match's start, so that it is nobody's move and nobody's luck."""


def scores_of(record: MatchRecord) -> list[float]:
    """Return the record's scores by seat, unrounded."""
    return list(map(exact_score, record.real_scores or record.scores))


class Replay:
    """Replays a record.

    Iterating yields each step while `state` is the position before it, and leaves the last position in
    `state`.
    """

    def __init__(self, record: MatchRecord) -> None:
        self.game = games.of(record)
        self.state: State = self.game.start(getattr(record.rules, self.game.field), len(record.bots))
        self._record = record

    def __iter__(self) -> Iterator[Step]:
        state, moves, start_steps = self.state, 0, self._record.start_steps
        parse = _parsed_events(self.game).__getitem__
        for place, (choice, events) in enumerate(self._recorded_steps()):
            seat = state.to_move
            if seat == OVER:
                raise self._error(moves, "it goes on after the end of the game")
            if seat != CHANCE:
                moves += 1
                if choice not in state.legal_moves():
                    raise self._error(moves, "the move is not legal")
            elif not state.is_possible(choice):
                raise self._error(moves, "chance cannot have brought that")
            yield Step(seat, choice, moves, events, place < start_steps)
            known = len(state.events)
            (state.resolve if seat == CHANCE else state.play)(choice)
            if list(map(parse, map(self.game.encode_event, state.events[known:]))) != events:
                raise self._error(moves, "its events are not those that the rules give")

    def _recorded_steps(self) -> list[tuple[Any, list[Any]]]:
        steps: list[tuple[Any, list[Any]]] = []
        for wrapped in self._record.events:
            try:
                event = self.game.event_in(wrapped)
                choice = self.game.step_of(event)
            except (LookupError, ValueError):
                raise self._error(0, "an event names a piece that the game does not have") from None
            if choice is not None or not steps:
                steps.append((choice, []))
            steps[-1][1].append(event)
        return steps

    def _error(self, move: int, cause: str) -> ReplayError:
        return ReplayError(f"match {self._record.id} does not replay: at move {move}, {cause}")


@cache
def _parsed_events(game: Engine) -> Memo[bytes, Any]:
    """Make a cache of a game's event messages, which recur. They are shared, so they are only compared."""
    return Memo(game.event_type.FromString)
