"""Makes a dry run, which times some matches of every bot to tell how long the whole run would take."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from tourney.config.model import Config
from tourney.engine import registry
from tourney.model import FaultKind, Fixture, Result
from tourney.runner import prepare
from tourney.runner.dispatcher import Dispatcher, Terms
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.schedule import Round, plan
from tourney.schedule.plans import Plan
from tourney.worker.messages import News

_SECONDS = 4.0
_MOST_SECONDS = 30.0
_FEWEST_COUNTED = 2000
# A few matches tell a bot's time only roughly, and a long run plays in larger batches than they do.
_LOW, _HIGH = 0.4, 1.6

Seat = tuple[int, int]
"""A game entry, and a bot that plays in it."""


class Duration(NamedTuple):
    """A run's likely time in seconds, and the range in which the time should lie."""

    likely: float
    low: float
    high: float


class Forecast(NamedTuple):
    """What a dry run found out."""

    config: Config
    """The config without the entries that a contest leaves out."""
    matches: int
    duration: Duration | None
    """The run's likely duration, or None if no match ended in time."""
    tried: int
    faults: list[tuple[str, FaultKind, str]]
    """The first fault of each bot and kind: its name, the kind and the detail."""


def forecast(config: Config, options: Options) -> Forecast:
    """Build and start the bots in a scratch folder, and time one table of each."""
    with TemporaryDirectory(prefix="tourney-") as name:
        scratch, began = Path(name), monotonic()
        lineup = prepare.line_up(config, options, scratch if config.policy.bots_are_entries else None)
        config, planned = lineup.config, plan(lineup.config)
        fixtures = _first_fixtures(planned.round(0, ()))
        # The bots must not see the deals of the run itself.
        playing = replace(lineup.playing, seed=secrets.randbits(128))
        with Supervisor(playing, scratch, options) as supervisor:
            # Entries that may be left out were tried just now.
            untried = () if config.policy.leaves_out_failures else range(len(config.bots))
            prepare.refuse(config, supervisor.try_bots(untried))
            starting, sample = monotonic() - began, _Sample(config, supervisor)
            tables = list(_tables_to_time(config, fixtures, options.attach))
            for table in tables:
                sample.time(table, _SECONDS / len(tables))
    faults: dict[tuple[str, FaultKind], str] = {}
    for result in sample.results:
        for fault in result.faults:
            faults.setdefault((config.bots[result.bots[fault.seat]].name, fault.kind), fault.detail)
    duration = sample.duration(fixtures, planned, starting) if sample.results else None
    return Forecast(
        config, planned.total, duration, len(sample.results), [(*key, each) for key, each in faults.items()]
    )


def _first_fixtures(round_: Round) -> list[Fixture]:
    """Return enough of a round's first fixtures to show how often each bot plays."""
    fixtures: list[Fixture] = []
    for step in range(round_.steps):
        fixtures += chain(*round_.tables(range(step, step + 1)))
        if len(fixtures) >= _FEWEST_COUNTED:
            break
    return fixtures


def _tables_to_time(
    config: Config, fixtures: Sequence[Fixture], attached: Collection[str]
) -> Iterator[Fixture]:
    """Yield a few tables that seat every bot in every game. Guests are awaited only if nobody else plays."""
    guests = {index for index, bot in enumerate(config.bots) if bot.remote or bot.name in attached}
    if len(guests) == len(config.bots):
        return
    tables = [fixture for fixture in fixtures if guests.isdisjoint(fixture.bots)] or fixtures
    seated: set[Seat] = set()
    for fewest_new in range(max(len(table.bots) for table in tables), 0, -1):
        for table in tables:
            if len(new := set(_seats(table)) - seated) >= fewest_new:
                seated |= new
                yield table


def _seats(match: Fixture | Result) -> list[Seat]:
    return [(match.game, bot) for bot in match.bots]


class _Sample:
    """A sink that times tables, and divides a match's time among its bots by their thinking."""

    def __init__(self, config: Config, supervisor: Supervisor) -> None:
        self.results: list[Result] = []
        self._config = config
        self._supervisor = supervisor
        self._dispatcher = Dispatcher(supervisor, self)
        self._ids = count(1)
        self._deadline = monotonic() + _MOST_SECONDS
        self._costs: dict[Seat, float] = {}
        """The seconds that a bot adds to the run with each match."""
        self._failing: set[Seat] = set()
        """The bots that faulted in all their matches. The run may soon withdraw them."""

    def terms(self, game: int) -> Terms:
        wants_luck = self._config.luck or self._config.method == "adjusted"
        return Terms(luck=wants_luck and registry.of(self._config.games[game]).has_judge)

    def receive(self, news: News) -> list[Fixture]:
        self.results += [played.result for played in news.played]
        return []

    def before_replay(self) -> None:
        pass

    def time(self, table: Fixture, seconds: float) -> None:
        """Play ever more matches at a time. Only the last lot counts, since the first also starts bots."""
        enough_at, size = monotonic() + seconds, max(1, self._supervisor.workers_for(table))
        for lot in count():
            began, before = monotonic(), len(self.results)
            self._dispatcher.add(table._replace(id=id_, deal=id_) for id_ in islice(self._ids, size))
            self._dispatcher.play(until=lambda: monotonic() > self._deadline)
            took, results = monotonic() - began, self.results[before:]
            if results:
                self._note(results, took)
            if monotonic() > self._deadline:
                return
            if monotonic() > enough_at and (lot or took > _SECONDS):
                return
            size = max(size, min(8 * size, int(size * (enough_at - monotonic()) / took)))

    def duration(self, fixtures: Sequence[Fixture], planned: Plan, starting: float) -> Duration:
        """Add up the seconds of `starting` the run, and the bots' times in a plan of matches like these.

        A bot that was not timed may be like any that was.
        """
        costs = self._costs
        unknown = fmean(costs.values()), min(costs.values()), max(costs.values())
        likely = low = high = 0.0
        for seat, number in Counter(seat for fixture in fixtures for seat in _seats(fixture)).items():
            share = number / len(fixtures)
            usual, least, most = (costs[seat],) * 3 if seat in costs else unknown
            likely += share * planned.likely_total * usual
            low += 0 if seat in self._failing else share * planned.likely_total * least
            high += share * planned.total * most
        return Duration(starting + likely, _LOW * low, _HIGH * (starting + high))

    def _note(self, results: Sequence[Result], took: float) -> None:
        thinking = [1 + sum(each) for each in zip(*(result.thinking_us for result in results), strict=True)]
        for place, seat in enumerate(_seats(results[0])):
            self._costs[seat] = took / len(results) * thinking[place] / sum(thinking)
            if all(any(fault.seat == place for fault in result.faults) for result in results):
                self._failing.add(seat)
