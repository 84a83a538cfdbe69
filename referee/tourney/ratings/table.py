"""A rating table from results."""

import math
from statistics import NormalDist

import numpy as np

from tourney.ratings.model import (
    Estimate,
    Floats,
    Meeting,
    Method,
    Ratings,
    Results,
    Snapshot,
    Standing,
    Upset,
)


def _estimate(scores: Floats) -> Estimate:
    mean, half = float(scores.mean()), 1 / math.sqrt(len(scores))
    return Estimate(mean, mean - half, mean + half)


def rate(results: Results, method: Method = "trueskill") -> Ratings:
    bots, ranks = results.bots, results.ranks
    beaten = (np.sign(ranks[:, None, :] - ranks[:, :, None]).sum(2) / (results.players - 1) + 1) / 2
    played = sorted(np.unique(bots).tolist(), key=lambda bot: -beaten[bots == bot].mean())
    standings = []
    for place, bot in enumerate(played, 1):
        own = beaten[bots == bot]
        score = _estimate(own)
        mu, low, high = (25 + 15 * (value - 0.5) for value in score)
        adjusted = None if results.luck is None else _estimate(own - np.nan_to_num(results.luck[bots == bot]))
        last = place == len(played)
        standings.append(
            Standing(
                bot,
                place,
                mu,
                (high - low) / 4,
                low,
                high,
                len(own),
                int((own == 1).sum()),
                score,
                adjusted,
                None if last else 0.5,
                last,
            )
        )
    meetings = []
    for bot in played:
        for other in played:
            both = (bots == bot).any(1) & (bots == other).any(1)
            if bot != other and both.any():
                lead = np.sign(ranks[both][bots[both] == other] - ranks[both][bots[both] == bot])
                wins, ties, losses = (int((lead == sign).sum()) for sign in (1, 0, -1))
                meetings.append(Meeting(bot, other, wins, ties, losses, _estimate((lead + 1) / 2)))
    return Ratings(
        method,
        len(results),
        len(np.unique(results.deals)),
        tuple(standings),
        tuple(bot for bot in results.entrants if bot not in played),
        (tuple(played),) if played else (),
        False,
        None,
        False,
        tuple(meetings),
        (),
        _estimate(beaten[:, 0]) if played else None,
    )


def history(results: Results, method: Method = "trueskill", points: int = 30) -> tuple[Snapshot, ...]:
    """The ratings as the matches accumulate, at up to `points` moments, of which the last is now."""
    ends = sorted({len(results) * step // points for step in range(1, points + 1)} - {0})
    return tuple(
        Snapshot(
            end, {s.bot: Estimate(s.mu, s.mu_low, s.mu_high) for s in rate(results[:end], method).standings}
        )
        for end in ends
    )


def upsets(results: Results, ratings: Ratings, limit: int = 10) -> tuple[Upset, ...]:
    """The least likely wins, most surprising first."""
    mu = {standing.bot: standing.mu for standing in ratings.standings}
    found = []
    for row, (bots, ranks) in enumerate(zip(results.bots.tolist(), results.ranks.tolist(), strict=True)):
        winner, loser = bots[ranks.index(min(ranks))], max(bots, key=mu.__getitem__)
        if mu[winner] < mu[loser]:
            found.append(Upset(row, winner, loser, NormalDist(0, 5.9).cdf(mu[winner] - mu[loser])))
    return tuple(sorted(found, key=lambda upset: upset.chance)[:limit])
