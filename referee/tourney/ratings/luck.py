"""Holds the one rule for `luck: auto`: luck is measured where it saves more time than it costs.

The saving is how many times fewer matches give the same error. Between the quickest bots it must pass 3.5.
Between bots that think for 2 ms a move, 1.14 is enough.

- A run assumes the weakest saving, and times the bots in its first matches (`runner/luck_policy.py`).
- A duel measures the saving once it looks long (`runner/duel.py`). It assumes the quickest bots, so that the
  clock never changes a verdict.
- A league measures both, once (`league/standings.py`).
"""

import numpy as np

from tourney.ratings.model import Floats, Integers, Results
from tourney.ratings.outcomes import numbered, totals
from tourney.ratings.rotations import played_alike, table_numbers, whole_rotations

# What a move costs the value function, and the referee with the quickest bots, in microseconds.
_JUDGE_US, _REFEREE_US = 300, 120
_WEAKEST_SAVING = 1.14
# A rout is soon over and has little noise, so it says nothing about the close pairs that cost the time.
_MAX_CLOSE_LEAD = 0.3


def luck_pays(saving: float = _WEAKEST_SAVING, thinking_us: float = 0) -> bool:
    """Return whether `saving` times fewer matches repay the cost, if the bots think so long for a move.

    Leave out what is not known: the defaults are the least favourable.
    """
    return saving > 1 + _JUDGE_US / (_REFEREE_US + thinking_us)


def luck_saving(results: Results, least_rotations: int) -> float | None:
    """Return how many times fewer matches give the same error once their measured luck is taken out.

    It compares whole rotations, since shared deals cancel much of the luck already. It is None if fewer than
    `least_rotations` tell anything: routs do not, nor do rotations that were played alike.
    """
    results = results[whole_rotations(results, set())]
    if results.luck is None or not len(results):
        return None
    players = results.players
    seats = results.bots == results.bots.max(axis=1, keepdims=True)  # One bot speaks for each table.

    def by_rotation(values: Floats) -> Floats:
        return np.asarray(values[seats].reshape(-1, players).mean(axis=1))

    raw, luck = by_rotation(results.scores), by_rotation(results.luck)
    tables = table_numbers(results.bots[::players])
    is_close = np.abs(_table_means(tables, raw) - 0.5) <= _MAX_CLOSE_LEAD
    telling = is_close & np.isfinite(luck) & ~played_alike(results)
    if telling.sum() < least_rotations:
        return None
    before, after = (
        float(((scores - _table_means(tables[telling], scores)) ** 2).sum())
        for scores in (raw[telling], (raw - luck)[telling])
    )
    return before / max(after, 1e-12)


def _table_means(tables: Integers, values: Floats) -> Floats:
    """Return, for each value, the mean of those of its table."""
    distinct, index = numbered(tables)
    return np.asarray((totals(index, values, len(distinct)) / np.bincount(index))[index])
