"""What a game's value function makes of a record: luck, chances to win, and the cost of each choice."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tourney.game._engine import CHANCE, Move, State
from tourney.game._replay import Replay, Step
from tourney.v1.record_pb2 import MatchRecord

_ROUNDING = 1e-6
"""A network may give two equal moves values that are this far apart."""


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
    lucks = lucks_of(record)
    return tuple(float(sum(luck[seat] for luck in lucks)) for seat in range(len(record.bots)))


def lucks_of(record: MatchRecord) -> Sequence[Sequence[float]]:
    """The luck of each step of chance, by seat."""
    replay = Replay(record)
    return replay.game.load_judge().lucks((replay.state, step.choice) for step in replay)


def choice_values(
    record: MatchRecord, is_wanted: Callable[[Step], bool] = lambda _: True
) -> Iterator[Sequence[float]]:
    """For each wanted move: the mover's chance to win after each legal move, on what it could know."""
    replay = Replay(record)
    states = (replay.state for step in replay if step.seat != CHANCE and is_wanted(step))
    return iter(replay.game.load_judge().choice_values(states))


def win_chances(record: MatchRecord) -> Iterator[Sequence[float]]:
    """By seat: before each step, and after the last."""
    replay = Replay(record)
    return iter(replay.game.load_judge().all_win_chances(replay.state for _ in chain(replay, [None])))


def review(record: MatchRecord) -> list[Reviewed]:
    """One for each step of `Replay(record)`."""
    lucks, chances_after = iter(lucks_of(record)), islice(win_chances(record), 1, None)
    found = {mistake.move_number: mistake for mistake in mistakes(record, range(len(record.bots)))}
    return [
        Reviewed(step, tuple(map(float, chances)), tuple(map(float, next(lucks))), None)
        if step.seat == CHANCE
        else Reviewed(step, tuple(map(float, chances)), None, found.get(step.move_number))
        for step, chances in zip(Replay(record), chances_after, strict=True)
    ]


def mistakes(record: MatchRecord, seats: Collection[int]) -> Iterator[Mistake]:
    """Those of some seats, for less work than a whole review."""

    def is_judged(step: Step) -> bool:
        return step.seat in seats and is_bots_move(record, step)

    replay, values = Replay(record), choice_values(record, is_judged)
    for step in filter(is_judged, replay):
        cost, best = cost_of(next(values), replay.state, step.choice)
        if cost > _ROUNDING:
            words, chosen = (
                replay.game.describe_moves(replay.state),
                replay.state.legal_moves().index(step.choice),
            )
            yield Mistake(step.move_number, step.seat, cost, words[chosen], words[best])


def cost_of(values: Sequence[float], state: State, move: Move) -> tuple[float, int]:
    """Return how much of its chance to win the mover gives away by a move, and the index of the best."""
    best = max(range(len(values)), key=values.__getitem__)
    return float(values[best] - values[state.legal_moves().index(move)]), best


def is_bots_move(record: MatchRecord, step: Step) -> bool:
    """Whether a bot chose the step, and neither chance nor the stand-in of a seat that had faulted."""
    return step.seat != CHANCE and not any(
        fault.seat == step.seat and fault.after_moves < step.move_number for fault in record.faults
    )
