"""A run's rating tables, with all that is shown beside the ratings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tourney.config.model import GameEntry
from tourney.ratings import Method, Ratings, Results, rate
from tourney.store import RunReader

LuckById = Mapping[int, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """One game entry. Bots are indexes into `names`."""

    entry: GameEntry
    names: tuple[str, ...]
    results: Results
    ids: NDArray[np.int64]
    """The match id of each row of `results`."""
    ratings: Ratings
    faults: Counter[int]
    thinking_ms: Mapping[int, float]
    """The mean for a move, of the bots that have moved."""
    withdrawn: Mapping[int, int]
    """The last match before each withdrawn bot's forfeits."""
    with_luck: int
    """How many matches have their luck measured."""
    played_identically: bool
    """Whether, on every deal, each seat had the same rank, score and number of moves whoever sat in it."""


def leaderboards(
    reader: RunReader, method: Method = "trueskill", luck: LuckById | None = None
) -> list[Leaderboard]:
    """One for each game entry. `luck` takes the place of what is stored."""
    return [_leaderboard(reader, game, method, luck) for game in range(len(reader.config.games))]


def _leaderboard(reader: RunReader, game: int, method: Method, luck: LuckById | None) -> Leaderboard:
    entry, bots = reader.config.games[game], reader.config.bots
    names = tuple(bot.name for bot in bots)
    matches = reader.columns(game)
    if luck is not None and len(matches):
        matches["luck"] = [luck.get(id_, [np.nan] * entry.players) for id_ in matches["id"].tolist()]
    with_luck = int(np.isfinite(matches["luck"][:, 0]).sum())
    results = Results.of(
        matches["bots"],
        matches["ranks"],
        matches["deal"],
        matches["luck"] if with_luck else None,
        players=entry.players,
        entrants=tuple(index for index, bot in enumerate(bots) if entry.name in bot.games),
    )
    ratings = rate(results, method)
    faults: Counter[int] = Counter()
    for count in reader.fault_counts():
        if count.game == game:
            faults[count.bot] += count.faults
    moves, thinking_us = (
        np.bincount(results.bots.ravel(), matches[field].ravel()).tolist()
        for field in ("moves", "thinking_us")
    )
    return Leaderboard(
        entry=entry,
        names=names,
        results=results,
        ids=matches["id"].astype(np.int64),
        ratings=ratings,
        faults=faults,
        thinking_ms={bot: thinking_us[bot] / made / 1000 for bot, made in enumerate(moves) if made},
        withdrawn={
            names.index(withdrawal.bot): withdrawal.after
            for withdrawal in reader.facts.withdrawn
            if withdrawal.game == entry.name
        },
        with_luck=with_luck,
        played_identically=ratings.identical and _same_on_every_deal(matches),
    )


def _same_on_every_deal(matches: NDArray[np.void]) -> bool:
    _, first, deal = np.unique(matches["deal"], return_index=True, return_inverse=True)
    return all((matches[field] == matches[field][first][deal]).all() for field in ("scores", "moves"))
