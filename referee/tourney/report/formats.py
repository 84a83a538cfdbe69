"""Writes matches, records and moves as plain data, and that data as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TextIO

from tourney._text import printable
from tourney.engine import registry
from tourney.engine.base import CHANCE, Engine
from tourney.engine.replay import Replay
from tourney.engine.review import Mistake, is_bots_move
from tourney.model import Result
from tourney.store import RunReader
from tourney.store.selection import replayable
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


def match_row(reader: RunReader, result: Result) -> Row:
    config = reader.config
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
        "not_counted": reader.not_counted(result),
    }


def with_mistake(match: Row, mistake: Mistake | None) -> Row:
    return {**match, "mistake": mistake and mistake._asdict()}


def seat_rows(match: Row) -> Iterator[Row]:
    """Split a match's row into one row for each seat."""
    faults = {fault["seat"]: {"fault": fault["kind"], "detail": fault["detail"]} for fault in match["faults"]}
    mistake = match.get("mistake")
    for seat, bot in enumerate(match["bots"]):
        own = {"seat": seat, "bot": bot, "rank": match["ranks"][seat], "score": match["scores"][seat]}
        yield match | own | faults.get(seat, {}) | (mistake if mistake and mistake["seat"] == seat else {})


def move_lines(
    reader: RunReader, results: Iterable[Result], *, cost: bool = False
) -> Iterator[Iterable[str]]:
    """Yield for each match its moves, as lines of JSON."""
    records = (replayable(reader, result) for result in results)
    if not cost:
        return map(_move_lines, records)
    from tourney.reviews.cores import on_all_cores

    return on_all_cores(partial(_move_lines_with_costs, record) for record in records)


def move_rows(reader: RunReader, results: Iterable[Result], *, cost: bool = False) -> Iterator[Row]:
    return (json.loads(line) for lines in move_lines(reader, results, cost=cost) for line in lines)


def _move_lines_with_costs(record: MatchRecord) -> list[str]:
    from tourney.reviews.cache import decisions

    judged = decisions(record) if registry.of(record).has_judge else []
    return list(_move_lines(record, {each.move_number: each.cost for each in judged}))


def _move_lines(record: MatchRecord, costs: Mapping[int, float] | None = None) -> Iterator[str]:
    """Yield for each move what the seat saw, what it chose, and where it finished, as a line of JSON."""
    replay = Replay(record)
    notes = {note.move_number: json.dumps(note.text) for note in record.notes}
    metrics = {each.move_number: json.dumps(dict(each.values), sort_keys=True) for each in record.metrics}
    # Lines are joined from pieces of text, since making a dict and dumping it takes longer than the move.
    match = json.dumps({"match": record.id, "name": record.name, "game": record.game})[:-1]
    bots, ranks, times = list(map(json.dumps, record.bots)), record.ranks[:], record.thinking_us[:]
    for step in replay:
        seat, number, state = step.seat, step.move_number, replay.state
        if seat == CHANCE or step.in_start:
            continue
        choice = _choice(replay.game, replay.game.view(state, seat), state.legal_moves().index(step.choice))
        line = (
            f'{match}, "move_number": {number}, "seat": {seat}, "bot": {bots[seat]}, '
            f'"stand_in": {"false" if is_bots_move(record, step) else "true"}, {choice}, '
            f'"note": {notes.get(number, _NO_NOTE)}, "metrics": {metrics.get(number, "{}")}, '
            f'"thinking_us": {times[number - 1]}, "rank": {ranks[seat]}'
        )
        if costs is not None:
            line += f', "cost": {json.dumps(costs.get(number))}'
        yield line + "}\n"


def _choice(game: Engine, view: Any, index: int) -> str:
    """Write the keys `view`, `index` and `move`."""
    return (
        f'"view": {game.json_text(view)}, "index": {index}, "move": {game.json_text(view.legal_moves[index])}'
    )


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
    """Make a value safe for a CSV cell.

    Text stays on one line, and a spreadsheet does not take it for a formula.
    """
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
