"""Receives guests, which are bots that someone else starts and that connect when they like."""

import asyncio
from collections.abc import Callable
from functools import partial

from tourney.config.model import Config
from tourney.referee.session import Failure
from tourney.transport import GrpcServer, Stream, Tokens
from tourney.worker.connection import Connection
from tourney.worker.messages import Guests, Listening, Presence, Report

_SECONDS_TO_LEAVE = 1.0


class Lobby:
    """Waits for guests to connect.

    There is no time limit, except that a remote bot that drops has only its start-up limit to come back.
    """

    def __init__(self, config: Config, guests: Guests, report: Callable[[Report], None]) -> None:
        self._config = config
        self._guests = guests
        self._report = report
        self._tokens = Tokens()
        self._server = GrpcServer(self._tokens, for_strangers=not guests.attached)
        self._connections: dict[int, Connection] = {}
        self._given_up: set[int] = set()

    def __contains__(self, bot: int) -> bool:
        return bot in self._guests.tokens

    async def open(self) -> None:
        for bot, token in self._guests.tokens.items():
            self._tokens.expect(token, partial(self._admit, bot))
        self._report(Listening(await self._server.start(self._guests.listen)))

    async def close(self) -> None:
        await asyncio.gather(*(each.close(_SECONDS_TO_LEAVE) for each in self._connections.values()))
        # Or a guest would miss the status that tells it to exit, and try to come back.
        await self._server.stop(_SECONDS_TO_LEAVE)

    async def get(self, bot: int) -> Connection | Failure | None:
        """Return the guest's connection, or why its matches are forfeit, or None if they must wait."""
        connection = self._connections.get(bot)
        if connection and connection.session.spent:
            await connection.close(0)
        elif connection and not connection.stream.ended.done():
            return connection
        if bot in self._given_up:
            limit = self._config.bots[bot].limits.startup
            return Failure("crash", f"its connection ended, and it did not come back in {limit:g} s")
        self._report(Presence(bot, False))
        return None

    def _admit(self, bot: int, stream: Stream) -> bool:
        if (earlier := self._connections.get(bot)) and not earlier.stream.ended.done():
            return False
        attached = bot in self._guests.attached
        connection = Connection(self._config.bots[bot], stream, None, on_the_clock=not attached)
        self._connections[bot] = connection
        self._given_up.discard(bot)
        if not attached:
            stream.ended.add_done_callback(lambda _: self._await_return(bot, connection))
        self._report(Presence(bot, True))
        return True

    def _await_return(self, bot: int, connection: Connection) -> None:
        def give_up() -> None:
            if self._connections[bot] is connection:
                self._given_up.add(bot)
                self._report(Presence(bot, True))

        asyncio.get_running_loop().call_later(connection.session.limits.startup, give_up)
