"""Checks one move that a bot sent, and the metrics that came with it."""

from collections.abc import Mapping
from math import isfinite

from tourney.referee.session import Failure, show_move
from tourney.v1.session_pb2 import Move

_MAX_NOTE_BYTES = 1000
_MAX_ERROR_CHARACTERS = 4000
_MAX_METRICS = 32
_MAX_METRIC_NAME = 64


def check_move(move: Move, legal_move_count: int) -> Failure | None:
    """Return what is wrong with a move, if anything. That loses its match, but not the session."""
    choice = move.WhichOneof("choice")
    if choice == "error":
        return Failure("error", move.error[-_MAX_ERROR_CHARACTERS:] or "gave up, with no reason")
    if choice is None:
        return Failure("protocol", f"sent a move with neither index nor error: {show_move(move)}")
    if move.index >= legal_move_count:
        detail = f"sent index {move.index}; the legal moves were 0 to {legal_move_count - 1}"
        return Failure("illegal_move", detail)
    if (size := len(move.note.encode())) > _MAX_NOTE_BYTES:
        detail = (
            f"sent a note of {size:,} bytes, past the limit of {_MAX_NOTE_BYTES:,}: {move.note[:40]!r}..."
        )
        return Failure("protocol", detail)
    return None


def check_metrics(metrics: Mapping[str, float]) -> tuple[dict[str, float], str | None]:
    """Return the metrics that are kept, and why one of the others is not.

    A map has no order on the wire, so of too many the first in the order of their names are kept.
    """
    kept: dict[str, float] = {}
    reason = None
    for name in sorted(metrics):
        value = metrics[name]
        if not isfinite(value):
            reason = reason or f"its metric {name[:_MAX_METRIC_NAME]!r} was {value}, not a finite number"
        elif not 0 < len(name) <= _MAX_METRIC_NAME:
            reason = reason or f"a metric's name had {len(name):,} characters, not 1 to {_MAX_METRIC_NAME}"
        elif len(kept) == _MAX_METRICS:
            return kept, reason or f"a move had {len(metrics):,} metrics, and the limit is {_MAX_METRICS}"
        else:
            kept[name] = value
    return kept, reason
