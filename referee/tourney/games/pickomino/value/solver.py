"""Finds the exact best play of one turn, for any payoff.

It works by backward induction over all the dice that can have been kept.
"""

from collections import defaultdict
from functools import cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.pickomino.rules.dice import DICE, FACES, WORM, Dice, rolls, total

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

MAX_TOTAL: Final = 40
FAILURE: Final = 0
"""The index of a failed turn's payoff.

The other payoffs are indexed by the total on which a turn stops with a worm.
"""
OPEN_TURNS: Final = 384
"""How many solved turns are cached. A bot plays up to 256 matches at once, and comes back to each."""


class Hand(NamedTuple):
    """The dice kept so far in a turn, reduced to what matters: their faces, their total and the dice left."""

    faces: frozenset[int]
    dice_left: int
    total: int

    @classmethod
    def of(cls, kept: Dice) -> "Hand":
        return cls(frozenset(kept), DICE - len(kept), total(kept))

    def after_each_keep(self) -> list["Hand"]:
        """List the hands that keeping one more face can lead to, by face and then by the number of dice."""
        return [
            Hand(self.faces | {face}, self.dice_left - count, self.total + count * min(face, 5))
            for face in FACES
            if face not in self.faces
            for count in range(1, self.dice_left + 1)
        ]


class _Layer(NamedTuple):
    """The hands with one number of faces that may roll again, and all their rolls end to end."""

    hands: Indexes
    first_rolls: Indexes
    chances: Floats
    keeps: Indexes
    """A column for each roll: the hands that it may lead to."""


@cache
def hands() -> dict[Hand, int]:
    """Return every hand with its index. Those with fewer faces come first."""
    found = [Hand.of(b"")]
    indexes = {found[0]: 0}
    for hand in found:  # It grows as hands are found.
        for later in hand.after_each_keep():
            if indexes.setdefault(later, len(found)) == len(found):
                found.append(later)
    return indexes


@cache
def index(kept: Dice) -> int:
    return hands()[Hand.of(kept)]


@cache
def claims() -> Indexes:
    """Return for each hand the index of its payoff if it stops.

    One more, the last, is for the failed roll.
    """
    return np.array([*(hand.total if WORM in hand.faces else FAILURE for hand in hands()), FAILURE])


def solve(payoffs: Floats) -> Floats:
    """Return the expected payoff of rolling again, by `index`.

    For a hand that must stop, that of stopping.
    """
    best = payoffs.take(claims())
    rolling = best.copy()
    for layer in reversed(_layers()):
        after_roll = best.take(layer.keeps).max(axis=0)
        after_roll *= layer.chances
        rolled = np.add.reduceat(after_roll, layer.first_rolls)
        rolling[layer.hands] = rolled
        best[layer.hands] = np.maximum(rolled, best.take(layer.hands))
    return rolling


@cache
def chance_to_reach(points: int) -> float:
    """Return the best chance of ending a turn on at least this total with a worm."""
    return solve((np.arange(MAX_TOTAL + 1) >= points).astype(float)).item(0)


@cache
def _layers() -> list[_Layer]:
    indexes = hands()
    by_faces: dict[int, list[tuple[int, Floats, Indexes]]] = defaultdict(list)
    for hand, number in indexes.items():
        if later := hand.after_each_keep():
            chances, places = _rolls(len(FACES) - len(hand.faces), hand.dice_left)
            targets = np.array([*(indexes[found] for found in later), -1])
            by_faces[len(hand.faces)].append((number, chances, targets[places]))

    layers = []
    for members in by_faces.values():
        numbers, all_chances, keeps = zip(*members, strict=True)
        first_rolls = np.cumsum([0, *map(len, all_chances[:-1])])
        layers.append(_Layer(np.array(numbers), first_rolls, np.hstack(all_chances), np.hstack(keeps)))
    return layers


@cache
def _rolls(free_faces: int, dice: int) -> tuple[Floats, Indexes]:
    """List the rolls that differ in faces not yet kept, with their chances and places in `after_each_keep`.

    A column is filled up by repeating a place, and -1 stands for a roll that fails.
    """
    chances: dict[Dice, float] = defaultdict(float)
    kept_faces = bytes(FACES[free_faces:])
    for roll, chance in rolls(dice):
        chances[roll.translate(None, kept_faces)] += chance
    columns = []
    for roll in chances:
        places = [(face - 1) * dice + roll.count(face) - 1 for face in set(roll)] or [-1]
        columns.append((places * free_faces)[:free_faces])
    return np.array(list(chances.values())), np.ascontiguousarray(np.array(columns).T)
