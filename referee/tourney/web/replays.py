"""A stored match as the replay page needs it."""

from collections.abc import Callable, Sequence
from typing import Any

from tourney._text import printable
from tourney.game._engine import CHANCE
from tourney.game._replay import Replay, ReplayError, Step
from tourney.game._review import is_bots_move
from tourney.model import Result
from tourney.report.words import describe_entry
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.web.frames import Events, Json, Storyboard, describe_move, ends_frame
from tourney.web.match_list import match_row, rotations

_DIGITS = 4


def replay_of(reader: RunReader, result: Result, redact: Callable[[str], str] = str) -> Json:
    """`redact` is applied to the details of faults."""
    entry = reader.config.games[result.game]
    reader.require_same_rules(entry.game)
    record = reader.record(result.id)
    if record.game != entry.game:
        raise ReplayError(f"match {result.id} does not replay: its record is not one of {entry.game}")
    others = rotations(reader, result)
    return {
        **match_row(reader.config, result),
        **film(record),
        "title": printable(describe_entry(entry)),
        "rotation": others[0].id if others else None,
        "faults": [
            {
                "seat": fault.seat,
                "kind": fault.kind,
                "detail": printable(redact(fault.detail), keep_lines=True),
                "after_moves": recorded.after_moves,
            }
            for fault, recorded in zip(result.faults, record.faults, strict=False)
        ],
    }


def film(record: MatchRecord) -> Json:
    """The frames of a record, with what the value function makes of each."""
    return _Camera(record).film()


class _Camera:
    def __init__(self, record: MatchRecord) -> None:
        self._record = record
        self._replay = Replay(record)
        self._game = game = self._replay.game
        self._judge = game.load_judge()
        self._storyboard = Storyboard(game, record.bots)
        self._notes = {note.move_number: note.text for note in record.notes}
        self._move_numbers: dict[tuple[int, bytes], int] = {}
        self._moves: list[Json] = []
        events = [game.event_in(event).SerializeToString() for event in record.events]
        self._has_secrets = any(game.hide(event, 0) != event for event in events)
        # Where nothing is hidden, one seat's view serves for all.
        self._seats = range(len(record.bots) if self._has_secrets else 1)

    def film(self) -> Json:
        frames: list[Json] = []
        steps: list[Events] = []
        for step in self._replay:
            if step.seat != CHANCE or (steps and ends_frame(steps[-1], step.seat)):
                frames.append(self._frame(steps))
                steps = []
            if step.seat != CHANCE:
                frame, decision = frames[-1], self._decision(step)
                chances = _with_chance(frame["chances"], step.seat, max(decision["values"]))
                frame.update(decision=decision, chances=chances)
            steps.append(step.events)
        frames.append(self._frame(steps))
        return {
            "game": self._game.name,
            "board": self._game.field,
            "unit": self._game.score_unit,
            "has_secrets": self._has_secrets,
            "frames": frames,
            "options": self._moves,
        }

    def _frame(self, steps: Sequence[Events]) -> Json:
        state = self._replay.state
        frame = self._storyboard.frame(steps, [self._game.encode_view(state, seat) for seat in self._seats])
        frame["chances"] = _rounded(self._judge.win_chances(state))
        if self._has_secrets:
            seen = {seat: [self._as_seen(step, seat) for step in steps] for seat in self._seats}
            frame["seen"] = {seat: self._storyboard.tell(own) for seat, own in seen.items() if own != steps}
        return frame

    def _as_seen(self, step: Events, seat: int) -> Events:
        game = self._game
        return [game.event_type.FromString(game.hide(event.SerializeToString(), seat)) for event in step]

    def _decision(self, step: Step) -> Json:
        state, times = self._replay.state, self._record.thinking_us
        moves = self._game.view(state, step.seat).legal_moves
        return {
            "number": step.move_number,
            "seat": step.seat,
            "options": [self._number_of(move, step.seat) for move in moves],
            "values": _rounded(self._judge.move_values(state)),
            "chosen": state.legal_moves().index(step.choice),
            "by_stand_in": not is_bots_move(self._record, step),
            "note": printable(self._notes.get(step.move_number, ""), keep_lines=True),
            "thinking_us": times[step.move_number - 1] if step.move_number <= len(times) else 0,
        }

    def _number_of(self, move: Any, seat: int) -> int:
        """The move's place among the replay's `options`, which hold each move once."""
        key = (seat, move.SerializeToString())
        if key not in self._move_numbers:
            self._move_numbers[key] = len(self._moves)
            self._moves.append(describe_move(self._game, move, seat))
        return self._move_numbers[key]


def _with_chance(chances: Sequence[float], mover: int, best: float) -> list[float]:
    """Makes the mover's chance that of its best move, so that the graph agrees with the list of moves."""
    others = sum(chance for seat, chance in enumerate(chances) if seat != mover)
    shares = [chance / others if others else 1 / (len(chances) - 1) for chance in chances]
    return _rounded([best if seat == mover else (1 - best) * share for seat, share in enumerate(shares)])


def _rounded(chances: Sequence[float]) -> list[float]:
    return [round(float(chance), _DIGITS) for chance in chances]
