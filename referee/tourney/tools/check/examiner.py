"""Plays exercises with a bot's real process, under the referee and the clock of a run."""

from collections.abc import Callable, Sequence
from math import inf

from tourney.config.model import Bot
from tourney.model import Fixture
from tourney.referee.pace import Pace
from tourney.referee.referee import Referee
from tourney.referee.session import Failure
from tourney.tools.check.exercises import Exercise, ExerciseMatch
from tourney.worker.connection import Connection
from tourney.worker.host import Host
from tourney.worker.live_bots import LiveBots


class StepFailed(Exception):
    """Raised when the bot failed a step."""

    def __init__(self, failure: Failure, where: str = "") -> None:
        self.kind = failure.kind
        super().__init__(f"{where}: {failure.detail}" if where else failure.detail)


class Examiner:
    """Plays exercises with one bot's process, and measures its time and memory."""

    def __init__(self, bot: Bot, live_bots: LiveBots) -> None:
        self.bot = bot
        self.seconds: list[float] = []
        """The time of each move that was asked for alone."""
        self.peak_memory = 0
        self._live_bots = live_bots
        self._connection: Connection | None = None
        """The latest connection, unless its failure has been reported."""

    async def connect(self) -> Connection:
        """Return the bot's connection, which after a failure is to a new process."""
        earlier, self._connection = self._connection, None
        if earlier and earlier.session.failure:
            raise StepFailed(earlier.session.failure, "Between two matches")
        connection = await self._live_bots.get(0)
        if isinstance(connection, Failure):
            raise StepFailed(connection)
        self._connection = connection
        return connection

    async def play(
        self,
        exercises: Sequence[Exercise],
        *,
        seconds: float = inf,
        rewrite: Callable[[bytes], bytes] | None = None,
    ) -> list[list[int]]:
        """Play exercises of one game entry side by side, and return the indexes that the bot chose in each.

        A match is abandoned after `seconds`. `rewrite` changes each message on its way to the bot.
        """
        matches: dict[int, ExerciseMatch] = {}

        def new_match(fixture: Fixture) -> ExerciseMatch:
            matches[fixture.id] = ExerciseMatch(exercises[fixture.id - 1], self.bot, fixture.id, seconds)
            return matches[fixture.id]

        async def summon(_: int) -> Connection:
            if referee.incidents:
                _, kind, detail = referee.incidents[0]
                self._connection = None
                raise StepFailed(
                    Failure(kind, detail), f"In {len(exercises)} matches of {exercises[0]} at once"
                )
            connection = await self.connect()
            connection.rewrite_messages(rewrite)
            return connection

        fixtures = [exercise.fixture(match_id) for match_id, exercise in enumerate(exercises, 1)]
        pace = Pace(self.bot.limits.move, len(exercises), start=len(exercises))
        referee = Referee(exercises[0].config(self.bot), fixtures, {0: pace}, {}, new_match=new_match)
        await Host(referee).play(summon)
        if self._connection and self._connection.process:
            self.peak_memory = max(self.peak_memory, self._connection.process.peak_memory)
        for match in matches.values():
            if match.failure:
                self._connection = None
                raise StepFailed(match.failure, f"In {match.exercise}, at its move {len(match.chosen) + 1}")
        if len(exercises) == 1:
            self.seconds += matches[1].seconds
        return [match.chosen for match in matches.values()]
