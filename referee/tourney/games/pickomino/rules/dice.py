"""Rolls and counts dice.

A handful of dice is a `bytes` of faces, lowest first, which is quick to hash and to encode.
"""

from collections.abc import Iterable
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Final

from tourney.engine.chance import DealRng
from tourney.engine.memo import Memo

Dice = bytes

DICE: Final = 8
WORM: Final = 6
FACES: Final = range(1, WORM + 1)

# 252 of a byte's values divide evenly among the faces. The other four are skipped.
_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_UNEVEN_BYTES = bytes(range(252, 256))
# Each throw has at least one die fewer than the last, so a turn needs 33 of a digest's 64 bytes.
_FIRST_DIE = (0, 8, 15, 21, 26, 30)


def handful(faces: Iterable[int]) -> Dice:
    return bytes(sorted(faces))


def total(dice: Dice) -> int:
    """Return the sum of the dice, in which a worm counts 5."""
    return sum(dice) - dice.count(WORM)


def faces_of_turn(luck: DealRng, seat: int, turn: int) -> bytes:
    """Return what each die of each throw would show in a seat's turn, counted from 0."""
    return luck.digest(b"dice/%d/%d" % (seat, turn)).translate(_FACE_OF_BYTE, _UNEVEN_BYTES)


def throw(faces: bytes, number: int, count: int) -> Dice:
    """Return the dice of one throw of `faces_of_turn`, counted from 0.

    A throw of fewer dice takes the first of the same ones.
    """
    first = _FIRST_DIE[number]
    return bytes(sorted(faces[first : first + count]))


@Memo
def groups(dice: Dice) -> tuple[Dice, ...]:
    """Split the dice into one group for each face, lowest first."""
    return tuple(_group(face, dice.count(face)) for face in FACES if face in dice)


@cache
def _group(face: int, count: int) -> Dice:
    return bytes([face] * count)


@cache
def rolls(count: int) -> tuple[tuple[Dice, float], ...]:
    """Return every roll of so many dice, with its probability."""
    return tuple(
        (roll, factorial(count) // prod(factorial(roll.count(face)) for face in FACES) / 6**count)
        for roll in map(bytes, combinations_with_replacement(FACES, count))
    )
