"""Matches, records and moves as plain data, and that data as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from tourney._text import printable
from tourney.config.model import Config
from tourney.game._custom.messages import CustomView
from tourney.game._engine import CHANCE
from tourney.game._json import view_json
from tourney.game._replay import Replay
from tourney.game._review import Mistake, choice_values, cost_of, is_bots_move
from tourney.model import Result
from tourney.v1.record_pb2 import MatchRecord

Row = dict[str, Any]

SEAT_COLUMNS = (
    "id",
    "name",
    "game",
    "deal",
    "seat",
    "bot",
    "rank",
    "score",
    "moves",
    "ending",
    "fault",
    "detail",
)
MISTAKE_COLUMNS = ("move_number", "cost", "played", "better")

_NO_NOTE = json.dumps("")
_FORMULA_STARTS = ("=", "+", "-", "@")


def match_row(config: Config, result: Result) -> Row:
    entry = config.games[result.game]
    return {
        "id": result.id,
        "name": entry.name,
        "game": entry.game,
        "deal": result.deal,
        "bots": [config.bots[bot].name for bot in result.bots],
        "ranks": list(result.ranks),
        "scores": list(result.scores),
        "moves": sum(result.moves),
        "ending": result.ending,
        "faults": [fault._asdict() for fault in result.faults],
    }


def with_mistake(match: Row, mistake: Mistake | None) -> Row:
    return {**match, "mistake": mistake and mistake._asdict()}


def seat_rows(match: Row) -> Iterator[Row]:
    """A match's row as one for each seat."""
    faults = {fault["seat"]: {"fault": fault["kind"], "detail": fault["detail"]} for fault in match["faults"]}
    mistake = match.get("mistake")
    for seat, bot in enumerate(match["bots"]):
        own = {"seat": seat, "bot": bot, "rank": match["ranks"][seat], "score": match["scores"][seat]}
        yield match | own | faults.get(seat, {}) | (mistake if mistake and mistake["seat"] == seat else {})


def move_lines(record: MatchRecord, *, cost: bool = False) -> Iterator[str]:
    """Yield for each move what the seat saw, what it chose, and where it finished, as a line of JSON."""
    replay = Replay(record)
    notes = {note.move_number: json.dumps(note.text) for note in record.notes}
    metrics = {each.move_number: json.dumps(dict(each.values), sort_keys=True) for each in record.metrics}
    values = choice_values(record) if cost and replay.game.judge else None
    # Lines are joined from pieces of text, since making a dict and dumping it takes longer than the move.
    match = json.dumps({"match": record.id, "name": record.name, "game": record.game})[:-1]
    bots, ranks, times = list(map(json.dumps, record.bots)), record.ranks[:], record.thinking_us[:]
    for step in replay:
        seat, number, state = step.seat, step.move_number, replay.state
        if seat == CHANCE:
            continue
        choice = _choice(replay.game.view(state, seat), state.legal_moves().index(step.choice))
        line = (
            f'{match}, "move_number": {number}, "seat": {seat}, "bot": {bots[seat]}, '
            f'"stand_in": {"false" if is_bots_move(record, step) else "true"}, {choice}, '
            f'"note": {notes.get(number, _NO_NOTE)}, "metrics": {metrics.get(number, "{}")}, '
            f'"thinking_us": {times[number - 1]}, "rank": {ranks[seat]}'
        )
        if cost:
            line += (
                f', "cost": {json.dumps(cost_of(next(values), state, step.choice)[0] if values else None)}'
            )
        yield line + "}\n"


def move_rows(record: MatchRecord, *, cost: bool = False) -> Iterator[Row]:
    return map(json.loads, move_lines(record, cost=cost))


def _choice(view: Any, index: int) -> str:
    """Write the keys `view`, `index` and `move`."""
    move = view.legal_moves[index]
    if isinstance(view, CustomView):
        shown = {"state": view.state, "legal_moves": view.legal_moves}
        return json.dumps({"view": shown, "index": index, "move": move})[1:-1]
    return f'"view": {view_json(view)}, "index": {index}, "move": {view_json(move)}'


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    for row in rows:
        out.write(json.dumps(row) + "\n")
    out.flush()


def write_csv(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow([_cell(row.get(column)) for column in columns])
    out.flush()


def _cell(value: object) -> object:
    """Text stays on one line, and a spreadsheet does not take it for a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
