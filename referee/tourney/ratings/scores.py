"""Counts what needs no model: scores, head-to-head records and the advantage of each seat."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from tourney.model import PointRange
from tourney.ratings.field import Field, win_chance
from tourney.ratings.model import Estimate, Floats, HeadToHead, Integers
from tourney.ratings.outcomes import numbered, totals
from tourney.ratings.points import WIDEST_VARIANCE, in_points
from tourney.ratings.uncertainty import Clusters, mean_errors, score_estimates

# Beyond this share of the seating explained by who the bots are, seat and strength cannot be told apart.
_MAX_SEATING_BIAS = 0.2


def _estimates(
    clusters: Clusters, scores: Floats, *, bounded: bool = True, tables_alike: float = 1
) -> list[Estimate]:
    players = scores.shape[1]
    means, errors = mean_errors(clusters, scores, _even_variance(players) * tables_alike, players)
    return score_estimates(means, errors, clusters.observations, bounded=bounded)


def _even_variance(players: int) -> float:
    """Return the variance of a score if every place is as likely."""
    return (players + 1) / (12 * (players - 1))


def mean_score(scores: Sequence[float], luck: Sequence[float], players: int) -> Estimate:
    """Return one bot's mean score less its luck, from deals of `players` consecutive matches each."""
    raw = np.reshape(scores, (-1, players))
    adjusted = raw - np.reshape(luck, raw.shape)
    variance = _even_variance(players)
    # As in the adjusted ratings, the imagined deals keep the share of the noise that the real matches keep.
    left, whole = (values.var() * values.size + variance for values in (adjusted, raw))
    noise_left = min(left / whole, 1.0)
    clusters = Clusters.of(np.arange(len(raw)), np.zeros(raw.shape, dtype=np.int64))
    means, errors = mean_errors(clusters, adjusted, variance * noise_left, players)
    return score_estimates(means, errors, clusters.observations / noise_left, bounded=not np.any(luck))[0]


def mean_points(points: Sequence[float], point_range: PointRange, players: int) -> Estimate:
    """Return one bot's mean points, from deals of `players` consecutive matches each."""
    return points_by_deal(np.array(points), np.arange(len(points)) // players, point_range, players)


def score_by_deal(scores: Floats, deals: Integers) -> Estimate:
    """Return one bot's mean score, from any matches. Those of one deal count as one sample."""
    clusters = _of_one_bot(deals)
    means, errors = mean_errors(clusters, scores[:, None], WIDEST_VARIANCE, players=2)
    return score_estimates(means, errors, clusters.observations)[0]


def points_by_deal(points: Floats, deals: Integers, point_range: PointRange, players: int) -> Estimate:
    """Return one bot's mean points, from any matches. Those of one deal count as one sample."""
    clusters, shares = _of_one_bot(deals), point_range.share(points)
    # The matches of an imagined deal swing together.
    together = min(len(deals) / clusters.deals[0], players)
    means, errors = mean_errors(clusters, shares[:, None], WIDEST_VARIANCE * together, players)
    return in_points(score_estimates(means, errors, clusters.observations / together)[0], point_range)


def _of_one_bot(deals: Integers) -> Clusters:
    return Clusters.of(numbered(deals)[1], np.zeros((len(deals), 1), dtype=np.int64))


def raw_scores(field: Field) -> list[Estimate]:
    return _estimates(field.clusters, field.scores)


def adjusted_scores(field: Field) -> list[Estimate | None]:
    """Return each bot's score less its luck. Luck averages zero, so an unmeasured match counts as it is."""
    luck = field.results.luck
    if luck is None:
        return [None] * len(field.numbers)
    known = np.isfinite(luck)
    adjusted = field.scores - np.where(known, luck, 0)
    estimates = _estimates(field.clusters, adjusted, bounded=False)
    measured = np.bincount(field.bots[known], minlength=len(estimates))
    return [each.as_score() if count else None for each, count in zip(estimates, measured, strict=True)]


def head_to_head(field: Field) -> tuple[tuple[HeadToHead, ...], tuple[tuple[int, ...], ...]]:
    """Return every pair that has met, from both sides, and the cycles among them."""
    size, ranks = len(field.numbers), field.results.ranks
    own_seats, other_seats = np.triu_indices(field.results.players, 1)
    bots, others = field.bots[:, own_seats], field.bots[:, other_seats]
    # A pair is seen from the side of its lower bot: 0 for a loss, 1 for a tie, 2 for a win.
    placed = 1 + np.sign(ranks[:, other_seats] - ranks[:, own_seats]) * np.sign(others - bots)
    pairs, subjects = numbered(np.minimum(bots, others) * size + np.maximum(bots, others))
    tallies = np.bincount((3 * subjects + placed).ravel(), minlength=3 * len(pairs)).reshape(-1, 3).tolist()
    clusters = Clusters.of(field.deals, subjects)
    means, errors = mean_errors(clusters, placed / 2, 1 / 4, field.results.players)
    estimates = score_estimates(means, errors, clusters.observations)
    points: list[Any] = [(None, None)] * len(pairs)
    if field.points and field.results.points is not None:
        one, other_one = field.results.points[:, own_seats], field.results.points[:, other_seats]
        sides = np.where(bots < others, [one, other_one], [other_one, one])
        points = np.transpose([clusters.residuals(side)[0] for side in sides]).tolist()
        leads = 0.5 + (sides[0] - sides[1]) / field.points.range.width / 2
        players = field.results.players
        means, errors = mean_errors(clusters, leads, WIDEST_VARIANCE * players, players)

    clear = clear_deviate(len(pairs))  # A false cycle needs a false win.
    figures = zip(
        tallies, estimates, points, errors.standard.tolist(), errors.z(means - 0.5).tolist(), strict=True
    )
    meetings, clear_wins = [], []
    for pair, ((losses, ties, wins), score, (own, its), error, z) in zip(pairs, figures, strict=True):
        bot, other = field.numbers[pair // size], field.numbers[pair % size]
        if bot != other:
            mirrored = Estimate(1 - score.value, 1 - score.high, 1 - score.low)
            meetings.append(HeadToHead(bot, other, wins, ties, losses, score, error, z, own))
            meetings.append(HeadToHead(other, bot, losses, ties, wins, mirrored, error, -z, its))
        if abs(z) > clear:
            clear_wins.append((bot, other) if z > 0 else (other, bot))
    meetings.sort(key=lambda meeting: (meeting.bot, meeting.opponent))
    return tuple(meetings), _cycles(clear_wins)


def clear_deviate(pairs: int) -> float:
    """Return the deviate that none of so many equal pairs reaches, 95 times in 100, by Bonferroni's bound."""
    return -NormalDist().inv_cdf(0.025 / pairs)


def _cycles(wins: Iterable[tuple[int, int]]) -> tuple[tuple[int, ...], ...]:
    """Find a shortest ring of (winner, loser) pairs through each bot that is in one, short rings first."""
    beaten: dict[int, list[int]] = {}
    for winner, loser in sorted(wins):
        beaten.setdefault(winner, []).append(loser)
    rings: list[tuple[int, ...]] = []
    for bot in beaten:
        if not any(bot in ring for ring in rings) and (found := _shortest_ring(bot, beaten)):
            rings.append(found)
    return tuple(sorted(rings, key=len))


def _shortest_ring(start: int, beaten: Mapping[int, Sequence[int]]) -> tuple[int, ...] | None:
    paths: deque[tuple[int, ...]] = deque([(start,)])
    reached = {start}
    while paths:
        path = paths.popleft()
        for bot in beaten.get(path[-1], ()):
            if bot == start:
                return path
            if bot not in reached:
                reached.add(bot)
                paths.append((*path, bot))
    return None


def seats(field: Field) -> tuple[Estimate, ...]:
    """Return each seat's score, corrected for the strength of the bots that sat in it."""
    players, seated = field.results.players, field.clusters.observations
    for bots in field.bots.T:
        excess = np.bincount(bots, minlength=len(seated)) / seated * players - 1
        if np.average(excess**2, weights=seated) / (players - 1) > _MAX_SEATING_BIAS:
            return ()
    chances = win_chance(field.method)(field.fit.mu[:, None] - field.fit.mu)
    explained = sum(
        chances[field.bots, np.roll(field.bots, turn, axis=1)] - 0.5 for turn in range(1, players)
    )
    clusters = Clusters.of(field.deals, np.broadcast_to(np.arange(players), field.bots.shape))
    # A deal that favours a seat does so at every table, so more tables add little.
    tables = max(1, len(field.deals) / clusters.deals[0] / players)
    return tuple(_estimates(clusters, field.scores - explained / (players - 1), tables_alike=tables))


def wins(field: Field) -> list[int]:
    return [int(count) for count in totals(field.bots, np.floor(field.scores), len(field.numbers))]


def played_identically(field: Field) -> bool:
    """Return whether deals were played in several seatings, and no seat's result ever changed with them."""
    example = np.empty(field.deals.max() + 1, dtype=np.int64)
    example[field.deals] = np.arange(len(field.deals))
    same_deal = example[field.deals]
    got = field.results.points if field.points and field.results.points is not None else field.scores
    return bool((got == got[same_deal]).all() and (field.bots != field.bots[same_deal]).any())
