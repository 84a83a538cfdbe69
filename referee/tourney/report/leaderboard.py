"""A game entry's ratings, with all that is shown beside them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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
    settled_without_luck: bool = False
    """Whether the order is open, and the method `adjusted` would settle it."""


def method_of(reader: RunReader, asked: Method | None = None) -> Method:
    return asked or reader.config.method or "trueskill"


def leaderboards(
    reader: RunReader, method: Method | None = None, luck: LuckById | None = None
) -> list[Leaderboard]:
    """One for each game entry, by default with the config's method. `luck` replaces what is stored."""
    method = method_of(reader, method)
    return [_leaderboard(reader, game, method, luck) for game in range(len(reader.config.games))]


def results_of(
    matches: NDArray[np.void], entrants: tuple[int, ...], faulted: NDArray[np.bool_] | None
) -> Results:
    """`matches` is laid out as `RunReader.columns` gives it."""
    luck = matches["luck"] if np.isfinite(matches["luck"]).any() else None
    bots, ranks, deals = (matches[field] for field in ("bots", "ranks", "deal"))
    return Results.of(bots, ranks, deals, luck, players=bots.shape[1], entrants=entrants, faulted=faulted)


def leaderboard_of(
    entry: GameEntry,
    names: tuple[str, ...],
    matches: NDArray[np.void],
    results: Results,
    ratings: Ratings,
    faults: Counter[int],
) -> Leaderboard:
    """`matches`, laid out as `RunReader.columns` gives it, and `results` have the same rows."""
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
        withdrawn={},
        with_luck=0 if results.luck is None else int(np.isfinite(results.luck[:, 0]).sum()),
        played_identically=ratings.identical and _same_on_every_deal(matches, results),
    )


def _leaderboard(reader: RunReader, game: int, method: Method, luck: LuckById | None) -> Leaderboard:
    entry, bots = reader.config.games[game], reader.config.bots
    names = tuple(bot.name for bot in bots)
    matches = reader.columns(game)
    if luck is not None and len(matches):
        matches["luck"] = [luck.get(id_, [np.nan] * entry.players) for id_ in matches["id"].tolist()]
    faults: Counter[int] = Counter()
    for count in reader.fault_counts():
        if count.game == game:
            faults[count.bot] += count.faults
    entrants = tuple(index for index, bot in enumerate(bots) if entry.name in bot.games)
    results = results_of(matches, entrants, reader.faulted(game, matches["id"]) if len(faults) > 1 else None)
    ratings = rate(results, method)
    may_gain = method != "adjusted" and results.luck is not None and not ratings.settled
    return replace(
        leaderboard_of(entry, names, matches, results, ratings, faults),
        withdrawn={
            names.index(withdrawal.bot): withdrawal.after
            for withdrawal in reader.facts.withdrawn
            if withdrawal.game == entry.name
        },
        settled_without_luck=may_gain and rate(results, "adjusted").settled,
    )


def _same_on_every_deal(matches: NDArray[np.void], results: Results) -> bool:
    _, first, deal = np.unique(results.deals, return_index=True, return_inverse=True)
    return all((matches[field] == matches[field][first][deal]).all() for field in ("scores", "moves"))
