"""Short ways to write results."""

import numpy as np

from tourney.ratings import Results


def matches(*rows, entrants=()):
    """Each row is (bots, ranks, count). Every match has a deal of its own."""
    bots, ranks, counts = zip(*rows, strict=True)
    return Results.of(
        np.repeat(bots, counts, axis=0),
        np.repeat(ranks, counts, axis=0),
        np.arange(sum(counts)),
        players=len(bots[0]),
        entrants=entrants,
    )


def record(wins, losses, bot=0, other=1):
    """The rows for `matches` of two bots' wins and losses."""
    return ((bot, other), (1, 2), wins), ((bot, other), (2, 1), losses)


def paired_deals(counts):
    """From the numbers of deals on which bot 0 scores 0, ¼, ½, ¾ and 1 against bot 1, over both seats."""
    first_wins, tie, second_wins = (1, 2), (1, 1), (2, 1)
    kinds = [
        (second_wins, first_wins),
        (second_wins, tie),
        (first_wins, first_wins),
        (first_wins, tie),
        (first_wins, second_wins),
    ]
    deals = sum(counts)
    ranks = np.repeat(kinds, counts, axis=0)
    return Results.of([(0, 1), (1, 0)] * deals, ranks, np.arange(2 * deals) // 2, players=2)


def at_random(seed, bots, players, count, *, ties=False):
    """Random tables, in which lower bots tend to win, four matches to a deal."""
    random = np.random.default_rng(seed)
    seated = np.argsort(random.random((count, bots)), axis=1)[:, :players]
    ranks = (seated / bots + random.normal(size=seated.shape)) * (2 if ties else 1e6)
    return Results.of(seated, ranks.round(), np.arange(count) // 4, players=players)


def by_bot(ratings):
    return {row.bot: row for row in ratings.rows}
