"""Decides how many matches a bot may have open at once."""

# Shares of the limit for a move. A message should take the first; past the second, batches are halved.
_TARGET_SHARE_OF_LIMIT = 0.1
_RISKY_SHARE_OF_LIMIT = 0.3
_MOST_GROWTH = 16
# About as many as a match between sensible bots needs. One between random bots can need ten times that.
_ENOUGH_MESSAGES = 64


class Pace:
    """One bot's limit on open matches. It grows after a match's worth of messages were answered quickly."""

    def __init__(self, move_limit: float, ceiling: int, start: int = 1) -> None:
        self.open_matches = start
        self._move_limit = move_limit
        self._ceiling = ceiling
        self._slowest = 0.0
        self._messages = self._finished = 0
        self._most_open = 1

    def answered(self, seconds: float, were_open: int) -> None:
        """Take note of how long a message took to answer.

        Fewer matches than this bot's limit were open if another bot is slower.
        """
        if were_open > self._most_open:
            self._most_open = were_open
        if seconds > self._slowest:
            self._slowest = seconds
        if seconds > _RISKY_SHARE_OF_LIMIT * self._move_limit:
            self.open_matches = max(1, self.open_matches // 2)
        self._messages += 1
        if self._messages == _ENOUGH_MESSAGES:
            self._grow()

    def finished(self) -> None:
        """Take note that a match ended without a fault."""
        self._finished += 1
        if self._finished >= self._most_open and self._messages:
            self._grow()

    def _grow(self) -> None:
        growth = min(_MOST_GROWTH, _TARGET_SHARE_OF_LIMIT * self._move_limit / max(self._slowest, 1e-9))
        self.open_matches = min(self._ceiling, max(self.open_matches, int(self._most_open * growth)))
        self._slowest, self._messages, self._finished, self._most_open = 0.0, 0, 0, 1

    def was_late(self, were_open: int) -> None:
        """Start again from 1 under a lower ceiling, since a late batch costs a restart and replays."""
        self._ceiling = max(1, min(self._ceiling, were_open) // 4)
        self.open_matches = self._most_open = 1
        self._slowest = self._move_limit

    def stay_at_one(self) -> None:
        self._ceiling = self.open_matches = 1
