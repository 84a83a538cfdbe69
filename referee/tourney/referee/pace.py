"""How many matches a bot may have open at once."""

# Shares of one move's limit: a whole message should take the first, and must not often take the second.
_COMFORTABLE = 0.1
_TOO_CLOSE = 0.3
_MOST_GROWTH = 8
# About as many as a match between sensible bots needs. One between random bots can need ten times that.
_ENOUGH_MESSAGES = 64


class Pace:
    """Starts at 1, and grows only after a match's worth of messages that were all answered quickly."""

    def __init__(self, move_limit: float, ceiling: int) -> None:
        self.open_matches = 1
        self._move_limit = move_limit
        self._ceiling = ceiling
        self._slowest = 0.0
        self._messages = self._finished = 0
        self._most_open = 1

    def answered(self, seconds: float, were_open: int) -> None:
        """A whole message took this long. Another bot may have kept the number of matches below ours."""
        if were_open > self._most_open:
            self._most_open = were_open
        if seconds > self._slowest:
            self._slowest = seconds
        if seconds > _TOO_CLOSE * self._move_limit:
            self.open_matches = max(1, self.open_matches // 2)
        self._messages += 1
        if self._messages == _ENOUGH_MESSAGES:
            self._grow()

    def finished(self) -> None:
        """A match ended without a fault."""
        self._finished += 1
        if self._finished >= self._most_open and self._messages:
            self._grow()

    def _grow(self) -> None:
        growth = min(_MOST_GROWTH, _COMFORTABLE * self._move_limit / max(self._slowest, 1e-9))
        self.open_matches = min(self._ceiling, max(self.open_matches, int(self._most_open * growth)))
        self._slowest, self._messages, self._finished, self._most_open = 0.0, 0, 0, 1

    def was_late(self, were_open: int) -> None:
        """Each late message costs a restart and replays, so each one lowers the ceiling."""
        self._ceiling = max(1, min(self._ceiling, were_open) // 4)
        self.open_matches = self._most_open = 1
        self._slowest = self._move_limit

    def stay_at_one(self) -> None:
        self._ceiling = self.open_matches = 1
