"""Serves the pages of `tourney play`. Until a match is over, they get only what the seat may know."""

import secrets
import threading
from collections.abc import Callable, Iterable, Sequence

from tourney._errors import InputError
from tourney._text import printable
from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._replay import Replay
from tourney.report.words import describe_entry
from tourney.store import RunReader
from tourney.v1.session_pb2 import Event, Move, Observation, RefereeMessage
from tourney.web.frames import FrameWriter, Json, describe_move
from tourney.web.match_list import match_row
from tourney.web.page import page, render
from tourney.web.replays import faults_of, replay_of
from tourney.web.server import Query, Routes, only_for, whole_number
from tourney.web.shadow_match import Moment, ShadowMatch

# A page's request is held back this long while there is no news.
_PATIENCE_SECONDS = 20.0
# On Windows, Ctrl-C cannot interrupt a wait for a lock.
_WAKE_SECONDS = 0.2


class HumanSeat:
    """Stands between the referee's stream and the browser, for one match after another. Threads share it."""

    def __init__(
        self, entry: GameEntry, names: Sequence[str], seat: int, seed: int, send: Callable[[Move], None]
    ) -> None:
        self._entry, self._seat, self._send = entry, seat, send
        self._names = [printable(name) for name in names]
        self._game = games.of(entry)
        self._changed = threading.Condition()
        self._edition = 0
        self._round = 0
        self._begin(seed)

    def _begin(self, seed: int) -> None:
        self.seed = seed
        """The seed that the referee must use for the present match."""
        self._round += 1
        self._shadow = ShadowMatch(self._entry, seed, self._seat)
        self._writer = FrameWriter(self._game, self._game.rules(self._entry.rules), self._names, self._seat)
        self._view = b""
        self._frames: list[Json] = []
        self._turn: Json | None = None
        self._has_moved = False
        self._result: Json | None = None
        self._reader: RunReader | None = None

    def routes(self) -> Routes:
        game, subject = self._game, secrets.token_hex(8)
        setup = {
            "served": True,
            "playing": True,
            "subject": subject,
            "title": describe_entry(self._entry),
            "game": game.name,
            "board": game.field,
        }
        rules = render("templates/rules_dialog.html", game=game, rules=self._entry.rules)
        routes: Routes = {
            "GET /": lambda _: page(game.title, setup, rules=rules),
            "GET /data/seat": self._news,
            "POST /data/move": self._move,
            "POST /data/again": self._play_again,
            "GET /data/replay": self._replay,
        }
        return only_for(subject, routes)

    def hear(self, message: RefereeMessage) -> None:
        with self._changed:
            for end in message.ends:
                self._hear(end.events)
            for observation in message.observations:
                self._ask(observation)
            self._publish()

    def finish(self, reader: RunReader) -> None:
        """Show the result of the stored match. Only from here on may the page see its record."""
        game, result, record = self._game, reader.result(1), reader.record(1)
        replay = Replay(record)
        for _ in replay:
            pass
        with self._changed:
            # The referee sends no end if a bot forfeits before the person's first turn.
            unheard = game.as_seen(map(game.event_in, record.events), self._seat)[self._shadow.heard :]
            self._add(self._shadow.hear(unheard))
            if (last := game.encode_view(replay.state, self._seat)) != self._view:
                self._add([Moment([], last)])
            self._reader, self._turn = reader, None
            self._result = {
                **match_row(reader.config, result),
                "unit": game.score_unit,
                "faults": faults_of(result, record),
                "person": self._seat,
            }
            self._publish()

    def wait_for_play_again(self) -> None:
        with self._changed:
            while self._result:
                self._changed.wait(_WAKE_SECONDS)

    def _ask(self, observation: Observation) -> None:
        view = self._game.view_in(observation)
        self._hear(observation.events)
        self._add(self._shadow.check(view))
        moves = [describe_move(self._game, move, self._seat) for move in view.legal_moves]
        for move, words in zip(moves, self._shadow.move_words(), strict=False):
            move["words"] = words
        self._turn = {"id": observation.id, "moves": moves}

    def _hear(self, events: Sequence[Event]) -> None:
        self._add(self._shadow.hear(list(map(self._game.event_in, events))))

    def _add(self, moments: Iterable[Moment]) -> None:
        for steps, view in moments:
            if view or self._view:
                self._view = view or self._view
                self._frames.append(self._writer.frame(steps, [self._view]))

    def _publish(self) -> None:
        self._edition += 1
        self._changed.notify_all()

    def _is_for_this_match(self, query: Query) -> bool:
        return whole_number(query, "round", self._round) == self._round

    def _news(self, query: Query) -> Json:
        """Wait for an edition other than the page's, and return the frames that the page lacks."""
        edition, known = whole_number(query, "edition"), whole_number(query, "frames")
        with self._changed:
            self._changed.wait_for(lambda: self._edition != edition, _PATIENCE_SECONDS)
            return {
                "edition": self._edition,
                "round": self._round,
                "names": self._names,
                "seat": self._seat,
                "frames": self._frames[known:],
                "turn": self._turn,
                "has_moved": self._has_moved,
                "result": self._result,
            }

    def _move(self, query: Query) -> Json:
        turn, index = whole_number(query, "turn"), whole_number(query, "index")
        with self._changed:
            if self._turn is None or self._turn["id"] != turn or not self._is_for_this_match(query):
                raise InputError("That turn is over. Reload the page.")
            if index >= len(self._turn["moves"]):
                raise InputError("That is not a legal move. Reload the page.")
            self._turn, self._has_moved = None, True
            self._add(self._shadow.play(index))
            self._send(Move(observation_id=turn, index=index))
            self._publish()
        return {}

    def _play_again(self, query: Query) -> Json:
        """Begin the next match. A request that comes twice, or before the result, changes nothing."""
        with self._changed:
            if self._result and self._is_for_this_match(query):
                self._begin(self.seed + 1)
                self._publish()
        return {}

    def _replay(self, query: Query) -> Json:
        with self._changed:
            if (reader := self._reader) is None:
                raise InputError("The replay shows every card, so it has to wait for the end of the match.")
            return replay_of(reader, reader.result(whole_number(query, "id")), person=self._seat)
