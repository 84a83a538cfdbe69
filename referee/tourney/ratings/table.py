"""Rates results, and puts the bots in order."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from tourney.model import DEFAULT_MARGIN, Method, Verdict
from tourney.ratings import gaps, scores
from tourney.ratings.faults import faulty_bots
from tourney.ratings.field import SAME_RATING, Field
from tourney.ratings.grading import all_have_met, predicted_scores
from tourney.ratings.model import SAME_SCORE, Estimate, Rating, Ratings, Results
from tourney.ratings.online import Online
from tourney.ratings.repeats import bots_that_have_run_out


def rate(results: Results, method: Method = "trueskill", *, graded: Collection[int] | None = None) -> Ratings:
    """Rate a run. Only for `online` does the order of the matches make a difference.

    Every bot is ranked by its rating or its mean points, unless some are `graded`. Then only the entrants
    have a row, they are in the order of their scores, and only the graded ones have a rank.
    """
    return _rate(results, method, graded, anchor=None, watch=None)


def rate_league(
    results: Results,
    method: Method,
    *,
    anchor: int,
    margin: float = DEFAULT_MARGIN,
    graded: Collection[int] | None = None,
    verdicts: Mapping[tuple[int, int], Verdict] | None = None,
) -> Ratings:
    """Rate a league: relative to its anchor, and with an order that holds however often it is read.

    Gaps are between neighbouring entrants, since no match can teach more about a retired version. Two are
    even if their score against each other is within `margin` of ½. `verdicts` are those of ended trials.
    """
    return _rate(results, method, graded, anchor, gaps.Watch(margin, verdicts or {}))


def ranks_of(values: Mapping[int, float], tolerance: float) -> dict[int, int]:
    """Return each bot's rank, from 1 for the highest value. Values within `tolerance` share a rank."""
    figures = np.array(list(values.values()))
    return dict(zip(values, (1 + (figures > figures[:, None] + tolerance).sum(axis=1)).tolist(), strict=True))


def _rate(
    results: Results,
    method: Method,
    graded: Collection[int] | None,
    anchor: int | None,
    watch: gaps.Watch | None,
) -> Ratings:
    if not len(results):
        is_graded, by_points = graded is not None, bool(results.point_range)
        return Ratings(
            method, unplayed=results.entrants, anchor=anchor, graded=is_graded, by_points=by_points
        )
    broken, failing = faulty_bots(results)
    # In a grade, every match counts alike.
    field = Field(results, method, broken, weighs_tables=watch is not None and graded is None)
    numbers = np.array(field.numbers)
    rows, predicted = _rows(field, graded, anchor)
    order = np.array(list(rows), dtype=np.int64)

    playing = order if anchor is None else order[np.isin(numbers[order], results.entrants)]
    upper, lower = playing[:-1], playing[1:]
    is_failing = np.isin(numbers, failing)
    comparable = (field.groups[upper] == field.groups[lower]) & ~(is_failing[upper] & is_failing[lower])
    head_to_head, cycles = scores.head_to_head(field)
    judged = gaps.judge(field, upper[comparable], lower[comparable], head_to_head, watch)

    run_out = bots_that_have_run_out(results)
    by_bot = {
        bot: replace(gap, has_run_out={gap.upper, gap.lower} <= run_out) for bot, gap in judged.by_bot.items()
    }
    can_settle = not any(gap.state == "open" and gap.has_run_out for gap in by_bot.values())

    groups: dict[int, list[int]] = {}
    for bot in order:
        groups.setdefault(field.groups[bot], []).append(field.numbers[bot])
    shown = {row.bot for row in rows.values()}
    return Ratings(
        method,
        matches=len(results),
        repeats=len(results) - len(field.results),
        deals=int(field.deals.max()) + 1,
        rows=tuple(replace(row, gap=by_bot.get(bot)) for bot, row in rows.items()),
        unplayed=tuple(bot for bot in results.entrants if bot not in shown),
        groups=tuple(map(tuple, groups.values())),
        settled=bool(comparable.all()) and all(gap.state == "settled" for gap in judged.by_bot.values()),
        matches_to_settle=judged.matches_to_settle if len(groups) == 1 and can_settle else None,
        identical=not broken and scores.played_identically(field),
        head_to_head=tuple(met for met in head_to_head if met.bot in shown and met.opponent in shown),
        cycles=tuple(ring for ring in cycles if shown.issuperset(ring)),
        seats=() if len(broken) == len(numbers) else scores.seats(field),
        broken=broken,
        failing=failing,
        anchor=anchor,
        entrants=tuple(numbers[playing].tolist()),
        graded=graded is not None,
        predicted=predicted,
        by_points=bool(results.point_range),
    )


def _rows(field: Field, graded: Collection[int] | None, anchor: int | None) -> tuple[dict[int, Rating], bool]:
    """Return the rows by each bot's place in the field, best first, and whether scores are predicted.

    Counts and scores are of all matches that were played, so that repeats favour nobody's score.
    """
    played, mu, sigma = field.played, field.fit.mu, field.fit.sigma
    if field.method == "online":
        online = Online()
        online.add(field.results)
        mu, sigma = online.figures(field.numbers)
    estimates, raw = field.estimates(mu, anchor), scores.raw_scores(field)
    matches, wins = field.clusters.observations.tolist(), scores.wins(field)
    if len(played) > len(field.results):
        matches, wins, raw = _with_repeats(played, field.numbers, raw)
    mu = np.array([estimate.value for estimate in estimates])

    score, shares, points = dict(enumerate(raw)), field.point_shares(), field.mean_points()
    entrants = np.flatnonzero(np.isin(field.numbers, field.results.entrants))
    predicted = (graded is not None or bool(points)) and not all_have_met(played)
    if graded is not None and points:
        score = {bot: shares[bot] for bot in entrants.tolist()}
    elif graded is not None and predicted:
        score = predicted_scores(field, mu, entrants)
    if graded is None and points:
        places = ranks = ranks_of({bot: share.value for bot, share in enumerate(shares)}, SAME_SCORE)
    elif graded is None:
        places = ranks = ranks_of(dict(enumerate(mu.tolist())), SAME_RATING)
    else:
        values = {bot: estimate.value for bot, estimate in score.items()}
        places = ranks_of(values, SAME_SCORE)
        ranks = ranks_of({bot: values[bot] for bot in values if field.numbers[bot] in graded}, SAME_SCORE)

    adjusted = scores.adjusted_scores(field)
    rows = {
        bot: Rating(
            bot=field.numbers[bot],
            rank=ranks.get(bot),
            mu=estimates[bot].value,
            sigma=float(sigma[bot]),
            mu_low=estimates[bot].low,
            mu_high=estimates[bot].high,
            matches=int(matches[bot]),
            wins=wins[bot],
            score=score[bot],
            raw_score=raw[bot].value,
            adjusted_score=adjusted[bot],
            points=points[bot] if points else None,
        )
        for bot in sorted(places, key=places.__getitem__)
    }
    return rows, predicted


def _with_repeats(
    played: Results, numbers: list[int], different: list[Estimate]
) -> tuple[list[int], list[int], list[Estimate]]:
    """Return each bot's matches, wins and score with repeats counted. No interval gets narrower."""
    all_scores = played.scores
    own = [all_scores[played.bots == number] for number in numbers]
    means = [float(each.mean()) for each in own]
    stretched = [estimate.moved_to(mean) for mean, estimate in zip(means, different, strict=True)]
    return list(map(len, own)), [int((each == 1).sum()) for each in own], stretched
