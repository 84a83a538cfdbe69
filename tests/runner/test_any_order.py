"""The queue and the ledger, under every order of arrival and every point of failure."""

import itertools
import math
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.runner.playing import config as config_keys
from tourney.intake.loading import load
from tourney.model import Fault, Fixture, Played, Result
from tourney.runner.dispatcher import Dispatcher, Terms
from tourney.runner.options import Observer, Options
from tourney.runner.queue import MatchQueue
from tourney.runner.rounds import play_deals, play_run
from tourney.runner.run_sink import StoreSink
from tourney.schedule import plan
from tourney.store import RunReader, RunWriter
from tourney.worker.messages import Died, Done, News, Setup


def table_of(fixture):
    return fixture.bots


@settings(max_examples=60)
@given(st.integers(1, 4), st.integers(1, 12), st.randoms())
def test_the_queue_has_every_match_played_exactly_once(tables, length, random):
    ids = itertools.count(1)
    blocks = [[Fixture(next(ids), 0, deal, (table, 9)) for deal in range(length)] for table in range(tables)]
    queue, units, played = MatchQueue(table_of), {}, Counter()
    queue.draw_from(blocks, tables * length)
    for step in itertools.count():
        if queue.finished:
            break
        # After a while of chance the workers take turns and nothing fails, so that the test ends.
        by_chance = step < 40
        worker = random.randrange(3) if by_chance else step % 3
        if worker not in units:
            # The bot of table 0 lives on worker 0 alone.
            if unit := queue.take(
                worker, lambda _: random.randint(1, 5), lambda f, w=worker: w == 0 or f.bots[0] != 0
            ):
                assert len({table_of(fixture) for fixture in unit}) == 1
                assert worker == 0 or unit[0].bots[0] != 0
                units[worker] = list(unit)
            continue
        mishap = random.choice(["none", "none", "death", "time"]) if by_chance else "none"
        if mishap == "death":
            assert queue.note_death(worker) == bool(units.pop(worker))
        elif mishap == "time" or not units[worker]:
            queue.note_done(worker, Done(1.0))
            del units[worker]
        else:
            fixture = units[worker].pop(random.randrange(len(units[worker])))
            played[queue.note_played(worker, fixture.id)] += 1
        assert queue.with_workers == sum(map(len, units.values()))
        assert queue.unplayed == tables * length - played.total()
    assert played == Counter(itertools.chain(*blocks))


def test_a_table_that_hands_matches_back_does_not_get_ahead_of_the_others():
    queue = MatchQueue(table_of)
    queue.draw_from(
        [[Fixture(1 + table + 3 * lap, 0, lap, (table, 9)) for lap in range(50)] for table in range(3)], 150
    )
    played = []
    for _ in range(9):
        played.append(queue.note_played(0, queue.take(0, len, lambda _: True)[0].id).id)
        queue.note_done(0, Done(1.0))
    assert played == list(range(1, 10))


class Killed(BaseException):
    pass


class MortalWriter(RunWriter):
    """Dies instead of making one of its writes, each of which is a transaction."""

    writes_left = float("inf")

    def __getattribute__(self, name):
        if name in ("add", "remove", "remove_from", "update", "set_facts"):
            self.writes_left -= 1
            if self.writes_left < 0:
                raise Killed
        return super().__getattribute__(name)


def outcome(fixture, withdrawn, faulty):
    """The result that a worker would give. `faulty` holds the (match id, bot) that fault."""
    gone = [seat for seat, bot in enumerate(fixture.bots) if fixture.id > withdrawn.get(bot, fixture.id)]
    erring = [seat for seat, bot in enumerate(fixture.bots) if (fixture.id, bot) in faulty]
    faults = [Fault(seat, "withdrawn", "") for seat in gone] or [
        Fault(seat, "error", "") for seat in erring[:1]
    ]
    ranks = (2, 1) if faults and faults[0].seat == 0 else (1, 2)
    ending = "forfeit" if faults else "finished"
    return Result(*fixture[:4], ranks, (0, 0), (1, 1), (1, 1), ending, tuple(faults))


class Workers:
    """Stands in for a supervisor and its pool. Workers report in any order, and die."""

    def __init__(self, config, faulty, random):
        self.pool, self.size = self, 3
        self._config, self._faulty, self._random = config, faulty, random
        self._units = {}
        self._deaths_left = 3

    def can_play(self, worker, fixture):
        return True

    def workers_for(self, fixture):
        return self.size

    def may_batch(self, fixture):
        return True

    def setup(self, worker):
        return Setup(self._config)

    def give(self, worker, unit):
        self._units[worker] = unit.withdrawn, list(unit.fixtures if unit.seconds > 0 else unit.fixtures[:1])

    def next_report(self):
        pick = self._random.choice
        worker = pick(sorted(self._units))
        withdrawn, fixtures = self._units[worker]
        if not fixtures:
            del self._units[worker]
            return worker, Done(1.0)
        if self._deaths_left and self._random.random() < 0.1:
            self._deaths_left -= 1
            del self._units[worker]
            return worker, Died("as a test")
        fixtures.remove(fixture := pick(fixtures))
        return worker, News([Played(outcome(fixture, withdrawn, self._faulty), b"")], [], frozenset())


def one_at_a_time(config, faulty, last_id):
    """The results by the rule as the manual gives it, with no queue and no ledger."""
    round_ = plan(config).round(0, [])
    withdrawn, streaks, results = {}, Counter(), []
    for fixture in sorted(itertools.chain(*round_.tables(range(round_.steps))))[:last_id]:
        results.append(result := outcome(fixture, withdrawn, faulty))
        for fault in result.faults:
            if fault.kind == "error":
                streaks[bot := fixture.bots[fault.seat]] += 1
                if streaks[bot] == 2:
                    withdrawn[bot] = fixture.id
        for bot in () if result.faults else fixture.bots:
            streaks[bot] = 0
    return results


BOTS = [{"name": name, "house": "random"} for name in "abc"]
CONFIG = load(config_keys(*BOTS, matches=4, limits={"faults_in_a_row": 2}))
CONFIG = replace(CONFIG, bots=tuple(replace(bot, house=None, remote=True) for bot in CONFIG.bots))
TOTAL = plan(CONFIG).total


@pytest.mark.slow
@settings(max_examples=60)
@given(
    faulty=st.sets(st.tuples(st.integers(1, TOTAL), st.integers(0, 2)), max_size=20),
    kills=st.lists(st.integers(0, 16), max_size=3),
    random=st.randoms(),
)
def test_a_run_ends_the_same_whatever_the_order_of_arrival_and_wherever_it_is_killed(faulty, kills, random):
    expected = one_at_a_time(CONFIG, faulty, TOTAL)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run")
        RunWriter.create(path, CONFIG, dict.fromkeys("abc", ""), TOTAL, remember=False).close()
        for writes in [*kills, float("inf")]:
            with MortalWriter.open(path) as writer, suppress(Killed):
                writer.writes_left = writes
                play_run(writer, Workers(CONFIG, faulty, random), Options())
            with RunReader(path) as reader:
                complete = reader.complete
                assert not complete or list(reader.results()) == expected
    assert complete


@pytest.mark.parametrize(("seconds_a_report", "expected"), [(0, {0}), (1, {0, 1})])
def test_one_deal_gets_a_second_worker_only_if_it_is_slow(seconds_a_report, expected, monkeypatch):
    workers, now = Workers(CONFIG, set(), Mock(choice=min, random=lambda: 1)), [0]
    monkeypatch.setattr("tourney.runner.dispatcher.monotonic", lambda: now[0])
    workers.give = Mock(wraps=workers.give)
    dispatcher = Dispatcher(workers, Mock(terms=lambda _: Terms(False, {}), receive=lambda _: ()))
    dispatcher.add([Fixture(1, 0, 0, (0, 1)), Fixture(2, 0, 0, (1, 0))])
    dispatcher.play(meanwhile=lambda: now.insert(0, now[0] + seconds_a_report))
    used = {call.args[0] for call in workers.give.call_args_list}
    assert used == expected


@pytest.mark.parametrize(
    ("may_batch", "expected"), [(True, [10, 10, 10]), (False, [7, 6, 4, 3, 3, 2, 2, 1, 1, 1])]
)
def test_the_last_units_become_smaller_unless_their_matches_may_be_batched(may_batch, expected):
    workers = Workers(CONFIG, set(), Mock(choice=min, random=lambda: 1))
    workers.may_batch, workers.give = lambda _: may_batch, Mock(wraps=workers.give)
    dispatcher = Dispatcher(workers, Mock(terms=lambda _: Terms(False, {}), receive=lambda _: ()))
    dispatcher.add(Fixture(id_, 0, id_, (0, 1)) for id_ in range(1, 31))
    dispatcher.play()
    assert [len(call.args[1].fixtures) for call in workers.give.call_args_list] == expected


@settings(max_examples=12)
@given(last_id=st.integers(1, TOTAL), kills=st.lists(st.integers(0, 16), max_size=2), random=st.randoms())
def test_a_stop_rule_sees_the_results_in_order_and_keeps_none_after_its_last(last_id, kills, random):
    def until(writer):
        ids = itertools.count(1)

        def stops(result):
            assert result.id == next(ids)
            return result.id == last_id

        return stops

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run")
        RunWriter.create(path, CONFIG, dict.fromkeys("abc", ""), TOTAL, remember=False).close()
        for writes in [*kills, float("inf")]:
            with MortalWriter.open(path) as writer, suppress(Killed):
                writer.writes_left = writes
                play_run(writer, Workers(CONFIG, set(), random), Options(), until)
        with RunReader(path) as reader:
            assert reader.complete
            assert list(reader.results()) == one_at_a_time(CONFIG, set(), last_id)


@settings(max_examples=20)
@given(closing_at=st.sampled_from([0, math.inf]), random=st.randoms())
def test_a_batch_of_deals_leaves_whole_deals_and_no_gap_even_when_its_time_is_up(closing_at, random):
    expected = one_at_a_time(CONFIG, set(), TOTAL)
    deals = [[Fixture(*each[:4]) for each in expected[first : first + 2]] for first in range(0, TOTAL, 2)]
    with (
        tempfile.TemporaryDirectory() as folder,
        RunWriter.create(Path(folder, "run"), CONFIG, dict.fromkeys("abc", ""), TOTAL, remember=False) as run,
    ):
        sink = StoreSink(run, Observer())
        play_deals(Dispatcher(Workers(CONFIG, set(), random), sink), sink, deals, closing_at)
        stored = list(run.results())
    assert stored == expected[: len(stored)]
    assert len(stored) % 2 == 0
    assert (len(stored) == TOTAL) == (closing_at == math.inf)
