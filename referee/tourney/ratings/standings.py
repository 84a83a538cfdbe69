"""Rates results, and puts the bots in order."""

import math
from statistics import NormalDist

import numpy as np

from tourney.ratings import normal, scores
from tourney.ratings.field import SAME_RATING, Field
from tourney.ratings.model import Floats, Integers, Method, Ratings, Results, Standing
from tourney.ratings.online import Online

_MOST_CERTAIN = 1 - 1e-9
_OUT_OF_SIGHT = 100_000_000  # matches


def rate(results: Results, method: Method = "trueskill") -> Ratings:
    """But for `online`, the order of the matches makes no difference."""
    if not len(results):
        return Ratings(method, unplayed=results.entrants)
    field = Field(results, method)
    mu, sigma = field.fit.mu, field.fit.sigma
    if method == "online":
        online = Online()
        online.add(results)
        mu, sigma = online.figures(field.entrants)

    ranks = 1 + (mu > mu[:, None] + SAME_RATING).sum(axis=1)
    order = np.argsort(ranks, kind="stable")
    leads = _leads(field, order)
    groups: dict[int, list[int]] = {}
    for bot in order:
        groups.setdefault(field.groups[bot], []).append(field.entrants[bot])
    open_leads = [lead for lead in leads.values() if lead < normal.Z_95]
    meetings, cycles = scores.head_to_head(field)
    return Ratings(
        method,
        matches=len(results),
        deals=int(field.deals.max()) + 1,
        standings=_standings(field, mu, sigma, ranks, order, leads),
        unplayed=tuple(bot for bot in results.entrants if bot not in field.entrants),
        groups=tuple(map(tuple, groups.values())),
        settled=len(groups) == 1 and not open_leads,
        matches_to_settle=_more_matches(len(results), min(open_leads))
        if len(groups) == 1 and open_leads
        else None,
        identical=scores.played_identically(field),
        head_to_head=meetings,
        cycles=cycles,
        seats=scores.seats(field),
    )


def _leads(field: Field, order: Integers) -> dict[int, float]:
    """By bot, its lead over the next row as a normal deviate, where that row is of its own group."""
    comparable = field.groups[order[:-1]] == field.groups[order[1:]]
    upper, lower = order[:-1][comparable], order[1:][comparable]
    gaps = field.fit.mu[upper] - field.fit.mu[lower]
    gaps[np.abs(gaps) <= SAME_RATING] = 0
    return dict(zip(upper.tolist(), field.errors.between(upper, lower).z(gaps).tolist(), strict=True))


def _standings(
    field: Field, mu: Floats, sigma: Floats, ranks: Integers, order: Integers, leads: dict[int, float]
) -> tuple[Standing, ...]:
    intervals, wins = field.intervals(mu), scores.wins(field)
    raw, adjusted = scores.raw_scores(field), scores.adjusted_scores(field)
    return tuple(
        Standing(
            bot=field.entrants[bot],
            rank=int(ranks[bot]),
            mu=intervals[bot].value,
            sigma=float(sigma[bot]),
            mu_low=intervals[bot].low,
            mu_high=intervals[bot].high,
            matches=int(field.clusters.observations[bot]),
            wins=wins[bot],
            score=raw[bot],
            adjusted_score=adjusted[bot],
            better_than_next=min(NormalDist().cdf(leads[bot]), _MOST_CERTAIN) if bot in leads else None,
            settled=leads.get(bot, math.inf) >= normal.Z_95,
        )
        for bot in order.tolist()
    )


def _more_matches(played: int, lead: float) -> int | None:
    """If the gap stays as it is, its deviate grows with the root of the matches."""
    if lead <= 0:
        return None
    more = math.ceil(played * ((normal.Z_95 / lead) ** 2 - 1))
    return more if more < _OUT_OF_SIGHT else None
