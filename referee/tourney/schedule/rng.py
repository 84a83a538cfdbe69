"""Draws lots with a keyed hash, so that a seed gives the same schedule in every version."""

from collections.abc import Iterable
from hashlib import blake2b


def shuffled(numbers: Iterable[int], seed: int, *purpose: object) -> list[int]:
    key = "/".join(map(str, ("schedule", seed, *purpose)))
    return sorted(numbers, key=lambda number: blake2b(f"{key}/{number}".encode(), digest_size=16).digest())
