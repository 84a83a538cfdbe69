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
from tourney.game._review import Mistake, cost_of, is_bots_move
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
    notes = {note.move_number: note.text for note in record.notes}
    metrics = {each.move_number: dict(sorted(each.values.items())) for each in record.metrics}
    judge = replay.game.judge() if cost and replay.game.judge else None
    for step in replay:
        if step.seat == CHANCE:
            continue
        before = {
            "match": record.id,
            "name": record.name,
            "game": record.game,
            "move_number": step.move_number,
            "seat": step.seat,
            "bot": record.bots[step.seat],
            "stand_in": not is_bots_move(record, step),
        }
        after: Row = {
            "note": notes.get(step.move_number, ""),
            "metrics": metrics.get(step.move_number, {}),
            "thinking_us": record.thinking_us[step.move_number - 1],
            "rank": record.ranks[step.seat],
        }
        if cost:
            after["cost"] = cost_of(judge, replay.state, step.choice)[0] if judge else None
        choice = _choice(
            replay.game.view(replay.state, step.seat), replay.state.legal_moves().index(step.choice)
        )
        yield f"{json.dumps(before)[:-1]}, {choice}, {json.dumps(after)[1:]}\n"


def move_rows(record: MatchRecord, *, cost: bool = False) -> Iterator[Row]:
    return map(json.loads, move_lines(record, cost=cost))


def _choice(view: Any, index: int) -> str:
    """Write the keys `view`, `index` and `move`. They are most of a line, and are never made as a dict."""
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
