"""The referee's side of one bot's stream: ids, the outstanding message, and what is still to be sent."""

from typing import NamedTuple, Protocol, cast

from tourney.config.model import Limits
from tourney.game._wire import message_tag, nested, number_tag, varint
from tourney.model import FaultKind, Result
from tourney.referee.encoding import ending_name, score_fields
from tourney.referee.match import Match
from tourney.v1.session_pb2 import Hello, MatchEnd, MatchStart, Observation, RefereeMessage

MAX_MESSAGE_BYTES = 1_000_000
# Leaves room for the one observation or end that passes it.
_FULL_MESSAGE_BYTES = 700_000
_MAX_UINT32 = 2**32 - 1

_OBSERVATION = message_tag(RefereeMessage.OBSERVATIONS_FIELD_NUMBER)
_ID = number_tag(Observation.ID_FIELD_NUMBER)
_MOVE_COUNT = number_tag(Observation.LEGAL_MOVE_COUNT_FIELD_NUMBER)


class Line(Protocol):
    """What carries a session."""

    def send(self, message: bytes, wants_answer: bool) -> None:
        """Must not block."""

    def answered(self) -> None:
        """Nothing is outstanding any more."""

    def excused(self, seconds: float) -> float:
        """How much of the time since the outstanding message was sent is the machine's doing."""

    def last_words(self) -> str:
        """The end of the bot's output as a paragraph to add to a fault's detail, or nothing."""


class Failure(NamedTuple):
    """Why a session is of no more use."""

    kind: FaultKind
    detail: str


class _Seat:
    """A match as one session knows it."""

    __slots__ = ("bank", "events_seen", "first_observation", "header", "match_id", "number")

    def __init__(self, number: int, match_id: int, first_observation: int) -> None:
        self.number = number
        self.match_id = match_id
        self.first_observation = first_observation
        self.events_seen = 0
        self.bank = -1.0
        self.header = b""


class Session:
    def __init__(self, line: Line, hello: Hello, limits: Limits, *, on_the_clock: bool = True) -> None:
        self.line = line
        self.limits = limits
        self.on_the_clock = on_the_clock
        self.max_matches = max(1, hello.max_matches) if on_the_clock else 1
        self.failure: Failure | None = None
        self.used = False
        """Whether a match has been opened for it."""
        self.waiting: list[Match] = []
        """Matches in which it is to move, and has not been asked."""
        self.outstanding: dict[int, Match] = {}
        self.asked = 0
        """The number of observations in the outstanding message."""
        self.asked_at = 0.0
        self.heard_at = 0.0
        self.useless = 0
        """Messages and answers that meant nothing, since the last that did."""
        self._wants_events = hello.wants_events
        self._accepts_params = hello.accepts_params
        self._seats: dict[Match, _Seat] = {}
        self._ends: list[bytes] = []
        self._last_observation = 0
        self._last_match = 0

    @classmethod
    def failed(cls, failure: Failure, limits: Limits) -> "Session":
        """Takes the seat of a bot that did not start, so that it loses the match."""
        session = cls(cast(Line, None), Hello(), limits)
        session.failure = failure
        return session

    @property
    def spent(self) -> bool:
        """One that failed before its first match still plays it, and loses, or restarts would never end."""
        return self.failure is not None and self.used

    @property
    def ids_run_low(self) -> bool:
        return self._last_observation > _MAX_UINT32 // 2

    def is_of_ended_match(self, observation_id: int) -> bool:
        """Whether the id is certainly that of an observation in a match that has ended."""
        oldest = min((seat.first_observation for seat in self._seats.values()), default=_MAX_UINT32)
        return 0 < observation_id < oldest and self.was_sent(observation_id)

    def was_sent(self, observation_id: int) -> bool:
        return 0 < observation_id <= self._last_observation

    def ask(self, now: float) -> None:
        """Send the waiting observations. Nothing may be outstanding."""
        # This loop runs once for every move, so it joins encoded pieces instead of filling messages.
        pieces = self._take_ends()
        size = sum(map(len, pieces))
        seats, outstanding, observation_id = self._seats, self.outstanding, self._last_observation
        for match in self.waiting:
            observation_id += 1
            seat = seats.get(match) or self._start(match, observation_id, pieces)
            if seat.bank != match.banks[seat.number]:
                self._encode_header(match, seat)
            view = match.codec.game.encode_view(match.state, seat.number)
            observation = b"".join(
                (
                    _ID,
                    _long_varint(observation_id),
                    seat.header,
                    varint(len(match.legal_moves)),
                    self._unseen_events(match, seat, final=False) if self._wants_events else b"",
                    match.codec.view_tag,
                    varint(len(view)),
                    view,
                )
            )
            pieces += (_OBSERVATION, varint(len(observation)), observation)
            outstanding[observation_id] = match
            size += len(observation)
            if size > _FULL_MESSAGE_BYTES:
                break
        self._last_observation = observation_id
        self.asked = len(outstanding)
        self.asked_at = self.heard_at = now
        del self.waiting[: self.asked]
        self.line.send(b"".join(pieces), True)

    def end(self, match: Match, result: Result | None) -> None:
        """Queue the end of a match, if the bot knows of it; without a result it was abandoned."""
        seat = self._seats.pop(match, None)
        if seat is None:
            return
        end = MatchEnd(match_id=seat.match_id, abandoned=True)
        if result:
            end = MatchEnd(
                match_id=seat.match_id,
                ranks=result.ranks,
                **score_fields(result.scores),
                ending=ending_name(result.ending),
                fault=match.faults.get(seat.number),
            )
        events = self._unseen_events(match, seat, final=True) if self._wants_events and result else b""
        self._ends.append(nested(RefereeMessage.ENDS_FIELD_NUMBER, end.SerializeToString() + events))

    def send_ends(self) -> None:
        """Send the ends that no observation is coming to take along."""
        if self._ends and not self.failure:
            self.line.send(b"".join(self._take_ends()), False)

    def _take_ends(self) -> list[bytes]:
        """The queued ends that fit beside other things; any before them are sent now."""
        fitting: list[bytes] = []
        size = 0
        for end in self._ends:
            if size > _FULL_MESSAGE_BYTES // 2:
                self.line.send(b"".join(fitting), False)
                fitting, size = [], 0
            fitting.append(end)
            size += len(end)
        self._ends.clear()
        return fitting

    def _start(self, match: Match, observation_id: int, pieces: list[bytes]) -> _Seat:
        self._last_match += 1
        seat = self._seats[match] = _Seat(match.to_move, self._last_match, observation_id)
        start = MatchStart(
            match_id=seat.match_id,
            game=match.codec.game.name,
            seat=seat.number,
            players=len(match.banks),
            seed=match.seed(seat.number),
            rules=match.codec.wrapped_rules,
            params=match.params(seat.number) if self._accepts_params else "",
        )
        pieces.append(nested(RefereeMessage.STARTS_FIELD_NUMBER, start.SerializeToString()))
        return seat

    def _encode_header(self, match: Match, seat: _Seat) -> None:
        seat.bank = match.banks[seat.number]
        header = Observation(
            match_id=seat.match_id,
            move_time_ms=min(round(self.limits.move * 1000), _MAX_UINT32),
            bank_ms=min(round(seat.bank * 1000), _MAX_UINT32),
        )
        seat.header = header.SerializeToString() + _MOVE_COUNT

    def _unseen_events(self, match: Match, seat: _Seat, *, final: bool) -> bytes:
        events = match.state.events[seat.events_seen :]
        seat.events_seen += len(events)
        return match.codec.events_for(seat.number, events, final=final)


_CONTINUED = [bytes((bits | 0x80,)) for bits in range(0x80)]


def _long_varint(number: int) -> bytes:
    """`varint` for numbers that never recur, and would only push others out of its cache."""
    return _CONTINUED[number & 0x7F] + varint(number >> 7) if number > 0x7F else varint(number)
