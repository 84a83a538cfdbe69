"""Checks that a stored run is what the rules and its seed give."""

from collections.abc import Iterator

from tourney._errors import TourneyError
from tourney.game._chance import DealRng
from tourney.game._engine import CHANCE, OVER
from tourney.game._replay import Replay
from tourney.model import Ending, Result
from tourney.referee.encoding import GameCodec, ending_name, fault_message, score_fields
from tourney.referee.match import final_ranks
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Ending as EndingEnum

FIX = "The run was damaged or altered: restore its folder from a copy, or play it again."


class _Mismatch(Exception):
    pass


def verdicts(reader: RunReader) -> Iterator[str | None]:
    """For each match in id order: what is wrong with it, or None."""
    reader.require_same_rules()
    config = reader.config
    codecs = [GameCodec(entry) for entry in config.games]
    first_use: dict[tuple[str, int, int], int] = {}
    expected, found = reader.count(), 0
    for result in reader.results():
        found += 1
        try:
            record = reader.record(result.id)
            _check_heading(reader, codecs[result.game], result, record)
            _require(record.redeal <= reader.facts.redeal, "it was dealt afresh more often than the run was")
            _check_play(reader.seed_of(result.id), result, record)
            if config.contest:
                first = first_use.setdefault((record.game, record.deal, record.redeal), result.id)
                _require(first == result.id, f"its deal had served in match {first}, which a contest forbids")
        except _Mismatch as mismatch:
            yield f"match {result.id} fails: {mismatch}"
        except TourneyError as error:
            yield str(error)
        else:
            yield None
    # A run that is going on may have taken matches back meanwhile.
    if found < (expected := min(expected, reader.count())):
        raise TourneyError(
            f"only {found:,} of the {expected:,} matches that were stored are still there. {FIX}"
        )


def _check_heading(reader: RunReader, codec: GameCodec, result: Result, record: MatchRecord) -> None:
    _require(all(fault.seat in range(len(result.bots)) for fault in result.faults), "a fault names no seat")
    expected = {
        "id": result.id,
        "name": codec.entry.name,
        "game": codec.entry.game,
        "game_hash": codec.entry.game_hash,
        "rules": codec.wrapped_rules,
        "deal": result.deal,
        "bots": [reader.config.bots[bot].name for bot in result.bots],
        "ranks": list(result.ranks),
        **{field: list(scores) for field, scores in score_fields(result.scores).items()},
        "ending": EndingEnum.Value(ending_name(result.ending)),
    }
    for field, value in expected.items():
        _require(getattr(record, field) == value, f"its record and its result differ in `{field}`")
    try:
        same_faults = all(
            fault_message(fault, recorded.after_moves) == recorded
            for fault, recorded in zip(result.faults, record.faults, strict=True)
        )
    except (ValueError, TypeError):
        same_faults = False
    _require(same_faults, "its record and its result differ in `faults`")


def _check_play(seed: int, result: Result, record: MatchRecord) -> None:
    replay, luck = Replay(record), DealRng(seed, record.game, record.deal, record.redeal)
    moves = [0] * len(result.bots)
    for step in replay:
        if step.seat != CHANCE:
            moves[step.seat] += 1
        elif step.choice != replay.state.draw(luck):
            raise _Mismatch(f"the chance after move {step.move_number} did not come from the seed")
    _require(tuple(moves) == result.moves, f"the seats made {moves} moves, not {list(result.moves)}")
    _require(len(record.thinking_us) == sum(moves), "it has not one thinking time for each move")

    standing = replay.state.standing()
    ending: Ending = "stalled" if standing.stalled else "finished"
    if len(result.faults) >= len(result.bots) - 1:
        ending = "forfeit"
        _require(record.faults[-1].after_moves == sum(moves), "it does not end at the fault that forfeits it")
    else:
        _require(replay.state.to_move == OVER, "it stops before the end of the game")
    _require(ending == result.ending, f"by the rules its ending is {ending}, not {result.ending}")
    ranks = final_ranks(standing.ranks, result.faults)
    for what, given, stored in (("scores", standing.scores, result.scores), ("ranks", ranks, result.ranks)):
        _require(tuple(given) == stored, f"the rules give the {what} {list(given)}, not {list(stored)}")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _Mismatch(otherwise)
