"""Defines the sinks that write played matches to a store, and keep its facts up to date."""

from collections.abc import Collection
from dataclasses import replace
from time import monotonic

from tourney.model import Fixture
from tourney.runner.dispatcher import Terms
from tourney.runner.ledger import Ledger, Until
from tourney.runner.luck_policy import LuckPolicy
from tourney.runner.options import Observer, Options
from tourney.schedule.timeline import Timeline
from tourney.store import RunWriter
from tourney.worker.messages import News

_SECONDS_BETWEEN_SAVES = 30.0


class StoreSink:
    """Stores each match as it comes, and has the ledger decide withdrawals and a duel's end in id order."""

    def __init__(self, writer: RunWriter, observer: Observer, until: Until | None = None) -> None:
        self.writer = writer
        self.ledger = Ledger(writer, until)
        self.luck_games: Collection[int] = ()
        """The game entries whose luck the workers measure."""
        self._observer = observer
        self._unbatched = frozenset(writer.facts.unbatched)
        self._redeal = writer.facts.redeal
        self._banned = dict.fromkeys(writer.catalogue.banned(), 0)
        """A banned bot is never started. It forfeits, as one that was withdrawn before the first match."""
        self._saved_at = monotonic()
        while self.ledger.catch_up():
            pass
        self.stored = writer.count()
        """How many matches the store holds."""

    def terms(self, game: int) -> Terms:
        withdrawn = self.ledger.withdrawn(game) | self._banned
        return Terms(game in self.luck_games, withdrawn, self._unbatched, self._redeal)

    def receive(self, news: News) -> list[Fixture]:
        results = [played.result for played in news.played]
        again = [result.fixture for result in results if self.ledger.is_void(result)]
        valid = [played for played in news.played if not self.ledger.is_void(played.result)]
        self.writer.add(valid, news.incidents)
        self.stored += len(valid)
        if not news.died <= self._unbatched:
            self._unbatched |= news.died
            self.writer.set_facts(replace(self.writer.facts, unbatched=sorted(self._unbatched)))
        if any(result.id == self.ledger.next_id for result in results):
            while void := self.ledger.catch_up():
                self.stored -= len(void)
                again += void
        if monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.ledger.save()
            self._saved_at = monotonic()
        return again

    def before_replay(self) -> None:
        # A contest's bot could remember its deal.
        if self.writer.config.policy.secret_seed:
            self._redeal = draw_afresh(self.writer)

    def show_progress(self) -> None:
        self._observer.progress(self.stored)


class RunSink(StoreSink):
    """A run's sink. It also stops the run if a bot changes, and decides whether luck is measured."""

    def __init__(self, writer: RunWriter, options: Options, until: Until | None = None) -> None:
        super().__init__(writer, options.observer, until)
        self._check_bots = options.check_bots
        self._luck = LuckPolicy(writer)
        self.luck_games = self._luck.games

    def receive(self, news: News) -> list[Fixture]:
        results = [played.result for played in news.played]
        self._check_bots(results[0].bots if results else ())
        again = super().receive(news)
        self._luck.observe(results)
        self.luck_games = self._luck.games
        return again

    def expect(self, timeline: Timeline) -> None:
        """Store how many matches the run can have, which a knockout and a ban may lower as it goes."""
        if timeline.total != self.writer.total and not self.ledger.stopped:
            self.writer.update(total=timeline.total)
        self._observer.expect(timeline.likely_total)

    def finish(self) -> None:
        """Save the ledger's position, and measure the luck that is still missing."""
        self.ledger.save()
        self._luck.finish()


def draw_afresh(writer: RunWriter) -> int:
    """Give all of a contest's unplayed deals new luck. It is stored before any bot can see it."""
    redeal = writer.facts.redeal + 1
    writer.set_facts(replace(writer.facts, redeal=redeal))
    return redeal
