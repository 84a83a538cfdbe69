"""Writes points, whose scale differs from game to game."""

import math


def in_digits(value: float, width: float) -> str:
    """Write points with as many decimals as suit an interval of this width."""
    decimals = min(max(1 - math.floor(math.log10(width)), 0), 9) if width > 0 else 2
    return f"{value:z,.{decimals}f}"
