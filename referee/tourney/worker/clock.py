"""The clock that bots are timed by."""

from time import perf_counter

TICK = 0.02
_LONGEST_STEP = 0.05


class Clock:
    """Counts only the time in which the referee was ready to hear an answer.

    It is read at least every TICK. A much longer gap means that the worker was kept from running.
    """

    def __init__(self) -> None:
        self._seconds = 0.0
        self._read_at = perf_counter()

    def read(self) -> float:
        now = perf_counter()
        self._seconds += min(now - self._read_at, _LONGEST_STEP)
        self._read_at = now
        return self._seconds

    def skip(self) -> None:
        """The time since the last reading was the referee's own work."""
        self._read_at = perf_counter()
