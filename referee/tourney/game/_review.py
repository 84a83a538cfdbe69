"""What a game's value function makes of a record: luck, chances to win, and the cost of each choice."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tourney.game._engine import CHANCE, Judge, Move, State
from tourney.game._replay import Replay, Step
from tourney.v1.record_pb2 import MatchRecord


class Mistake(NamedTuple):
    """A move that the value function rates below another."""

    move_number: int
    seat: int
    cost: float
    """How much of the seat's chance to win it gave away."""
    played: str
    better: str
    """Both are imperatives, such as "keep the worms and take 24"."""


class Reviewed(NamedTuple):
    step: Step
    win_chances: tuple[float, ...]
    """By seat, after the step."""
    luck: tuple[float, ...] | None
    """By seat, in the unit of a score; None for a move."""
    mistake: Mistake | None
    """None for chance, for a best move, and for a stand-in's move."""


def match_luck(record: MatchRecord) -> tuple[float, ...]:
    """What chance added to each seat's score. A forfeit keeps the luck so far."""
    replay = Replay(record)
    lucks = replay.game.load_judge().lucks(
        (replay.state, step.choice) for step in replay if step.seat == CHANCE
    )
    return tuple(float(sum(luck[seat] for luck in lucks)) for seat in range(len(record.bots)))


def review(record: MatchRecord) -> list[Reviewed]:
    """One for each step of `Replay(record)`."""
    replay = Replay(record)
    judge = replay.game.load_judge()
    steps, chances = [], []
    for step in replay:
        chances.append(judge.win_chances(replay.state))
        luck = tuple(map(float, judge.luck(replay.state, step.choice))) if step.seat == CHANCE else None
        steps.append((step, luck, _mistake(replay, judge, step) if is_bots_move(record, step) else None))
    chances.append(judge.win_chances(replay.state))
    return [
        Reviewed(step, tuple(map(float, after)), luck, mistake)
        for (step, luck, mistake), after in zip(steps, chances[1:], strict=True)
    ]


def mistakes(record: MatchRecord, seats: Collection[int]) -> Iterator[Mistake]:
    """Those of some seats, for less work than a whole review."""
    replay = Replay(record)
    judge = replay.game.load_judge()
    for step in replay:
        if step.seat in seats and is_bots_move(record, step) and (found := _mistake(replay, judge, step)):
            yield found


def cost_of(judge: Judge, state: State, move: Move) -> tuple[float, int]:
    """Return how much of its chance to win the mover gives away by a move, and the index of the best."""
    moves = state.legal_moves()
    if len(moves) == 1:
        return 0.0, 0
    values = judge.move_values(state)
    best = max(range(len(moves)), key=values.__getitem__)
    return float(values[best] - values[moves.index(move)]), best


def is_bots_move(record: MatchRecord, step: Step) -> bool:
    """Whether a bot chose the step, and neither chance nor the stand-in of a seat that had faulted."""
    return step.seat != CHANCE and not any(
        fault.seat == step.seat and fault.after_moves < step.move_number for fault in record.faults
    )


def _mistake(replay: Replay, judge: Judge, step: Step) -> Mistake | None:
    cost, best = cost_of(judge, replay.state, step.choice)
    if cost <= 0:
        return None
    words, chosen = replay.game.describe_moves(replay.state), replay.state.legal_moves().index(step.choice)
    return Mistake(step.move_number, step.seat, cost, words[chosen], words[best])
