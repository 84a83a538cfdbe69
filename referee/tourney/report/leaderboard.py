"""Gathers a game entry's ratings, with all that is shown beside them."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tourney.botfiles.copies import Copies
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.ratings import Method, Ratings, Results, rate, rate_league
from tourney.ratings.disagreement import Disagreement, disagreement_in
from tourney.ratings.gaps import more_matches
from tourney.ratings.repeats import find_repeats
from tourney.report.digits import in_digits
from tourney.report.knockout import in_knockout_order, rounds_reached
from tourney.schedule.lacking import lacking_matches
from tourney.store import RunReader
from tourney.store.counting import needs_playing_versions
from tourney.store.replacements import unreplaced

LuckById = Mapping[int, Sequence[float]]

_MAX_EXTENSION_RATIO = 100


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """The table of one game entry. Bots are indexes into `names`."""

    entry: GameEntry
    names: tuple[str, ...]
    results: Results
    """Every match that no ruling has struck out. All other figures are of the matches that count."""
    counted_rows: slice | NDArray[np.int64]
    """The rows of `results` that count."""
    ids: NDArray[np.int64]
    """The match id of each row of `results`."""
    ratings: Ratings
    faults: Counter[int]
    thinking_ms: Mapping[int, float]
    """Each bot's mean time for a move. A bot that has not moved has none."""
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
    unreplaced: int = 0
    """How many of a league's void matches have yet to be played again."""
    twins: tuple[tuple[int, ...], ...] = ()
    """The groups of a contest's entries that have the same files and settings, whatever their names."""
    skipping: tuple[int, ...] = ()
    """A contest's entries that do not play this game entry."""
    reached: Mapping[int, int] | None = None
    """In a knockout, how many rounds each bot has come through. Its rank goes by that."""

    @property
    def counted(self) -> Results:
        return self.results[self.counted_rows]

    @cached_property
    def disagreement(self) -> Disagreement | None:
        """Two bots that the points put in another order than the wins do, beyond chance."""
        return disagreement_in(self.counted, self.ratings)

    def in_digits(self, points: float) -> str:
        """Write points with the decimals that suit this table."""
        widths = (row.strength.high - row.strength.low for row in self.ratings.rows)
        return in_digits(points, min(widths, default=0))

    @property
    def labels(self) -> list[str]:
        """A short label for each row, which heads its column in the head-to-head table.

        Rows are numbered, so that even tied ones differ. A contest's house bots are counted apart: H1, H2.
        """
        ranked, house = count(1), count(1)
        return [
            f"H{next(house)}" if self.ratings.graded and not row.rank else str(next(ranked))
            for row in self.ratings.rows
        ]

    def are_twins(self, bot: int, other: int) -> bool:
        return any(bot in group and other in group for group in self.twins)

    @property
    def is_played_out(self) -> bool:
        """Whether a league has nothing left to play in this game entry."""
        if self.unreplaced:
            return False
        too_few = len(self.results.entrants) < self.entry.players
        return too_few or self.ratings.decided if self.lacking is None else not self.lacking


def method_of(reader: RunReader, asked: Method | None = None, game: int | None = None) -> Method:
    """Return the method for a game entry or, without one, the method that is asked for or that all share."""
    config = reader.config
    if method := asked or config.method:
        return method
    if not reader.catalogue.is_league or config.policy.ranks_entrants or config.luck is False:
        return "trueskill"
    # A league measures luck until it has decided whether that pays.
    decided = {} if config.luck else reader.facts.luck
    undecided = bool(config.luck) or not reader.catalogue.taken_over
    entries = config.games if game is None else [config.games[game]]
    judged = [
        (found := games.find(entry))
        and found.has_judge
        and not entry.points
        and decided.get(entry.name, undecided)
        for entry in entries
    ]
    return "adjusted" if all(judged) else "trueskill"


def leaderboards(
    reader: RunReader, method: Method | None = None, luck: LuckById | None = None, *, graded: bool = False
) -> list[Leaderboard]:
    """Return one for each game entry, by default with the config's method. `luck` replaces what is stored.

    A contest's are always `graded`: they rank each entrant's playing version by its score.
    """
    numbers = range(len(reader.config.games))
    return [_leaderboard(reader, game, method_of(reader, method, game), luck, graded) for game in numbers]


def game_results(reader: RunReader, game: int, matches: NDArray[np.void]) -> Results:
    """Make the results of a game entry's `matches`, whose entrants are the versions that still play it."""
    playing = reader.catalogue.playing(reader.config, game)
    results = results_of(matches, playing, reader.faulted(game, matches["id"]))
    return replace(results, point_range=reader.config.games[game].points)


def game_ratings(
    reader: RunReader, game: int, results: Results, method: Method | None = None, *, graded: bool = False
) -> Ratings:
    """Rate those of a game entry's results that count."""
    config, catalogue, method = reader.config, reader.catalogue, method_of(reader, method, game)
    results = results[_counted(reader, results, graded)]
    ranked = {bot for bot in results.entrants if not config.bots[bot].house}
    graded_bots = ranked if graded or config.policy.ranks_entrants else None
    if not catalogue.is_league:
        return rate(results, method, graded=graded_bots)
    verdicts = {
        (trial.new, trial.old): trial.outcome
        for trial in catalogue.trials
        if trial.game == game and trial.outcome
    }
    return rate_league(results, method, anchor=catalogue.anchor, graded=graded_bots, verdicts=verdicts)


def _counted(reader: RunReader, results: Results, graded: bool) -> slice | NDArray[np.int64]:
    """Return the rows of the matches that count."""
    if needs_playing_versions(reader.config, reader.catalogue, graded=graded):
        return np.flatnonzero(np.isin(results.bots, results.entrants).all(axis=1))
    return slice(None)


def results_of(
    matches: NDArray[np.void], entrants: tuple[int, ...], faulted: NDArray[np.bool_] | None
) -> Results:
    """Make results from `matches`, as `RunReader.columns` lays them out."""
    luck = matches["luck"] if np.isfinite(matches["luck"]).any() else None
    bots, ranks, deals = (matches[field] for field in ("bots", "ranks", "deal"))
    results = Results.of(bots, ranks, deals, luck, players=bots.shape[1], entrants=entrants, faulted=faulted)
    results = replace(results, points=matches["scores"], moves=matches["moves"])
    if "steps" not in (matches.dtype.names or ()):
        return results
    results = replace(results, courses=np.column_stack([matches["beginning"], matches["steps"]]))
    return replace(results, repeats=find_repeats(results))


def _leaderboard(
    reader: RunReader, game: int, method: Method, luck: LuckById | None, graded: bool
) -> Leaderboard:
    config, catalogue = reader.config, reader.catalogue
    entry, names = config.games[game], tuple(bot.name for bot in config.bots)
    matches = reader.columns(game)
    if luck is not None and len(matches):
        matches["luck"] = [luck.get(id_, [np.nan] * entry.players) for id_ in matches["id"].tolist()]
    if catalogue.is_league and method != "adjusted" and not np.isfinite(matches["luck"]).all():
        matches["luck"] = np.nan  # It was measured only until it proved not to pay.
    results = game_results(reader, game, matches)
    if graded:
        newest = set(catalogue.newest())
        results = replace(results, entrants=tuple(bot for bot in results.entrants if bot in newest))
    ratings = game_ratings(reader, game, results, method, graded=graded)
    if (reached := rounds_reached(reader)) is not None:
        ratings = in_knockout_order(reader, ratings, reached)

    rows = _counted(reader, results, graded)
    counted = results[rows]
    moves, thinking_us = (
        np.bincount(counted.bots.ravel(), matches[field][rows].ravel()).tolist()
        for field in ("moves", "thinking_us")
    )
    may_gain = (
        not catalogue.is_league and method != "adjusted" and results.luck is not None and not entry.points
    )
    is_round_robin = catalogue.schedule == "round-robin"
    table = Leaderboard(
        entry=entry,
        names=names,
        results=results,
        counted_rows=rows,
        ids=matches["id"].astype(np.int64),
        ratings=ratings,
        faults=Counter(counted.bots[counted.faulted].tolist()),
        thinking_ms={bot: thinking_us[bot] / made / 1000 for bot, made in enumerate(moves) if made},
        reached=reached,
        withdrawn={
            names.index(withdrawal.bot): withdrawal.after
            for withdrawal in reader.facts.withdrawn
            # A league's facts may be newer than the versions that this reader has.
            if withdrawal.game == entry.name and withdrawal.bot in names
        },
        with_luck=0 if counted.luck is None else int(np.isfinite(counted.luck[:, 0]).sum()),
        played_identically=ratings.identical and _same_on_every_deal(matches[rows], counted),
        settled_without_luck=may_gain and not ratings.settled and rate(results, "adjusted").settled,
        lacking=lacking_matches(results.bots, results.entrants, config.matches) if is_round_robin else None,
        unreplaced=len(unreplaced(reader, game)) if catalogue.is_league else 0,
    )
    return _with_entries(reader, table) if ratings.graded else table


def _with_entries(reader: RunReader, table: Leaderboard) -> Leaderboard:
    """Add what a graded table says of its entries: which are twins, and which skip the game."""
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
    current = reader.catalogue.newest()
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
    is_in_reach = more is not None and 0 < more <= _MAX_EXTENSION_RATIO * ratings.matches
    return replace(table, ratings=replace(ratings, matches_to_settle=more if is_in_reach else None))


def _same_on_every_deal(matches: NDArray[np.void], results: Results) -> bool:
    _, first, deal = np.unique(results.deals, return_index=True, return_inverse=True)
    return all((matches[field] == matches[field][first][deal]).all() for field in ("scores", "moves"))
