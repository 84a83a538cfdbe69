"""Plays one unit of a run, and reports its matches to the runner as they end."""

from collections.abc import Callable, Mapping
from time import monotonic, process_time

from tourney.config.model import Config
from tourney.model import Played, unpack
from tourney.referee.pace import Pace
from tourney.referee.referee import Referee
from tourney.v1.record_pb2 import MatchRecord
from tourney.worker.clock import TICK
from tourney.worker.host import Host, Summon
from tourney.worker.messages import Done, News, Report, Unit

_SECONDS_BETWEEN_REPORTS = 0.25
# Matches side by side take about so many messages, which may together fill a unit's time.
_USUAL_MESSAGES = 150


class UnitPlayer:
    """Plays one unit's matches under a referee, and reports them as they end."""

    _referee_class = Referee

    def __init__(
        self, config: Config, unit: Unit, paces: Mapping[int, Pace], report: Callable[[Report], None]
    ) -> None:
        self._unit = unit
        self._report = report
        self._referee = self._referee_class(config, unit.fixtures, paces, unit.withdrawn or {}, unit.redeal)
        self._host = Host(self._referee, self._on_tick)
        self._reported_at = monotonic()
        self._closing_at = float("inf")

    async def play(self, summon: Summon) -> Done:
        referee, began, cpu_before = self._referee, monotonic(), process_time()
        await self._host.play(summon)
        self._report_news()
        seconds = max(monotonic() - began, TICK)
        # Not by the clock: load would then shrink the batches, and small batches make more load.
        work = max(process_time() - cpu_before + referee.thinking, TICK)
        growth = self._unit.seconds / _USUAL_MESSAGES * referee.messages / work
        return Done(seconds, min(referee.room, int(referee.most_open * growth)), referee.dropped_metrics)

    def stop(self) -> None:
        """Abandon the open matches. Those that have ended are still reported, and the bots stay alive."""
        self._host.stop()

    def _on_tick(self) -> None:
        now = monotonic()
        # The unit's time runs from its first tick, so that starting the bots does not use it up.
        self._closing_at = min(self._closing_at, now + self._unit.seconds)
        if now > self._closing_at:
            self._referee.open_no_more()
        if now - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._report_news()

    def _report_news(self) -> None:
        played, incidents = self._referee.take_news()
        if played or incidents:
            played = list(map(_with_luck, played)) if self._unit.luck else played
            self._report(News(played, incidents, frozenset(self._referee.died)))
        self._reported_at = monotonic()


def _with_luck(played: Played) -> Played:
    from tourney.engine.review import match_luck

    luck = match_luck(MatchRecord.FromString(unpack(played.record)))
    return played._replace(result=played.result._replace(luck=luck))
