"""Defines what the rest of tourney knows of a connection to a bot, whichever way it talks."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable

from tourney.referee.session import Failure
from tourney.v1.session_pb2 import Hello


class Stream(ABC):
    """Carries encoded RefereeMessages to one bot, and its encoded BotMessages back."""

    def __init__(self, hello: Hello) -> None:
        self.hello = hello
        self.on_message: Callable[[bytes], None] = lambda data: None
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """A future that is done once nothing more will be read."""
        self.failure: Failure | None = None
        """The fault, if the stream ended because the bot sent something that is no message."""

    @property
    @abstractmethod
    def unsent(self) -> int:
        """The number of messages that wait for the bot to read."""

    @abstractmethod
    def send(self, message: bytes) -> None:
        """Send a message without blocking."""

    @abstractmethod
    def close(self) -> None:
        """End the stream once all is sent, which tells the bot to exit."""

    @abstractmethod
    def abort(self, reason: str) -> None:
        """End the stream at once. A remote bot is told the reason, and may connect again."""

    def _end(self) -> None:
        if not self.ended.done():
            self.ended.set_result(None)
