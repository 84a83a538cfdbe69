"""Asks a bot for its move in a position, after leading it through all that its seat saw before."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tourney._errors import BotFailure, TourneyError
from tourney.config.model import Bot, Config, Limits
from tourney.engine.base import OVER
from tourney.engine.starts import choice_at, take
from tourney.intake.arguments import bots_from_arguments
from tourney.intake.positions import SavedPosition
from tourney.model import FaultKind, Fixture
from tourney.process.build import build, require_sandbox
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.referee.pace import Pace
from tourney.referee.referee import Referee
from tourney.referee.session import Session
from tourney.referee.time_control import Spent
from tourney.sdk._answering import Answerer
from tourney.transport import lines
from tourney.v1.session_pb2 import Hello, RefereeMessage
from tourney.worker.connection import MachineFailure
from tourney.worker.host import Host
from tourney.worker.live_bots import LiveBots
from tourney.worker.messages import Setup


@dataclass
class Answer:
    """What a bot said in a position. It has either an `index` or a `fault`."""

    bot: str
    index: int | None = None
    note: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    fault: str | None = None


class _RetoldMatch(RefereedMatch):
    """The match that led to a position. Its mover is asked at each turn, but no answer changes a step."""

    def __init__(self, position: SavedPosition, config: Config) -> None:
        super().__init__(config, GameCodec(position.entry), _fixture(position), redeal=0)
        self.answer = Answer(config.bots[0].name)
        self.chosen: list[int] = []
        """The bot's move at each of its turns so far."""
        self._position = position
        self._seat = position.mover
        self._taken = 0

    def seed(self, seat: int) -> int:
        return self._position.seats[seat].seed

    def advance(self) -> None:
        if self.answer.fault:
            self.abandon()
            return
        while self._taken < self._position.start_steps or self.state.to_move != self._seat:
            self._take_step()
        self.to_move, self.legal_moves = self._seat, self.state.legal_moves()

    def play(self, index: int, thinking_us: int) -> None:
        self.chosen.append(index)
        if self._has_arrived:
            self.answer.index = index
            self.abandon()
        else:
            self._take_step()
            self.advance()

    def note(self, text: str) -> None:
        if self._has_arrived:
            self.answer.note = text

    def add_metrics(self, values: Mapping[str, float]) -> None:
        if self._has_arrived:
            self.answer.metrics = dict(sorted(values.items()))

    def fault(self, seat: int, kind: FaultKind, detail: str) -> None:
        where = "" if self._has_arrived else f" at the earlier move {self.move_number}"
        self.answer.fault = f"{kind}{where}: {detail}"

    @property
    def _has_arrived(self) -> bool:
        return self._taken == len(self._position.steps)

    def _take_step(self) -> None:
        state = self.state
        if state.to_move >= 0:
            self._movers.append(state.to_move)
        take(state, choice_at(state, self._position.steps[self._taken]))
        self._taken += 1


class _DirectLine:
    """A session's line to code in this process. It has no clock."""

    def __init__(self) -> None:
        self.questions: list[bytes] = []

    def send(self, message: bytes, wants_answer: bool) -> None:
        self.questions.append(message)

    def answered(self) -> None:
        pass

    def measure(self, seconds: float, observations: int, *, heard: bool) -> Spent:
        return Spent(0.0, 0.0)

    def last_words(self) -> str:
        return ""


def ask_in_process(
    position: SavedPosition, new_answerer: Callable[[Hello], Answerer], params: Mapping[str, Any] | None
) -> Answer:
    """Ask a Python function or class, through the SDK's own code. By default it has the seat's params."""
    config = _config(position, _seated(position, params))
    match, line = _RetoldMatch(position, config), _DirectLine()
    hello = Hello(wants_events=True, accepts_params=True, ignores_ends=True)
    referee, answerer = _referee(config, match), new_answerer(hello)
    referee.seat(0, Session(line, hello, config.bots[0].limits, on_the_clock=False))
    referee.proceed(0.0)
    while match.to_move != OVER:
        for reply in answerer.replies(line.questions.pop(0)):
            referee.receive(0, reply, 0.0)
        referee.proceed(0.0)
    return match.answer


def ask_process(
    position: SavedPosition,
    argument: str,
    params: Mapping[str, Any] | None = None,
    sandbox: bool | None = None,
) -> Answer:
    """Build and start a BOT argument, in any language, and ask it under the seat's time limits.

    It has its own params, unless others are given. If it has the seat's name, the seat's go on top of those.
    """
    seated = _seated(position, None)
    (bot,) = bots_from_arguments([argument], [position.entry], seated.limits, sandbox=sandbox)
    if params is None:
        params = seated.params if bot.name == seated.name.partition("@")[0] else {}
    bot = replace(bot, params={**bot.params, **params})
    if bot.sandbox:
        require_sandbox()
    try:
        build(bot, sandbox=bot.sandbox, network=False)
        return asyncio.run(_retell([position], Setup(_config(position, bot))))[0].answer
    except BotFailure as failure:
        return Answer(bot.name, fault=failure.reason)
    except MachineFailure as error:
        raise TourneyError(f"{bot.name} {error}") from None


def ask_at_every_turn(positions: Sequence[SavedPosition], setup: Setup) -> list[list[int]]:
    """Start the config's first bot, and return its moves on the way to each position. A fault ends a list."""
    try:
        return [match.chosen for match in asyncio.run(_retell(positions, setup))]
    except MachineFailure as error:
        raise TourneyError(f"{setup.config.bots[0].name} {error}") from None


async def _retell(positions: Sequence[SavedPosition], setup: Setup) -> list[_RetoldMatch]:
    """Lead the config's first bot to each position in turn, in one process while that lasts."""
    matches, live_bots = [_RetoldMatch(position, setup.config) for position in positions], LiveBots()
    await live_bots.serve(setup)
    try:
        for match in matches:
            await Host(_referee(setup.config, match)).play(live_bots.get)
    finally:
        await live_bots.close()
    return matches


def stdio_line(position: SavedPosition) -> str:
    """Return the line that a bot on stdio reads in this position."""
    config = _config(position, _seated(position, None))
    match, line = _RetoldMatch(replace(position, start_steps=len(position.steps)), config), _DirectLine()
    referee = _referee(config, match)
    referee.seat(0, Session(line, Hello(accepts_params=True), config.bots[0].limits))
    referee.proceed(0.0)
    message = RefereeMessage.FromString(line.questions[0])
    return lines.question(lines.opening(message.starts[0]), message.observations[0]).decode()


def _seated(position: SavedPosition, params: Mapping[str, Any] | None) -> Bot:
    """Return a bot with the name, the limits and by default the params of the seat to move."""
    seat = position.seats[position.mover]
    limits = Limits(move=seat.move_time, bank=seat.bank)
    return Bot(seat.bot, params=seat.params if params is None else params, limits=limits)


def _config(position: SavedPosition, bot: Bot) -> Config:
    return Config("analyse", (position.entry,), (bot,), seed=0)


def _fixture(position: SavedPosition) -> Fixture:
    return Fixture(1, 0, 0, (0,) * position.entry.players)


def _referee(config: Config, match: RefereedMatch) -> Referee:
    pace = Pace(config.bots[0].limits.move, 1)
    return Referee(config, [match.fixture], {0: pace}, {}, new_match=lambda _: match)
