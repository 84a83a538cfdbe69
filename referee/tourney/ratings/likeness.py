"""Finds bots that choose the same moves far more often than chance explains."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from tourney.ratings.model import Booleans, Floats, Integers

NO_ANSWER = -1
FEWEST_POSITIONS = 40
"""The fewest telling positions from which a likeness can be shown."""
_LEAST_SHARE = 0.95
_MOST_AGREED = 2 / 3
"""The largest share of the ways to play that may choose one move, if a position is to count as telling.

Where the bots mostly agree, the half of the positions in which they agree least is telling.
"""
_ERROR = 1e-6


class Likeness(NamedTuple):
    """Another bot that chooses as this one does."""

    other: str
    share: float
    """The share of the telling positions in which both chose the same move."""
    positions: int


def likenesses(
    choices: Mapping[str, Sequence[int]], house: Collection[str], plain: Sequence[Sequence[int]]
) -> dict[str, Likeness]:
    """Return for each bot that is no `house` bot the one most like it, if any is alike beyond chance.

    `choices` has each bot's move in each position. `plain` has those of rules that anyone might write, such
    as to take the first legal move. A bot that follows one of them is like nobody.
    """
    ways = np.unique([*choices.values(), *plain], axis=0)  # Many copies of one bot are one way to play.
    agreement = np.array([_agreement(moves) for moves in ways.T.tolist()])
    telling = (agreement < 1) & (agreement <= max(_MOST_AGREED, np.median(agreement)))
    names, all_chosen, found = list(choices), np.array(list(choices.values())), {}
    for name, own in zip(names, all_chosen, strict=True):
        asked = telling & (own != NO_ANSWER)
        if name in house or (positions := int(asked.sum())) < FEWEST_POSITIONS:
            continue
        if _shares(np.array(plain), own, asked).max() >= _LEAST_SHARE:
            continue
        shares = dict(zip(names, _shares(all_chosen, own, asked).tolist(), strict=True))
        # Of equally like bots a house bot is named, since all may have it from there.
        share, _, other = max((shares[other], other in house, other) for other in names if other != name)
        of_ways = _shares(ways, own, asked)
        usual = float(of_ways[of_ways < _LEAST_SHARE].mean())
        if share >= _LEAST_SHARE and _is_beyond_chance(share, usual, positions):
            found[name] = Likeness(other, share, positions)
    return found


def _shares(others: Integers, own: Integers, asked: Booleans) -> Floats:
    """Return for each row of `others` the share of the asked positions in which it has the own move."""
    return np.asarray((others == own)[:, asked].mean(axis=1))


def _agreement(moves: Sequence[int]) -> float:
    """Return the share of a position's answers that its most common move has."""
    counts = Counter(move for move in moves if move != NO_ANSWER)
    return max(counts.values()) / counts.total()


def _is_beyond_chance(share: float, usual: float, positions: int) -> bool:
    """Tell whether bots that agree as `usual` would hardly ever reach this share. It is Chernoff's bound."""
    usual = max(usual, 1 / positions)
    surprise = share * log(share / usual)
    if share < 1:
        surprise += (1 - share) * log((1 - share) / (1 - usual))
    return positions * surprise > -log(_ERROR)
