"""Writes and reads the lines of `protocol: stdio`.

Each observation becomes a question, and each answer a move.
"""

import json
import math
from typing import Any

from tourney.engine.message_json import message_json
from tourney.referee.session import Failure
from tourney.v1.session_pb2 import MatchStart, Move, Observation

_MAX_INDEX = 2**32 - 1
_SHOWN_CHARACTERS = 80


def opening(start: MatchStart) -> str:
    """Write the part with which each of a match's questions begins."""
    # A built-in game has its rules in the view.
    rules = f', "rules": {start.rules.custom}' if start.rules.HasField("custom") else ""
    return (
        f'{{"match_id": {start.match_id}, "game": {json.dumps(start.game)}, "seat": {start.seat}, '
        f'"players": {start.players}, "seed": {start.seed}, "params": {start.params or "{}"}{rules}'
    )


def question(opening: str, observation: Observation) -> bytes:
    view = getattr(observation, observation.WhichOneof("view") or "custom")
    return (
        f'{opening}, "move_time_ms": {observation.move_time_ms}, "bank_ms": {observation.bank_ms}, '
        f'"legal_move_count": {observation.legal_move_count}, '
        f'"view": {view if isinstance(view, str) else message_json(view)}}}\n'
    ).encode()


def read_answer(line: bytes, observation_id: int) -> Move | Failure:
    """Parse an answer. Whether its index is legal, and its note and metrics fit, is for the referee."""
    if len(line) < 10 and line.isdigit():
        return Move(observation_id=observation_id, index=int(line))
    try:
        answer = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        answer = None
    if type(answer) is int:
        answer = {"index": answer}
    if not isinstance(answer, dict):
        return _no_answer(line, 'an answer is an index in legal_moves, as 0 or {"index": 0}')
    return _move_of(answer, line, observation_id)


def _move_of(answer: dict[str, Any], line: bytes, observation_id: int) -> Move | Failure:
    # Many languages write a field that is not set as null, or as an empty string.
    index, error = answer.get("index"), answer.get("error")
    note, metrics = answer.get("note") or "", answer.get("metrics") or {}
    if error or (error is not None and index is None):
        return Move(observation_id=observation_id, error=_text(error))
    if type(index) is not int:
        return _no_answer(line, 'it needs the "index" of a move in legal_moves, or an "error"')
    if not 0 <= index <= _MAX_INDEX:
        return Failure("illegal_move", f"sent index {index!s:.30}; an index counts the legal moves from 0")
    if not isinstance(metrics, dict):
        return _no_answer(line, '"metrics" must be an object of names and numbers')
    figures = {_text(name): _number(value) for name, value in metrics.items()}
    return Move(observation_id=observation_id, index=index, note=_text(note), metrics=figures)


def _text(value: object) -> str:
    """Make text that protobuf takes. JSON can spell half of a surrogate pair, which it does not."""
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace").decode()


def _number(value: Any) -> float:
    """Return NaN for what is no number, so that the referee drops it with a warning."""
    try:
        return float(value) if isinstance(value, int | float) else math.nan
    except OverflowError:
        return math.inf


def _no_answer(line: bytes, why: str) -> Failure:
    return stray_output(f"printed {shown(line)} on stdout, but {why}")


def stray_output(what: str) -> Failure:
    return Failure("protocol", f"{what}. Stdout is for answers alone: print all else to stderr.")


def shown(output: bytes) -> str:
    text = output[: 4 * _SHOWN_CHARACTERS].decode(errors="replace")
    return repr(text[:_SHOWN_CHARACTERS]) + ("..." if len(text) > _SHOWN_CHARACTERS else "")
