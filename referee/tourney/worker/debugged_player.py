"""Plays the one match of a rerun that waits for a debugger."""

from collections.abc import Callable, Mapping

from tourney.config.model import Config
from tourney.process.bot_process import BotProcess
from tourney.referee.pace import Pace
from tourney.referee.pausing import PausingReferee
from tourney.referee.session import Failure
from tourney.worker.connection import Connection
from tourney.worker.host import Summon
from tourney.worker.messages import Debugging, Done, Paused, Report, Unit
from tourney.worker.unit_player import UnitPlayer


class DebuggedPlayer(UnitPlayer):
    """Pauses the match as `debugging` asks, and stops the clocks of the bots that are attached to by pid."""

    _referee_class = PausingReferee
    _referee: PausingReferee

    def __init__(
        self,
        config: Config,
        unit: Unit,
        paces: Mapping[int, Pace],
        report: Callable[[Report], None],
        debugging: Debugging,
    ) -> None:
        super().__init__(config, unit, paces, report)
        self._referee.pause_at = debugging.pause_at
        self._debugging = debugging
        self._processes: dict[str, BotProcess] = {}
        self._has_told = False

    async def play(self, summon: Summon) -> Done:
        async def summon_without_clock(bot: int) -> Connection | Failure | None:
            answer, name = await summon(bot), self._referee.config.bots[bot].name
            if name in self._debugging.by_pid and isinstance(answer, Connection) and answer.process:
                answer.session.time.stop_clock()
                self._processes[name] = answer.process
            return answer

        return await super().play(summon_without_clock)

    def go_on(self) -> None:
        self._referee.go_on()
        self._host.proceed()

    def _on_tick(self) -> None:
        if (move := self._referee.paused_before) and not self._has_told:
            self._has_told = True
            processes = {name: each.describe_processes() for name, each in self._processes.items()}
            events = self._referee.events_so_far()
            is_same = events == self._debugging.stored_events[: len(events)]
            self._report(Paused(move, processes, "" if is_same else f"{self._debugging.stored_match}:{move}"))
        super()._on_tick()
