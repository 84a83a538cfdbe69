"""The run loop: gives units to free workers and stores what comes back."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from time import monotonic

from tourney.model import Fixture
from tourney.runner.ledger import Ledger, Until
from tourney.runner.luck_policy import LuckPolicy
from tourney.runner.options import Options
from tourney.runner.queue import MatchQueue, unfinished_deals, unplayed_tables
from tourney.runner.supervisor import Supervisor
from tourney.runner.version_guard import VersionGuard
from tourney.schedule import plan
from tourney.store import RunWriter
from tourney.worker.messages import Died, Done, Progress, Unit

_UNIT_SECONDS = 3.0
# A stop rule waits for the lowest ids, so what other workers play far ahead of them is often wasted.
_UNIT_SECONDS_WITH_STOP_RULE = 0.6
_SHORTEST_UNIT_SECONDS = 0.3
_SECONDS_BETWEEN_SAVES = 30.0


class Loop:
    def __init__(
        self, writer: RunWriter, supervisor: Supervisor, options: Options, until: Until | None = None
    ) -> None:
        self._writer = writer
        self._supervisor = supervisor
        self._observer = options.observer
        self._ledger = Ledger(writer, until)
        self._versions = VersionGuard(writer, options)
        self._luck = LuckPolicy(writer)
        self._unit_seconds = _UNIT_SECONDS_WITH_STOP_RULE if until else _UNIT_SECONDS
        self._queue = MatchQueue()
        self._unbatched = frozenset(writer.facts.unbatched)
        self._redeal = writer.facts.redeal
        self._total = writer.total
        self._done = 0
        self._saved_at = monotonic()
        self._seconds = math.inf if options.seconds is None else options.seconds
        self._closing_at = math.inf

    def play(self) -> None:
        """Play all that the run lacks, or as many whole deals as there is time for."""
        while self._ledger.catch_up():
            pass
        self._done = self._writer.count()
        self._observer.started(self._writer, self._done)
        if (deal := self._writer.facts.only_deal) is None:
            self._play_rounds()
        elif not self._done:
            seating = tuple(range(len(self._writer.config.bots)))
            self._play_all([[Fixture(1, 0, deal, seating)]])
        self._ledger.save()
        self._luck.finish()

    def _play_rounds(self) -> None:
        schedule = plan(self._writer.config)
        played = 0
        for number in range(schedule.rounds):
            earlier = (result for result in self._writer.results() if result.id <= played)
            round_ = schedule.round(number, earlier)
            played = round_.ids(range(round_.steps)).stop - 1
            self._play_all(unplayed_tables(round_, self._writer, self._ledger.next_id, self._block_size))
            if monotonic() > self._closing_at and not self._ledger.stopped:
                self._seconds = self._closing_at = math.inf
                self._play_all(list(unfinished_deals(round_, self._writer, self._ledger.next_id)))
                return
            if self._ledger.stopped:
                return

    def _play_all(self, tables: Iterable[list[Fixture]]) -> None:
        """Once the time is up, it only waits for the matches that are open."""
        self._queue.draw_from(tables)
        while not self._ledger.stopped:
            if in_time := monotonic() <= self._closing_at:
                self._hand_out()
            if self._queue.finished or not (in_time or self._queue.busy_workers):
                return
            # The time runs from the first units, so that even the shortest limit gets something played.
            self._closing_at = min(self._closing_at, monotonic() + self._seconds)
            match self._supervisor.next_report():
                case worker, Progress() as progress:
                    self._store(worker, progress)
                case worker, Done() as done:
                    self._queue.note_done(worker, done)
                case worker, Died() if self._queue.note_death(worker):
                    self._hide_seen_deals()
            self._observer.progress(self._done)

    def _hand_out(self) -> None:
        for worker in range(self._supervisor.pool.size):
            if worker in self._queue.busy_workers:
                continue
            if fixtures := self._queue.take(
                worker, self._unit_size(), partial(self._supervisor.can_play, worker)
            ):
                game = fixtures[0].game
                unit = Unit(
                    self._supervisor.setup(worker),
                    fixtures,
                    withdrawn=self._ledger.withdrawn(game),
                    unbatched=self._unbatched,
                    redeal=self._redeal,
                    luck=game in self._luck.games,
                    seconds=min(2 * self._unit_seconds, self._seconds, self._closing_at - monotonic()),
                )
                self._supervisor.pool.give(worker, unit)

    def _block_size(self) -> int:
        return self._queue.speed.unit_size(self._unit_seconds)

    def _unit_size(self) -> int:
        """Units shrink towards the end, so that the workers finish together."""
        left = self._total - self._done - self._queue.with_workers
        fair_share = max(
            -(-left // self._supervisor.pool.size), self._queue.speed.matches_in(_SHORTEST_UNIT_SECONDS)
        )
        return min(self._block_size(), fair_share)

    def _store(self, worker: int, progress: Progress) -> None:
        results = [played.result for played in progress.played]
        self._versions.check(results[0].bots if results else ())
        valid = [played for played in progress.played if not self._ledger.is_void(played.result)]
        self._writer.add(valid, progress.incidents)
        self._done += len(valid)
        reported = {result.id: self._queue.note_played(worker, result.id) for result in results}
        self._play_again([reported[result.id] for result in results if self._ledger.is_void(result)])
        self._luck.observe(results)
        if not progress.died <= self._unbatched:
            self._unbatched |= progress.died
            self._writer.set_facts(replace(self._writer.facts, unbatched=sorted(self._unbatched)))
        if self._ledger.next_id in reported:
            while void := self._ledger.catch_up():
                self._done -= len(void)
                self._play_again(void)
        if monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._ledger.save()
            self._saved_at = monotonic()

    def _play_again(self, fixtures: list[Fixture]) -> None:
        if fixtures:
            self._hide_seen_deals()
            self._queue.put_back(fixtures)

    def _hide_seen_deals(self) -> None:
        """Call it before a match is played again. A contest's bot could remember its deal."""
        if self._writer.config.contest:
            self._redeal = draw_afresh(self._writer)


def draw_afresh(writer: RunWriter) -> int:
    """Give all of a contest's unplayed deals new luck. It is stored before any bot can see it."""
    redeal = writer.facts.redeal + 1
    writer.set_facts(replace(writer.facts, redeal=redeal))
    return redeal
