"""Judges the gaps between neighbours in the ratings: settled, even or still open.

A run is read once, so a gap is settled when its 95% interval leaves out zero. A league is read after every
batch, and an ordinary interval would sooner or later leave out zero between equal bots. So a league uses a
confidence sequence, whose chance of ever missing the true gap is 5%: the normal mixture of Robbins (1970),
on the fitted gap and its standard error. If one bot always wins, the fit cannot say by how much and its error
stays huge. So a tenth of that chance goes to a second sequence, on the two bots' score against each other.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tourney.ratings import normal
from tourney.ratings.field import SAME_RATING, Field
from tourney.ratings.model import Floats, Gap, HeadToHead, Integers
from tourney.ratings.sequential import DEFAULT_ERROR, EDGES, SHARES

_RISK_OF_THE_FIT, _RISK_HEAD_TO_HEAD = 0.9 * DEFAULT_ERROR, 0.1 * DEFAULT_ERROR
_MOST_CERTAIN = 1 - 1e-9
_OUT_OF_SIGHT = 100_000_000  # matches


class Gaps(NamedTuple):
    by_bot: dict[int, Gap]
    """By the upper bot's place in the field."""
    matches_to_settle: int | None


def judge(
    field: Field, upper: Integers, lower: Integers, head_to_head: Sequence[HeadToHead], margin: float | None
) -> Gaps:
    """Judge the gap between each upper bot and its lower one. A league has a `margin`, and a run has none."""
    leads = field.fit.mu[upper] - field.fit.mu[lower]
    leads[np.abs(leads) <= SAME_RATING] = 0
    errors = field.errors.between(upper, lower)
    z = errors.z(leads)
    if margin is None:
        settled, even = z >= normal.Z_95, np.zeros(len(z), dtype=np.bool_)
    else:
        tolerance = field.model.lead_for(0.5 + margin)
        needed = _watched_z(errors.standard / tolerance, _RISK_OF_THE_FIT)
        beats = _clear_wins(head_to_head, margin)
        won = [
            (field.numbers[bot], field.numbers[other]) in beats
            for bot, other in zip(upper, lower, strict=True)
        ]
        settled = (z >= needed) | np.array(won, dtype=np.bool_)
        even = errors.z(tolerance - np.abs(leads)) >= needed
    players = field.results.players
    deals = field.errors.precision_if_even(upper, lower) / (field.model.even_link(players) * players**2 / 2)
    gaps = {
        int(upper[row]): Gap(
            field.numbers[upper[row]],
            field.numbers[lower[row]],
            min(NormalDist().cdf(z[row]), _MOST_CERTAIN),
            "settled" if settled[row] else "even" if even[row] else "open",
            float(deals[row]),
        )
        for row in range(len(z))
    }
    is_in_reach = margin is None and not settled.all()
    return Gaps(gaps, more_matches(len(field.results), float(z.min())) if is_in_reach else None)


def _clear_wins(head_to_head: Sequence[HeadToHead], margin: float) -> set[tuple[int, int]]:
    needed = _watched_z(np.array([met.error for met in head_to_head]) / margin, _RISK_HEAD_TO_HEAD)
    return {(met.bot, met.opponent) for met, z in zip(head_to_head, needed, strict=True) if met.z >= z}


def _watched_z(error: Floats, risk: float) -> Floats:
    """How many standard errors the confidence sequence spans on each side, for errors given in margins.

    Like the duel's test, it mixes guesses at the size of the gap. Each guess alone gives a valid bound once
    its share is allowed for, so the least of them does too.
    """
    ratio = (EDGES / np.maximum(error, 1e-100)) ** 2
    squares = (1 + 1 / ratio) * (np.log1p(ratio) - 2 * np.log(risk * SHARES))
    return np.asarray(np.sqrt(squares.min(axis=0)))


def more_matches(played: int, z: float) -> int | None:
    """If a gap stays as it is, its deviate grows with the root of the matches."""
    if z <= 0:
        return None
    more = math.ceil(played * ((normal.Z_95 / z) ** 2 - 1))
    return more if more < _OUT_OF_SIGHT else None
