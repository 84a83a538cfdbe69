"""Turns a stored match into the data of the replay page."""

import json
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from tourney._errors import TourneyError
from tourney._text import printable
from tourney.engine.base import CHANCE
from tourney.engine.memo import Memo
from tourney.engine.replay import Replay, ReplayError, Step
from tourney.engine.review import VALUE_DIGITS, is_bots_move, total_luck
from tourney.model import Result
from tourney.referee.person import ends_frame
from tourney.report.words import describe_entry, describe_fault
from tourney.reviews.cache import review
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.web.frames import FrameWriter, Json
from tourney.web.match_list import match_row, rotations
from tourney.web.packing import pack

# Figures are rounded to what the page shows, so that they read as in `tourney log`.
_LUCK_DIGITS = 2
_parsed = Memo[str, Any](json.loads)  # The same moves are on offer in most matches.


class PackedReplay(NamedTuple):
    """A match's packed replay, or else why it has none."""

    id: int
    replay: str = ""
    problem: str = ""


def replay_of(reader: RunReader, result: Result, redact: Callable[[str], str] = str) -> Json:
    """Return a match's replay, with `redact` applied to its faults and "you" for a person's seat."""
    return _replay(*_from_store(reader, result, redact))


def packing_job(reader: RunReader, result: Result, redact: Callable[[str], str]) -> Callable[[], str]:
    """Return the slow part of making a packed replay, as a job for any process."""
    return partial(_packed_replay, *_from_store(reader, result, redact))


def try_to_pack(id_: int, job: Callable[[], str]) -> PackedReplay:
    """Do a `packing_job`. It is defined here so that a worker need not import the rest of the report."""
    try:
        return PackedReplay(id_, job())
    except TourneyError as error:
        return PackedReplay(id_, problem=str(error))


def _packed_replay(record: MatchRecord, about: Json) -> str:
    return pack(_replay(record, about))


def _replay(record: MatchRecord, about: Json) -> Json:
    return about | frames_of(record, about["person"])


def _from_store(reader: RunReader, result: Result, redact: Callable[[str], str]) -> tuple[MatchRecord, Json]:
    """Return a match's record, and all of its replay but the frames."""
    entry = reader.config.games[result.game]
    reader.require_same_rules(entry.game)
    record = reader.record(result.id)
    if record.game != entry.game:
        raise ReplayError(f"match {result.id} does not replay: its record is not one of {entry.game}")
    others = rotations(reader, result)
    return record, {
        **match_row(reader, result),
        "title": printable(describe_entry(entry)),
        "rotation": others[0].id if others else None,
        "faults": faults_of(result, record, redact),
        "person": reader.config.person,  # The bots of a person's match are listed by seat.
    }


def faults_of(result: Result, record: MatchRecord, redact: Callable[[str], str] = str) -> list[Json]:
    return [
        {
            "seat": fault.seat,
            "kind": fault.kind,
            "words": describe_fault(printable(record.bots[fault.seat]), fault.kind),
            "detail": printable(redact(fault.detail), keep_lines=True),
            "after_moves": recorded.after_moves,
        }
        for fault, recorded in zip(result.faults, record.faults, strict=False)
    ]


def frames_of(record: MatchRecord, person: int | None = None) -> Json:
    """Return a record's frames. If its game has a value function, they hold chances, luck and costs too."""
    return _RecordReader(record, person).read()


class _RecordReader:
    def __init__(self, record: MatchRecord, person: int | None) -> None:
        self._record = record
        self._replay = Replay(record)
        self._game = game = self._replay.game
        self._review = review(record) if game.has_judge else None
        self._writer = FrameWriter(game, getattr(record.rules, game.field), record.bots, person)
        self._notes = {note.move_number: note.text for note in record.notes}
        self._metrics = {each.move_number: each.values for each in record.metrics}
        self._move_numbers: dict[tuple[int, str, Hashable], int] = {}
        self._moves: list[Json] = []
        events = list(map(game.event_in, record.events))
        self._has_secrets = any(game.as_seen(events, seat) != events for seat in range(len(record.bots)))
        # Where nothing is hidden, one seat's view serves for all.
        self._seats = range(len(record.bots) if self._has_secrets or not game.events_tell_all else 1)

    def read(self) -> Json:
        frames: list[Json] = []
        steps: list[Step] = []
        steps_done = 0
        for step in self._replay:
            if step.seat != CHANCE or (steps and ends_frame(len(steps[-1].events), step.seat)):
                frames.append(self._frame(steps, steps_done))
                steps = []
            if step.seat != CHANCE:
                self._add_decision(frames[-1], step)
            steps.append(step)
            steps_done += 1
        frames.append(self._frame(steps, steps_done))
        return {
            "game": self._game.name,
            "board": self._game.field,
            "unit": self._game.score_unit,
            "has_secrets": self._has_secrets,
            "luck": self._luck(self._review.lucks, _LUCK_DIGITS) if self._review else None,
            "frames": frames,
            "options": self._moves,
        }

    def _luck(self, lucks: Sequence[Sequence[float]], digits: int = VALUE_DIGITS) -> list[float]:
        return _rounded(total_luck(lucks, len(self._record.bots)), digits)

    def _frame(self, steps: Sequence[Step], steps_done: int) -> Json:
        """Describe the present position. The `steps` are the last of those that led to it."""
        game, state, events = self._game, self._replay.state, [step.events for step in steps]
        frame = self._writer.frame(events, [game.encode_view(state, seat) for seat in self._seats])
        if self._review:
            frame["chances"] = _rounded(self._review.win_chances[steps_done])
            frame["luck"] = self._luck(self._review.lucks[steps_done - len(steps) : steps_done])
        if self._has_secrets:
            seen = {seat: [game.as_seen(step, seat) for step in events] for seat in self._seats}
            frame["seen"] = {seat: self._writer.tell(own) for seat, own in seen.items() if own != events}
        return frame

    def _add_decision(self, frame: Json, step: Step) -> None:
        state, times = self._replay.state, self._record.thinking_us
        chosen = state.legal_moves().index(step.choice)
        frame["decision"] = {
            "number": step.move_number,
            "seat": step.seat,
            "options": self._options(step.seat),
            "chosen": chosen,
            "by_stand_in": not is_bots_move(self._record, step),
            **({"in_start": True} if step.in_start else {}),
            "note": printable(self._notes.get(step.move_number, ""), keep_lines=True),
            "thinking_us": times[step.move_number - 1] if step.move_number <= len(times) else 0,
        }
        if metrics := self._metrics.get(step.move_number):
            frame["decision"]["metrics"] = [[printable(name), metrics[name]] for name in sorted(metrics)]
        if self._review:
            judged = self._review.decisions[step.move_number - 1]
            cost = round(judged.cost, VALUE_DIGITS)
            frame["decision"].update(values=judged.values, best=judged.best_index, cost=cost)
            if not self._has_secrets:  # Otherwise the graph knows more than the mover.
                frame["chances"] = _with_chance(frame["chances"], step.seat, max(judged.values))

    def _options(self, seat: int) -> list[int]:
        """Return each legal move's place among the replay's `options`, which hold each move once."""
        game, state = self._game, self._replay.state
        moves: Sequence[Any] = ()
        words = game.describe_moves(state)
        places = []
        for index, key in enumerate(zip(repeat(seat), words, state.legal_moves())):
            if (place := self._move_numbers.get(key)) is None:
                moves = moves or game.view(state, seat).legal_moves
                place = self._move_numbers[key] = len(self._moves)
                self._moves.append({"move": _parsed[game.json_text(moves[index])], "words": words[index]})
            places.append(place)
        return places


def _with_chance(chances: Sequence[float], mover: int, best: float) -> list[float]:
    """Make the mover's chance that of its best move, so that the graph agrees with the list of moves."""
    others = sum(chance for seat, chance in enumerate(chances) if seat != mover)
    shares = [chance / others if others else 1 / (len(chances) - 1) for chance in chances]
    return _rounded([best if seat == mover else (1 - best) * share for seat, share in enumerate(shares)])


def _rounded(chances: Sequence[float], digits: int = VALUE_DIGITS) -> list[float]:
    return [round(float(chance), digits) for chance in chances]
