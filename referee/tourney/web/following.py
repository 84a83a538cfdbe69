"""Lets a person follow the other seats' moves one by one, though a seat gets a view only on its own turn.

The views in between come from playing the seat's events on a position whose hidden parts are guessed. A guess
that gives the very events that the seat saw also gives the very views, and the true position is never needed.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from tourney.game._engine import CHANCE, OVER, Engine, State
from tourney.web.frames import Events, ends_frame

# Most moves are explained by one guess in ten. A shown hand never is, and is told in words alone.
_GUESSES = 400
_HIDDEN = object()


class Moment(NamedTuple):
    steps: list[Events]
    view: bytes | None
    """The seat's view after the steps, if it could be found."""
    is_leap: bool = False
    """Whether the steps are all that no guess explained, which may be several moves."""


def moments(game: Engine, seat: int, guess: Callable[[Random], State], events: Sequence[Any]) -> list[Moment]:
    """`guess` gives a position that the seat may have been in before the events."""
    random = Random(0)
    steps = _steps(game, events)
    best: list[Moment] = []
    for _ in range(_GUESSES):
        best = max(best, list(_follow(game, seat, guess(random), steps, random)), key=len)
        if (told := sum(len(moment.steps) for moment in best)) == len(steps):
            return best
    return [*best, Moment(steps[told:], None, is_leap=True)]


def _steps(game: Engine, events: Sequence[Any]) -> list[Events]:
    steps: list[list[Any]] = []
    for event in events:
        if not steps or _choice(game, event) is not None:
            steps.append([])
        steps[-1].append(event)
    return list(steps)


def _choice(game: Engine, event: Any) -> Any:
    try:
        return game.step_of(event)
    except (LookupError, ValueError):
        return _HIDDEN


def _follow(
    game: Engine, seat: int, state: State, steps: Sequence[Events], random: Random
) -> Iterator[Moment]:
    """Stops at the first step that the position cannot give."""
    pending: list[Events] = []
    for step in steps:
        choice, known = _choice(game, step[0]), len(state.events)
        if state.to_move == CHANCE:
            possible = choice is not _HIDDEN and state.is_possible(choice)
            state.resolve(choice if possible else state.draw_at_random(random))
        elif state.to_move != OVER and choice in state.legal_moves():
            state.play(choice)
        if game.as_seen(game.events(state, known), seat) != step:
            return
        pending.append(step)
        if ends_frame(step, state.to_move):
            yield Moment(pending, game.encode_view(state, seat))
            pending = []
