"""Plays the matches of one table between sessions: opens them, keeps the clocks, and lays blame."""

from collections import deque
from collections.abc import Mapping, Sequence

from tourney.config.model import Config
from tourney.game._engine import OVER
from tourney.model import Fixture, Incident, Played
from tourney.referee import answers
from tourney.referee.encoding import GameCodec
from tourney.referee.match import Match
from tourney.referee.pace import Pace
from tourney.referee.session import Failure, Session
from tourney.v1.session_pb2 import Move

_MAX_THINKING_US = 2**32 - 1


class Referee:
    """Its host seats a session for each of `vacancies`, calls `proceed`, and reports what it hears.

    Times are seconds on a clock that stands still while the referee works.

    A failed session is charged when a match next needs its move, not when the news arrives. So the fault
    falls on the same move whatever the timing.
    """

    def __init__(
        self,
        config: Config,
        fixtures: Sequence[Fixture],
        paces: Mapping[int, Pace],
        withdrawn: Mapping[int, int],
        redeal: int = 0,
    ) -> None:
        """`withdrawn` gives, for a bot, the id of the last match that it may play."""
        self.played: list[Played] = []
        self.incidents: list[Incident] = []
        self.died: set[int] = set()
        self.sessions: dict[int, Session] = {}
        self.messages = self.most_open = 0
        self._config = config
        self._codec = GameCodec(config.games[fixtures[0].game])
        self._paces = paces
        self._withdrawn = withdrawn
        self._redeal = redeal
        self._unopened = deque(fixtures)
        self._replays: deque[Fixture] = deque()
        self._open: dict[Match, None] = {}
        self._replaying = False
        self._batched = False
        """Whether the open matches have ever had company."""

    @property
    def idle(self) -> bool:
        """Whether nothing more will happen until the host acts."""
        return not self._open and not any(session.outstanding for session in self.sessions.values())

    @property
    def finished(self) -> bool:
        return self.idle and not self._unopened and not self._replays

    @property
    def room(self) -> int:
        """How many matches the seated bots may have open."""
        rooms = [min(each.max_matches, self._paces[bot].open_matches) for bot, each in self.sessions.items()]
        return min(rooms, default=1)

    def open_no_more(self) -> None:
        """Finish what was begun, replays included, and leave the rest unplayed."""
        self._unopened.clear()

    def vacancies(self) -> list[int]:
        """The bots that the next match needs a new session of."""
        queue = self._replays or self._unopened
        return [bot for bot in self._playing(queue[0]) if not self._usable(bot)] if queue else []

    def proceed(self, now: float) -> None:
        """Open the matches that there is room for, and ask every bot that is free."""
        while (self._replays or self._unopened) and self._has_room():
            self._replaying = bool(self._replays)
            self._begin((self._replays or self._unopened).popleft())
        for session in self.sessions.values():
            if session.waiting and not session.outstanding:
                session.ask(now)
                self.messages += 1

    def receive(self, bot: int, data: bytes, now: float) -> None:
        session = self.sessions[bot]
        if session.failure:
            return
        if not session.outstanding:
            failure = answers.check_unasked(session, data)
        elif isinstance(message := answers.parse(session, data), Failure):
            failure = message
        else:
            failure = self._answers(bot, message.moves, now) if message.moves else None
        if failure:
            self._dismiss(bot, failure)

    def check_clocks(self, now: float) -> None:
        for bot, session in self.sessions.items():
            if session.outstanding and (failure := self._lateness(session, self._time_used(session, now))):
                self._dismiss(bot, failure)

    def lose(self, bot: int, failure: Failure) -> None:
        """The bot's session is of no more use."""
        session = self.sessions[bot]
        if session.failure:
            return
        session.failure = failure
        if failure.kind != "timeout":
            self._paces[bot].stay_at_one()
            self.died.add(bot)
        its_turn = [*session.outstanding.values(), *session.waiting]
        session.outstanding.clear()
        session.waiting.clear()
        if self._open and self._batched:
            self._declare_incident(bot, failure)
        for match in its_turn:
            if match in self._open:
                self._fault(match, failure)

    def _dismiss(self, bot: int, failure: Failure) -> None:
        self.lose(bot, Failure(failure.kind, failure.detail + self.sessions[bot].line.last_words()))

    def _declare_incident(self, bot: int, failure: Failure) -> None:
        """Nobody can tell which match was the cause, so each is played again alone."""
        self.incidents.append(Incident(bot, *failure))
        self._paces[bot].was_late(len(self._open))
        for match in self._open:
            match.to_move = OVER
            self._replays.append(match.fixture)
            for session in self.sessions.values():
                session.end(match, None)
        self._open.clear()
        for session in self.sessions.values():
            session.waiting.clear()

    def _answers(self, bot: int, moves: Sequence[Move], now: float) -> Failure | None:
        session = self.sessions[bot]
        outstanding, sessions = session.outstanding, self.sessions
        used = self._time_used(session, now)
        if late := self._lateness(session, used):
            return late
        thinking_us = min(int(min(used, now - session.heard_at) * 1e6 / len(moves)), _MAX_THINKING_US)
        overtime = used - session.limits.move if session.on_the_clock else 0.0
        unanswered = len(outstanding)
        for move in moves:
            match = outstanding.pop(move.observation_id, None)
            if match is None:
                if failure := answers.check_stray(session, move):
                    return failure
                continue
            if match.to_move == OVER:
                continue
            if overtime > 0:
                match.banks[match.to_move] -= overtime
            index, note = move.index, move.note
            # The usual move needs no closer look. Index 0 does, since a move without one reads as 0 too.
            if note or not (index or move.HasField("index")) or index >= len(match.legal_moves):
                if failure := answers.check_move(move, len(match.legal_moves)):
                    self._fault(match, failure)
                    continue
                match.note(note)
            match.play(index, thinking_us)
            if match.to_move == OVER or (following := sessions[match.fixture.bots[match.to_move]]).failure:
                self._route(match)
            else:
                following.waiting.append(match)
        if len(outstanding) < unanswered:
            session.heard_at, session.useless = now, 0
        if not outstanding:
            self._paces[bot].answered(used, len(self._open))
            session.line.answered()
        return None

    def _time_used(self, session: Session, now: float) -> float:
        seconds = now - session.asked_at
        return seconds - session.line.excused(seconds) if seconds > session.limits.move else seconds

    def _lateness(self, session: Session, used: float) -> Failure | None:
        limit = session.limits.move
        if used <= limit or not session.on_the_clock:
            return None
        if session.asked > 1:
            return Failure(
                "timeout", f"used {used:.3f} s on {session.asked} observations; the limit is {limit:g} s"
            )
        (match,) = session.outstanding.values()
        bank = match.banks[match.to_move] if match.to_move != OVER else session.limits.bank
        if used <= limit + bank:
            return None
        return Failure("timeout", f"used {used:.3f} s on a move, with {limit:g} s and a bank of {bank:.3g} s")

    def _playing(self, fixture: Fixture) -> list[int]:
        """The bots that must be there: none if withdrawals decide the match."""
        bots = [bot for bot in fixture.bots if fixture.id <= self._withdrawn.get(bot, fixture.id)]
        return bots if len(bots) > 1 else []

    def _usable(self, bot: int) -> bool:
        return bot in self.sessions and not self.sessions[bot].spent

    def _has_room(self) -> bool:
        if self._open:
            if self._replaying or self._replays or len(self._open) >= self.room or self.vacancies():
                return False
            return not any(self.sessions[bot].failure for bot in self._playing(self._unopened[0]))
        return self.idle and not self.vacancies()

    def _begin(self, fixture: Fixture) -> None:
        match = Match(self._config, self._codec, fixture, self._redeal)
        self._batched = bool(self._open)
        self._open[match] = None
        self.most_open = max(self.most_open, len(self._open))
        for bot in self._playing(fixture):
            self.sessions[bot].used = True
        for seat, bot in enumerate(fixture.bots):
            if fixture.id > (last := self._withdrawn.get(bot, fixture.id)):
                in_a_row = self._config.bots[bot].limits.faults_in_a_row
                match.fault(seat, "withdrawn", f"{in_a_row} faults in a row, up to match {last}")
        match.advance()
        self._route(match)

    def _fault(self, match: Match, failure: Failure) -> None:
        match.fault(match.to_move, *failure)
        match.advance()
        self._route(match)

    def _route(self, match: Match) -> None:
        """Pass the match to whoever moves next."""
        if match.to_move == OVER:
            self._finish(match)
            return
        session = self.sessions[match.fixture.bots[match.to_move]]
        if session.failure:
            self._fault(match, session.failure)
        else:
            session.waiting.append(match)

    def _finish(self, match: Match) -> None:
        played = match.played()
        self.played.append(played)
        for bot, session in self.sessions.items():
            session.end(match, played.result)
            if not match.faults:
                self._paces[bot].finished()
        del self._open[match]
