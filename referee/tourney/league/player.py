"""Plays a league for one command: batch after batch on a warm pool, or beside a command that plays."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple, Self

from tourney._errors import BotFailure, TourneyError
from tourney._file_names import LOCK
from tourney._text import gist
from tourney.config.model import Bot
from tourney.league import settings, standings
from tourney.league.batch import PlannedBatch, close_batch, play_batch
from tourney.league.entries import Entries
from tourney.league.planner import Planner
from tourney.league.trials import change_trials
from tourney.league.uploads import take_left_over
from tourney.runner.open_pool import open_pool
from tourney.runner.options import Options
from tourney.runner.pools.pool import Pool
from tourney.runner.prepare import Builder
from tourney.runner.supervisor import Supervisor
from tourney.store import RunWriter
from tourney.store.lock import try_lock

# A batch's matches show only when it ends, and a joining command waits for that. In a contest each batch has
# a seed to publish, so there are fewer.
_BATCH_SECONDS, _CONTEST_BATCH_SECONDS = 5.0, 30.0
_FIRST_BATCH, _LARGEST_BATCH = 8, 50_000
_PLAY_PER_PLANNING = 5
"""The shortest time of a batch or a wait, as a multiple of the time that it took to plan."""
_SECONDS_BEFORE_A_RETRY = 60.0
_SECONDS_BETWEEN_LOOKS = 1.0


class Budget(NamedTuple):
    """How long a command may play, and how many matches."""

    seconds: float | None = None
    matches: int | None = None
    """The most matches. All that the league gains meanwhile count, whichever command plays them."""


class Player:
    """Plays a league while it holds the lock. Otherwise it waits for matches, or for the lock."""

    def __init__(
        self, league: RunWriter, options: Options, announce_seed: Callable[[], None] = lambda: None
    ) -> None:
        """`announce_seed` is called when the hash of a secret seed is stored, before its first match."""
        self.announce_seed = announce_seed
        self._league = league
        self._options = options
        self._pool: Pool | None = None
        self._lock: ExitStack | None = None
        self._started: dict[int, Bot] = {}
        """Each version that is built, as it is started."""
        self._tried: dict[int, Bot] = {}
        """The versions that have started with these settings, and have not faulted since."""
        self._failed_at = -math.inf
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

    def play_trials(self, new: int, budget: Budget, *, places: bool) -> None:
        """Play until the version's trials have ended. With `places`, a first version then finds its place."""
        league, planner, first_id = self._league, self.planner, self._league.count() + 1

        def for_verdict(matches: int) -> PlannedBatch | None:
            batch = planner.for_trials(matches, own=new)
            is_open = any(trial.new == new and not trial.outcome for trial in league.catalogue.trials)
            return batch if is_open else None

        is_adaptive = league.catalogue.schedule == "adaptive"
        # An adaptive trial keeps to its own cap, which counts no other command's matches.
        self._begin(Budget(budget.seconds) if is_adaptive else budget)
        change_trials(league, new, wanted_until=time.time() + (budget.seconds or 0))
        try:
            self._play(for_verdict)
            for_verdict(1)  # It ends a trial whose last batch used up the budget.
        finally:
            change_trials(league, new, wanted_until=0.0)
        if places and self._lock and is_adaptive and league.catalogue.versions[new].revision == 1:
            self._last_id = first_id - 1 + (budget.matches or math.inf)
            self._play(lambda matches: planner.for_place(new, first_id, matches))

    def play(self, budget: Budget, report: Callable[[int], None], *, watch: bool) -> None:
        """Add what league.yaml has that is new, and play until nothing is left to learn.

        `report` is told of each version that is added.
        """
        planner, next_look = self.planner, time.monotonic() + _SECONDS_BETWEEN_LOOKS
        self.entries.add_listed(settings.update(self._league), report, waits=watch)
        take_left_over(self._league, self.entries)

        def look() -> None:
            nonlocal next_look
            if watch and (began := time.monotonic()) > next_look:
                try:
                    self.entries.add_listed(settings.update(self._league), report, waits=watch)
                except TourneyError as error:
                    self.entries.warn_once(str(error))
                self._retry_unavailable()
                rest = min(_PLAY_PER_PLANNING * (time.monotonic() - began), _BATCH_SECONDS)
                next_look = time.monotonic() + max(rest, _SECONDS_BETWEEN_LOOKS)

        def next_batch(matches: int) -> PlannedBatch | None:
            look()
            batch = planner.for_replacements(matches) or planner.for_trials(matches, all_open=True)
            return batch or planner.for_order(matches)

        self._begin(budget)
        self._play(next_batch)
        while watch and self._has_budget():
            self._release()
            self._options.observer.status("Nothing is left to play. Watching for changes.")
            idle = self._state()
            while self._has_budget() and self._state() == idle:
                time.sleep(_SECONDS_BETWEEN_LOOKS / 4)
                look()
            self._play(next_batch)

    def _state(self) -> object:
        """Return all that decides whether there is something to play."""
        self._league.refresh()
        return (
            self._league.config,
            replace(self._league.catalogue, orders={}, decided={}),
            self.planner.unavailable,
        )

    def _begin(self, budget: Budget) -> None:
        self._league.refresh()
        self._deadline = time.monotonic() + (math.inf if budget.seconds is None else budget.seconds)
        self._last_id = self._league.count() + (budget.matches or math.inf)

    @property
    def seconds_left(self) -> float:
        """How much of the last budget's time has not been used."""
        return self._deadline - time.monotonic()

    def _has_budget(self) -> bool:
        return time.monotonic() < self._deadline and self._league.count() < self._last_id

    def _play(self, next_batch: Callable[[int], PlannedBatch | None]) -> None:
        league, told = self._league, False
        while True:
            if not self._lock and (lock := try_lock(league.path / LOCK)):
                self._lock = lock
                close_batch(league, self._options.observer)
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
        time.sleep(min(_PLAY_PER_PLANNING * self._planning_seconds, _BATCH_SECONDS))
        count = league.count()
        while self._has_budget() and self._state() == seen and league.count() == count:
            if lock := try_lock(league.path / LOCK):
                lock.close()
                return

    def _batch_size(self) -> int:
        seconds = _CONTEST_BATCH_SECONDS if self._league.config.policy.secret_seed else _BATCH_SECONDS
        seconds = max(seconds, _PLAY_PER_PLANNING * self._planning_seconds)
        seconds = min(seconds, self._deadline - time.monotonic())
        least = max(_FIRST_BATCH, 2 * self._pool.size if self._pool else 0)
        size = min(max(least, self._matches_a_second * seconds), _LARGEST_BATCH)
        return int(min(size, self._last_id - self._league.count()))

    def _play_batch(self, batch: PlannedBatch) -> None:
        """Play a batch. If a version of it cannot be built or started, that sits out and none is played."""
        league, observer = self._league, self._options.observer
        seated = {version for table in batch.tables for version in table}
        # A worker ends the sandboxed bots that its config lacks, so those that play later are in it too.
        waiting = league.catalogue.playing(league.config, batch.game) if league.config.needs_sandbox else ()
        needed = seated | (set(waiting) - self.planner.unavailable)
        if failures := self._make_ready(sorted(needed)):
            self._sit_out(failures)
            return
        bots = tuple(
            self._started[version] if version in needed else Bot("", sandbox=bot.sandbox)
            for version, bot in enumerate(league.config.bots)
        )
        playing = replace(league.config, bots=bots, left_out=(), patterns=())
        luck = standings.measures_luck(league, batch.game)
        with Supervisor(playing, league.path, self._warm()) as supervisor:
            untried = [version for version in sorted(seated) if self._tried.get(version) != bots[version]]
            if failures := supervisor.try_bots(untried):
                self._sit_out(failures)
                return
            began, before = time.monotonic(), league.count()
            play_batch(
                league,
                batch,
                supervisor,
                playing,
                observer,
                luck=luck,
                closing_at=self._deadline,
                announce_seed=self._announce_seed,
            )
        self._matches_a_second = (league.count() - before) / max(time.monotonic() - began, 1e-3)
        self._tried |= {version: bots[version] for version in seated}
        for result in league.results(before + 1, faults=True):
            for fault in result.faults:
                if fault.kind != "withdrawn":
                    self._tried.pop(result.bots[fault.seat], None)

    def _announce_seed(self) -> None:
        try:
            self.announce_seed()
        except TourneyError as error:
            self.entries.warn_once(str(error))

    def _sit_out(self, failures: dict[int, str]) -> None:
        for version, reason in failures.items():
            self.entries.warn_once(f"{self._league.config.bots[version].name} cannot play: {gist(reason)}")
        self.planner.unavailable |= failures.keys()
        self._failed_at = time.monotonic()

    def _retry_unavailable(self) -> None:
        """Give the versions that sit out another chance, after a while or once their limits have changed."""
        bots = self._league.config.bots
        built = self.planner.unavailable & self._started.keys()
        has_new_limits = any(self._started[version].limits != bots[version].limits for version in built)
        if has_new_limits or time.monotonic() > self._failed_at + _SECONDS_BEFORE_A_RETRY:
            self.planner.unavailable = frozenset()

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
