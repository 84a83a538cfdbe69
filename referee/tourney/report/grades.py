"""Ranks the entrants of a run or a league over all its games. Nothing here is private."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tourney.config.model import GameEntry
from tourney.ratings import Ratings, rate
from tourney.ratings.field import Field, win_chance
from tourney.ratings.normal import Z_95
from tourney.report.leaderboard import Leaderboard
from tourney.store import RunReader
from tourney.store.selection import bot_index

Beats = Literal["yes", "no", "undecided"]

_SAME_SCORE = 1e-9


@dataclass(frozen=True)
class GameGrade:
    """An entrant's figures in one game entry. The defaults are those of a game that it did not play."""

    score: float = 0.0
    rank: int | None = None
    mu: float | None = None
    matches: int = 0
    faults: int = 0
    beats: Beats | None = None


@dataclass(frozen=True)
class Grade:
    bot: str
    entrant: str
    rank: int | None
    """None for a house bot, and for an entrant that has no bot in play."""
    score: float
    games: dict[str, GameGrade]
    house: bool = False
    left_out: str | None = None
    """In public words, why it has no bot in play."""
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grades:
    rows: list[Grade]
    """The best comes first."""
    games: Sequence[GameEntry]
    predicted: list[str]
    """The game entries in which opponents differed, so that the scores come from the ratings."""
    against: str | None

    @property
    def ranked(self) -> int:
        return sum(row.rank is not None for row in self.rows)


def grades(reader: RunReader, tables: Sequence[Leaderboard], against: str | None = None) -> Grades:
    """In a league, an entrant is graded by its newest version that is not retired."""
    config, league = reader.config, reader.league
    current = league.newest() if league else list(range(len(config.bots)))
    entrants = [version.entrant for version in league.versions] if league else [b.name for b in config.bots]
    rival = None if against is None else bot_index(reader, against)
    ranked = [bot for bot in current if not config.bots[bot].house]
    by_game = {table.entry.name: _game_grades(reader, table, current, ranked, rival) for table in tables}
    # If no game has any weight, they count alike.
    weights = [entry.weight for entry in config.games] if any(e.weight for e in config.games) else None

    def games_of(bot: int | None) -> dict[str, GameGrade]:
        absent = {
            table.entry.name: GameGrade(beats="no" if rival in table.results.entrants else None)
            for table in tables
        }
        return absent | {name: graded[bot] for name, graded in by_game.items() if bot in graded}

    scores = {
        bot: float(np.average([game.score for game in games_of(bot).values()], weights=weights))
        for bot in current
    }
    rows = [
        Grade(
            config.bots[bot].name,
            entrants[bot],
            _rank(bot, scores, ranked),
            scores[bot],
            games_of(bot),
            house=bool(config.bots[bot].house),
            skipped=tuple(name for name in by_game if name not in config.bots[bot].games),
        )
        for bot in sorted(current, key=lambda bot: -scores[bot])
    ]
    playing = {entrants[bot] for bot in current}
    without_bot = {
        entrants[index]: "All its versions are retired."
        for index, bot in enumerate(config.bots)
        if entrants[index] not in playing and not bot.house
    } | {entry.name: entry.public_reason for entry in config.left_out}
    rows += [Grade(name, name, None, 0.0, games_of(None), left_out=why) for name, why in without_bot.items()]
    predicted = [table.entry.name for table in tables if not _all_have_met(reader, table)]
    return Grades(rows, config.games, predicted, None if rival is None else config.bots[rival].name)


def _all_have_met(reader: RunReader, table: Leaderboard) -> bool:
    if reader.league:
        return table.lacking == 0
    return reader.config.schedule.kind == "round-robin" and reader.count() >= reader.total


def _game_grades(
    reader: RunReader, table: Leaderboard, current: Sequence[int], ranked: Sequence[int], rival: int | None
) -> dict[int, GameGrade]:
    ratings, faults = table.ratings, table.faults
    if is_raw := _all_have_met(reader, table):
        if reader.league:
            # Matches against a version that has since been replaced would make the opponents differ.
            results = table.results[np.flatnonzero(np.isin(table.results.bots, current).all(axis=1))]
            ratings = rate(results, ratings.method)
            faults = Counter(results.bots[results.faulted].tolist() if results.faulted is not None else ())
        scores = {row.bot: row.score.value for row in ratings.standings}
    else:
        scores = _predicted(ratings, current)
    mu = {row.bot: row.mu for row in table.ratings.standings}
    graded = {
        row.bot: GameGrade(
            scores[row.bot], _rank(row.bot, scores, ranked), mu.get(row.bot), row.matches, faults[row.bot]
        )
        for row in ratings.standings
        if row.bot in scores
    }
    if rival is None or not any(rival in row for row in (table.results.entrants, mu)):
        return graded
    verdicts = _by_meetings(ratings, rival) if is_raw and rival in scores else _by_ratings(table, rival)
    return {
        bot: replace(
            graded.get(bot, GameGrade()), beats=None if bot == rival else verdicts.get(bot, "undecided")
        )
        for bot in set(table.results.entrants) & set(current)
    }


def _predicted(ratings: Ratings, current: Sequence[int]) -> dict[int, float]:
    """Return the share of all the other bots that each would beat, by the ratings."""
    rows = [row for row in ratings.standings if row.bot in current]
    if len(rows) < 2:
        return {row.bot: 0.5 for row in rows}
    mu = np.array([row.mu for row in rows])
    shares = (win_chance(ratings.method)(mu[:, None] - mu).sum(axis=1) - 0.5) / (len(rows) - 1)
    return {row.bot: share for row, share in zip(rows, shares.tolist(), strict=True)}


def _by_meetings(ratings: Ratings, rival: int) -> dict[int, Beats]:
    return {
        met.bot: "yes" if met.score.low > 0.5 else "no" if met.score.high < 0.5 else "undecided"
        for met in ratings.head_to_head
        if met.opponent == rival
    }


def _by_ratings(table: Leaderboard, rival: int) -> dict[int, Beats]:
    if rival not in table.results.bots:
        return {}
    field = Field(table.results, table.ratings.method, table.ratings.broken)
    place = field.numbers.index(rival)
    others = np.flatnonzero((field.groups == field.groups[place]) & (np.array(field.numbers) != rival))
    leads = field.fit.mu[others] - field.fit.mu[place]
    deviates = field.errors.between(others, np.full_like(others, place)).z(np.abs(leads))
    return {
        field.numbers[bot]: "undecided" if z < Z_95 else "yes" if lead > 0 else "no"
        for bot, lead, z in zip(others, leads, deviates, strict=True)
    }


def _rank(bot: int, scores: Mapping[int, float], ranked: Sequence[int]) -> int | None:
    if bot not in ranked:
        return None
    return 1 + sum(scores.get(other, 0.0) > scores[bot] + _SAME_SCORE for other in ranked)
