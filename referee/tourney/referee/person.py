"""Plays a match in which a person has a seat, and tells that seat of each step as it happens."""

from collections.abc import Callable

from tourney.config.model import Config
from tourney.engine.base import CHANCE
from tourney.model import FaultKind, Fixture
from tourney.referee.encoding import GameCodec, fault_message
from tourney.referee.match import RefereedMatch
from tourney.v1.session_pb2 import RefereeMessage, SeatStep


class PersonsMatch(RefereedMatch):
    """A match that sends one seat all that it may know, step by step. A bot hears only on its own turn."""

    def __init__(
        self,
        config: Config,
        codec: GameCodec,
        fixture: Fixture,
        redeal: int,
        seat: int,
        send: Callable[[bytes], None],
    ) -> None:
        self._seat, self._send = seat, send
        self._events_told = 0
        super().__init__(config, codec, fixture, redeal)

    def advance(self) -> None:
        self._after_step()
        self._advance_step_by_step()

    def fault(self, seat: int, kind: FaultKind, detail: str) -> None:
        super().fault(seat, kind, detail)
        # The detail waits for the end of the match, since the bot may have printed its cards.
        fault = fault_message(self._plain_faults[-1]._replace(detail=""), len(self._movers))
        self._send(RefereeMessage(steps=[SeatStep(fault=fault)]).SerializeToString())

    def _after_step(self) -> None:
        game, state, seat = self.codec.game, self.state, self._seat
        seen = game.as_seen(game.events(state, self._events_told), seat)
        self._events_told = len(state.events)
        step = SeatStep(events=[event.SerializeToString() for event in seen])
        if ends_frame(len(step.events), state.to_move):
            step.view = game.encode_view(state, seat)
        if state.to_move == seat:
            step.move_words.extend(game.words_for_the_mover(state))
        self._send(RefereeMessage(steps=[step]).SerializeToString())


def ends_frame(events: int, next_to_move: int) -> bool:
    """Tell whether to show the board after a step: it had several events, or no more chance follows."""
    return events > 1 or next_to_move != CHANCE
