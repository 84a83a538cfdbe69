"""Tells a person, on stderr, how a tuning is going."""

from time import monotonic

from tourney._text import counted, duration
from tourney.report.duel import DuelConsole
from tourney.report.progress import Console
from tourney.runner.duel import Duel
from tourney.tuning.folder import Tuning
from tourney.tuning.words import assignments, opposition

_PARAMS_SHOWN = 3


class TuningConsole(Console):
    """Shows a tuning's progress on stderr."""

    def __init__(self, *, show_progress: bool = True) -> None:
        super().__init__(show_progress=show_progress)
        self._tuning: Tuning
        self._seconds_before = 0.0

    def tuning_began(self, tuning: Tuning) -> None:
        """Report that the tuning has begun.

        From now on an interruption leaves a tuning that can be resumed.
        """
        self._tuning, self.run, settings = tuning, tuning.path, tuning.settings
        self._total, self._done_before = settings.matches or 0, tuning.matches
        self._began, self._seconds_before = monotonic(), tuning.seconds
        if not tuning.budget_is_spent:
            params = counted(len(settings.ranges), "param")
            self.status(f"Tuning {params} of {tuning.name} {opposition(settings)}, into {tuning.path}")

    def search_ended(self) -> None:
        self.__exit__()
        self._bar = None

    def for_duel(self, duel: Duel) -> DuelConsole:
        return DuelConsole(duel, show_progress=self._show_progress)

    def share_done(self, done: int) -> float:
        seconds = self._tuning.settings.seconds
        return 1 - self._seconds_left() / seconds if seconds else super().share_done(done)

    def describe(self, done: int) -> str:
        if self._tuning.settings.seconds:
            text = f"{counted(done, 'match', 'matches')}, about {duration(self._seconds_left())} left"
        else:
            text = super().describe(done)
        params = assignments(self._tuning.params)
        return f"{text}: {' '.join(params[:_PARAMS_SHOWN])}{' …' if params[_PARAMS_SHOWN:] else ''}"

    def _seconds_left(self) -> float:
        spent = self._seconds_before + monotonic() - self._began
        return max((self._tuning.settings.seconds or 0) - spent, 0)
