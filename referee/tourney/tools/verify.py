"""Checks that a stored run is what the rules and its seed give."""

from collections.abc import Iterator
from functools import cache

from tourney._errors import TourneyError
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import REPLAYED, DealRng
from tourney.engine.replay import Replay
from tourney.engine.starts import choice_at
from tourney.model import Ending, Result
from tourney.referee.encoding import GameCodec, ending_name, fault_message, score_fields
from tourney.referee.match import final_ranks, final_scores
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import Ending as EndingEnum

FIX = "The run was damaged or altered: restore its folder from a copy, or play it again."


class _Mismatch(Exception):
    pass


def problems(reader: RunReader) -> Iterator[str | None]:
    """Yield for each match, in id order, what is wrong with it, or None."""
    reader.require_same_rules()
    config = reader.config
    codecs = [GameCodec(entry) for entry in config.games]
    first_use: dict[tuple[int, str, int, int], int] = {}
    suspected: set[int] = set()
    is_secret = cache(reader.is_secret)
    expected, found, redeals = reader.count(), 0, 0
    for result in reader.results():
        found += 1
        try:
            record = reader.record(result.id)
            _check_heading(reader, codecs[result.game], result, record)
            if record.redeal & ~REPLAYED > redeals:  # A run that is going on may have dealt afresh since.
                redeals = reader.facts.redeal
            _require(record.redeal & ~REPLAYED <= redeals, "it was dealt afresh more often than the run was")
            seed = reader.seed_of(result.id)
            _check_play(codecs[result.game], seed, is_secret(seed), result, record)
            if is_secret(seed):
                first = first_use.setdefault((seed, record.game, record.deal, record.redeal), result.id)
                _require(first == result.id, f"its deal was secret, yet had served in match {first}")
        except (_Mismatch, TourneyError) as error:
            if result.game not in suspected and result.game in range(len(codecs)):
                from tourney.engine.laws import require_repeatable  # A sound run saves the import.

                # A game that is not repeatable raises its own error here, since the run is then not damaged.
                suspected.add(result.game)
                codec = codecs[result.game]
                require_repeatable(codec.game, codec.entry.players, codec.entry.rules)
            yield f"match {result.id} fails: {error}" if isinstance(error, _Mismatch) else str(error)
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


def _check_play(codec: GameCodec, seed: int, is_secret: bool, result: Result, record: MatchRecord) -> None:
    replay, luck = Replay(record), DealRng(seed, record.game, record.deal, record.redeal)
    start, own_deal = codec.entry.start, (record.deal, record.redeal) if is_secret else None
    start_steps = codec.starter.steps(start, seed, record.start, own_deal) if start else []
    _require(record.start_steps == len(start_steps), "its start is not that of its game entry")
    _require(is_secret or record.start == (record.deal if start else 0), "its start is not that of its deal")
    moves, start_moves = [0] * len(result.bots), 0
    for place, step in enumerate(replay):
        if step.in_start:
            is_given = step.choice == choice_at(replay.state, start_steps[place])
            _require(is_given, f"step {place + 1} is not that of its start")
            start_moves += step.seat != CHANCE
        elif step.seat != CHANCE:
            moves[step.seat] += 1
        elif step.choice != replay.state.draw(luck):
            raise _Mismatch(f"the chance after move {step.move_number} did not come from the seed")
    _require(tuple(moves) == result.moves, f"the seats made {moves} moves, not {list(result.moves)}")
    _require(
        record.start_moves == start_moves, f"its start has {start_moves} moves, not {record.start_moves}"
    )
    all_moves = start_moves + sum(moves)
    _require(len(record.thinking_us) == all_moves, "it has not one thinking time for each move")
    events = replay.state.events if result.course and result.course.steps else None
    course = codec.course(record.start, start_steps, events) if start else None
    _require(course == result.course, "its record and its result differ in `course`")

    placings = replay.state.placings()
    ending: Ending = "stalled" if placings.stalled else "finished"
    if len(result.faults) >= len(result.bots) - 1:
        ending = "forfeit"
        _require(record.faults[-1].after_moves == all_moves, "it does not end at the fault that forfeits it")
    else:
        _require(replay.state.to_move == OVER, "it stops before the end of the game")
    _require(ending == result.ending, f"by the rules its ending is {ending}, not {result.ending}")
    ranks = final_ranks(placings.ranks, result.faults)
    scores = final_scores(codec, placings.scores, result.faults, ending)
    for what, given, stored in (("scores", scores, result.scores), ("ranks", ranks, result.ranks)):
        _require(tuple(given) == stored, f"the rules give the {what} {list(given)}, not {list(stored)}")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _Mismatch(otherwise)
