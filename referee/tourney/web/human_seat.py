"""Serves the pages of `tourney play`. Until a match is over, they get only what the seat may know."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tourney._errors import InputError
from tourney._text import printable
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.report.words import describe_entry, describe_fault
from tourney.store import RunReader
from tourney.v1.session_pb2 import Fault, FaultKind, Move, Observation, RefereeMessage, SeatStep
from tourney.web.frames import Events, FrameWriter, Json, describe_move
from tourney.web.hints import hint_for
from tourney.web.match_list import match_row
from tourney.web.page import page, render
from tourney.web.replays import faults_of, replay_of
from tourney.web.routes import Query, Routes, whole_number

# A page's request is held back this long while there is no news.
_PATIENCE_SECONDS = 20.0
# A note holds 1,000 bytes, and a letter takes up to four.
_NOTE_LETTERS = 250


class MatchSetup(NamedTuple):
    """What a person's match is a match of, who sits at it, and where the person sits."""

    entry: GameEntry
    names: Sequence[str]
    seat: int


class HumanSeat:
    """Stands between the referee's stream and the browser, for one match after another. Threads share it."""

    def __init__(
        self, table: MatchSetup, send: Callable[[Move], None], play_again: Callable[[], None] = lambda: None
    ) -> None:
        """Begin the first match. `send` gets the person's moves, and `play_again` asks for a new match."""
        self._send, self._on_play_again = send, play_again
        self._changed = threading.Condition()
        self._edition = 0
        self._round = 0
        self._runs: dict[int, Path] = {}
        """The run of each round that is over."""
        self.begin(table)

    def begin(self, table: MatchSetup) -> None:
        """Clear the table for the next match."""
        with self._changed:
            self._clear(table)
            self._publish()

    def _clear(self, table: MatchSetup) -> None:
        self._round += 1
        self._entry, self._seat, self._game = table.entry, table.seat, games.of(table.entry)
        self._names = [printable(name) for name in table.names]
        self._rules = self._game.rules(self._entry.rules)
        self._writer = FrameWriter(self._game, self._rules, self._names, self._seat)
        self._view: bytes | None = None
        self._steps: list[Events] = []
        """The steps that are in no frame yet."""
        self._steps_seen: list[Any] = []
        """The event of each move and outcome, as the seat saw it."""
        self._move_words: Sequence[str] = ()
        self._frames: list[Json] = []
        self._notices: list[str] = []
        self._turn: Json | None = None
        self._asked_view: Any = None
        self._has_moved = self._wants_another = False
        self._result: Json | None = None
        self._problem = ""

    @property
    def is_in_the_middle(self) -> bool:
        """Whether the person has made a move in a match that is not over."""
        return self._has_moved and not (self._result or self._problem)

    def routes(self) -> Routes:
        return {
            "GET /": self._page,
            "GET /data/seat": self._news,
            "POST /data/move": self._move,
            "POST /data/hint": self._hint,
            "POST /data/again": self._play_again,
            "GET /data/replay": self._replay,
        }

    def hear(self, message: RefereeMessage) -> None:
        """Take in what the referee has sent the seat."""
        with self._changed:
            for step in message.steps:
                self._hear_step(step)
            for observation in message.observations:
                self._ask(observation)
            self._publish()

    def finish(self, reader: RunReader) -> None:
        """Show the result of the stored match. Only from here on may the page see its record."""
        result, record = reader.result(1), reader.record(1)
        with self._changed:
            self._runs[self._round], self._turn = reader.path, None
            self._result = {
                **match_row(reader, result),
                "id": self._round,
                "unit": self._game.score_unit,
                "faults": faults_of(result, record),
                "person": self._seat,
            }
            self._publish()

    def fail(self, problem: str) -> None:
        """Show why the match could not be played, and let the person try again."""
        with self._changed:
            self._problem, self._turn = printable(problem, keep_lines=True), None
            self._publish()

    def run_of(self, round_: int) -> Path:
        """Return the run of a match that is over."""
        if round_ not in self._runs:
            raise InputError("The replay shows every card, so it has to wait for the end of the match.")
        return self._runs[round_]

    def _page(self, _: Query) -> str:
        with self._changed:
            game, entry = self._game, self._entry
        setup = {
            "served": True,
            "playing": True,
            "plays_on": "#",
            "title": _title(entry),
            "game": game.name,
            "board": game.field,
        }
        return page(
            game.title, setup, rules=render("templates/rules_dialog.html", game=game, rules=entry.rules)
        )

    def _hear_step(self, step: SeatStep) -> None:
        if step.HasField("fault"):
            self._hear_fault(step.fault)
            return
        self._move_words = step.move_words
        if step.events:
            self._steps.append(list(map(self._game.event_type.FromString, step.events)))
            self._steps_seen.append(self._steps[-1][0])
        if step.HasField("view"):
            self._show(step.view)

    def _hear_fault(self, fault: Fault) -> None:
        kind = FaultKind.Name(fault.kind).removeprefix("FAULT_KIND_").lower()
        words = f"{describe_fault(self._names[fault.seat], kind)}."
        is_forfeit = len(self._notices) + 1 >= len(self._names) - 1
        self._notices.append(words if is_forfeit else f"{words} A stand-in plays its seat at random.")

    def _show(self, view: bytes) -> None:
        """Make a frame of the steps so far, unless the seat has noticed nothing."""
        if self._steps or view != self._view:
            self._frames.append(self._writer.frame(self._steps, [view]))
            self._steps, self._view = [], view

    def _ask(self, observation: Observation) -> None:
        view = self._game.view_in(observation, self._seat, self._rules, len(self._names))
        moves = [describe_move(self._game, move, self._seat) for move in view.legal_moves]
        for move, words in zip(moves, self._move_words, strict=False):
            move["words"] = words
        # The referee sends words for the moves only while the seat has seen every step whole.
        has_hint = self._game.has_sample or bool(self._move_words)
        self._turn, self._asked_view = {"id": observation.id, "moves": moves, "has_hint": has_hint}, view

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
                "title": _title(self._entry),
                "has_start": self._entry.start is not None,
                "names": self._names,
                "seat": self._seat,
                "frames": self._frames[known:],
                "turn": self._turn,
                "has_moved": self._has_moved,
                "result": self._result,
                "notices": list(self._notices),
                "problem": self._problem,
            }

    def _open_turn(self, query: Query) -> Json:
        """Return the turn that a request is about, or refuse if that turn is over."""
        number = whole_number(query, "turn")
        if self._turn is None or self._turn["id"] != number or not self._is_for_this_match(query):
            raise InputError("That turn is over. Reload the page.")
        return self._turn

    def _move(self, query: Query) -> Json:
        index = whole_number(query, "index")
        with self._changed:
            turn = self._open_turn(query)
            if index >= len(turn["moves"]):
                raise InputError("That is not a legal move. Reload the page.")
            note = turn["hint"]["words"][:_NOTE_LETTERS] if "hint" in turn else ""
            self._turn, self._has_moved = None, True
            self._send(Move(observation_id=turn["id"], index=index, note=note))
            self._publish()
        return {}

    def _hint(self, query: Query) -> Json:
        """Add the best move to the turn. The hint goes into the record as the note of the person's move."""
        with self._changed:
            turn = self._open_turn(query)
            if not turn["has_hint"]:
                raise InputError("There is no hint here: the game hides things, and defines no sample().")
            if "hint" not in turn:
                hint = hint_for(self._game, self._rules, len(self._names), self._asked_view, self._steps_seen)
                words = f"Hint: {turn['moves'][hint.move]['words']}, {hint.reason}."
                self._turn = {**turn, "hint": {"index": hint.move, "words": words}}
                self._publish()
        return {}

    def _play_again(self, query: Query) -> Json:
        """Ask for the next match. A request that comes twice, or before the result, changes nothing."""
        with self._changed:
            if (self._result or self._problem) and self._is_for_this_match(query) and not self._wants_another:
                self._wants_another = True
                self._on_play_again()
        return {}

    def _replay(self, query: Query) -> Json:
        """Return the replay of a round. Its id is the round's number, so that Back finds the same match."""
        round_ = whole_number(query, "id")
        with RunReader(self.run_of(round_)) as reader:
            return replay_of(reader, reader.result(1)) | {"id": round_}


def _title(entry: GameEntry) -> str:
    """Name the game without its start, which the board and the log show."""
    return describe_entry(replace(entry, start=None))
