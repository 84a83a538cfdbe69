"""What a league's matches have shown so far: its ratings, its trials, and whether luck is worth measuring."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean, pvariance

import numpy as np

from tourney._errors import InputError
from tourney.league.entries import is_withdrawn
from tourney.model import share_beaten
from tourney.ratings import Ratings, compare
from tourney.report.leaderboard import league_ratings, league_results
from tourney.runner.luck import measurable
from tourney.runner.luck_policy import is_worthwhile
from tourney.store.catalogue import Outcome, Trial
from tourney.store.league import LeagueReader, LeagueWriter

_HOUSE_ORDER = ("expert", "planner", "greedy")
_LUCK_SAMPLE, _LONGEST_LUCK_SAMPLE = 96, 4000
# Measuring luck about doubles the cost of a match between quick bots.
_SAVING_THAT_PAYS = 2.5
# In a rout there is little noise to take out, so it says nothing about the close pairs that cost the time.
_ROUT = 0.3


def rate(league: LeagueWriter, game: int, without: frozenset[int] = frozenset()) -> Ratings:
    """Rate a game entry as if the versions `without` were retired."""
    results = league_results(league, game, league.columns(game))
    playing = tuple(version for version in results.entrants if version not in without)
    ratings = league_ratings(league, game, replace(results, entrants=playing))
    remember_order(league, game, ratings)
    return ratings


def remember_order(league: LeagueWriter, game: int, ratings: Ratings) -> None:
    """Store the order, so that `add` need not rate before it plays."""
    order = {league.config.games[game].name: [standing.bot for standing in ratings.standings]}
    if not order.items() <= league.league.orders.items():
        with league.editing():
            league.set_catalogue(replace(league.league, orders=league.league.orders | order))


def rival(league: LeagueReader, game: int, new: int, asked: int | None) -> int | None:
    """Return the version to compare with: the one asked for, the entrant's best, or else the leader.

    It is never a withdrawn one, whose forfeits would pass for evidence.
    """
    catalogue, bots, entry = league.league, league.config.bots, league.config.games[game]
    withdrawn = {each.bot for each in league.facts.withdrawn if each.game == entry.name}
    playing = [
        version
        for version in catalogue.playing(league.config, game)
        if version != new and bots[version].name not in withdrawn
    ]
    if asked is not None:
        return asked if asked in playing else None
    own = set(catalogue.of_entrant(catalogue.versions[new].entrant))
    candidates = [version for version in playing if version in own] or playing
    places = {version: place for place, version in enumerate(catalogue.orders.get(entry.name, ()))}

    def promise(version: int) -> tuple[int, int, int]:
        """Among versions without a match, the stronger house bot comes first, and then the newer."""
        house = bots[version].house
        strength = _HOUSE_ORDER.index(house) if house in _HOUSE_ORDER else len(_HOUSE_ORDER)
        return places.get(version, len(places)), strength, -version

    return min(candidates, key=promise, default=None)


def require_rival(league: LeagueReader, name: str, entrant: str) -> int:
    """Return the version that --against names, if it will still play beside the entrant's next one."""
    asked, catalogue = league.version_called(name), league.league
    version = catalogue.versions[asked]
    if version.retired or is_withdrawn(league, asked):
        state = "retired" if version.retired else "withdrawn"
        raise InputError(f"{version.name} is {state}. Bring it back with `tourney league retire --undo`.")
    if catalogue.only_newest_play(league.config):
        plays = any(
            asked in catalogue.playing(league.config, game) for game in range(len(league.config.games))
        )
        if not plays or asked in catalogue.of_entrant(entrant):
            raise InputError(f"only an entrant's newest version plays in this league, so not {version.name}.")
    return asked


def progress_of(league: LeagueReader, trial: Trial) -> tuple[Outcome, int]:
    """Return what a trial has shown so far, and how many matches the new version has played for it."""
    results = league_results(league, trial.game, league.columns(trial.game, trial.first_id))
    results = results[np.flatnonzero((results.bots == trial.new).any(axis=1))]
    found = compare(results, trial.new, trial.old, margin=trial.margin, error=trial.error, adjusted=True)
    assert results.faulted is not None
    faults = [int(results.faulted[results.bots == bot].sum()) for bot in (trial.new, trial.old)]
    outcome = Outcome(
        found.evidence.verdict,
        found.matches,
        *found.evidence.score,
        raw_score=found.raw_score,
        luck_taken_out=results.luck is not None and bool(np.isfinite(results.luck[-1:]).any()),
        neither_plays=found.neither_plays,
        faults=(faults[0], faults[1]),
    )
    return outcome, len(results)


def measures_luck(league: LeagueWriter, game: int) -> bool:
    """With `luck: auto`, luck is measured until enough close matches show whether that saves time."""
    config, name = league.config, league.config.games[game].name
    if game not in measurable(league):
        return False
    if config.method == "adjusted" or config.luck is not None or config.contest:
        return config.method == "adjusted" or bool(config.luck)
    if name not in league.facts.luck and (decision := _luck_pays(league, game)) is not None:
        with league.editing():
            league.set_facts(replace(league.facts, luck=league.facts.luck | {name: decision}))
    return league.facts.luck.get(name, True)


def _luck_pays(league: LeagueReader, game: int) -> bool | None:
    first_id = max(league.league.taken_over, league.count() - _LONGEST_LUCK_SAMPLE) + 1
    sample = [result for result in league.results(first_id, game=game) if result.luck and not result.faults]
    by_table = defaultdict(list)
    for result in sample:
        assert result.luck
        seat = result.bots.index(max(result.bots))
        score = share_beaten(result.ranks, seat)
        by_table[frozenset(result.bots)].append((score, score - result.luck[seat]))
    close = [rows for rows in by_table.values() if abs(fmean(raw for raw, _ in rows) - 0.5) <= _ROUT]
    if sum(map(len, close)) < _LUCK_SAMPLE:
        return None
    raw, adjusted = (sum(len(rows) * pvariance([row[i] for row in rows]) for rows in close) for i in (0, 1))
    return raw > _SAVING_THAT_PAYS * adjusted or is_worthwhile(sample)
