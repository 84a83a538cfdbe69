"""The pages of `tourney play`: a person's seat, which knows only what the referee has told it."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from tourney._errors import InputError
from tourney._text import printable
from tourney.config.model import GameEntry
from tourney.game import _registry as games
from tourney.game._engine import State
from tourney.game._replay import Replay
from tourney.report.words import describe_entry
from tourney.store import RunReader
from tourney.v1.session_pb2 import Event, Move, Observation, RefereeMessage
from tourney.web.following import Moment, moments
from tourney.web.frames import Json, Storyboard, describe_move
from tourney.web.live import requested_replay
from tourney.web.match_list import match_row
from tourney.web.page import page, render
from tourney.web.server import Query, Routes, whole_number

# A page's question is held back this long while there is no news.
_PATIENCE_SECONDS = 20.0


class HumanSeat:
    """Stands between the referee's stream and the browser, whose threads all call it."""

    def __init__(
        self, entry: GameEntry, names: Sequence[str], seat: int, send: Callable[[Move], None]
    ) -> None:
        self._entry, self._seat, self._send = entry, seat, send
        self._names = [printable(name) for name in names]
        self._game = game = games.of(entry)
        self._storyboard = Storyboard(game, names)
        rules = game.rules(entry.rules)
        self._guess: Callable[[Random], State] = lambda _: game.start(rules, entry.players)
        self._view = game.encode_view(game.start(rules, entry.players), seat)
        self._changed = threading.Condition()
        self._edition = 0
        self._frames: list[Json] = []
        self._turn: Json | None = None
        self._has_moved = False
        self._result: Json | None = None
        self._reader: RunReader | None = None

    def routes(self) -> Routes:
        game, title = self._game, describe_entry(self._entry)
        setup = {"served": True, "playing": True, "title": title, "game": game.name, "board": game.field}
        rules = render("templates/rules_dialog.html", game=game, rules=self._entry.rules)
        return {
            "GET /": lambda _: page(game.title, setup, rules=rules),
            "GET /data/seat": self._news,
            "POST /data/move": self._move,
            "GET /data/replay": self._replay,
        }

    def hear(self, message: RefereeMessage) -> None:
        with self._changed:
            for end in message.ends:
                self._show(end.events)
            for observation in message.observations:
                self._ask(observation)
            self._publish()

    def finish(self, reader: RunReader) -> None:
        """The match is stored. Only from now on may the page see its record."""
        replay = Replay(reader.record(1))
        for _ in replay:
            pass
        with self._changed:
            # An end comes without a view, and not at all if a bot forfeits before the person's turn.
            if (last := self._game.encode_view(replay.state, self._seat)) != self._view or not self._frames:
                self._add(Moment([], last))
            self._reader, self._turn = reader, None
            self._result = {**match_row(reader.config, reader.result(1)), "unit": self._game.score_unit}
            self._publish()

    def _ask(self, observation: Observation) -> None:
        view = getattr(observation, self._game.field)
        self._show(observation.events, view.SerializeToString())
        assert self._game.sample
        self._guess = partial(self._game.sample, view)
        moves = [describe_move(self._game, move, self._seat) for move in view.legal_moves]
        self._turn = {"id": observation.id, "moves": moves}

    def _show(self, events: Sequence[Event], last_view: bytes | None = None) -> None:
        own: list[Any] = [self._game.event_in(event) for event in events]
        *earlier, last = moments(self._game, self._seat, self._guess, own) or [Moment([], None)]
        for moment in (*earlier, last._replace(view=last_view or last.view)):
            self._add(moment)

    def _add(self, moment: Moment) -> None:
        self._view = moment.view or self._view
        frame = self._storyboard.frame(moment.steps, [self._view])
        if moment.is_leap:
            # A board reads a frame's events as one move's, which these are not.
            frame["events"] = []
        self._frames.append(frame)

    def _publish(self) -> None:
        self._edition += 1
        self._changed.notify_all()

    def _news(self, query: Query) -> Json:
        """Waits for an edition after the page's, and gives the frames that the page lacks."""
        edition, known = whole_number(query, "edition"), whole_number(query, "frames")
        with self._changed:
            self._changed.wait_for(lambda: self._edition != edition, _PATIENCE_SECONDS)
            return {
                "edition": self._edition,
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
            if self._turn is None or self._turn["id"] != turn:
                raise InputError("That turn is over. Reload the page.")
            if index >= len(self._turn["moves"]):
                raise InputError("That is not a legal move. Reload the page.")
            self._turn, self._has_moved = None, True
            self._send(Move(observation_id=turn, index=index))
            self._publish()
        return {}

    def _replay(self, query: Query) -> Json:
        if self._reader is None:
            raise InputError("The replay shows every card, so it has to wait for the end of the match.")
        return requested_replay(self._reader, query)
