"""Solves many turns at once, and finds what the mover's best play is worth to the onlookers too.

Hands that face the same rolls are handled together, and a roll's best keep is found by one comparison:
that of its highest face against the best of its other dice.
"""

from collections import defaultdict
from functools import cache
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.pickomino.rules.dice import FACES
from tourney.games.pickomino.value.solver import Floats, Indexes, claims, hands, solve

# Values are compared to ten digits, which leaves room in one number for a hand's index and its place.
_STEPS, _INDEXES, _PLACES = 2**35, 2**11, 2**6


class Solutions(NamedTuple):
    """Expected payoffs, by row of the payoffs, then by `solver.index`, then by turn."""

    rolling: Floats
    """The expected payoff if the mover rolls again; for a hand that must stop, the payoff of stopping."""
    best: Floats
    """The expected payoff if the mover rolls or stops, whichever is better."""
    merits: NDArray[np.int64]
    """The mover's order of preference among hands, by index and then by turn.

    Of the hands that a roll offers, the mover keeps that of the highest merit.
    """


class _Rolls(NamedTuple):
    """The rolls that differ in faces not yet kept, in the order of their highest such face.

    The first shows none of them, and fails.
    """

    chances: Floats
    by_face: list[tuple[slice, Indexes, Indexes]]
    """For each face, the rolls in which it is the highest.

    Each comes with the roll without that face, and the face's place among the keeps.
    """


class _Group(NamedTuple):
    """The hands that may roll again with one number of faces and of dice."""

    hands: Indexes
    keeps: Indexes
    """A column for each hand: where `after_each_keep` leads, and last the failed roll."""
    rolls: _Rolls


def solve_all(payoffs: Floats) -> Solutions:
    """Solve many turns for their best play.

    Payoffs lie between 0 and 1, and go by row, then by total, then by turn.

    The mover makes the most of the first row. Any others are what that play is worth to onlookers.
    """
    rows, _, turns = payoffs.shape
    best = payoffs.take(claims(), axis=1)
    if rows == turns == 1:  # The plain solver is quicker for so little.
        rolling = solve(payoffs.ravel()).reshape(best.shape)
        best = np.maximum(rolling, best)
    else:
        rolling = best.copy()
        for group in reversed(_groups()):
            keeps = best.take(group.keeps, axis=1)
            rolled = _for_mover(keeps, group) if rows == 1 else _for_all(keeps, group)
            stopped = best.take(group.hands, axis=1)
            rolling[:, group.hands] = rolled
            best[:, group.hands] = np.where(rolled[0] > stopped[0], rolled, stopped)
    return Solutions(rolling, best, _merits(best[0], np.arange(len(claims()))))


def _for_mover(keeps: Floats, group: _Group) -> Floats:
    """Return the mean of the best keep over all rolls. Keeps go by row, by place, by hand and by turn."""
    mean: Floats = np.einsum("r,rht->ht", group.rolls.chances, _highest(keeps[0], group.rolls))
    return mean[None]


def _for_all(keeps: Floats, group: _Group) -> Floats:
    """Do what `_for_mover` does for the other seats too. For them it matters which keep is the best."""
    places, columns = len(group.keeps), keeps[0, 0].size
    marked = _merits(keeps[0], group.keeps).reshape(places, columns) * _PLACES + np.arange(places)[:, None]
    # The best mark of each roll becomes a place, and then a cell of a table of places by columns.
    chosen = _highest(marked, group.rolls)
    chosen &= _PLACES - 1
    chosen *= columns
    chosen += np.arange(columns)
    chances = np.bincount(chosen.ravel(), group.rolls.chances.repeat(columns), places * columns)
    means: Floats = np.einsum("pht,rpht->rht", chances.reshape(keeps[0].shape), keeps)
    return means


def _merits(values: Floats, indexes: Indexes) -> NDArray[np.int64]:
    """Turn hands' values into whole numbers in the same order. A tie goes to the higher index."""
    return np.rint(values * _STEPS).astype(np.int64) * _INDEXES + indexes[..., None]


def _highest(keeps: NDArray[Any], rolls: _Rolls) -> NDArray[Any]:
    """Return, for each roll, the highest of the keeps that it offers."""
    # Fresh memory costs as much as the work itself, so this takes one block and writes in place.
    # In its default mode, `take` would write to a copy first.
    block = np.empty((2, len(rolls.chances), *keeps.shape[1:]), keeps.dtype)
    highest: NDArray[Any] = block[0]
    highest[0] = -1
    for these, without_face, places in rolls.by_face:
        others = highest.take(without_face, axis=0, out=block[1, : len(places)], mode="wrap")
        keeps.take(places, axis=0, out=highest[these], mode="wrap")
        np.maximum(highest[these], others, out=highest[these])
    highest[0] = keeps[-1]
    return highest


@cache
def _groups() -> list[_Group]:
    """Group the hands that may roll again by their numbers of faces and dice.

    Those with fewer faces come first.
    """
    indexes = hands()
    members: dict[tuple[int, int], list[list[int]]] = defaultdict(list)
    for hand, index in indexes.items():
        if later := hand.after_each_keep():
            members[len(hand.faces), hand.dice_left].append([index, *map(indexes.__getitem__, later), -1])
    groups = []
    for (faces, dice), rows in sorted(members.items()):
        columns = np.array(rows).T.copy()
        groups.append(_Group(columns[0], columns[1:], _rolls(len(FACES) - faces, dice)))
    return groups


def _rolls(free_faces: int, dice: int) -> _Rolls:
    counts: list[tuple[int, ...]] = [()]
    by_face = []
    for face in range(free_faces):
        added = [
            (roll, count) for roll, shown in enumerate(counts) for count in range(1, dice - sum(shown) + 1)
        ]
        without_face, of_face = np.array(added).T
        by_face.append(
            (slice(len(counts), len(counts) + len(added)), without_face, face * dice + of_face - 1)
        )
        counts += [(*counts[roll], count) for roll, count in added]
    return _Rolls(np.array([_chance(shown, dice, len(FACES) - free_faces) for shown in counts]), by_face)


def _chance(counts: tuple[int, ...], dice: int, kept_faces: int) -> float:
    """Return the chance that given faces show so often, and that all other dice show kept faces."""
    others = dice - sum(counts)
    orders = factorial(dice) // prod(map(factorial, (*counts, others)))
    return float(orders * kept_faces**others / len(FACES) ** dice)
