"""Starts and changes trials, each of which compares a version with a rival in one game entry."""

from dataclasses import replace
from typing import Any

from tourney.league import standings
from tourney.ratings import DEFAULT_ERROR
from tourney.store import RunWriter
from tourney.store.catalogue import Trial


def start_trials(league: RunWriter, new: int, against: int | None, margin: float, cap: int) -> None:
    """Choose the version's rival in each game entry, before any match that the verdict will rest on."""
    with league.editing():
        trials = [trial for trial in league.catalogue.trials if trial.new != new]
        for game in range(len(league.config.games)):
            old = standings.rival(league, game, new, against)
            if old is not None and new in league.catalogue.playing(league.config, game):
                trials.append(Trial(game, new, old, league.count() + 1, margin, DEFAULT_ERROR, cap))
        league.set_catalogue(replace(league.catalogue, trials=tuple(trials)))


def keep_trials(league: RunWriter, known: int, against: int | None, margin: float, cap: int) -> None:
    """Give a stored version the trials that --require needs, keeping each that asks the same question.

    So to ask again is no second chance. A trial that ran out of matches goes on if `cap` allows more.
    """
    with league.editing():
        catalogue = league.catalogue
        stored = {trial.game: trial for trial in catalogue.trials if trial.new == known}
        has_successor = max(catalogue.of_entrant(catalogue.versions[known].entrant)) > known
        trials = [trial for trial in catalogue.trials if trial.new != known]
        for game in range(len(league.config.games)):
            playing, trial = catalogue.playing(league.config, game), stored.get(game)
            old = standings.rival(league, game, known, against)
            keeps_its_rival = against is None and not has_successor
            if trial and keeps_its_rival and (trial.outcome or trial.old in playing):
                old = trial.old
            if trial and (trial.old, trial.margin) == (old, margin):
                goes_on = cap > trial.max_matches and not (trial.outcome and trial.outcome.has_ended)
                trials.append(replace(trial, max_matches=cap, outcome=None) if goes_on else trial)
            elif old is not None and known in playing:
                trials.append(Trial(game, known, old, league.count() + 1, margin, DEFAULT_ERROR, cap))
        league.set_catalogue(replace(catalogue, trials=tuple(trials)))


def change_trials(league: RunWriter, new: int, game: int | None = None, **changes: Any) -> None:
    """Change a version's open trials: those of one game entry, or all."""
    with league.editing():
        trials = tuple(
            replace(trial, **changes)
            if trial.new == new and game in (None, trial.game) and not trial.outcome
            else trial
            for trial in league.catalogue.trials
        )
        league.set_catalogue(replace(league.catalogue, trials=trials))
