"""The dice. A handful of them is a `bytes` of faces, lowest first, which is quick to hash and to encode."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Final

from tourney.games.luck import Luck

Dice = bytes

DICE: Final = 8
WORM: Final = 6
FACES: Final = range(1, WORM + 1)

# 252 of a byte's values divide evenly among the faces. The other four are skipped.
_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_UNEVEN_BYTES = bytes(range(252, 256))


def handful(faces: Iterable[int]) -> Dice:
    return bytes(sorted(faces))


def total(dice: Dice) -> int:
    """A worm counts 5."""
    return sum(dice) - dice.count(WORM)


def throw(luck: Luck, seat: int, turn: int, number: int, count: int) -> Dice:
    """The throw `number` of a seat's turn, both from 0. Fewer dice are the first of the same eight."""
    lot = luck.digest(b"dice/%d/%d/%d" % (seat, turn, number))
    return bytes(sorted(lot.translate(_FACE_OF_BYTE, _UNEVEN_BYTES)[:count]))


@cache
def groups(dice: Dice) -> tuple[Dice, ...]:
    """The dice face by face, lowest first."""
    return tuple(_group(face, dice.count(face)) for face in FACES if face in dice)


@cache
def _group(face: int, count: int) -> Dice:
    return bytes([face] * count)


@cache
def rolls(count: int) -> tuple[tuple[Dice, float], ...]:
    """Every roll of so many dice, with its probability."""
    return tuple(
        (roll, factorial(count) // prod(factorial(roll.count(face)) for face in FACES) / 6**count)
        for roll in map(bytes, combinations_with_replacement(FACES, count))
    )
