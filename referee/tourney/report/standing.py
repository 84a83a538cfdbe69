"""Computes the standing of a folder's entrants over all its games. Nothing in it is private.

Ranks and scores in a game are the rows of its leaderboard. This module only weighs the games together, so a
contest's tables, pages and grades cannot disagree.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from tourney.config.model import GameEntry
from tourney.config.names import folded
from tourney.ratings import Beats, Estimate
from tourney.ratings.field import Field
from tourney.ratings.grading import who_beats
from tourney.ratings.model import SAME_SCORE
from tourney.ratings.table import ranks_of
from tourney.report.leaderboard import Leaderboard, leaderboards
from tourney.store import RunReader
from tourney.store.catalogue import all_entrants
from tourney.store.rulings import banned_entrants
from tourney.store.selection import bot_index


@dataclass(frozen=True)
class GameGrade:
    """An entrant's figures in one game entry. The defaults are those of a game that it skips."""

    score: float | None = 0.0
    """The entrant's score, or None while it has yet to play."""
    score_low: float | None = 0.0
    score_high: float | None = 0.0
    rank: int | None = None
    mu: float | None = None
    matches: int = 0
    faults: int = 0
    beats: Beats | None = None
    points: float | None = None
    """The entrant's mean points in a match, if the entry goes by them.

    The score is their share of the range.
    """
    points_low: float | None = None
    points_high: float | None = None


@dataclass(frozen=True)
class Grade:
    """An entrant's figures over all games."""

    bot: str
    entrant: str
    rank: int | None = None
    """The entrant's rank.

    It is None for a house bot, and for an entrant that has yet to play or has no bot in play.
    """
    score: float | None = 0.0
    """The entrant's overall score, or None while it has yet to play one of its games."""
    score_low: float | None = 0.0
    score_high: float | None = 0.0
    games: dict[str, GameGrade] = field(default_factory=dict)
    house: bool = False
    left_out: str | None = None
    """Why the entrant has no bot in play, in words that may be published."""
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standing:
    """The ranking of all entrants over all games.

    An entrant stands by its newest version that is not retired.
    """

    rows: list[Grade]
    """A row for each entrant, the best first."""
    tables: Sequence[Leaderboard]
    against: str | None
    """The bot that `beats` refers to."""

    @classmethod
    def of(cls, reader: RunReader, tables: Sequence[Leaderboard] = (), against: str | None = None) -> Self:
        """Make the standing from a contest's `tables`, if they are at hand, or else from graded ones."""
        if not (tables and tables[0].ratings.graded):
            tables = leaderboards(reader, graded=True)
        rival = None if against is None else bot_index(reader, against)
        by_game = {table.entry.name: _game_grades(table, rival) for table in tables}
        skipping = {
            table.entry.name: GameGrade(beats="no" if rival in table.results.entrants else None)
            for table in tables
        }
        rows = {}
        for bot in reader.catalogue.newest():
            games = skipping | {name: grades[bot] for name, grades in by_game.items() if bot in grades}
            score, low, high = _overall_score(tables, games) or (None, None, None)
            rows[bot] = Grade(
                reader.config.bots[bot].name,
                reader.catalogue.versions[bot].entrant,
                score=score,
                score_low=low,
                score_high=high,
                games=games,
                house=bool(reader.config.bots[bot].house),
                skipped=tuple(name for name, grades in by_game.items() if bot not in grades),
            )
        absent = [Grade(name, name, games=skipping, left_out=why) for name, why in _absent(reader).items()]
        ranked = _ranked(rows, tables[0].reached)
        return cls(ranked + absent, tables, None if rival is None else reader.config.bots[rival].name)

    @property
    def games(self) -> list[GameEntry]:
        return [table.entry for table in self.tables]

    @property
    def ranked(self) -> int:
        """How many entrants have a rank."""
        return sum(row.rank is not None for row in self.rows)


def _game_grades(table: Leaderboard, rival: int | None) -> dict[int, GameGrade]:
    """Return the figures of each entrant that plays this game entry."""
    grades = dict.fromkeys(table.results.entrants, GameGrade(None, None, None))
    for row in table.ratings.rows:
        points = row.points or (None, None, None)
        faults = table.faults[row.bot]
        grades[row.bot] = GameGrade(*row.score, row.rank, row.mu, row.matches, faults, None, *points)
    if rival is None or not (rival in grades or rival in table.results.bots):
        return grades
    ratings = table.ratings
    # No match of a rival that has stopped playing need count, so it is compared by all matches.
    results = table.counted if rival in grades else table.results
    beats = who_beats(Field(results, ratings.method, ratings.broken), rival) if len(results) else {}
    return {
        bot: replace(grade, beats=None if bot == rival else beats.get(bot, "undecided"))
        for bot, grade in grades.items()
    }


def _overall_score(tables: Sequence[Leaderboard], games: Mapping[str, GameGrade]) -> Estimate | None:
    """Return the weighted mean of an entrant's scores, or None while it has yet to play a game that counts.

    A game that nobody has played counts 0 for all. If no game has any weight, they count alike.
    """
    if not any(grade.matches for grade in games.values()):
        return None
    weights = [table.entry.weight for table in tables]
    weights = weights if any(weights) else [1] * len(tables)
    score, below, above = 0.0, 0.0, 0.0
    for table, weight in zip(tables, weights, strict=True):
        grade, share = games[table.entry.name], weight / sum(weights)
        if grade.score is None or grade.score_low is None or grade.score_high is None:
            if weight and table.ratings.rows:
                return None
            continue
        # Games have deals of their own, so their errors add as squares.
        score += share * grade.score
        below = math.hypot(below, share * (grade.score - grade.score_low))
        above = math.hypot(above, share * (grade.score_high - grade.score))
    return Estimate(score, score - below, score + above)


def _ranked(rows: Mapping[int, Grade], reached: Mapping[int, int] | None) -> list[Grade]:
    """Return the rows with their ranks, best first, and last those that have yet to play.

    A knockout ranks by the round `reached`, and within it keeps the order of the seeds.
    """
    played = {bot: row.score for bot, row in rows.items() if row.score is not None}
    scores: Mapping[int, float] = reached or played
    places = ranks_of(scores, SAME_SCORE)
    ranks = ranks_of({bot: score for bot, score in scores.items() if not rows[bot].house}, SAME_SCORE)
    order = sorted(rows, key=lambda bot: places.get(bot, len(rows) + 1))
    return [replace(rows[bot], rank=ranks.get(bot)) for bot in order]


def _absent(reader: RunReader) -> dict[str, str]:
    """Return the entrants without a bot in play, each with the reason in public words."""
    config, versions = reader.config, reader.catalogue.versions
    playing = {versions[bot].entrant for bot in reader.catalogue.newest()}
    retired = {
        version.entrant: "All its versions are retired."
        for version, bot in zip(versions, config.bots, strict=True)
        if not bot.house
    }
    late = {
        each.entrant: "Its entry is late, and is not admitted."
        for each, bot in zip(versions, config.bots, strict=True)
        if bot.is_held
    }
    reasons = dict.fromkeys(all_entrants(config, reader.catalogue), "It has no entry.")
    reasons |= retired | late | {entry.name: entry.public_reason for entry in config.left_out}
    absent = {entrant: reason for entrant, reason in reasons.items() if entrant not in playing}
    banned = banned_entrants(reader.catalogue.rulings)
    return {name: "It is banned." if folded(name) in banned else why for name, why in absent.items()}
