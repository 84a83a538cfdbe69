"""Plays a person's matches. The person is one more seat: a gRPC client of the referee, like any bot."""

import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue

import grpc

from tourney._errors import TourneyError
from tourney._outputs import is_copy
from tourney.config import Config
from tourney.report.progress import Console
from tourney.runner.options import Invitation, Options
from tourney.runner.start import start_one
from tourney.store import RunReader
from tourney.v1.session_pb2 import BotMessage, Hello, Move
from tourney.v1.session_pb2_grpc import RefereeStub
from tourney.web.frames import Json
from tourney.web.human_config import config_from
from tourney.web.human_seat import HumanSeat, MatchSetup
from tourney.web.routes import Query, Routes, whole_number

# On Windows, Ctrl-C cannot interrupt a wait for a lock.
_WAKE_SECONDS = 0.2


class MatchDropped(Exception):
    """Raised when the person has left a match for another."""


@dataclass(frozen=True)
class _Request:
    """A page's wish for a new match."""

    config: Config
    begun: threading.Event = field(default_factory=threading.Event)


class HumanMatch(Console):
    """Plays a config of `human_config`, and then each match that the person asks for.

    Only the thread that calls `play` and `wait_for_next` begins a match. The server's threads ask it to.
    """

    def __init__(self, config: Config, on_ready: Callable[[], None] | None = None) -> None:
        """Prepare the seat. `on_ready` is called once the bots of the first match have started."""
        super().__init__(show_progress=False)
        self._config = self._again = config
        self._on_ready = on_ready
        self._requests: SimpleQueue[_Request] = SimpleQueue()
        self._outbox: SimpleQueue[BotMessage | None] = SimpleQueue()
        self._client: threading.Thread | None = None
        self.seat = HumanSeat(_table_of(config), self._send, self._play_again)
        self.is_ready = on_ready is None
        """Whether the page is in use, so that it can show an error."""
        self.is_playing = False
        """Whether a match has begun and has not ended."""

    def routes(self) -> Routes:
        return {**self.seat.routes(), "POST /data/play-on": self._play_on_from_own_match}

    def play(self) -> Path:
        """Play one match, and return its run. A match that is broken off leaves nothing behind."""
        self.run, self._outbox, self.is_playing = None, SimpleQueue(), False
        config = self._config
        options = Options(self, attach=[bot.name for bot in config.bots if bot.remote])
        # A build must not write into the copy that a contest or a league keeps.
        built = [Path(bot.dir) for bot in config.bots if bot.build]
        copy = any(is_copy(folder) for own in built for folder in (own, *own.parents))
        try:
            path = start_one(config, None, options, remember=False, copy=copy)
        except TourneyError:
            self.is_playing = False
            raise
        except (KeyboardInterrupt, MatchDropped):
            if self.run:
                shutil.rmtree(self.run, ignore_errors=True)
            raise
        finally:
            self._outbox.put(None)
            if self.run and config is self._again:
                self._again = replace(config, seed=config.seed + 1)
        self.is_playing = False
        self._wait_for_the_last_message()
        return path

    def wait_for_next(self) -> None:
        """Wait until the person asks for another match, and prepare the seat for it."""
        self._wait_for_the_last_message()
        self.is_playing = False
        while True:
            with suppress(Empty):
                request = self._requests.get(timeout=_WAKE_SECONDS)
                break
        self._config = request.config
        self.seat.begin(_table_of(request.config))
        request.begun.set()

    def play_on(self, config: Config, query: Query, *, repeats: bool) -> Json:
        """Begin a match of this config, unless that drops one without the person's consent.

        With `repeats`, Play again plays this config from now on.
        """
        if self.seat.is_in_the_middle and "drop" not in query:
            return {"begun": False}
        if repeats:
            self._again = config
        self._requests.put(request := _Request(config))
        return {"begun": request.begun.wait()}

    def invite(self, invitation: Invitation) -> None:
        self._client = threading.Thread(target=self._relay, args=[invitation.env], daemon=True)
        self._client.start()

    def started(self, run: RunReader, done: int) -> None:
        super().started(run, done)
        self.is_playing = True
        if self._on_ready and not self.is_ready:
            self.is_ready = True
            self._on_ready()

    def progress(self, done: int) -> None:
        if not (done or self._requests.empty()):
            raise MatchDropped

    def _play_again(self) -> None:
        self._requests.put(_Request(self._again))

    def _play_on_from_own_match(self, query: Query) -> Json:
        with RunReader(self.seat.run_of(whole_number(query, "id"))) as run:
            config = config_from(run, 1, whole_number(query, "move"), whole_number(query, "seat"))
        return self.play_on(config, query, repeats=False)

    def _wait_for_the_last_message(self) -> None:
        if self._client:
            self._client.join()

    def _send(self, move: Move) -> None:
        self._outbox.put(BotMessage(moves=[move]))

    def _relay(self, env: Mapping[str, str]) -> None:
        self._outbox.put(BotMessage(hello=Hello(token=env["TOURNEY_TOKEN"])))
        channel = grpc.insecure_channel(env["TOURNEY_ADDRESS"], [("grpc.enable_http_proxy", 0)])
        # If the stream breaks, the run either raises the cause or stores it as this seat's fault.
        with channel, suppress(grpc.RpcError):
            referee = RefereeStub(channel)  # type: ignore[no-untyped-call]
            for message in referee.Play(iter(self._outbox.get, None)):
                self.seat.hear(message)


def _table_of(config: Config) -> MatchSetup:
    return MatchSetup(config.games[0], [bot.name for bot in config.bots], config.person or 0)
