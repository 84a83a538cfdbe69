"""Defines a referee that holds its match before one move, so that a debugger can be made ready."""

from tourney.model import Fixture
from tourney.referee.match import RefereedMatch
from tourney.referee.referee import Referee


class PausingReferee(Referee):
    """Plays one match. It asks for no move from `pause_at` on until `go_on` is called."""

    pause_at: int | None = None
    _held: RefereedMatch | None = None

    @property
    def paused_before(self) -> int | None:
        """The number of the move that it is holding back, if any."""
        return self._held.move_number if self._held else None

    def events_so_far(self) -> tuple[bytes, ...]:
        """Return the encoded events of the match that it is holding."""
        match = self._held
        return tuple(map(match.codec.game.encode_event, match.state.events)) if match else ()

    def go_on(self) -> None:
        if match := self._held:
            self.pause_at = self._held = None
            if not match.abandoned:
                self._route(match)

    def proceed(self, now: float) -> None:
        self._hold()
        super().proceed(now)

    def _begin(self, fixture: Fixture) -> None:
        super()._begin(fixture)
        self._hold()

    def _hold(self) -> None:
        for session in self.sessions.values():
            if self.pause_at and session.waiting and session.waiting[0].move_number >= self.pause_at:
                self._held = session.waiting.pop()
