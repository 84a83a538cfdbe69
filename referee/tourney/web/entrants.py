"""Gathers what a league's overview shows of each entrant: its versions, and its rating over them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from tourney.ratings import Estimate, Ratings, Standing, rate_league
from tourney.report.leaderboard import Leaderboard
from tourney.report.league import changes, trial_sentence
from tourney.store import RunReader
from tourney.store.catalogue import Catalogue, Version
from tourney.web import charts

_VERDICTS = {"first": "stronger than", "second": "weaker than", "even": "even with"}


class Verdict(NamedTuple):
    """What the comparison of a new version with an older one showed."""

    kind: str
    summary: str
    sentence: str


class VersionRow(NamedTuple):
    version: Version
    added: str
    standings: list[tuple[str, Standing]]
    """It has a pair for each game entry that it has played: the entry's name, and its row there."""
    verdicts: list[Verdict]
    earlier: str | None
    """The version before it, if the page may say what changed since then."""
    changes: str


class Entrant(NamedTuple):
    name: str
    rows: list[VersionRow]
    """The newest comes first."""
    charts: list[tuple[str, charts.Progress]]
    """It has a chart for each game entry in which several versions have played."""


def entrants(league: RunReader, tables: Sequence[Leaderboard], redact: Callable[[str], str]) -> list[Entrant]:
    """Return the entrants, the most recently changed first. A house bot needs a second version to count."""
    if not (catalogue := league.league):
        return []
    standings = {
        table.entry.name: {row.bot: row for row in _of_all(league, table).standings} for table in tables
    }
    verdicts = _verdicts(league, catalogue)
    hides_code = league.config.contest or league.is_public

    def row(index: int, earlier: int | None) -> VersionRow:
        version = catalogue.versions[index]
        since = None if hides_code else earlier
        return VersionRow(
            version,
            f"{datetime.fromisoformat(version.added):%Y-%m-%d %H:%M} UTC",
            [(game, rows[index]) for game, rows in standings.items() if index in rows],
            verdicts[index],
            None if since is None else catalogue.versions[since].name,
            "" if since is None else redact("; ".join(changes(league, since, index))),
        )

    return [
        Entrant(
            catalogue.versions[own[0]].entrant,
            [row(index, earlier) for earlier, index in zip([None, *own], own, strict=False)][::-1],
            list(_charts(catalogue, own, standings)),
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


def _of_all(league: RunReader, table: Leaderboard) -> Ratings:
    """Rate every version. A contest's own table has only the newest."""
    assert league.league
    if not league.config.contest:
        return table.ratings
    return rate_league(table.results, table.ratings.method, anchor=league.league.anchor)


def _verdicts(league: RunReader, catalogue: Catalogue) -> defaultdict[int, list[Verdict]]:
    found = defaultdict(list)
    for trial in catalogue.trials:
        if outcome := trial.outcome:
            summary = (
                f"{_VERDICTS.get(outcome.verdict, 'no verdict against')} {catalogue.versions[trial.old].name}"
            )
            game = f" in {league.config.games[trial.game].name}" if len(league.config.games) > 1 else ""
            found[trial.new].append(
                Verdict(outcome.verdict, summary + game, trial_sentence(league, trial, outcome))
            )
    return found


def _charts(
    catalogue: Catalogue, own: Sequence[int], standings: Mapping[str, Mapping[int, Standing]]
) -> Iterator[tuple[str, charts.Progress]]:
    for game, rows in standings.items():
        ratings = {
            catalogue.versions[index].revision: Estimate(
                rows[index].mu, rows[index].mu_low, rows[index].mu_high
            )
            for index in own
            if index in rows
        }
        if len(ratings) > 1:
            yield game, charts.progress_chart(ratings)
