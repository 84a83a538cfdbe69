"""Computes the score by which entrants are graded: the share of the whole field that each one beats."""

from math import comb

import numpy as np

from tourney.ratings import scores
from tourney.ratings.field import Field, win_chance
from tourney.ratings.model import Beats, Estimate, Floats, Integers, Results
from tourney.ratings.normal import Z_95
from tourney.ratings.rotations import table_numbers

# Two bots' own matches overrule the ratings only if they are so clear that they add hardly any wrong calls.
_OVERRULING_Z = 3.0


def all_have_met(results: Results) -> bool:
    """Return whether each table of the entrants has played as often, and no other table has played."""
    if not len(results) or not np.isin(results.bots, results.entrants).all():
        return False
    played = np.bincount(table_numbers(results.bots))
    return len(played) >= comb(len(results.entrants), results.players) and bool((played == played[0]).all())


def predicted_scores(field: Field, mu: Floats, bots: Integers) -> dict[int, Estimate]:
    """Return the share of the other `bots` that each would beat, by the ratings `mu`."""
    if len(bots) < 2:
        return dict.fromkeys(bots.tolist(), Estimate(0.5, 0.0, 1.0))
    leads, others = mu[bots, None] - mu[bots], ~np.eye(len(bots), dtype=np.bool_)
    half_widths = field.errors.against_others(bots).half_widths[:, None]
    value, low, high = (
        win_chance(field.method)(leads + shift).mean(axis=1, where=others).tolist()
        for shift in (0, -half_widths, half_widths)
    )
    return dict(zip(bots.tolist(), map(Estimate, value, low, high), strict=True))


def who_beats(field: Field, rival: int) -> dict[int, Beats]:
    """Return, for each bot that matches link to `rival`, whether it is shown at 95% to beat that bot.

    The gap in the table decides, as it draws on every match. A very clear record of the two overrules it.
    """
    if rival not in field.numbers:
        return {}
    place = field.numbers.index(rival)
    others = np.flatnonzero((field.groups == field.groups[place]) & (np.array(field.numbers) != rival))
    leads, errors = field.leads(others, np.full_like(others, place))
    by_ratings = errors.z(leads)
    deviates = {field.numbers[bot]: float(z) for bot, z in zip(others, by_ratings, strict=True)}
    for met in scores.head_to_head(field)[0]:
        if met.opponent == rival and abs(met.z) >= _OVERRULING_Z:
            deviates[met.bot] = met.z
    return {bot: "yes" if z >= Z_95 else "no" if z <= -Z_95 else "undecided" for bot, z in deviates.items()}
