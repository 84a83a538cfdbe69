"""Plays a league for one command: batch after batch on a warm pool, or beside a command that plays."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple, Self

from tourney._errors import BotFailure, TourneyError
from tourney._text import gist
from tourney.config.model import Bot
from tourney.league import runs, settings, standings
from tourney.league.entries import Entries
from tourney.league.planner import Planner, change_trials
from tourney.league.runs import Batch
from tourney.ratings import DEFAULT_ERROR
from tourney.runner.open_pool import open_pool
from tourney.runner.options import Options
from tourney.runner.pools.pool import Pool
from tourney.runner.prepare import Builder
from tourney.store.catalogue import Trial
from tourney.store.folder import LOCK
from tourney.store.league import LeagueWriter
from tourney.store.writer import try_lock

# A batch's matches show only when it ends, and a joining command waits for that. In a contest each batch has
# a seed to publish, so there are fewer.
_BATCH_SECONDS, _CONTEST_BATCH_SECONDS = 5.0, 30.0
_FIRST_BATCH, _LARGEST_BATCH = 8, 50_000
_TIMES_THE_PLANNING = 5
_SECONDS_BETWEEN_LOOKS = 1.0


class Budget(NamedTuple):
    seconds: float | None = None
    matches: int | None = None
    """It counts all that the league gains meanwhile, whichever command plays them."""


class Player:
    """Only the command that holds the league's lock plays. Any other waits for matches, or for the lock."""

    def __init__(self, league: LeagueWriter, options: Options) -> None:
        self._league = league
        self._options = options
        self._pool: Pool | None = None
        self._lock: ExitStack | None = None
        self._started: dict[int, Bot] = {}
        self._matches_a_second = 0.0
        self._planning_seconds = 0.0
        self._deadline = math.inf
        self._last_id = math.inf
        self.entries = Entries(league, options, self._warm)
        self.planner = Planner(league)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            self._release()
        finally:
            if self._pool:
                self._pool.close(hurry=error is not None)

    def start_trials(self, new: int, against: int | None, margin: float, cap: int) -> None:
        """Choose the version's rival in each game entry, before any match that the verdict will rest on."""
        league = self._league
        with league.editing():
            trials = [trial for trial in league.league.trials if trial.new != new]
            for game in range(len(league.config.games)):
                old = standings.rival(league, game, new, against)
                if old is not None and new in league.league.playing(league.config, game):
                    trials.append(Trial(game, new, old, league.count() + 1, margin, DEFAULT_ERROR, cap))
            league.set_catalogue(replace(league.league, trials=tuple(trials)))

    def play_trials(self, new: int, budget: Budget) -> None:
        """Play until the version's trials have ended. An entrant's first version is then given its place."""
        league, planner, first_id = self._league, self.planner, self._league.count() + 1

        def for_verdict(matches: int) -> Batch | None:
            batch = planner.for_trials(matches, own=new)
            is_open = any(trial.new == new and not trial.outcome for trial in league.league.trials)
            return batch if is_open else None

        is_adaptive = league.league.schedule == "adaptive"
        # An adaptive trial keeps to its own cap, which counts no other command's matches.
        self._begin(Budget(budget.seconds) if is_adaptive else budget)
        change_trials(league, new, wanted_until=time.time() + (budget.seconds or 0))
        try:
            self._play(for_verdict)
            for_verdict(1)  # It ends a trial whose last batch used up the budget.
        finally:
            change_trials(league, new, wanted_until=0.0)
        if self._lock and is_adaptive and league.league.versions[new].revision == 1:
            self._last_id = first_id - 1 + (budget.matches or math.inf)
            self._play(lambda matches: planner.for_place(new, first_id, matches))

    def play(
        self,
        budget: Budget,
        report: Callable[[int], None],
        *,
        watch: bool,
        meanwhile: Callable[[bool], None] = lambda is_idle: None,
    ) -> None:
        """Add what league.yaml has that is new, and play until nothing is left to learn.

        `report` is told of each version that is added. `meanwhile` is called between batches with False,
        and while watching with True; its errors are only warnings.
        """
        planner, next_look = self.planner, time.monotonic() + _SECONDS_BETWEEN_LOOKS
        self.entries.add_listed(settings.update(self._league), report, waits=watch)

        def look(*, is_idle: bool) -> None:
            nonlocal next_look
            if watch and (began := time.monotonic()) > next_look:
                try:
                    self.entries.add_listed(settings.update(self._league), report, waits=watch)
                except TourneyError as error:
                    self.entries.warn_once(str(error))
                rest = min(_TIMES_THE_PLANNING * (time.monotonic() - began), _BATCH_SECONDS)
                next_look = time.monotonic() + max(rest, _SECONDS_BETWEEN_LOOKS)
            try:
                meanwhile(is_idle)
            except TourneyError as error:
                self.entries.warn_once(str(error))

        def next_batch(matches: int) -> Batch | None:
            look(is_idle=False)
            return planner.for_trials(matches, all_open=True) or planner.for_order(matches)

        self._begin(budget)
        self._play(next_batch)
        while watch and self._has_budget():
            self._release()
            self._options.observer.status("Nothing is left to play. Watching for changes.")
            idle = self._state()
            while self._has_budget() and self._state() == idle:
                time.sleep(_SECONDS_BETWEEN_LOOKS / 4)
                look(is_idle=True)
            self._play(next_batch)

    def _state(self) -> object:
        """Return all that decides whether there is something to play."""
        self._league.refresh()
        return self._league.config, replace(self._league.league, orders={})

    def _begin(self, budget: Budget) -> None:
        self._league.refresh()
        self._deadline = time.monotonic() + (math.inf if budget.seconds is None else budget.seconds)
        self._last_id = self._league.count() + (budget.matches or math.inf)

    def _has_budget(self) -> bool:
        return time.monotonic() < self._deadline and self._league.count() < self._last_id

    def _play(self, next_batch: Callable[[int], Batch | None]) -> None:
        league, told = self._league, False
        while True:
            if not self._lock and (lock := try_lock(league.path / LOCK)):
                self._lock = lock
                runs.close(league)
            league.refresh()
            began = time.monotonic()
            batch = next_batch(self._batch_size()) if self._has_budget() else None
            self._planning_seconds = time.monotonic() - began
            if not batch:
                return
            if self._lock:
                self._play_batch(batch)
                self.entries.retire_broken()
                self.planner.next_turn()
            else:
                if not told:
                    self._options.observer.status("Another command is playing, so this one joins it.")
                told = True
                self._wait()

    def _wait(self) -> None:
        """Wait until the league has changed or its lock is free."""
        league, seen = self._league, self._state()
        time.sleep(min(_TIMES_THE_PLANNING * self._planning_seconds, _BATCH_SECONDS))
        count = league.count()
        while self._has_budget() and self._state() == seen and league.count() == count:
            if lock := try_lock(league.path / LOCK):
                lock.close()
                return

    def _batch_size(self) -> int:
        seconds = _CONTEST_BATCH_SECONDS if self._league.config.contest else _BATCH_SECONDS
        seconds = max(seconds, _TIMES_THE_PLANNING * self._planning_seconds)
        seconds = min(seconds, self._deadline - time.monotonic())
        least = max(_FIRST_BATCH, 2 * self._pool.size if self._pool else 0)
        size = min(max(least, self._matches_a_second * seconds), _LARGEST_BATCH)
        return int(min(size, self._last_id - self._league.count()))

    def _play_batch(self, batch: Batch) -> None:
        league = self._league
        needed = {version for table in batch.tables for version in table}
        if league.config.sandbox:
            # A sandbox hides only the bots of its run, and a worker ends those that are not in it.
            needed |= set(league.league.playing(league.config, batch.game)) - self.planner.unavailable
        failures = self._make_ready(sorted(needed))
        if not failures:
            luck = standings.measures_luck(league, batch.game)
            began, before = time.monotonic(), league.count()
            options = replace(
                self._warm(), seconds=None if self._deadline == math.inf else self._deadline - began
            )
            bots = {version: self._started[version] for version in sorted(needed)}
            failures = runs.play(league, batch, bots, luck, options)
            self._matches_a_second = (league.count() - before) / max(time.monotonic() - began, 1e-3)
        for version, reason in failures.items():
            self._options.observer.warn(f"{league.config.bots[version].name} cannot play: {gist(reason)}")
        self.planner.unavailable |= failures.keys()

    def _make_ready(self, versions: list[int]) -> dict[int, str]:
        """Build what is not built, as after a move. Return why the versions that fail do."""
        league, failures = self._league, {}
        builder = Builder(league.config, self._options, league.path)
        for version in versions:
            bot = league.config.bots[version]
            if version in self._started:
                self._started[version] = replace(
                    self._started[version], limits=bot.limits, max_processes=bot.max_processes
                )
            else:
                try:
                    self._started[version] = bot if bot.house else builder.playable(bot)
                except BotFailure as failure:
                    failures[version] = failure.reason
        return failures

    def _warm(self) -> Options:
        self._pool = self._pool or open_pool(self._league.config, self._options)
        return replace(self._options, pool=self._pool)

    def _release(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None
