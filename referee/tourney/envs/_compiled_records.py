"""Turns the moves of a record into arrays, using the games' compiled rules. It needs Numba."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.memo import Memo
from tourney.envs import _records
from tourney.games.compiling import compiled_for, modules_of
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Event, Rules

# A step is one number: its outcome or code, and below that who takes it, counted from CHANCE.
_SEAT_RADIX = 8


def moves_of(record: MatchRecord) -> _records.Moves:
    """Return a record's moves. If it does not replay here, the referee's engine says what is wrong."""
    game = games.of(record)
    arrays, count, step_in = game.arrays(), len(record.thinking_us), _steps(game.field)
    try:
        steps = np.array([step_in[event.SerializeToString()] for event in record.events], np.int64)
    except (LookupError, ValueError):
        return _records.moves_of(record)
    moves = _records.Moves(
        np.zeros((count, arrays.size), np.float32),
        np.zeros((count, arrays.action_count), np.int8),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    matches = _one_match(game.field, record.rules.SerializeToString(), len(record.bots)).copy()
    replay, legal = _replayer(game.field), np.empty(arrays.action_count, np.int16)
    is_whole = len(record.bots) in game.players and replay(matches, steps[steps >= 0], legal, *moves)
    return moves if is_whole else _records.moves_of(record)


@lru_cache(maxsize=64)
def _one_match(folder: str, rules: bytes, players: int) -> Any:
    options = getattr(Rules.FromString(rules), folder)
    return modules_of(folder).rules.new_matches(options, players, np.zeros(1, np.uint64))


@cache
def _steps(folder: str) -> Memo[bytes, int]:
    """Return a cache of the step that each encoded Event records, or -1 if it records none."""
    read_step = modules_of(folder).records.read_step

    def step_in(event: bytes) -> int:
        step = read_step(getattr(Event.FromString(event), folder))
        return -1 if step is None else int(_SEAT_RADIX * step[1] + (step[0] - CHANCE) % _SEAT_RADIX)

    return Memo(step_in)


@cache
def _replayer(folder: str) -> Callable[..., bool]:
    rules, observation, records, _ = modules_of(folder)

    def replay(
        matches: NDArray[Any],
        steps: NDArray[np.int64],
        legal: NDArray[np.int16],
        observations: NDArray[np.float32],
        masks: NDArray[np.int8],
        seats: NDArray[np.int64],
        actions: NDArray[np.int64],
    ) -> bool:
        """Fill the rows, and say whether every step kept to the rules and all rows were used."""
        match, row = matches[0], 0
        rules.set_up(match)
        for step in steps:
            seat, code = step % _SEAT_RADIX + CHANCE, step // _SEAT_RADIX
            if seat != match.to_move:
                return False
            if seat == CHANCE:
                if not records.is_possible(match, code):
                    return False
                rules.resolve(match, code)
                continue
            if row == len(seats):
                return False
            action, is_legal = records.action_of(match, code), False
            for place in range(rules.legal_actions(match, legal)):
                masks[row, legal[place]] = 1
                is_legal |= legal[place] == action
            if not is_legal:
                return False
            observation.observe(match, seat, observations[row])
            seats[row], actions[row] = seat, action
            rules.move(match, action)
            row += 1
        return row == len(seats)

    return compiled_for(folder, replay)
