"""Times bots fairly: neither the referee's own work nor the machine's load counts against them.

CPU time is exact, but sleep is inferred. Under load a sleeping bot may be charged about 0.15 s too little for
a move. It may be more if the bot has just ended a thread, since Linux forgets an ended thread's waits.
A rare sleep of under 5 ms, or of 50 ms under load, may be missed.
"""

from time import perf_counter

from tourney.process.load import LoadMeter, Waits
from tourney.referee.time_control import Spent

TICK = 0.02
_LONGEST_STEP = 0.05

# A gap is time in which a bot used no CPU. Up to this much is the round trip, and is nobody's thinking.
_ROUND_TRIP, _TRIP_OF_AN_OBSERVATION = 0.0005, 0.00005
# Reading the waits costs more than a quick move. So for a bot that is not known to sleep, a shorter gap
# than these is looked into only in its first answers, and then in one answer a second.
_LONG_GAP, _LONG_GAP_WHEN_CROWDED = 0.005, 0.05
_ANSWERS_TO_WATCH = 4
_SECONDS_BETWEEN_WATCHES = 1.0
_LONGEST_GAP_PAST_THE_LIMIT = 0.1
# The worker's waits hold up a message once on its way out and once on its way back.
_MOST_WAITS_OF_WORKER = 2 * _LONGEST_STEP
# More than the clocks of a process and of its threads differ by, for being read one after the other.
_NOTABLE_CPU = 0.0002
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
        self._waits = Waits()
        self._waits_are_fresh = False
        """Whether `_waits` was read during this answer."""
        self._credit_for_worker = 0.0

    def start(self) -> None:
        now = perf_counter()
        self._waits_are_fresh = self._answers_to_watch > 0 or now > self._watch_at
        if self._waits_are_fresh:
            self._answers_to_watch -= 1
            self._watch_at = now + _SECONDS_BETWEEN_WATCHES
            self._waits = self._meter.waits()
        self._started_at = now
        self._cpu = self._cpu_at_start = self._meter.cpu_seconds()
        self._seconds = self._asleep = self._credit_for_worker = 0.0

    def read(self, seconds: float, observations: int, *, heard: bool) -> Spent:
        """Account for the `seconds` that the `Clock` has counted since the start."""
        cpu = self._meter.cpu_seconds()
        gap = seconds - self._seconds - (cpu - self._cpu)
        round_trip = _ROUND_TRIP + _TRIP_OF_AN_OBSERVATION * observations
        if gap > round_trip and self._needs_a_look(seconds, gap - round_trip, heard):
            was_watched = self._waits_are_fresh
            if (asleep := self._look_for_sleep(seconds, heard)) > round_trip:
                self._asleep += asleep
                if was_watched:
                    self._answers_to_watch = _ANSWERS_TO_WATCH
        used = max(cpu, self._cpu) - self._cpu_at_start
        # Threads that run side by side use more CPU time than passes.
        thinking = min(used + self._asleep, perf_counter() - self._started_at)
        return Spent(seconds, max(thinking, seconds - self._most_credit), used)

    def _needs_a_look(self, seconds: float, gap: float, heard: bool) -> bool:
        is_late = seconds > self._move_limit
        if self._waits_are_fresh:
            return heard or (is_late and gap > min(seconds / 20, _LONGEST_GAP_PAST_THE_LIMIT))
        return is_late or gap > _LONG_GAP_WHEN_CROWDED or (gap > _LONG_GAP and not self._meter.is_crowded())

    def _look_for_sleep(self, seconds: float, heard: bool) -> float:
        """Return the sleep since the last look, and account for that time."""
        meter, before, were_fresh = self._meter, self._waits, self._waits_are_fresh
        waits, cpu, is_crowded = meter.waits(), meter.cpu_seconds(), meter.is_crowded()
        # Linux counts a wait only once it is over. So the gap is left for a later look.
        is_waiting = is_crowded and not heard and meter.is_queued()
        if is_waiting and were_fresh:
            return 0.0
        gap = seconds - self._seconds - (cpu - self._cpu)
        self._seconds, self._cpu, self._waits, self._waits_are_fresh = seconds, cpu, waits, True
        if not were_fresh and not is_crowded:
            return gap  # The waits were those of earlier answers.
        if is_waiting or (
            is_crowded and waits.cpu_of_ended_threads > before.cpu_of_ended_threads + _NOTABLE_CPU
        ):
            return 0.0
        of_worker = min(waits.of_worker - before.of_worker, _MOST_WAITS_OF_WORKER - self._credit_for_worker)
        self._credit_for_worker += min(of_worker, max(gap, 0.0))
        return gap - of_worker - (waits.of_bot - before.of_bot)
