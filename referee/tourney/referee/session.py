"""Keeps the referee's side of one bot's stream: what the bot was asked, and what is still to be sent."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

from google.protobuf.message import DecodeError

from tourney._frames import MAX_MESSAGE_BYTES
from tourney.config.model import Limits
from tourney.engine.wire import message_tag, nested, number_tag, varint
from tourney.model import FaultKind, Result
from tourney.referee.encoding import ending_name, score_fields
from tourney.referee.match import RefereedMatch
from tourney.referee.time_control import Spent, TimeControl
from tourney.v1.session_pb2 import BotMessage, Hello, MatchEnd, MatchStart, Move, Observation, RefereeMessage

# Leaves room for an observation's events, or for the one end that passes it.
_FULL_MESSAGE_BYTES = 700_000
_MAX_USELESS_MESSAGES = 1000
_MAX_UINT32 = 2**32 - 1

_OBSERVATION = message_tag(RefereeMessage.OBSERVATIONS_FIELD_NUMBER)
_ID = number_tag(Observation.ID_FIELD_NUMBER)
_MOVE_COUNT = number_tag(Observation.LEGAL_MOVE_COUNT_FIELD_NUMBER)


class Line(Protocol):
    """Carries a session's messages to its bot, and measures the bot's time."""

    def send(self, message: bytes, wants_answer: bool) -> None:
        """Send a message without blocking."""

    def answered(self) -> None:
        """Take note that every observation has been answered."""

    def measure(self, seconds: float, observations: int, *, heard: bool) -> Spent:
        """Say how the bot spent the seconds since it was asked. `heard` means that a message just came."""

    def last_words(self) -> str:
        """Return the end of the bot's output as a paragraph for a fault's detail, or nothing."""


class Failure(NamedTuple):
    """Why a bot loses a match, or its whole session."""

    kind: FaultKind
    detail: str


def too_long(size: int) -> Failure:
    """Describe the fault of sending a message of so many bytes."""
    return Failure("protocol", f"sent a message of {size:,} bytes; the limit is 1 MB")


class _Seat:
    """What one session has told its bot of a match."""

    __slots__ = ("bank", "events_seen", "first_observation", "header", "match_id", "number")

    def __init__(self, number: int, match_id: int, first_observation: int) -> None:
        self.number = number
        self.match_id = match_id
        self.first_observation = first_observation
        self.events_seen = 0
        self.bank = -1.0
        self.header = b""


class Session:
    """The referee's state of its talk with one bot.

    Others may read its attributes, but only its own methods change them.
    """

    def __init__(
        self,
        line: Line,
        hello: Hello,
        limits: Limits,
        *,
        on_the_clock: bool = True,
        single_match: bool = False,
    ) -> None:
        self.limits = limits
        self.time = TimeControl(limits, on_the_clock=on_the_clock)
        self.max_matches = max(1, hello.max_matches) if on_the_clock and not single_match else 1
        self.failure: Failure | None = None
        self.waiting: list[RefereedMatch] = []
        """The matches in which the bot is to move, and has not been asked."""
        self.outstanding: dict[int, RefereedMatch] = {}
        """The matches in which the bot has been asked and has not answered, by observation id."""
        self._line = line
        self._hello = hello
        self._wants_events = hello.wants_events
        self._single_match = single_match
        self._has_played = False
        self._asked = self._unanswered = 0
        self._useless_messages = 0
        self._seats: dict[RefereedMatch, _Seat] = {}
        self._ends: list[bytes] = []
        self._last_observation = 0
        self._last_match = 0

    @classmethod
    def failed(cls, failure: Failure, limits: Limits) -> "Session":
        """Make a session for a bot that did not start, so that it loses the match."""
        session = cls(cast(Line, None), Hello(), limits)
        session.fail(failure)
        return session

    @property
    def spent(self) -> bool:
        """Whether the next match needs a new session.

        One that failed before its first match still plays it and loses, or restarts would never end.
        """
        return self._has_played and (self.failure is not None or self._single_match)

    @property
    def ids_run_low(self) -> bool:
        return self._last_observation > _MAX_UINT32 // 2

    def join_match(self) -> None:
        """Take note that a match has been opened with this bot in it."""
        self._has_played = True

    def queue(self, match: RefereedMatch) -> None:
        """Add a match in which the bot is to move to the next message."""
        self.waiting.append(match)

    def fail(self, failure: Failure) -> list[RefereedMatch]:
        """End the session, and return the matches in which the bot was to move. The first failure stays."""
        self.failure = self.failure or failure
        its_turn = [*self.outstanding.values(), *self.waiting]
        self.outstanding.clear()
        self.waiting.clear()
        return its_turn

    def retire(self, reason: str) -> None:
        """End the session for a reason that is not the bot's fault, so that it loses no match."""
        self.failure, self._has_played = Failure("crash", reason), True

    def with_last_words(self, failure: Failure) -> Failure:
        return Failure(failure.kind, failure.detail + self._line.last_words())

    def ask(self, now: float) -> None:
        """Send the waiting observations. Nothing may be outstanding."""
        # This loop runs once for every move, so it joins encoded pieces instead of filling messages.
        pieces = self._take_ends()
        size = sum(map(len, pieces))
        seats, outstanding, observation_id = self._seats, self.outstanding, self._last_observation
        for match in self.waiting:
            view = match.codec.game.encode_view(match.state, match.to_move)
            if size + len(view) > _FULL_MESSAGE_BYTES and outstanding:
                break
            observation_id += 1
            seat = seats.get(match) or self._start(match, observation_id, pieces)
            if seat.bank != match.banks[seat.number]:
                self._encode_header(match, seat)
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
        self._last_observation = observation_id
        self._asked = self._unanswered = len(outstanding)
        self.time.start(now)
        del self.waiting[: self._asked]
        self._line.send(b"".join(pieces), True)

    def read(self, data: bytes, now: float) -> Sequence[Move] | Failure:
        """Parse a message from the bot, and return its moves. Call `claim` for each, and then `settle`."""
        if len(data) > MAX_MESSAGE_BYTES:
            return too_long(len(data))
        try:
            message = BotMessage.FromString(data)
        except DecodeError:
            return Failure("protocol", f"sent {len(data):,} bytes that are no BotMessage: {data[:60]!r}")
        if message.HasField("hello"):
            return Failure("protocol", "sent a second Hello")
        moves = message.moves[:]  # A list is much quicker to loop over than protobuf's own container.
        finished_ends = message.ends_done and self.time.unfinished_ends
        if not moves and not finished_ends:
            return self._count_useless() or moves
        if self.outstanding:
            self._measure(now, heard=True)
        if finished_ends:
            self.time.finish_ends(message.ends_done)
        if self.outstanding:
            return self._timeout() or moves
        return next(filter(None, map(self.check_stray, moves)), ())

    def claim(self, move: Move) -> RefereedMatch | None:
        """Return the match that a move answers, or None if its observation is not outstanding."""
        return self.outstanding.pop(move.observation_id, None)

    def check_stray(self, move: Move) -> Failure | None:
        """Judge a move that `claim` refused. One for a match that has ended is ignored."""
        oldest = min((seat.first_observation for seat in self._seats.values()), default=_MAX_UINT32)
        was_sent = 0 < move.observation_id <= self._last_observation
        if was_sent and move.observation_id < oldest:
            return self._count_useless()
        why = "it had answered already" if was_sent else "was never sent"
        return Failure("protocol", f"sent {show_move(move)} for an observation that {why}")

    def settle(self) -> bool:
        """Finish with a message's moves, and tell whether they were the last that the bot owed."""
        if len(self.outstanding) == self._unanswered:
            return False
        self._unanswered, self._useless_messages = len(self.outstanding), 0
        self.time.settle(complete=not self.outstanding)
        if not self.outstanding:
            self._line.answered()
        return not self.outstanding

    def check_clock(self, now: float) -> Failure | None:
        """Return a timeout if the bot owes an answer and its time is up."""
        if not self.outstanding:
            return None
        self._measure(now, heard=False)
        return self._timeout()

    def end(self, match: RefereedMatch, result: Result | None) -> None:
        """Queue the end of a match, if the bot knows of it. Without a result the match was abandoned."""
        if not result and match in self.waiting:
            self.waiting.remove(match)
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
            self._line.send(b"".join(self._take_ends()), False)

    def tell(self, message: bytes) -> None:
        """Send a message that needs no answer."""
        if not self.failure:
            self._line.send(message, False)

    def _measure(self, now: float, *, heard: bool) -> None:
        self.time.update(self._line.measure(now - self.time.started_at, self._asked, heard=heard))

    def _timeout(self) -> Failure | None:
        if not self.time.overtime:
            return None
        detail = self.time.describe_timeout(self._asked, next(iter(self.outstanding.values())))
        return Failure("timeout", detail) if detail else None

    def _count_useless(self) -> Failure | None:
        self._useless_messages += 1
        if self._useless_messages > _MAX_USELESS_MESSAGES:
            detail = f"sent a flood: over {_MAX_USELESS_MESSAGES:,} empty messages or stale answers"
            return Failure("protocol", detail)
        return None

    def _take_ends(self) -> list[bytes]:
        """Return the queued ends that fit in a message beside other things, and send any before them."""
        if not self._ends:
            return []
        if not self._hello.ignores_ends:
            self.time.allow_for_ends(len(self._ends))
        fitting: list[bytes] = []
        size = 0
        for end in self._ends:
            if size > _FULL_MESSAGE_BYTES // 2:
                self._line.send(b"".join(fitting), False)
                fitting, size = [], 0
            fitting.append(end)
            size += len(end)
        self._ends.clear()
        return fitting

    def _start(self, match: RefereedMatch, observation_id: int, pieces: list[bytes]) -> _Seat:
        self._last_match += 1
        seat = self._seats[match] = _Seat(match.to_move, self._last_match, observation_id)
        pieces.append(match_start(match, seat.match_id, with_params=self._hello.accepts_params))
        return seat

    def _encode_header(self, match: RefereedMatch, seat: _Seat) -> None:
        seat.bank = match.banks[seat.number]
        header = Observation(
            match_id=seat.match_id,
            move_time_ms=milliseconds(self.limits.move),
            bank_ms=milliseconds(seat.bank),
        )
        seat.header = header.SerializeToString() + _MOVE_COUNT

    def _unseen_events(self, match: RefereedMatch, seat: _Seat, *, final: bool) -> bytes:
        events = match.state.events[seat.events_seen :]
        seat.events_seen += len(events)
        return match.codec.events_for(seat.number, events, final=final)


def match_start(match: RefereedMatch, match_id: int, *, with_params: bool) -> bytes:
    """Encode the start of a match for the seat to move, as a piece of a RefereeMessage."""
    start = MatchStart(
        match_id=match_id,
        game=match.codec.game.name,
        seat=match.to_move,
        players=len(match.banks),
        seed=match.seed(match.to_move),
        rules=match.codec.wrapped_rules,
        params=match.params(match.to_move) if with_params else "",
    )
    return nested(RefereeMessage.STARTS_FIELD_NUMBER, start.SerializeToString())


def milliseconds(seconds: float) -> int:
    return min(round(seconds * 1000), _MAX_UINT32)


def show_move(move: Move) -> str:
    fields = ", ".join(f"{field.name}: {value!r:.60}" for field, value in move.ListFields())
    return f"Move{{{fields}}}"


_CONTINUED = [bytes((bits | 0x80,)) for bits in range(0x80)]


def _long_varint(number: int) -> bytes:
    """Encode a number that never recurs, without pushing others out of the cache of `varint`."""
    return _CONTINUED[number & 0x7F] + varint(number >> 7) if number > 0x7F else varint(number)
