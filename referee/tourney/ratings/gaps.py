"""Judges the gaps between neighbours in the ratings: settled, even or still open.

A run is read once, so a gap is settled when its 95% interval leaves out zero. A league is read after every
batch, and an ordinary interval would sooner or later leave out zero between equal bots. So a league uses a
confidence sequence, whose chance of ever missing the true gap is 5%: the normal mixture of Robbins (1970),
on the fitted gap and its standard error. If one bot always wins, the fit cannot say by how much and its error
stays huge. So a tenth of that chance goes to a second sequence, on the two bots' score against each other.
A trial's verdict also decides the gap between its two versions, so that the table never doubts it.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tourney.model import DEFAULT_ERROR, Verdict
from tourney.ratings import normal
from tourney.ratings.field import Field
from tourney.ratings.model import Floats, Gap, HeadToHead, Integers
from tourney.ratings.sequential import EDGES, SHARES

_RISK_OF_THE_FIT, _RISK_HEAD_TO_HEAD = 0.9 * DEFAULT_ERROR, 0.1 * DEFAULT_ERROR
_MAX_CHANCE = 1 - 1e-9
_MAX_MATCHES_FORECAST = 100_000_000  # matches


class Gaps(NamedTuple):
    """The verdicts on the gaps between neighbouring bots in one table."""

    by_bot: dict[int, Gap]
    """Each gap, by its upper bot's place in the field."""
    matches_to_settle: int | None


class Watch(NamedTuple):
    """What a league's gaps are judged by beside its matches: its margin, and the verdicts of its trials."""

    margin: float
    verdicts: Mapping[tuple[int, int], Verdict]
    """The verdicts of ended trials, by the new version and the old one."""


def judge(
    field: Field, upper: Integers, lower: Integers, head_to_head: Sequence[HeadToHead], watch: Watch | None
) -> Gaps:
    """Judge the gap between each upper bot and its lower one. A league has a `watch`, and a run has none.

    One deviate gives both a gap's chance and whether it is settled, so the two always agree.
    """
    leads, errors = field.leads(upper, lower)
    pairs = [(field.numbers[bot], field.numbers[other]) for bot, other in zip(upper, lower, strict=True)]
    z, even = errors.z(leads), np.zeros(len(pairs), dtype=np.bool_)
    if watch:
        tolerance = field.tolerance(watch.margin)
        needed = _watched_z(errors.standard / tolerance, _RISK_OF_THE_FIT)
        # Mean points stay finite where one bot always wins, so they need no second sequence.
        direct = _direct_deviates(() if field.points else head_to_head, watch)
        z = np.maximum(z * normal.Z_95 / needed, [direct.get(pair, -np.inf) for pair in pairs])
        even = errors.z(tolerance - np.abs(leads)) >= needed
        even |= np.array([_was_found_even(pair, watch) for pair in pairs], dtype=np.bool_)
    settled = z >= normal.Z_95
    players = field.results.players
    deals = field.errors.precision_if_even(upper, lower) / (field.model.even_link(players) * players**2 / 2)
    gaps = {
        int(upper[row]): Gap(
            *pairs[row],
            min(NormalDist().cdf(z[row]), _MAX_CHANCE),
            "settled" if settled[row] else "even" if even[row] else "open",
            float(deals[row]),
        )
        for row in range(len(z))
    }
    is_in_reach = not watch and not settled.all()
    return Gaps(gaps, more_matches(len(field.results), float(z.min())) if is_in_reach else None)


def _direct_deviates(head_to_head: Sequence[HeadToHead], watch: Watch) -> dict[tuple[int, int], float]:
    """Return a deviate for each winner and loser that their own matches, or a trial, have told apart."""
    needed = _watched_z(np.array([met.error for met in head_to_head]) / watch.margin, _RISK_HEAD_TO_HEAD)
    deviates = {
        (met.bot, met.opponent): met.z * normal.Z_95 / z
        for met, z in zip(head_to_head, needed.tolist(), strict=True)
        if met.z >= z
    }
    for pair, found in watch.verdicts.items():
        if found.verdict in ("first", "second"):
            deviates.setdefault(pair if found.verdict == "first" else pair[::-1], normal.Z_95)
    return deviates


def _was_found_even(pair: tuple[int, int], watch: Watch) -> bool:
    found = watch.verdicts.get(pair) or watch.verdicts.get(pair[::-1])
    return found is not None and found.verdict == "even" and found.margin <= watch.margin


def _watched_z(error: Floats, risk: float) -> Floats:
    """Return how many standard errors the confidence sequence spans on each side. `error` is in margins.

    Like the duel's test, it mixes guesses at the size of the gap. Each guess alone gives a valid bound once
    its share is allowed for, so the least of them does too.
    """
    ratio = (EDGES / np.maximum(error, 1e-100)) ** 2
    squares = (1 + 1 / ratio) * (np.log1p(ratio) - 2 * np.log(risk * SHARES))
    return np.asarray(np.sqrt(squares.min(axis=0)))


def more_matches(played: int, z: float) -> int | None:
    """Return how many more matches would settle a gap whose deviate is `z`, if the gap stays as it is."""
    if z <= 0:
        return None
    more = math.ceil(played * ((normal.Z_95 / z) ** 2 - 1))
    return more if more < _MAX_MATCHES_FORECAST else None
