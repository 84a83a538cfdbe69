"""Connects a referee to the world: feeds it the time and what its bots' connections hear."""

import asyncio
from collections.abc import Awaitable, Callable

from tourney.referee.referee import Referee
from tourney.referee.session import Failure, Session
from tourney.worker.clock import TICK, Clock
from tourney.worker.connection import Connection

Summon = Callable[[int], Awaitable[Connection | Failure | None]]
"""A function that fetches a bot's connection.

It may instead return why the bot does not start, or None for a guest that is away.
"""


class Host:
    """Drives one referee, and listens to the connections of the bots at its table."""

    def __init__(self, referee: Referee, on_tick: Callable[[], None] = lambda: None) -> None:
        """Host a referee.

        `on_tick` is called at least every TICK of play, while the bots' clocks stand still.
        """
        self.referee = referee
        self._on_tick = on_tick
        self._connections: dict[int, Connection] = {}
        self._clock = Clock()
        self._idle = asyncio.Event()
        self._idle.set()  # No tick comes while the first bots start.
        self._error: Exception | None = None

    async def play(self, summon: Summon) -> None:
        """Play until the referee has finished, or a guest is away."""
        ticker = asyncio.create_task(self._tick())
        try:
            while not self.referee.finished and await self._fill_seats(summon):
                self._idle.clear()
                self._act(lambda now: None)
                await self._idle.wait()
                if self._error:
                    raise self._error
                self._on_tick()
            for session in self.referee.sessions.values():
                session.send_ends()
        finally:
            ticker.cancel()
            for connection in self._connections.values():
                connection.leave()

    def stop(self) -> None:
        """Abandon the open matches, so that `play` returns once the bots have answered."""
        self._act(lambda now: self.referee.stop())

    def proceed(self) -> None:
        """Let the referee go on after it was changed from outside."""
        self._act(lambda now: None)

    def heard(self, bot: int, data: bytes) -> None:
        self._act(lambda now: self.referee.receive(bot, data, now))

    def lost(self, bot: int, failure: Failure) -> None:
        self._act(lambda now: self.referee.lose(bot, failure))

    def broke(self, error: Exception) -> None:
        self._error = self._error or error
        self._idle.set()

    async def _fill_seats(self, summon: Summon) -> bool:
        """Seat a new session for each vacancy, and tell whether every bot came."""
        vacancies = self.referee.vacancies()
        for bot in vacancies:
            self.referee.unseat(bot)
            if earlier := self._connections.pop(bot, None):
                earlier.leave()
        summoned = await asyncio.gather(*map(summon, vacancies))
        for bot, answer in zip(vacancies, summoned, strict=True):
            if isinstance(answer, Connection):
                answer.sit(self, bot)
                self._connections[bot] = answer
                self.referee.seat(bot, answer.session)
            elif answer:
                self.referee.seat(bot, Session.failed(answer, self.referee.config.bots[bot].limits))
        return None not in summoned

    def _act(self, action: Callable[[float], None]) -> None:
        """Do the referee's work with the clock stopped."""
        if self._error:
            return
        now = self._clock.read()
        try:
            action(now)
            self.referee.proceed(now)
        except Exception as error:
            self.broke(error)
        if self.referee.idle:
            self._idle.set()
        self._clock.skip()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            if not self._idle.is_set():
                self._act(self._check_time)

    def _check_time(self, now: float) -> None:
        self.referee.check_clocks(now)
        self._on_tick()
