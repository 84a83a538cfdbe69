"""Rates results, and puts the bots in order."""

from dataclasses import replace

import numpy as np

from tourney.model import Method
from tourney.ratings import gaps, scores
from tourney.ratings.faults import faulty_bots
from tourney.ratings.field import SAME_RATING, Field
from tourney.ratings.model import Floats, Integers, Ratings, Results, Standing
from tourney.ratings.online import Online
from tourney.ratings.sequential import DEFAULT_MARGIN


def rate(results: Results, method: Method = "trueskill") -> Ratings:
    """Rate a run. Only for `online` does the order of the matches make a difference."""
    return _rate(results, method, anchor=None, margin=None)


def rate_league(
    results: Results,
    method: Method,
    *,
    anchor: int,
    margin: float = DEFAULT_MARGIN,
    only_entrants: bool = False,
) -> Ratings:
    """Rate a league: relative to its anchor, and with verdicts that hold however often they are read.

    Gaps are between neighbouring entrants, since no match can teach more about a retired version. Two are
    even if their score against each other is within `margin` of ½. `only_entrants` hides the other rows.
    """
    ratings = _rate(results, method, anchor, margin)
    if not only_entrants:
        return ratings
    shown = set(results.entrants)
    rows = [row for row in ratings.standings if row.bot in shown]
    ranks = _ranks(np.array([row.mu for row in rows])).tolist()
    groups = (tuple(bot for bot in group if bot in shown) for group in ratings.groups)
    return replace(
        ratings,
        standings=tuple(replace(row, rank=rank) for row, rank in zip(rows, ranks, strict=True)),
        groups=tuple(filter(None, groups)),
        head_to_head=tuple(met for met in ratings.head_to_head if {met.bot, met.opponent} <= shown),
        cycles=tuple(ring for ring in ratings.cycles if shown.issuperset(ring)),
    )


def _rate(results: Results, method: Method, anchor: int | None, margin: float | None) -> Ratings:
    if not len(results):
        return Ratings(method, unplayed=results.entrants, anchor=anchor)
    broken, failing = faulty_bots(results)
    field = Field(results, method, broken)
    mu, sigma = field.fit.mu, field.fit.sigma
    if method == "online":
        online = Online()
        online.add(field.results)
        mu, sigma = online.figures(field.numbers)
    estimates = field.estimates(mu, anchor)
    ranks = _ranks(np.array([estimate.value for estimate in estimates]))
    order = np.argsort(ranks, kind="stable")

    numbers = np.array(field.numbers)
    playing = order if anchor is None else order[np.isin(numbers[order], results.entrants)]
    upper, lower = playing[:-1], playing[1:]
    is_failing = np.isin(numbers, failing)
    comparable = (field.groups[upper] == field.groups[lower]) & ~(is_failing[upper] & is_failing[lower])
    head_to_head, cycles = scores.head_to_head(field)
    judged = gaps.judge(field, upper[comparable], lower[comparable], head_to_head, margin)

    groups: dict[int, list[int]] = {}
    for bot in order:
        groups.setdefault(field.groups[bot], []).append(field.numbers[bot])
    raw, adjusted, wins = scores.raw_scores(field), scores.adjusted_scores(field), scores.wins(field)
    return Ratings(
        method,
        matches=len(results),
        deals=int(field.deals.max()) + 1,
        standings=tuple(
            Standing(
                bot=field.numbers[bot],
                rank=int(ranks[bot]),
                mu=estimates[bot].value,
                sigma=float(sigma[bot]),
                mu_low=estimates[bot].low,
                mu_high=estimates[bot].high,
                matches=int(field.clusters.observations[bot]),
                wins=wins[bot],
                score=raw[bot],
                adjusted_score=adjusted[bot],
                gap=judged.by_bot.get(bot),
            )
            for bot in order.tolist()
        ),
        unplayed=tuple(bot for bot in results.entrants if bot not in field.numbers),
        groups=tuple(map(tuple, groups.values())),
        settled=bool(comparable.all()) and all(gap.state == "settled" for gap in judged.by_bot.values()),
        matches_to_settle=judged.matches_to_settle if len(groups) == 1 else None,
        identical=not broken and scores.played_identically(field),
        head_to_head=head_to_head,
        cycles=cycles,
        seats=() if len(broken) == len(numbers) else scores.seats(field),
        broken=broken,
        failing=failing,
        anchor=anchor,
        entrants=tuple(numbers[playing].tolist()),
    )


def _ranks(mu: Floats) -> Integers:
    return np.asarray(1 + (mu > mu[:, None] + SAME_RATING).sum(axis=1))
