"""Steps many matches at once, on the games' compiled rules. It needs Numba."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney._errors import InputError
from tourney.engine import registry as games
from tourney.envs._arguments import checked_players, checked_rules, checked_seed, one_of, whole_number
from tourney.envs._arrays import not_legal
from tourney.envs._stepping import START, first_refused, stepper
from tourney.games.compiling import modules_of

_THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]
# Fewer matches than this take less time than waking a thread does.
_LEAST_FOR_A_THREAD = 256


@dataclass(frozen=True)
class Batch:
    """The arrays that one step returns, with a row for each match.

    Later steps leave these arrays as they are.
    """

    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    seat: NDArray[np.int64]
    """The seat to move. The observation and the mask belong to this seat."""
    rewards: NDArray[np.float32]
    """Each seat's reward if the step ended the match, and otherwise zeros."""
    done: NDArray[np.bool_]
    """Whether the step ended the match. The observation, the mask and the seat are then the next match's."""


class Vector:
    """An environment of many matches that step together in compiled code."""

    def __init__(
        self, game: str, count: int, players: int, rules: Mapping[str, Any], seed: int | None
    ) -> None:
        engine = games.get(one_of(games.NAMES, game, "game"))
        self.count = whole_number(count) or 0
        if self.count < 1:
            raise InputError(f"`count` is a whole number of matches from 1 up, not {count!r:.100}.")
        self.players = checked_players(engine, players)
        self.observation_size = engine.arrays().size
        self.action_count = engine.arrays().action_count
        # Only the folder's name is kept, since modules and compiled functions do not pickle well.
        self._folder = engine.field
        self._matches = modules_of(self._folder).rules.new_matches(
            checked_rules(engine, rules), self.players, self._seeds(seed)
        )
        # The masks as bits. Actions are checked against these, since a caller can write to the masks.
        self._legal = np.zeros((self.count, self.action_count // 8 + 1), np.uint8)
        self._is_reset = False

    def _seeds(self, seed: int | None) -> NDArray[Any]:
        sequence = np.random.SeedSequence(None if seed is None else checked_seed(seed))
        return sequence.generate_state(self.count, np.uint64)

    def reset(self, seed: int | None = None) -> Batch:
        """Start every match anew: the first matches of a seed, or with no seed the next ones."""
        if seed is not None:
            self._matches["rng"] = self._seeds(seed)
        batch, self._is_reset = self._advance(np.full(self.count, START, np.int64)), True
        return batch

    def step(self, actions: ArrayLike) -> Batch:
        """Play an action in each match. If any is masked, it raises ValueError and no match changes."""
        if not self._is_reset:
            raise RuntimeError("Call reset() before step().")
        given = np.asarray(actions)
        if given.shape != (self.count,):
            raise ValueError(
                f"Expected an action for each match, in the shape {(self.count,)}, not {given.shape}."
            )
        if given.dtype.kind not in "iu":
            raise TypeError(f"Actions are whole numbers, not {given.dtype}.")
        chosen = given.astype(np.int64)
        if (row := first_refused(chosen, self._legal)) >= 0:
            legal = np.unpackbits(self._legal[row], bitorder="little").nonzero()[0].tolist()
            raise ValueError(f"Match {row}: {not_legal(given[row], self._matches['to_move'][row], legal)}")
        return self._advance(chosen)

    def _advance(self, actions: NDArray[np.int64]) -> Batch:
        count = self.count
        arrays = (
            np.empty((count, self.observation_size), np.float32),
            np.empty((count, self.action_count), np.int8),
            np.empty(count, np.int64),
            np.zeros((count, self.players), np.float32),
            np.zeros(count, np.bool_),
        )
        step = stepper(self._folder)

        def step_rows(first: int, end: int) -> None:
            step(
                first,
                end,
                self._matches,
                actions,
                np.empty(self.action_count, np.int16),
                self._legal,
                *arrays,
            )

        _share_rows(step_rows, count)
        return Batch(*arrays)


def _share_rows(function: Callable[[int, int], None], rows: int) -> None:
    """Call the function on a range of the rows in each thread.

    Numba's own threads spin while they wait, which slows a policy between steps, and may not survive a fork.
    """
    threads = max(1, min(_THREADS, rows // _LEAST_FOR_A_THREAD))
    own, *others = pairwise([rows * thread // threads for thread in range(threads + 1)])
    calls = {_pool(os.getpid()).submit(function, *share): share for share in others}
    try:
        function(*own)
    finally:
        for call, share in calls.items():
            # On a busy machine, doing the work is quicker than waiting for a thread to wake.
            if call.cancel():
                function(*share)
            else:
                call.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Return the thread pool of this process.

    Each process has its own, since a fork does not copy threads.
    """
    return ThreadPoolExecutor(_THREADS - 1, "tourney-vector")
