"""Plays the matches of one table between sessions: opens them, keeps the clocks, and lays blame."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from tourney.config.model import Config
from tourney.engine.base import OVER
from tourney.engine.chance import REPLAYED
from tourney.model import Fixture, Incident, Played
from tourney.referee.answers import check_metrics, check_move
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.referee.pace import Pace
from tourney.referee.person import PersonsMatch
from tourney.referee.session import Failure, Session
from tourney.v1.session_pb2 import Move


class Referee:
    """Plays the matches of one table, without any I/O.

    Its host calls `seat` for each of the `vacancies`, then `proceed`, and passes on what the bots send.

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
        *,
        new_match: Callable[[Fixture], RefereedMatch] | None = None,
    ) -> None:
        """Prepare to play these fixtures.

        `withdrawn` gives, for a bot, the id of the last match that it may play.

        `new_match` makes matches that are not the usual ones, such as the exercises of a check.
        """
        self.played: list[Played] = []
        self.incidents: list[Incident] = []
        self.died: set[int] = set()
        self.dropped_metrics: dict[int, str] = {}
        """For each bot that has had a metric dropped, the first reason."""
        self.sessions: dict[int, Session] = {}
        self.messages = self.most_open = 0
        self.thinking = 0.0
        """The seconds that the bots have taken for their answers, without any waits for a core."""
        self.config = config
        self._codec = GameCodec(config.games[fixtures[0].game])
        # An untrusted bot could remember what it saw of a match that was abandoned.
        again = redeal | REPLAYED if config.policy.secret_seed else redeal
        self._new_match = new_match or (
            lambda fixture: self._usual_match(fixture, again if self._replaying else redeal)
        )
        self._person = config.person
        self._paces = paces
        self._withdrawn = withdrawn
        self._unopened = deque(fixtures)
        self._replays: deque[Fixture] = deque()
        self._open: dict[RefereedMatch, None] = {}
        self._replaying = False
        self._batched = False
        """Whether several matches have been open at once since the last time that none was open."""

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

    def stop(self) -> None:
        """Abandon the open matches and open no more. The referee is finished once no answer is owed."""
        self._unopened.clear()
        self._replays.clear()
        for match in list(self._open):
            match.abandon()
            self._finish(match)

    def vacancies(self) -> list[int]:
        """Return the bots that need a new session before the next match."""
        queue = self._replays or self._unopened
        playing = dict.fromkeys(self._playing(queue[0]) if queue else ())
        return [bot for bot in playing if bot not in self.sessions or self.sessions[bot].spent]

    def seat(self, bot: int, session: Session) -> None:
        self.sessions[bot] = session

    def unseat(self, bot: int) -> None:
        """Let a bot's session go, if it has one, after telling it of the matches that have ended."""
        if session := self.sessions.pop(bot, None):
            session.send_ends()

    def take_news(self) -> tuple[list[Played], list[Incident]]:
        """Return the matches and incidents since the last call."""
        news = self.played, self.incidents
        self.played, self.incidents = [], []
        return news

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
        moves = session.read(data, now)
        failure = moves if isinstance(moves, Failure) else self._play(bot, moves)
        if failure:
            self.lose(bot, session.with_last_words(failure))

    def check_clocks(self, now: float) -> None:
        for bot, session in self.sessions.items():
            if failure := session.check_clock(now):
                self.lose(bot, session.with_last_words(failure))

    def lose(self, bot: int, failure: Failure) -> None:
        """End a bot's session, and charge the bot in the matches in which it is to move."""
        session = self.sessions[bot]
        if session.failure:
            return
        its_turn = session.fail(failure)
        if failure.kind != "timeout":
            self._paces[bot].stay_at_one()
            self.died.add(bot)
        if self._open and self._batched:
            self._declare_incident(bot, failure)
        for match in its_turn:
            if match in self._open:
                self._fault(match, failure)

    def _declare_incident(self, bot: int, failure: Failure) -> None:
        """Play each open match again alone, since nobody can tell which one was the cause."""
        self.incidents.append(Incident(bot, *failure))
        self._paces[bot].was_late(len(self._open))
        for match in list(self._open):
            self._replays.append(match.fixture)
            match.abandon()
            self._finish(match)

    def _play(self, bot: int, moves: Sequence[Move]) -> Failure | None:
        """Play the moves of one message. Return a failure if they end the session."""
        if not moves:
            return None
        sessions = self.sessions
        session = sessions[bot]
        thinking_us, overtime = session.time.thinking_us(len(moves)), session.time.overtime
        for move in moves:
            match = session.claim(move)
            if match is None:
                if failure := session.check_stray(move):
                    return failure
                continue
            if match.to_move == OVER:
                continue
            index = move.index
            # The usual move needs no closer look. Index 0 does, since a move without one reads as 0 too.
            is_legal = (index or move.HasField("index")) and index < len(match.legal_moves)
            if not is_legal or move.note or move.metrics:
                if failure := check_move(move, len(match.legal_moves)):
                    self._fault(match, failure)
                    continue
                self._annotate(bot, match, move)
            if overtime:
                match.draw_on_bank(overtime)
            match.play(index, thinking_us)
            if match.to_move == OVER or (following := sessions[match.fixture.bots[match.to_move]]).failure:
                self._route(match)
            else:
                following.queue(match)
        if session.settle():
            self.thinking += session.time.elapsed
            self._paces[bot].answered(session.time.elapsed, len(self._open))
        return None

    def _annotate(self, bot: int, match: RefereedMatch, move: Move) -> None:
        if move.note:
            match.note(move.note)
        metrics, why_dropped = check_metrics(move.metrics)
        if metrics:
            match.add_metrics(metrics)
        if why_dropped:
            self.dropped_metrics.setdefault(bot, why_dropped)

    def _playing(self, fixture: Fixture) -> list[int]:
        """Return the bots that the match needs, which are none if withdrawals decide it."""
        bots = [bot for bot in fixture.bots if fixture.id <= self._withdrawn.get(bot, fixture.id)]
        return bots if len(bots) > 1 else []

    def _has_room(self) -> bool:
        if self._open:
            if self._replaying or self._replays or len(self._open) >= self.room or self.vacancies():
                return False
            return not any(self.sessions[bot].failure for bot in self._playing(self._unopened[0]))
        return self.idle and not self.vacancies()

    def _usual_match(self, fixture: Fixture, redeal: int) -> RefereedMatch:
        if self._person is None or self._person not in fixture.bots:
            return RefereedMatch(self.config, self._codec, fixture, redeal)
        seat, tell = fixture.bots.index(self._person), self.sessions[self._person].tell
        return PersonsMatch(self.config, self._codec, fixture, redeal, seat, tell)

    def _begin(self, fixture: Fixture) -> None:
        match = self._new_match(fixture)
        self._batched = bool(self._open)
        self._open[match] = None
        self.most_open = max(self.most_open, len(self._open))
        for bot in self._playing(fixture):
            self.sessions[bot].join_match()
        for seat, bot in enumerate(fixture.bots):
            if fixture.id > (last := self._withdrawn.get(bot, fixture.id)):
                in_a_row = self.config.bots[bot].limits.faults_in_a_row
                cause = f"{in_a_row} faults in a row, up to match {last}" if last else "it is banned"
                match.fault(seat, "withdrawn", cause)
        match.advance()
        self._route(match)

    def _fault(self, match: RefereedMatch, failure: Failure) -> None:
        match.fault(match.to_move, *failure)
        match.advance()
        self._route(match)

    def _route(self, match: RefereedMatch) -> None:
        """Pass the match to whoever moves next."""
        if match.to_move == OVER:
            self._finish(match)
            return
        session = self.sessions[match.fixture.bots[match.to_move]]
        if session.failure:
            self._fault(match, session.failure)
        else:
            session.queue(match)

    def _finish(self, match: RefereedMatch) -> None:
        del self._open[match]
        played = None if match.abandoned else match.played()
        if played:
            self.played.append(played)
        for bot, session in self.sessions.items():
            session.end(match, played.result if played else None)
            if played and not match.faults:
                self._paces[bot].finished()
