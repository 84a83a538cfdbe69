"""A referee without sockets or clocks: the test is the host, and says what each bot sends and when."""

from tourney.config import game_entry
from tourney.config.model import Bot, Config, Limits
from tourney.model import Fixture
from tourney.referee.pace import Pace
from tourney.referee.referee import Referee
from tourney.referee.session import Session
from tourney.referee.time_control import Spent
from tourney.v1.session_pb2 import BotMessage, Hello, Move, RefereeMessage


class Line:
    def __init__(self):
        self.received = []
        self.largest = 0
        self.credit = 0.0

    def send(self, message, wants_answer):
        self.received.append(RefereeMessage.FromString(message))
        self.largest = max(self.largest, len(message))

    def answered(self):
        pass

    def measure(self, seconds, observations, *, heard):
        return Spent(seconds, seconds - self.credit, cpu=0.25)

    def last_words(self):
        return ""


class Host:
    def __init__(
        self, matches=1, game="balloon-cup", open_matches=1, events=False, ignores_ends=True, **limits
    ):
        self.limits = Limits(**limits)
        bots = tuple(Bot(name, house="random", limits=self.limits) for name in "ab")
        config = Config("test", (game_entry(game),), bots, seed=1)
        self.paces = {bot: Pace(self.limits.move, self.limits.open_matches, open_matches) for bot in (0, 1)}
        fixtures = [Fixture(deal + 1, 0, deal, (0, 1)) for deal in range(matches)]
        self.referee = Referee(config, fixtures, self.paces, withdrawn={})
        self.hello = Hello(max_matches=10_000, wants_events=events, ignores_ends=ignores_ends)
        self.lines = []
        self.now = 0.0
        self.proceed()

    def proceed(self):
        if self.referee.idle:
            for bot in self.referee.vacancies():
                self.lines.append(Line())
                self.referee.seat(bot, Session(self.lines[-1], self.hello, self.limits))
        self.referee.proceed(self.now)

    def asked(self, bot):
        return list(self.referee.sessions[bot].outstanding)

    def send(self, bot, *moves, after=0.0):
        self.send_bytes(bot, BotMessage(moves=moves).SerializeToString(), after)

    def send_bytes(self, bot, data, after=0.0):
        self.now += after
        self.referee.receive(bot, data, self.now)
        self.proceed()

    def answer(self, bot, after=0.0):
        self.send(bot, *(Move(observation_id=id_, index=0) for id_ in self.asked(bot)), after=after)

    def play_out(self, seconds_each=0.0):
        for _ in range(100_000):
            if self.referee.finished:
                break
            self.proceed()
            for bot in (0, 1):
                if asked := self.asked(bot):
                    self.answer(bot, after=seconds_each * len(asked))
        assert self.referee.finished
        for session in self.referee.sessions.values():
            session.send_ends()
        return sorted(played.result for played in self.referee.played)
