"""Plays one unit: feeds a referee with what the connections hear, and with the time."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from time import monotonic

from tourney.config.model import Config
from tourney.model import Played, unpack
from tourney.referee.pace import Pace
from tourney.referee.referee import Referee
from tourney.referee.session import Failure, Session
from tourney.v1.record_pb2 import MatchRecord
from tourney.worker.clock import TICK, Clock
from tourney.worker.connection import Connection
from tourney.worker.messages import Done, Progress, Report, Unit

_SECONDS_BETWEEN_REPORTS = 0.25
# Matches side by side take about so many messages, which may together fill a unit's time.
_USUAL_MESSAGES = 150

Summon = Callable[[int], Awaitable[Connection | Failure | None]]


class UnitPlayer:
    """A connection's `Host`."""

    def __init__(
        self, config: Config, unit: Unit, paces: Mapping[int, Pace], report: Callable[[Report], None]
    ) -> None:
        self._config = config
        self._unit = unit
        self._report = report
        self._referee = Referee(config, unit.fixtures, paces, unit.withdrawn or {}, unit.redeal)
        self._connections: dict[int, Connection] = {}
        self._clock = Clock()
        self._idle = asyncio.Event()
        self._error: Exception | None = None
        self._reported_at = monotonic()
        self._closing_at = float("inf")

    async def play(self, summon: Summon) -> Done:
        began = monotonic()
        ticker = asyncio.create_task(self._tick())
        try:
            while not self._referee.finished and await self._fill_seats(summon):
                self._closing_at = min(self._closing_at, monotonic() + self._unit.seconds)
                self._idle.clear()
                self._act(lambda now: None)
                await self._idle.wait()
                if self._error:
                    raise self._error
            for session in self._referee.sessions.values():
                session.send_ends()
        finally:
            ticker.cancel()
            for connection in self._connections.values():
                connection.host = None
        self._report_progress()
        return self._done(max(monotonic() - began, TICK))

    def heard(self, bot: int, data: bytes) -> None:
        self._act(lambda now: self._referee.receive(bot, data, now))

    def lost(self, bot: int, failure: Failure) -> None:
        self._act(lambda now: self._referee.lose(bot, failure))

    def broke(self, error: Exception) -> None:
        self._error = self._error or error
        self._idle.set()

    def _done(self, seconds: float) -> Done:
        referee = self._referee
        growth = self._unit.seconds / _USUAL_MESSAGES * referee.messages / seconds
        return Done(seconds, min(referee.room, int(referee.most_open * growth)))

    async def _fill_seats(self, summon: Summon) -> bool:
        """False if a guest is away."""
        vacancies = self._referee.vacancies()
        for bot in vacancies:
            self._referee.sessions.pop(bot, None)
            if earlier := self._connections.pop(bot, None):
                earlier.host = None
        summoned = await asyncio.gather(*map(summon, vacancies))
        for bot, answer in zip(vacancies, summoned, strict=True):
            if isinstance(answer, Connection):
                answer.host = self
                self._connections[bot] = answer
                self._referee.sessions[bot] = answer.session
            elif answer:
                self._referee.sessions[bot] = Session.failed(answer, self._config.bots[bot].limits)
        return None not in summoned

    def _act(self, action: Callable[[float], None]) -> None:
        """Do the referee's work with the clock stopped."""
        if self._error:
            return
        now = self._clock.read()
        try:
            action(now)
            self._referee.proceed(now)
        except Exception as error:
            self.broke(error)
        if self._referee.idle:
            self._idle.set()
        self._clock.skip()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            if not self._idle.is_set():
                self._act(self._check_time)

    def _check_time(self, now: float) -> None:
        for connection in self._connections.values():
            if connection.session.outstanding:
                connection.look_at_load(now - connection.session.asked_at)
        if monotonic() > self._closing_at:
            self._referee.open_no_more()
        self._referee.check_clocks(now)
        if monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._report_progress()

    def _report_progress(self) -> None:
        referee = self._referee
        if referee.played or referee.incidents:
            played = list(map(_with_luck, referee.played)) if self._unit.luck else referee.played
            self._report(Progress(played, referee.incidents, frozenset(referee.died)))
            referee.played, referee.incidents = [], []
        self._reported_at = monotonic()


def _with_luck(played: Played) -> Played:
    from tourney.game._review import match_luck

    luck = match_luck(MatchRecord.FromString(unpack(played.record)))
    return played._replace(result=played.result._replace(luck=luck))
