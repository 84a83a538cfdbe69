"""Plays exercises against a bot's real process, over the referee's own server and session."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic

from tourney.config.model import Bot
from tourney.game._engine import OVER
from tourney.referee import answers
from tourney.referee.match import Match
from tourney.referee.session import Failure, Line
from tourney.tools.check.exercises import Attempt, Exercise
from tourney.worker.connection import Connection
from tourney.worker.live_bots import LiveBots

_LOOK = 0.05


class Failed(Exception):
    def __init__(self, failure: Failure, where: str = "") -> None:
        self.kind = failure.kind
        super().__init__(f"{where}: {failure.detail}" if where else failure.detail)


class _Tampering:
    """A line that changes each message on its way."""

    def __init__(self, line: Line, change: Callable[[bytes], bytes]) -> None:
        self._line, self._change = line, change
        self.answered, self.excused, self.last_words = line.answered, line.excused, line.last_words

    def send(self, message: bytes, wants_answer: bool) -> None:
        self._line.send(self._change(message), wants_answer)


class Examiner:
    """A connection's `Host`."""

    def __init__(self, bot: Bot, roster: LiveBots) -> None:
        self.bot = bot
        self.seconds: list[float] = []
        """Of each move that was asked for alone."""
        self.peak_memory = 0
        self._roster = roster
        self._inbox: asyncio.Queue[bytes | Failure | Exception] = asyncio.Queue()
        self._connection: Connection | None = None

    async def connect(self) -> Connection:
        """The bot's connection; after a failure, to a new process."""
        connection = await self._roster.get(0)
        if isinstance(connection, Failure):
            raise Failed(connection)
        if connection is not self._connection:
            self._connection, self._inbox = connection, asyncio.Queue()
            connection.host, connection.session.used = self, True
            if connection.session.failure:
                raise Failed(connection.session.failure)
        return connection

    async def play(
        self,
        exercises: Sequence[Exercise],
        *,
        seconds: float = float("inf"),
        tamper: Callable[[bytes], bytes] | None = None,
    ) -> list[list[int]]:
        """Play them side by side, for `seconds` at most, and give the indexes that the bot chose in each."""
        connection = await self.connect()
        session = connection.session
        session.line = _Tampering(connection, tamper) if tamper else connection
        attempts = [Attempt(exercise, self.bot) for exercise in exercises]
        going = {attempt.match: attempt for attempt in attempts if not attempt.done}
        deadline = monotonic() + seconds
        try:
            while going:
                session.waiting += going
                for match, index in (await self._ask(connection)).items():
                    going[match].play(index)
                    if going[match].done or monotonic() > deadline:
                        session.end(match, match.played().result if match.to_move == OVER else None)
                        del going[match]
        except Failed as failed:
            session.failure = session.failure or Failure(failed.kind, str(failed))
            where = f"In {exercises[0]}, at its move {len(attempts[0].chosen) + 1}"
            raise Failed(Failure(failed.kind, str(failed)), where) from None
        finally:
            self.peak_memory = max(
                self.peak_memory, connection.process.peak_memory if connection.process else 0
            )
        return [attempt.chosen for attempt in attempts]

    def heard(self, bot: int, data: bytes) -> None:
        if self._inbox.qsize() < 10_000:
            self._inbox.put_nowait(data)

    def lost(self, bot: int, failure: Failure) -> None:
        self._inbox.put_nowait(failure)

    def broke(self, error: Exception) -> None:
        self._inbox.put_nowait(error)

    async def _ask(self, connection: Connection) -> dict[Match, int]:
        session, limits = connection.session, self.bot.limits
        session.ask(monotonic())
        chosen = {}
        while session.outstanding:
            data = await self._next_message(connection, session.asked * limits.move + limits.bank)
            message = answers.parse(session, data)
            for move in [] if isinstance(message, Failure) else message.moves:
                if match := session.outstanding.pop(move.observation_id, None):
                    chosen[match] = move.index
                    message = answers.check_move(move, len(match.legal_moves)) or message
                else:
                    message = answers.check_stray(session, move) or message
            if isinstance(message, Failure):
                raise Failed(message)
        session.useless = 0
        if session.asked == 1:
            self.seconds.append(monotonic() - session.asked_at)
        return chosen

    async def _next_message(self, connection: Connection, limit: float) -> bytes:
        session = connection.session
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK):
                    news = await self._inbox.get()
                break
            waited = monotonic() - session.asked_at
            connection.look_at_load(waited)
            if session.on_the_clock and waited > limit and waited - connection.excused(waited) > limit:
                unanswered = f"{len(session.outstanding)} of {session.asked} observations"
                detail = f"gave no answer{f' to {unanswered}' if session.asked > 1 else ''} in {limit:g} s"
                raise Failed(Failure("timeout", detail + connection.last_words()))
        if isinstance(news, Exception):
            raise news
        if isinstance(news, Failure):
            raise Failed(news)
        return news
