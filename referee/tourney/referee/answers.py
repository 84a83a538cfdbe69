"""Checks what a bot sends, and says what is wrong with it."""

from google.protobuf.message import DecodeError

from tourney.referee.session import MAX_MESSAGE_BYTES, Failure, Session
from tourney.v1.session_pb2 import BotMessage, Move

MAX_NOTE_BYTES = 1000
_MAX_ERROR_CHARACTERS = 4000
_MAX_USELESS = 1000


def parse(session: Session, data: bytes) -> BotMessage | Failure:
    if len(data) > MAX_MESSAGE_BYTES:
        return Failure("protocol", f"sent a message of {len(data):,} bytes; the limit is 1 MB")
    try:
        message = BotMessage.FromString(data)
    except DecodeError:
        return Failure("protocol", f"sent {len(data):,} bytes that are no BotMessage: {data[:60]!r}")
    if message.HasField("hello"):
        return Failure("protocol", "sent a second Hello")
    if not message.moves:
        return _count_useless(session) or message
    return message


def check_unasked(session: Session, data: bytes) -> Failure | None:
    """Judge a message that came while nothing was outstanding."""
    message = parse(session, data)
    if isinstance(message, Failure):
        return message
    return next(filter(None, (check_stray(session, move) for move in message.moves)), None)


def check_stray(session: Session, move: Move) -> Failure | None:
    """Judge a move whose observation is not outstanding."""
    if session.is_of_ended_match(move.observation_id):
        return _count_useless(session)
    why = "it had answered already" if session.was_sent(move.observation_id) else "was never sent"
    return Failure("protocol", f"sent {_show(move)} for an observation that {why}")


def check_move(move: Move, legal_move_count: int) -> Failure | None:
    """What costs the move's own match."""
    choice = move.WhichOneof("choice")
    if choice == "error":
        return Failure("error", move.error[-_MAX_ERROR_CHARACTERS:] or "gave up, with no reason")
    if choice is None:
        return Failure("protocol", f"sent a move with neither index nor error: {_show(move)}")
    if move.index >= legal_move_count:
        detail = f"sent index {move.index}; the legal moves were 0 to {legal_move_count - 1}"
        return Failure("illegal_move", detail)
    if (size := len(move.note.encode())) > MAX_NOTE_BYTES:
        detail = f"sent a note of {size:,} bytes, past the limit of {MAX_NOTE_BYTES:,}: {move.note[:40]!r}..."
        return Failure("protocol", detail)
    return None


def _count_useless(session: Session) -> Failure | None:
    session.useless += 1
    if session.useless > _MAX_USELESS:
        return Failure("protocol", f"sent a flood: over {_MAX_USELESS:,} empty messages or stale answers")
    return None


def _show(move: Move) -> str:
    fields = ", ".join(f"{field.name}: {value!r:.60}" for field, value in move.ListFields())
    return f"Move{{{fields}}}"
