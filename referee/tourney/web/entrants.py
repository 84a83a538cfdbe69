"""Gathers what a league's overview shows of each entrant: its versions, and its rating over them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from tourney.ratings import Rating, rate_league
from tourney.report.leaderboard import Leaderboard
from tourney.report.league import changes, progress_of, trial_sentence
from tourney.store import RunReader
from tourney.store.catalogue import Catalogue, Version
from tourney.web import charts

_VERDICTS = {
    "first": "stronger than",
    "second": "weaker than",
    "even": "even with",
    "open": "on trial against",
}


class TrialNote(NamedTuple):
    """What the comparison of a new version with an older one has shown."""

    kind: str
    summary: str
    sentence: str


class VersionRow(NamedTuple):
    """One version of an entrant, as the overview lists it."""

    version: Version
    added: str
    ratings: list[tuple[str, Rating]]
    """The name of each game entry that the version has played, with its rating there."""
    verdicts: list[TrialNote]
    earlier: str | None
    """The name of the previous version, if the page may say what changed since then."""
    changes: str
    is_held: bool
    """Whether the version is late and not admitted."""


class Entrant(NamedTuple):
    """One entrant of a league, with its versions and its charts, as the overview shows it."""

    name: str
    rows: list[VersionRow]
    """The entrant's versions, the newest first."""
    charts: list[tuple[str, charts.VersionsChart]]
    """A chart for each game entry in which several versions have played."""


def entrants(league: RunReader, tables: Sequence[Leaderboard]) -> list[Entrant]:
    """Return the entrants, the most recently changed first. A house bot needs a second version to count."""
    if not (catalogue := league.catalogue).is_league:
        return []
    ratings_by_game = {table.entry.name: _ratings_by_version(league, table) for table in tables}
    verdicts = _verdicts(league, catalogue)
    hides_code = league.config.policy.private_entries or league.is_public

    def row(index: int, earlier: int | None) -> VersionRow:
        version = catalogue.versions[index]
        since = None if hides_code else earlier
        return VersionRow(
            version,
            f"{datetime.fromisoformat(version.added):%Y-%m-%d %H:%M} UTC",
            [(game, rows[index]) for game, rows in ratings_by_game.items() if index in rows],
            verdicts[index],
            None if since is None else catalogue.versions[since].name,
            "" if since is None else "; ".join(changes(league, since, index)),
            league.config.bots[index].is_held,
        )

    return [
        Entrant(
            catalogue.versions[own[0]].entrant,
            [row(index, earlier) for earlier, index in zip([None, *own], own, strict=False)][::-1],
            list(_charts(catalogue, own, ratings_by_game)),
        )
        for own in sorted(_by_entrant(catalogue), key=max, reverse=True)
        if len(own) > 1 or not league.config.bots[own[0]].house
    ]


def successions(catalogue: Catalogue) -> list[tuple[int, int]]:
    """Return each version that has an earlier one, after that one. The newest pair comes first."""
    return sorted((pair for own in _by_entrant(catalogue) for pair in pairwise(own)), key=max, reverse=True)


def _by_entrant(catalogue: Catalogue) -> list[list[int]]:
    own = defaultdict(list)
    for index, version in enumerate(catalogue.versions):
        own[version.entrant].append(index)
    return list(own.values())


def _ratings_by_version(league: RunReader, table: Leaderboard) -> dict[int, Rating]:
    """Return each version's row. A graded table lacks the earlier versions, so they are rated here."""
    rows = table.ratings.rows
    if table.ratings.graded:
        rows = rate_league(table.results, table.ratings.method, anchor=league.catalogue.anchor).rows + rows
    return {row.bot: row for row in rows}


def _verdicts(league: RunReader, catalogue: Catalogue) -> defaultdict[int, list[TrialNote]]:
    found = defaultdict(list)
    for trial in catalogue.trials:
        verdict = trial.outcome or progress_of(league, trial)[0]
        kind = verdict.verdict if trial.outcome else "open"
        game = f" in {league.config.games[trial.game].name}" if len(league.config.games) > 1 else ""
        summary = f"{_VERDICTS.get(kind, 'no verdict against')} {catalogue.versions[trial.old].name}{game}"
        found[trial.new].append(
            TrialNote(kind, summary, trial_sentence(league, trial, verdict, may_go_on=True))
        )
    return found


def _charts(
    catalogue: Catalogue, own: Sequence[int], ratings_by_game: Mapping[str, Mapping[int, Rating]]
) -> Iterator[tuple[str, charts.VersionsChart]]:
    for game, rows in ratings_by_game.items():
        ratings = {catalogue.versions[index].revision: rows[index].strength for index in own if index in rows}
        if len(ratings) > 1:
            yield game, charts.progress_chart(ratings)
