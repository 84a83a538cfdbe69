"""Times bots fairly: neither the referee's own work nor the machine's load counts against them."""

from time import perf_counter

from tourney.process.load import LoadMeter
from tourney.referee.time_control import Spent

TICK = 0.02
_LONGEST_STEP = 0.05

# A gap is time in which a bot used no CPU. Up to this much is the round trip, and is nobody's thinking.
_ROUND_TRIP, _TRIP_OF_AN_OBSERVATION = 0.0005, 0.00005
# Reading the waits costs more than a quick move. So for a bot that is not known to sleep, a shorter gap
# than this is looked into only in its first answers, and then in one answer a second.
_LONG_GAP = 0.005
_ANSWERS_TO_WATCH = 8
_SECONDS_BETWEEN_WATCHES = 1.0
# Credit is bounded, or a bot could hold up a run by giving itself the lowest priority.
_MOST_CREDIT_IN_MOVES, _MOST_CREDIT_AT_LEAST = 9, 5.0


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
        """Leave out the time since the last reading, which went on the referee's own work."""
        self._read_at = perf_counter()


class Stopwatch:
    """Measures a bot's thinking as its CPU time plus the time that it sleeps.

    CPU time is cheap to read, and load does not change it. Sleep is what remains of the time on the
    `Clock`, once the waits for a core are taken off too.
    """

    def __init__(self, meter: LoadMeter, move_limit: float) -> None:
        self._meter = meter
        self._move_limit = move_limit
        self._most_credit = max(_MOST_CREDIT_IN_MOVES * move_limit, _MOST_CREDIT_AT_LEAST)
        self._answers_to_watch = _ANSWERS_TO_WATCH
        self._watch_at = 0.0
        self._started_at = self._cpu_at_start = self._asleep = 0.0
        self._seconds = self._cpu = 0.0
        """The readings up to which the time has been accounted for."""
        self._waits_are_fresh = False
        """Whether the meter was last read during this answer."""
        self._idle_ticks = 0

    def start(self) -> None:
        now = perf_counter()
        self._waits_are_fresh = self._answers_to_watch > 0 or now > self._watch_at
        if self._waits_are_fresh:
            self._answers_to_watch -= 1
            self._watch_at = now + _SECONDS_BETWEEN_WATCHES
            self._meter.waits()
        self._started_at = now
        self._cpu = self._cpu_at_start = self._meter.cpu_seconds()
        self._seconds = self._asleep = 0.0
        self._idle_ticks = 0

    def read(self, seconds: float, observations: int, *, heard: bool) -> Spent:
        """Account for the `seconds` that the `Clock` has counted since the start."""
        cpu = self._meter.cpu_seconds()
        gap = seconds - self._seconds - (cpu - self._cpu)
        round_trip = _ROUND_TRIP + _TRIP_OF_AN_OBSERVATION * observations
        is_watched = self._waits_are_fresh or seconds > self._move_limit
        if gap > round_trip + (0 if is_watched else _LONG_GAP) or (self._asleep and gap > 0):
            asleep = self._sleep_since_last_reading(seconds, heard)
            if asleep > round_trip or self._asleep:
                self._asleep += asleep
                self._answers_to_watch = _ANSWERS_TO_WATCH
        elif gap < 0:
            self._seconds, self._cpu = seconds, cpu
        used = max(cpu, self._cpu) - self._cpu_at_start
        # Threads side by side use more CPU time than passes.
        thinking = min(used + self._asleep, perf_counter() - self._started_at)
        return Spent(seconds, max(thinking, seconds - self._most_credit), used)

    def _sleep_since_last_reading(self, seconds: float, heard: bool) -> float:
        meter = self._meter
        waits, cpu = meter.waits(), meter.cpu_seconds()
        gap = max(0.0, seconds - self._seconds - (cpu - self._cpu))
        is_crowded = meter.is_crowded()
        # Linux counts a wait only when it is over, and forgets it when its thread ends.
        has_unknown_waits = is_crowded and (waits.are_incomplete or (not heard and meter.is_queued()))
        self._idle_ticks = 0 if has_unknown_waits or heard or cpu > self._cpu else self._idle_ticks + 1
        # Waits of earlier answers are no excuse, nor are the worker's own while nothing is on its way.
        waits_count = (self._waits_are_fresh or is_crowded) and self._idle_ticks < 2
        self._seconds, self._cpu, self._waits_are_fresh = seconds, cpu, True
        if has_unknown_waits:
            return 0.0
        return max(0.0, gap - waits.seconds) if waits_count else gap
