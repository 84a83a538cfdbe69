"""Suggests a move to a person, from only what that person's seat knows."""

from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from statistics import fmean
from time import monotonic
from typing import Any, NamedTuple

from tourney._text import counted
from tourney.engine.base import Engine, State
from tourney.engine.search import playout_leads
from tourney.engine.starts import take

_MOST_PLAYOUTS_OF_A_MOVE = 200
_MOST_SECONDS = 2.0


class Hint(NamedTuple):
    """A suggested move."""

    move: int
    """Its index among the legal moves."""
    reason: str


def hint_for(game: Engine, rules: Any, players: int, view: Any, events: Sequence[Any]) -> Hint:
    """Return the best move by the value function, or without one by random playouts.

    A game that cannot sample a position from the `view` needs the `events` of all steps so far, whole.
    """
    if game.has_sample:
        return _best(game, lambda random: game.sample(view, random))
    state = game.start(rules, players)
    for event in events:
        take(state, game.step_of(event))
    return _best(game, lambda _: state.copy())


def _best(game: Engine, new_position: Callable[[Random], State]) -> Hint:
    first = new_position(Random(0))
    if game.has_judge:
        [values] = game.load_judge().choice_values([first])
        best = max(range(len(values)), key=values.__getitem__)
        return Hint(best, f"for a chance to win of {values[best]:.0%}")
    leads: dict[int, list[int]] = {}
    closing_at = monotonic() + _MOST_SECONDS
    for number, index in product(range(_MOST_PLAYOUTS_OF_A_MOVE), range(len(first.legal_moves()))):
        state = new_position(Random(number))
        state.play(state.legal_moves()[index])
        leads.setdefault(index, []).append(playout_leads(state, 1, number)[first.to_move])
        if monotonic() > closing_at:
            break
    playouts = counted(sum(map(len, leads.values())), "random playout")
    return Hint(max(leads, key=lambda index: fmean(leads[index])), f"by {playouts}")
