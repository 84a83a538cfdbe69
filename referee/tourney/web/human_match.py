"""Plays a person's matches. The person is one more seat: a gRPC client of the referee, like any bot."""

import secrets
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

import grpc

from tourney._errors import InputError
from tourney._text import counted
from tourney.config import Bot, Config, Limits, bots_from_arguments, game_entry
from tourney.config.names import first_free, folded
from tourney.game import _registry as games
from tourney.report.progress import Console
from tourney.runner.options import Invitation, Options
from tourney.runner.start import start_one
from tourney.store import RunReader, folder
from tourney.v1.session_pb2 import BotMessage, Hello, Move
from tourney.v1.session_pb2_grpc import RefereeStub
from tourney.web.human_seat import HumanSeat

_PERSON = "human"


def config_for(
    game: str, opponents: Sequence[str], seat: int, rules: Mapping[str, object], seed: int | None
) -> Config:
    """Return a config whose bots are in the order of their seats. `opponents` are BOT arguments."""
    players = len(opponents) + 1
    sizes = games.named(game).players
    if players not in sizes:
        wanted = (
            counted(sizes[0] - 1, "bot") if len(sizes) == 1 else f"{sizes[0] - 1} to {sizes[-1] - 1} bots"
        )
        raise InputError(f"name {wanted} to play {game} against, not {len(opponents)}.")
    if seat >= players:
        raise InputError(
            f"there is no seat {seat} at a table of {players}. Give a --seat from 0 to {players - 1}."
        )
    entry = game_entry(game, players, rules)
    bots = list(bots_from_arguments(opponents, [entry], Limits()))
    name = first_free([_PERSON], {folded(bot.name) for bot in bots})
    bots.insert(seat, Bot(name, remote=True, games=(entry.name,)))
    seed = secrets.randbits(48) if seed is None else seed
    return Config(f"play-{entry.game}", (entry,), tuple(bots), seed, matches=1, workers=1)


class HumanMatch(Console):
    """Plays a config from `config_for` with the person in `seat`, as often as the person asks."""

    def __init__(self, config: Config, seat: int, on_ready: Callable[[], None]) -> None:
        """`on_ready` is called once the bots of the first match have started."""
        super().__init__(show_progress=False)
        self._config, self._on_ready = config, on_ready
        self._name = config.bots[seat].name
        self._outbox: SimpleQueue[BotMessage | None] = SimpleQueue()
        self._client: threading.Thread | None = None
        self.seat = HumanSeat(
            config.games[0], [bot.name for bot in config.bots], seat, config.seed, self._send
        )

    def play(self) -> Path:
        """Play one match, and return its run. A match that is broken off leaves nothing behind."""
        self.run, self._outbox = None, SimpleQueue()
        options = Options(self, attach=[self._name])
        try:
            path = start_one(replace(self._config, seed=self.seat.seed), None, options, remember=False)
        except KeyboardInterrupt:
            if self.run:
                shutil.rmtree(self.run, ignore_errors=True)
            raise
        finally:
            self._outbox.put(None)
        folder.remember_as_last(path)
        if self._client:
            self._client.join()
        return path

    def invite(self, invitation: Invitation) -> None:
        self._client = threading.Thread(target=self._relay, args=[invitation.env], daemon=True)
        self._client.start()

    def started(self, run: RunReader, done: int) -> None:
        super().started(run, done)
        if self.seat.seed == self._config.seed:
            self._on_ready()

    def _send(self, move: Move) -> None:
        self._outbox.put(BotMessage(moves=[move]))

    def _relay(self, env: Mapping[str, str]) -> None:
        self._outbox.put(BotMessage(hello=Hello(token=env["TOURNEY_TOKEN"], wants_events=True)))
        channel = grpc.insecure_channel(env["TOURNEY_ADDRESS"], [("grpc.enable_http_proxy", 0)])
        # If the stream breaks, the run either raises the cause or stores it as this seat's fault.
        with channel, suppress(grpc.RpcError):
            referee = RefereeStub(channel)  # type: ignore[no-untyped-call]
            for message in referee.Play(iter(self._outbox.get, None)):
                self.seat.hear(message)
