"""Plays matches that are scored and not stored, each with params of its own."""

import json
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, Self

from tourney.config.model import Config
from tourney.model import Fixture, Result
from tourney.runner import prepare
from tourney.runner.options import Options
from tourney.runner.queue import MatchQueue, table_of
from tourney.runner.supervisor import Supervisor
from tourney.worker.messages import Died, Done, Progress, Unit

_UNIT_SECONDS = 3.0


def seatings(first_id: int, deal: int, table: Mapping[int, Mapping[str, Any]]) -> Iterator[Fixture]:
    """One deal of the first game entry from every seat. `table` gives each of its bots' params."""
    bots, params = tuple(table), tuple(json.dumps(dict(each)) for each in table.values())
    for turn in range(len(bots)):
        yield Fixture(first_id + turn, 0, deal, bots[turn:] + bots[:turn], params[turn:] + params[:turn])


class Trials:
    """The config's bots must have been built. No bot is withdrawn: a fault is a result like any other.

    Matches that are added before earlier ones are asked for keep the workers from waiting.
    """

    def __init__(self, config: Config, options: Options, *, luck: bool, keep_records: bool = False) -> None:
        self.seed = config.seed
        """It may be changed while no match is waiting."""
        self.records: dict[int, bytes] = {}
        """With `keep_records`, the packed record of each match that has ended, by id."""
        self._keep_records = keep_records
        self._luck = luck
        self._bots = config.bots
        self._supervisor = Supervisor(config, None, options)
        try:
            prepare.refuse(config, self._supervisor.try_bots(range(len(config.bots))))
        except BaseException:
            self.close(hurry=True)
            raise
        self._queue = MatchQueue(group_of=self._group_of)
        self._results: dict[int, Result] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(hurry=error_type is not None)

    def close(self, *, hurry: bool = False) -> None:
        self._supervisor.close(hurry=hurry)

    def accepts_params(self, bot: int) -> bool:
        """Whether new params cost this bot no new process."""
        return bot in self._supervisor.accept_params and not self._bots[bot].limits.fresh_process

    def add(self, fixtures: Iterable[Fixture]) -> None:
        """Their ids must differ from those of all matches that are waiting."""
        self._queue.add(fixtures)

    def results(self, ids: Sequence[int]) -> list[Result]:
        """Play until these matches have ended, and hand them over."""
        self.play(ids)
        return [self._results.pop(id_) for id_ in ids]

    def play(self, ids: Sequence[int], until: float = math.inf) -> bool:
        """Play until these matches have ended, or give up at that time of `monotonic` and return False."""
        lacking = set(ids)
        # If no other match is open, the workers' last reports are awaited too, which leaves them idle.
        while (lacking := lacking - self._results.keys()) or (
            self._queue.busy_workers and not self._queue.with_workers
        ):
            if lacking and monotonic() >= until:
                return False
            self._hand_out()
            self._hear_next_report()
        # Nothing is handed out yet: the caller may add more first, and larger units need fewer round trips.
        return True

    def _hear_next_report(self) -> None:
        match self._supervisor.next_report():
            case worker, Progress(played):
                for result, record in played:
                    self._queue.note_played(worker, result.id)
                    self._results[result.id] = result
                    if self._keep_records:
                        self.records[result.id] = record
            case worker, Done() as done:
                self._queue.note_done(worker, done)
            case worker, Died():
                self._queue.note_death(worker)

    def _hand_out(self) -> None:
        queue, supervisor = self._queue, self._supervisor
        idle = [worker for worker in range(supervisor.pool.size) if worker not in queue.busy_workers]
        for place, worker in enumerate(idle):
            fair_share = -(-queue.waiting // (len(idle) - place))
            wanted = min(fair_share, queue.speed.unit_size(_UNIT_SECONDS))
            wanted += wanted % 2  # Two matches that are to be compared then meet the same processes.
            if fixtures := queue.take(worker, wanted, partial(supervisor.can_play, worker)):
                setup = supervisor.setup(worker)
                setup = setup._replace(config=replace(setup.config, seed=self.seed))
                supervisor.pool.give(worker, Unit(setup, fixtures, self._luck, 2 * _UNIT_SECONDS))

    def _group_of(self, fixture: Fixture) -> Hashable:
        """A bot that reads its params only at its start can play a unit with just one set of them."""
        seats = zip(fixture.bots, fixture.params, strict=False)
        return table_of(fixture), frozenset(seat for seat in seats if not self.accepts_params(seat[0]))
