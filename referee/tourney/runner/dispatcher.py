"""Gives fixtures to idle workers, and passes the played matches to a sink.

A run, a duel, a league, a tuning and an arena all play through it. They differ only in the fixtures that they
give it, and in the sink.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from time import monotonic
from typing import NamedTuple, Protocol

from tourney.model import Fixture
from tourney.runner.queue import MatchQueue
from tourney.runner.supervisor import Supervisor
from tourney.worker.messages import Died, Done, News, Unit

_UNIT_SECONDS = 3.0
# A stop rule waits for the lowest ids, so what other workers play far ahead of them is often wasted.
_UNIT_SECONDS_WITH_STOP_RULE = 0.6
# The first units are large, so that quick bots batch at once. Workers with slow bots hand most of one back.
_FIRST_UNIT, _FIRST_UNIT_SECONDS = 256, 1.5
# One worker plays a single deal of quick bots sooner than a second worker and its bots could start.
_FEW_MATCHES, _HEAD_START_SECONDS = 2, 0.5
# Workers start at different times and matches differ in length, so equal shares would not end together.
_PART_OF_A_SHARE = 2 / 3


class Terms(NamedTuple):
    """What a worker must know, beside the config, to play matches of one game entry."""

    luck: bool
    """Whether each match's luck is measured."""
    withdrawn: Mapping[int, int] | None = None
    """For each withdrawn bot, the id of the last match that it may play."""
    unbatched: frozenset[int] = frozenset()
    """The bots that play one match at a time."""
    redeal: int = 0


class Sink(Protocol):
    """Takes the matches that a dispatcher has had played, in any order."""

    def terms(self, game: int) -> Terms:
        """Return the terms on which the game entry's next matches are played."""

    def receive(self, news: News) -> Collection[Fixture]:
        """Keep a worker's finished matches, and return any matches that must be played again."""

    def before_replay(self) -> None:
        """Prepare for matches to be played again whose deals a bot may have seen."""


class Dispatcher:
    """Keeps a supervisor's workers busy with units of a few seconds. No match is lost with a worker.

    With `may_stop_early`, the units are shorter, so that less is played in vain.
    With `in_pairs`, two fixtures that follow each other go to one worker, so they meet the same processes.
    """

    def __init__(
        self,
        supervisor: Supervisor,
        sink: Sink,
        *,
        may_stop_early: bool = False,
        in_pairs: bool = False,
    ) -> None:
        self._supervisor = supervisor
        self._sink = sink
        self._may_stop_early = may_stop_early
        self._unit_seconds = _UNIT_SECONDS_WITH_STOP_RULE if may_stop_early else _UNIT_SECONDS
        self._in_pairs = in_pairs
        self._queue = MatchQueue(self._group_of)
        self._began = math.inf

    def add(self, fixtures: Iterable[Fixture]) -> None:
        """Queue fixtures. Their ids must differ from those of all matches that are waiting or open."""
        self._queue.add(fixtures)

    def draw_from(self, tables: Iterable[Iterable[Fixture]], count: int) -> None:
        """Replace the waiting fixtures by `count` others, which are read table by table when needed."""
        self._queue.draw_from(tables, count)

    def unit_size(self) -> int:
        """Return how many matches make a full unit, at the workers' recent speed."""
        return _FIRST_UNIT if self._is_starting else self._queue.speed.unit_size(self._unit_seconds)

    @property
    def _is_starting(self) -> bool:
        return not (self._may_stop_early or self._queue.speed.is_known)

    @property
    def _one_worker_is_enough(self) -> bool:
        return self._queue.unplayed <= _FEW_MATCHES and monotonic() < self._began + _HEAD_START_SECONDS

    def play(
        self,
        *,
        until: Callable[[], bool] = lambda: False,
        closing_at: float = math.inf,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """Play the queued fixtures. `meanwhile` is called after each report, and several times a second.

        Once `until` returns True, this returns at once, and a later call goes on with the open matches.
        After `closing_at`, a time of `monotonic`, no more units are begun and the open matches are awaited.
        The first units are begun in any case, so that even the shortest time gets something played.
        """
        queue, in_time = self._queue, True
        # A worker that has reported all of its matches is about to say that it is idle, so that is awaited.
        while not until() or (queue.busy_workers and not queue.with_workers):
            if in_time and not until():
                self._hand_out(closing_at)
            if queue.finished or not (in_time or queue.busy_workers):
                return
            self._take_report()
            meanwhile()
            in_time = monotonic() <= closing_at

    def _hand_out(self, closing_at: float) -> None:
        supervisor = self._supervisor
        self._began = min(self._began, monotonic())
        for worker in range(supervisor.pool.size):
            if self._queue.busy_workers and self._one_worker_is_enough:
                return
            if worker in self._queue.busy_workers:
                continue
            if fixtures := self._queue.take(worker, self._wanted, partial(supervisor.can_play, worker)):
                terms = self._sink.terms(fixtures[0].game)
                longest = _FIRST_UNIT_SECONDS if self._is_starting else 2 * self._unit_seconds
                seconds = min(longest, closing_at - monotonic())
                unit = Unit(supervisor.setup(worker), fixtures, seconds=seconds, **terms._asdict())
                supervisor.pool.give(worker, unit)

    def _wanted(self, waiting: Sequence[Fixture]) -> int:
        """Return how many of a group's waiting fixtures make its next unit.

        Near the end that is an equal share of what is left, so that the workers finish together. Matches
        that are played one by one gain nothing from a large unit, so their last units become ever smaller.
        """
        queue, workers = self._queue, self._supervisor.workers_for(waiting[0])
        full, share = self.unit_size(), math.ceil(queue.unplayed / workers)
        is_last_group = queue.with_workers + len(waiting) == queue.unplayed
        if is_last_group and workers > 1 and not self._supervisor.may_batch(waiting[0]):
            share = math.ceil(_PART_OF_A_SHARE * len(waiting) / workers)
        # A small rest would make a unit with small batches.
        size = len(waiting) if len(waiting) < min(1.5 * full, 1.2 * share) else min(full, share)
        return size + size % 2 if self._in_pairs else size

    def _take_report(self) -> None:
        match self._supervisor.next_report():
            case worker, News() as news:
                for played in news.played:
                    self._queue.note_played(worker, played.result.id)
                if again := self._sink.receive(news):
                    self._sink.before_replay()
                    self._queue.put_back(again)
            case worker, Done() as done:
                self._queue.note_done(worker, done)
            case worker, Died() if self._queue.note_death(worker):
                self._sink.before_replay()

    def _group_of(self, fixture: Fixture) -> Hashable:
        """Return what the fixtures of one unit must share: the game entry, the bots and any fixed params.

        A bot that reads its params only at its start can play a unit with just one set of them.
        """
        seats = zip(fixture.bots, fixture.params, strict=False)
        fixed_params = frozenset(seat for seat in seats if not self._supervisor.accepts_params(seat[0]))
        return fixture.game, frozenset(fixture.bots), fixed_params
