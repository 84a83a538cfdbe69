"""Decides what a league plays next: the trials that a command waits for, then the order of its versions."""

import time
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from tourney.league import standings
from tourney.league.batch import PlannedBatch
from tourney.league.trials import change_trials
from tourney.model import Verdict
from tourney.report.league import progress_of
from tourney.schedule import next_tables, trial_tables
from tourney.schedule.lacking import lacking_deals
from tourney.store import RunWriter
from tourney.store.catalogue import Trial
from tourney.store.replacements import unreplaced

# A batch adds a quarter to the evidence so far, so that little is played after the point of a verdict.
_FEWEST_DEALS, _GROWTH = 32, 0.25
_MOST_MATCHES_TO_PLACE = 400

_Item = TypeVar("_Item")


class Planner:
    """Chooses batches of at most `matches`, rounded up to a deal. A method returns None if none is needed."""

    def __init__(self, league: RunWriter) -> None:
        self._league = league
        self._turn = league.count()
        self.unavailable: frozenset[int] = frozenset()
        """The versions that cannot be built or started here."""
        self.latest: tuple[Trial, Verdict] | None = None
        """The trial that was looked at last, and how far it has come."""

    def for_replacements(self, matches: int) -> PlannedBatch | None:
        """Return a batch that plays at most so many void matches of one game again, or None if none waits.

        A secret seed serves no deal twice, so a batch has each deal once.
        """
        for game in range(len(self._league.config.games)):
            waiting = (
                each for each in unreplaced(self._league, game) if self.unavailable.isdisjoint(each.bots)
            )
            if chosen := sorted({each.deal: each for each in waiting}.values())[:matches]:
                return PlannedBatch(game, [tuple(sorted(each.bots)) for each in chosen], replaced=chosen)
        return None

    def for_trials(
        self, matches: int, *, own: int | None = None, all_open: bool = False
    ) -> PlannedBatch | None:
        """Return a batch for the trials of version `own` and those that other commands wait for.

        With `all_open`, it may instead serve any open trial.
        """
        now = time.time()
        trials = [trial for trial in reversed(self._league.catalogue.trials) if not trial.outcome]
        urgent = [trial for trial in trials if trial.new == own or trial.wanted_until > now]
        for trial in [*self._in_turn(urgent), *(trials if all_open else ())]:
            if batch := self._for_trial(trial, matches):
                return batch
        return None

    def for_order(self, matches: int) -> PlannedBatch | None:
        league, self.latest = self._league, None
        for game in self._in_turn(range(len(league.config.games))):
            if league.catalogue.schedule == "round-robin":
                batch = self._lacking(game, matches)
            else:
                ratings = standings.rate(league, game, self.unavailable)
                deals = self._deals(game, matches, ratings.matches)
                batch = PlannedBatch(game, next_tables(ratings, self._seats(game), deals, self._turn))
            if batch.tables:
                return batch
        return None

    def for_place(self, new: int, first_id: int, matches: int) -> PlannedBatch | None:
        """Return a batch that finds the rank of an entrant's first version.

        One quick verdict says little of that.
        """
        league = self._league
        for game in self._in_turn(range(len(league.config.games))):
            ratings = standings.rate(league, game, self.unavailable)
            spent = len(league.columns(game, first_id))
            if new not in ratings.entrants or spent >= _MOST_MATCHES_TO_PLACE:
                continue
            deals = self._deals(game, min(matches, _MOST_MATCHES_TO_PLACE - spent), 0)
            gaps = [gap for gap in ratings.gaps if gap.needs_matches and new in (gap.upper, gap.lower)]
            gap = min(gaps, key=lambda gap: gap.deals, default=None)
            if gap and not ratings.unplayed and len(ratings.groups) == 1:
                tables = self._tables(game, new, gap.upper + gap.lower - new, deals, self._turn)
            elif gap or ratings.unplayed or len(ratings.groups) > 1 or first_id == 1:
                # A place means little among bots that have not met each other.
                tables = next_tables(ratings, self._seats(game), deals, self._turn)
            else:
                continue
            if tables:
                return PlannedBatch(game, tables)
        return None

    def _for_trial(self, trial: Trial, matches: int) -> PlannedBatch | None:
        league, game = self._league, trial.game
        if not {trial.new, trial.old} <= set(self._playing(game)):
            return None
        outcome, spent = progress_of(league, trial)
        self.latest = trial, outcome
        if league.catalogue.schedule == "round-robin":
            batch = self._lacking(game, matches)
        elif not outcome.has_ended and spent < trial.max_matches:
            deals = self._deals(game, min(matches, trial.max_matches - spent), spent)
            turn = -(-spent // (deals * self._seats(game)))
            if not (tables := self._tables(game, trial.new, trial.old, deals, turn)):
                return None  # It stays open until there are enough bots for a table.
            batch = PlannedBatch(game, tables)
        else:
            batch = PlannedBatch(game, [])
        if not batch.tables:
            change_trials(league, trial.new, game, outcome=outcome)
        return batch if batch.tables else None

    def _lacking(self, game: int, matches: int) -> PlannedBatch:
        config, seats = self._league.config, self._seats(game)
        played = self._league.columns(game)
        found = lacking_deals(played["bots"], played["deal"], self._playing(game), config.matches)
        chosen = sorted(islice(found, -(-matches // seats)))
        return PlannedBatch(game, [table for table, _ in chosen], [deal for _, deal in chosen])

    def _tables(self, game: int, new: int, old: int, deals: int, turn: int) -> Sequence[tuple[int, ...]]:
        anchor = self._league.catalogue.anchor
        return trial_tables(new, old, self._playing(game), anchor, self._seats(game), deals, turn)

    def _deals(self, game: int, matches: int, so_far: int) -> int:
        seats = self._seats(game)
        return min(-(-matches // seats), max(_FEWEST_DEALS, int(_GROWTH * so_far / seats)))

    def _playing(self, game: int) -> list[int]:
        playing = self._league.catalogue.playing(self._league.config, game)
        return [version for version in playing if version not in self.unavailable]

    def _seats(self, game: int) -> int:
        return self._league.config.games[game].players

    def _in_turn(self, items: Sequence[_Item]) -> list[_Item]:
        first = self._turn % max(len(items), 1)
        return [*items[first:], *items[:first]]

    def next_turn(self) -> None:
        self._turn += 1
