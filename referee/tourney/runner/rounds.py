"""Plays a stored run: gives the dispatcher the fixtures of each round that the run still lacks."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import monotonic

from tourney.model import Fixture
from tourney.runner.dispatcher import Dispatcher
from tourney.runner.ledger import Until
from tourney.runner.options import Options
from tourney.runner.queue import LARGEST_UNIT
from tourney.runner.run_sink import RunSink, StoreSink
from tourney.runner.supervisor import Supervisor
from tourney.schedule import Round
from tourney.schedule.timeline import Timeline
from tourney.store import RunReader, RunWriter

# In matches of all tables. The first block is cut before any speed is known.
_LARGEST_BLOCK, _LARGEST_FIRST_BLOCK = 100_000, 4000


def play_run(writer: RunWriter, supervisor: Supervisor, options: Options, until: Until | None = None) -> None:
    """Play all that the run lacks, or as many whole deals as `options.seconds` has time for."""
    sink = RunSink(writer, options, until)
    dispatcher = Dispatcher(supervisor, sink, may_stop_early=until is not None)
    options.observer.started(writer, sink.stored)
    if (deal := writer.facts.only_deal) is None:
        _play_rounds(writer, dispatcher, sink, math.inf if options.seconds is None else options.seconds)
    elif not sink.stored:
        dispatcher.add([Fixture(1, 0, deal, tuple(range(len(writer.config.bots))))])
        dispatcher.play(meanwhile=sink.show_progress)
    sink.finish()


def play_deals(
    dispatcher: Dispatcher, sink: StoreSink, deals: Sequence[Sequence[Fixture]], closing_at: float = math.inf
) -> None:
    """Play a league's batch. Each of `deals` is one table in all its seatings, with ids that go on rising.

    After `closing_at`, it plays only the deals up to the last that has begun, so the stored ids have no gap.
    """
    dispatcher.add(fixture for deal in deals for fixture in deal)
    dispatcher.play(closing_at=closing_at, meanwhile=sink.show_progress)
    last_id = sink.writer.last_id()
    stored = sink.writer.stored_ids(range(sink.ledger.next_id, last_id + 1))
    dispatcher.draw_from([], 0)
    begun = (fixture for deal in deals if deal[0].id <= last_id for fixture in deal)
    dispatcher.add(each for each in begun if each.id >= sink.ledger.next_id and each.id not in stored)
    dispatcher.play(meanwhile=sink.show_progress)
    sink.ledger.save()


def _play_rounds(run: RunWriter, dispatcher: Dispatcher, sink: RunSink, seconds: float) -> None:
    play = partial(dispatcher.play, until=lambda: sink.ledger.stopped, meanwhile=sink.show_progress)
    timeline, closing_at = Timeline(run), monotonic() + seconds
    if timeline.added:
        stored = run.stored_ids(range(timeline.added[0].id, timeline.added[-1].id + 1))
        dispatcher.add(fixture for fixture in timeline.added if fixture.id not in stored)
        play(closing_at=closing_at)
        if monotonic() > closing_at:
            return
    for round_ in timeline.rounds():
        last_id = round_.ids(range(round_.steps)).stop - 1
        if sink.ledger.next_id > last_id:
            continue
        sink.expect(timeline)
        tables = _unplayed_tables(round_, run, sink.ledger.next_id, dispatcher.unit_size)
        dispatcher.draw_from(tables, last_id - sink.stored)
        play(closing_at=closing_at)
        if sink.ledger.stopped:
            return
        if monotonic() > closing_at:
            deals = list(_unfinished_deals(round_, run, sink.ledger.next_id))
            dispatcher.draw_from(deals, sum(map(len, deals)))
            play()
            sink.expect(Timeline(run).follow())
            return
    sink.expect(timeline)


def _unplayed_tables(
    round_: Round, run: RunReader, first_id: int, size: Callable[[], int]
) -> Iterator[list[Fixture]]:
    """Yield the unstored fixtures from `first_id` on, in blocks of about `size()` for each table.

    Every table plays a block before any plays the next, so a run that is cut short is balanced.
    """
    for block in _blocks(round_, first_id, size):
        stored = run.stored_ids(round_.ids(block))
        for table in round_.tables(block):
            yield [fixture for fixture in table if fixture.id not in stored]


def _unfinished_deals(round_: Round, run: RunReader, first_id: int) -> Iterator[list[Fixture]]:
    """Yield the unstored fixtures from `first_id` on whose deal is stored in another seating."""
    last_id = run.last_id()
    for block in _blocks(round_, first_id, lambda: LARGEST_UNIT):
        if round_.ids(block).start > last_id:
            return
        stored = run.stored_ids(round_.ids(block))
        for table in round_.tables(block):
            seats = len(table[0].bots)
            for first in range(0, len(table), seats):
                lacking = [fixture for fixture in table[first : first + seats] if fixture.id not in stored]
                if 0 < len(lacking) < seats:
                    yield lacking


def _blocks(round_: Round, first_id: int, size: Callable[[], int]) -> Iterator[range]:
    """Yield the round's steps from the one that holds `first_id`, about `size()` at a time."""
    steps = range(round_.steps)
    matches_a_step, largest = max(1, len(round_.ids(steps))) / max(1, len(steps)), _LARGEST_FIRST_BLOCK
    step = bisect_right(steps, first_id, key=lambda step: round_.ids(steps[: step + 1]).stop)
    while rest := steps[step:]:
        length = max(1, min(size(), int(largest / matches_a_step)))
        # A small last block would make units with small batches.
        block = rest if len(rest) < 1.5 * length else rest[:length]
        yield block
        step, largest = block.stop, _LARGEST_BLOCK
