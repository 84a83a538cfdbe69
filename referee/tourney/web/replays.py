"""Turns a stored match into the data of the replay page."""

from collections.abc import Callable, Iterator, Sequence

from tourney._text import printable
from tourney.game._engine import CHANCE
from tourney.game._replay import Replay, ReplayError, Step
from tourney.game._review import choice_values, is_bots_move, lucks_of, win_chances
from tourney.model import Result
from tourney.report.words import describe_entry, describe_fault
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.web.frames import FrameWriter, Json, describe_move, ends_frame
from tourney.web.match_list import match_row, rotations

# Figures are rounded to what the page shows, so that they read as in `tourney log`.
_DIGITS = 3
_LUCK_DIGITS = 2


def replay_of(
    reader: RunReader, result: Result, redact: Callable[[str], str] = str, person: int | None = None
) -> Json:
    """Apply `redact` to the details of faults, and say "you" for the seat of the `person`."""
    entry = reader.config.games[result.game]
    reader.require_same_rules(entry.game)
    record = reader.record(result.id)
    if record.game != entry.game:
        raise ReplayError(f"match {result.id} does not replay: its record is not one of {entry.game}")
    others = rotations(reader, result)
    return {
        **match_row(reader.config, result),
        **frames_of(record, person),
        "title": printable(describe_entry(entry)),
        "rotation": others[0].id if others else None,
        "faults": faults_of(result, record, redact),
        "person": person,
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
        self._has_judge = game.judge is not None
        self._writer = FrameWriter(game, getattr(record.rules, game.field), record.bots, person)
        self._notes = {note.move_number: note.text for note in record.notes}
        self._metrics = {each.move_number: each.values for each in record.metrics}
        self._move_numbers: dict[tuple[int, bytes | str], int] = {}
        self._moves: list[Json] = []
        events = list(map(game.event_in, record.events))
        self._has_secrets = any(game.as_seen(events, seat) != events for seat in range(len(record.bots)))
        # Where nothing is hidden, one seat's view serves for all. A custom game's views may differ anyway.
        self._seats = range(len(record.bots) if self._has_secrets or game.game_hash else 1)

    def read(self) -> Json:
        frames: list[Json] = []
        steps: list[Step] = []
        lucks = lucks_of(self._record) if self._has_judge else []
        values = choice_values(self._record) if self._has_judge else iter(())
        all_chances = win_chances(self._record) if self._has_judge else iter(())
        unused = iter(lucks)
        for step in self._replay:
            chances = next(all_chances, None)
            if step.seat != CHANCE or (steps and ends_frame(steps[-1].events, step.seat)):
                frames.append(self._frame(steps, unused, chances))
                steps = []
            if step.seat != CHANCE:
                self._add_decision(frames[-1], step, next(values, None))
            steps.append(step)
        frames.append(self._frame(steps, unused, next(all_chances, None)))
        return {
            "game": self._game.name,
            "board": self._game.field,
            "unit": self._game.score_unit,
            "has_secrets": self._has_secrets,
            "luck": _rounded(self._by_seat(lucks), _LUCK_DIGITS) if self._has_judge else None,
            "frames": frames,
            "options": self._moves,
        }

    def _by_seat(self, lucks: Sequence[Sequence[float]]) -> list[float]:
        return [sum(luck[seat] for luck in lucks) for seat in range(len(self._record.bots))]

    def _frame(
        self, steps: Sequence[Step], lucks: Iterator[Sequence[float]], chances: Sequence[float] | None
    ) -> Json:
        """Describe the present position, which the steps led to. Take one of `lucks` for each of chance."""
        game, state, events = self._game, self._replay.state, [step.events for step in steps]
        frame = self._writer.frame(events, [game.encode_view(state, seat) for seat in self._seats])
        if chances:
            frame["chances"] = _rounded(chances)
            frame["luck"] = _rounded(self._by_seat([next(lucks) for step in steps if step.seat == CHANCE]))
        if self._has_secrets:
            seen = {seat: [game.as_seen(step, seat) for step in events] for seat in self._seats}
            frame["seen"] = {seat: self._writer.tell(own) for seat, own in seen.items() if own != events}
        return frame

    def _add_decision(self, frame: Json, step: Step, values: Sequence[float] | None) -> None:
        state, times = self._replay.state, self._record.thinking_us
        chosen = state.legal_moves().index(step.choice)
        frame["decision"] = {
            "number": step.move_number,
            "seat": step.seat,
            "options": self._options(step.seat),
            "chosen": chosen,
            "by_stand_in": not is_bots_move(self._record, step),
            "note": printable(self._notes.get(step.move_number, ""), keep_lines=True),
            "thinking_us": times[step.move_number - 1] if step.move_number <= len(times) else 0,
        }
        if metrics := self._metrics.get(step.move_number):
            frame["decision"]["metrics"] = [[printable(name), metrics[name]] for name in sorted(metrics)]
        if values:
            cost = round(float(max(values) - values[chosen]), _DIGITS)
            frame["decision"].update(values=_rounded(values), cost=cost)
            if not self._has_secrets:  # Otherwise the graph knows more than the mover.
                frame["chances"] = _with_chance(frame["chances"], step.seat, max(values))

    def _options(self, seat: int) -> list[int]:
        """Return each legal move's place among the replay's `options`, which hold each move once."""
        game, state = self._game, self._replay.state
        moves = game.view(state, seat).legal_moves
        # A custom game's words for a move may depend on the position.
        words = game.describe_moves(state) if game.game_hash else None
        places = []
        for index, move in enumerate(moves):
            key = (seat, f"{words[index]} {move!r}" if words else move.SerializeToString())
            if key not in self._move_numbers:
                self._move_numbers[key] = len(self._moves)
                self._moves.append(
                    describe_move(game, move, seat) | ({"words": words[index]} if words else {})
                )
            places.append(self._move_numbers[key])
        return places


def _with_chance(chances: Sequence[float], mover: int, best: float) -> list[float]:
    """Make the mover's chance that of its best move, so that the graph agrees with the list of moves."""
    others = sum(chance for seat, chance in enumerate(chances) if seat != mover)
    shares = [chance / others if others else 1 / (len(chances) - 1) for chance in chances]
    return _rounded([best if seat == mover else (1 - best) * share for seat, share in enumerate(shares)])


def _rounded(chances: Sequence[float], digits: int = _DIGITS) -> list[float]:
    return [round(float(chance), digits) for chance in chances]
