"""Plays random playouts on the games' compiled rules. It needs Numba."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.games.compiling import below, compiled_for, modules_of

# Python handles no signal while compiled code runs, so a long call is cut into parts.
_MOST_AT_ONCE = 10_000


class CompiledPlayouts:
    """Gives the results of `engine.search.playout_leads` far more quickly. Making one compiles the rules."""

    def __init__(self, game: Engine) -> None:
        self._match_of = modules_of(game.field).positions.match_of
        self._action_count = game.arrays().action_count
        self._play = _playout_loop(game.field)
        self.leads(game.start(game.rules(game.complete_rules({})), game.players[0]), count=1, seed=0)

    def leads(self, start: State, count: int, seed: int) -> Sequence[int]:
        """Play `count` matches on from a position with random moves, and return each seat's total lead."""
        matches = self._match_of(start).repeat(2)
        matches["rng"] = seed
        found = np.empty(self._action_count, np.int16)
        leads = np.zeros(len(start.placings().ranks), np.int64)
        for done in range(0, count, _MOST_AT_ONCE):
            self._play(matches, min(count - done, _MOST_AT_ONCE), found, leads)
        return list(map(int, leads))


def _playout_loop(folder: str) -> Callable[..., None]:
    rules = modules_of(folder).rules

    def play_out(matches: NDArray[Any], count: int, found: NDArray[Any], leads: NDArray[Any]) -> None:
        """Play from the first of two matches. The second is room to play in."""
        start, match = matches[0], matches[1]
        for _ in range(count):
            matches[1] = start
            while match.to_move != OVER:
                if match.to_move == CHANCE:
                    rules.resolve(match, rules.draw(match))
                else:
                    place = below(match, rules.legal_actions(match, found))
                    rules.move(match, np.int64(found[place]))
            start.rng = match.rng
            for seat in range(len(leads)):
                leads[seat] += round(rules.reward(match, seat) * (len(leads) - 1))

    return compiled_for(folder, play_out)
