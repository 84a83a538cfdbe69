"""Applies the rules of a bot's clock: the limit for a move, the bank, and the time for the end of a match."""

from typing import NamedTuple

from tourney._text import counted
from tourney.config.model import Limits
from tourney.engine.base import OVER
from tourney.referee.match import RefereedMatch

# Or a bot that hangs just after a large batch of matches would be awaited for many minutes.
_MOST_SECONDS_FOR_ENDS = 30.0
_MAX_THINKING_US = 2**32 - 1


class Spent(NamedTuple):
    """How a bot spent the seconds since it was asked."""

    wall: float
    """The time on the referee's clock, which stands still while the referee works."""
    thinking: float
    """The time in which the bot worked or slept. Waits for a core are left out."""
    cpu: float | None = None
    """The CPU time of all the bot's threads, where that is measured."""


_NOTHING = Spent(0.0, 0.0)


class TimeControl:
    """Times one session's answer to its outstanding message."""

    def __init__(self, limits: Limits, *, on_the_clock: bool) -> None:
        self.started_at = 0.0
        self.unfinished_ends = 0
        """The ends that were sent to the bot, and that it may still be working on."""
        self.elapsed = 0.0
        """The seconds that the latest answer has taken, its ends included."""
        self.overtime = 0.0
        """The seconds by which the answer is past the limit for a move."""
        self._limits = limits
        self._on_the_clock = on_the_clock
        self._spent = _NOTHING
        self._on_ends = 0.0
        """The seconds that are known to have gone on ends."""
        self._settled = 0.0
        """The seconds that have been shared out among the moves of the answer's earlier parts."""

    @property
    def time_for_ends(self) -> float:
        """The seconds that the bot may take for its unfinished ends."""
        each = self._limits.end
        return min(self.unfinished_ends * each, max(each, _MOST_SECONDS_FOR_ENDS))

    def start(self, now: float) -> None:
        self.started_at = now
        self._on_ends = self._settled = 0.0

    def stop_clock(self) -> None:
        """Let no timeout follow: the bot is in a debugger, or is dying and will be charged with that."""
        self._on_the_clock = False

    def allow_for_ends(self, count: int) -> None:
        self.unfinished_ends += count

    def finish_ends(self, count: int) -> None:
        """Record that the bot has finished `count` more ends, whose allowance pays for its time so far."""
        allowed = self.time_for_ends
        self.unfinished_ends = max(0, self.unfinished_ends - count)
        self._on_ends = min(self._spent.thinking, self._on_ends + allowed - self.time_for_ends)
        self.update(self._spent)

    def update(self, spent: Spent) -> None:
        self._spent = spent
        self.elapsed = min(spent.wall, spent.thinking)
        self.overtime = 0.0
        if self.elapsed > self._limits.move and self._on_the_clock:
            self.overtime = max(0.0, self._used() - self._limits.move)

    def thinking_us(self, moves: int) -> int:
        """Return the microseconds of each of the moves that have just come, which share their time."""
        return min(int(max(self._thinking() - self._settled, 0.0) * 1e6 / moves), _MAX_THINKING_US)

    def settle(self, *, complete: bool) -> None:
        """Take note that some moves have come. A complete answer shows that earlier ends are finished."""
        if complete:
            self.unfinished_ends = 0
        else:
            self._settled = self._thinking()

    def describe_timeout(self, observations: int, match: RefereedMatch) -> str | None:
        """Say how the time went, unless the match's bank covers the overtime. A batch has no bank."""
        limits, used = self._limits, self._used()
        if observations > 1:
            text = f"used {used:.3f} s on {observations} observations; the limit is {limits.move:g} s."
            return text + self._describe_spent()
        abandoned = match.to_move == OVER
        bank = limits.bank if abandoned else match.banks[match.to_move]
        if self.overtime <= bank:
            return None
        text = f"used {used:.3f} s on a move, with {limits.move:g} s and "
        if not abandoned and (earlier := match.overtimes(match.to_move)):
            number = max(earlier, key=earlier.__getitem__)
            text += (
                f"{bank:.3f} s left of a bank of {limits.bank:g} s.\n"
                f"The rest of the bank went on {counted(len(earlier), 'slow move')}, "
                f"most of all on move {number} ({earlier[number]:.3f} s)."
            )
        else:
            text += f"a bank of {bank:g} s." if bank else "no bank."
        return text + self._describe_spent()

    def _describe_spent(self) -> str:
        spent = self._spent
        text = f"\nThat was {spent.wall:.3f} s of wall time"
        if spent.cpu is not None:
            credit = spent.wall - self.elapsed
            text += f" and {spent.cpu:.3f} s of CPU time; {credit:.3f} s was credited for the machine's load"
        if on_ends := self.elapsed - self._used():
            text += f"; {on_ends:.3f} s was allowed for the end of the match before"
        return text + "."

    def _used(self) -> float:
        return self.elapsed - self._on_ends - self.time_for_ends

    def _thinking(self) -> float:
        thinking = self._spent.thinking - self._on_ends
        if self.unfinished_ends and thinking > self._limits.move:
            # The bot has not said when its ends were done, so they account for what would be overtime.
            return max(thinking - self.time_for_ends, self._limits.move)
        return thinking
