"""A game entry's ratings, with all that is shown beside them."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tourney.botfiles.copies import Copies
from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.ratings import Method, Ratings, Results, rate, rate_league
from tourney.ratings.gaps import more_matches
from tourney.schedule import lacking_matches
from tourney.store import RunReader

LuckById = Mapping[int, Sequence[float]]

_MOST_TIMES_OVER = 100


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
    lacking: int | None = None
    """How many matches a league's round robin has yet to play; None for any other schedule."""
    twins: tuple[tuple[int, ...], ...] = ()
    """The groups of a contest's entries that have the same files and settings, whatever their names."""
    skipping: tuple[int, ...] = ()
    """A contest's entries that do not play this game entry."""

    def are_twins(self, bot: int, other: int) -> bool:
        return any(bot in group and other in group for group in self.twins)

    @property
    def is_played_out(self) -> bool:
        """Whether a league has nothing left to play in this game entry."""
        too_few = len(self.results.entrants) < self.entry.players
        return too_few or self.ratings.decided if self.lacking is None else not self.lacking


def method_of(reader: RunReader, asked: Method | None = None, game: int | None = None) -> Method:
    """Return the method for a game entry or, without one, the method that is asked for or that all share."""
    config = reader.config
    if method := asked or config.method:
        return method
    if not reader.league or config.contest or config.luck is False:
        return "trueskill"
    # A league measures luck until it has decided whether that pays.
    decided = {} if config.luck else reader.facts.luck
    undecided = bool(config.luck) or not reader.league.taken_over
    entries = config.games if game is None else [config.games[game]]
    judged = [
        (found := games.find(entry)) and found.judge and decided.get(entry.name, undecided)
        for entry in entries
    ]
    return "adjusted" if all(judged) else "trueskill"


def leaderboards(
    reader: RunReader, method: Method | None = None, luck: LuckById | None = None
) -> list[Leaderboard]:
    """One for each game entry, by default with the config's method. `luck` replaces what is stored."""
    numbers = range(len(reader.config.games))
    return [_leaderboard(reader, game, method_of(reader, method, game), luck) for game in numbers]


def league_results(reader: RunReader, game: int, matches: NDArray[np.void]) -> Results:
    assert reader.league
    return results_of(
        matches, reader.league.playing(reader.config, game), reader.faulted(game, matches["id"])
    )


def league_ratings(reader: RunReader, game: int, results: Results, method: Method | None = None) -> Ratings:
    assert reader.league
    method = method_of(reader, method, game)
    return rate_league(results, method, anchor=reader.league.anchor, only_entrants=reader.config.contest)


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
    lacking = None
    if league := reader.league:
        if method != "adjusted" and not np.isfinite(matches["luck"]).all():
            matches["luck"] = np.nan  # It was measured only until it proved not to pay.
        results = league_results(reader, game, matches)
        ratings = league_ratings(reader, game, results, method)
        if league.schedule == "round-robin":
            lacking = lacking_matches(results.bots, results.entrants, reader.config.matches)
    else:
        entrants = tuple(index for index, bot in enumerate(bots) if entry.name in bot.games)
        faulted = reader.faulted(game, matches["id"]) if len(faults) > 1 else None
        results = results_of(matches, entrants, faulted)
        ratings = rate(results, method)
    may_gain = not league and method != "adjusted" and results.luck is not None and not ratings.settled
    table = replace(
        leaderboard_of(entry, names, matches, results, ratings, faults),
        withdrawn={
            names.index(withdrawal.bot): withdrawal.after
            for withdrawal in reader.facts.withdrawn
            # A league's facts may be newer than the versions that this reader has.
            if withdrawal.game == entry.name and withdrawal.bot in names
        },
        lacking=lacking,
        settled_without_luck=may_gain and rate(results, "adjusted").settled,
    )
    return _of_a_contest(reader, table) if reader.config.contest else table


def _of_a_contest(reader: RunReader, table: Leaderboard) -> Leaderboard:
    config, ratings = reader.config, table.ratings
    copies, alike = Copies(reader.path, config), defaultdict(list)
    for index in table.results.entrants:
        bot = config.bots[index]
        if (hashes := copies.hashes(bot)) is not None:
            settings = [
                bot.params,
                bot.env,
                bot.command,
                bot.build,
                bot.script and hashes.get(Path(bot.script).name),
            ]
            alike[json.dumps([sorted(hashes.values()), settings], sort_keys=True)].append(index)
    current = reader.league.newest() if reader.league else range(len(config.bots))
    table = replace(
        table,
        twins=tuple(tuple(group) for group in alike.values() if len(group) > 1),
        skipping=tuple(i for i in current if i not in table.results.entrants and not config.bots[i].house),
    )
    if ratings.matches_to_settle is None:
        return table
    # Nothing tells twins apart, and no organiser would play a contest a hundred times over.
    chances = [gap.chance for gap in ratings.gaps if not table.are_twins(gap.upper, gap.lower)]
    more = more_matches(ratings.matches, NormalDist().inv_cdf(min(chances))) if chances else None
    more = more if table.twins else ratings.matches_to_settle
    is_in_reach = more is not None and 0 < more <= _MOST_TIMES_OVER * ratings.matches
    return replace(table, ratings=replace(ratings, matches_to_settle=more if is_in_reach else None))


def _same_on_every_deal(matches: NDArray[np.void], results: Results) -> bool:
    _, first, deal = np.unique(results.deals, return_index=True, return_inverse=True)
    return all((matches[field] == matches[field][first][deal]).all() for field in ("scores", "moves"))
