"""Judges a record with its game's value function: luck, chances to win, and the cost of each choice.

Commands call `tourney.reviews`, which caches what this module works out.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Final, Literal, NamedTuple

from tourney.engine.base import CHANCE, Engine, State
from tourney.engine.replay import Replay, Step
from tourney.v1.record_pb2 import MatchRecord

LUCKS: Final = "lucks"
WIN_CHANCES: Final = "win_chances"
ReviewPart = int | Literal["lucks", "win_chances"]
"""A part of a review that can be worked out alone. A number stands for the decisions of that seat."""

VALUE_DIGITS = 3
_ROUNDING = 1e-6
"""A network may give two equal moves values that are this far apart."""


class Mistake(NamedTuple):
    """A move that the value function rates below another."""

    move_number: int
    seat: int
    cost: float
    """How much of the seat's chance to win the move gave away."""
    played: str
    better: str
    """The better move in words.

    Like the move that was played, it is an imperative, such as "keep the worms and take 24".
    """


class Decision(NamedTuple):
    """One move of a match, as the value function sees it with only the mover's knowledge."""

    move_number: int
    seat: int
    by_bot: bool
    """Whether the bot chose the move. It is False for a move of a stand-in, or of the match's start."""
    values: Sequence[float]
    """The mover's chance to win after each legal move, rounded as a page shows it."""
    best_index: int
    """The place of the best legal move, which may tie with others once the values are rounded."""
    cost: float
    """How much of its chance to win the mover gave away."""
    played: str
    best: str
    kind: str
    """The group under which a profile counts the move."""
    flaw: str
    """The group under which a profile counts the mistake. It is empty for a best move."""


class MatchReview(NamedTuple):
    """All that the value function says of one match."""

    lucks: Sequence[Sequence[float]]
    """For each step of `Replay(record)`, what it added to each seat's score. Only chance adds anything."""
    win_chances: Sequence[Sequence[float]]
    """Each seat's chance to win before each step, and after the last."""
    decisions: Sequence[Decision]
    """A decision for each move, in the order of the moves."""


def review_parts(record: MatchRecord, parts: Collection[ReviewPart]) -> dict[ReviewPart, list[Any]]:
    """Work out some parts of a match's review, from one replay.

    The judge is asked about each part by itself, since a network's rounding depends on its whole batch.
    """
    replay, is_whole = Replay(record), LUCKS in parts or WIN_CHANCES in parts
    judge = replay.game.load_judge()
    steps = [(replay.state.copy(), step) for step in replay if is_whole or step.seat in parts]
    found: dict[ReviewPart, list[Any]] = {}
    for part in parts:
        if part == LUCKS:
            lucks, no_luck = iter(_lucks(replay.game, record, steps)), [0.0] * len(record.bots)
            found[part] = [_floats(next(lucks)) if step.seat == CHANCE else no_luck for _, step in steps]
        elif part == WIN_CHANCES:
            states = [*(state for state, _ in steps), replay.state]
            found[part] = list(map(_floats, judge.all_win_chances(states)))
        else:
            found[part] = _decisions(replay.game, record, [each for each in steps if each[1].seat == part])
    return found


def match_luck(record: MatchRecord) -> tuple[float, ...]:
    """Return what chance added to each seat's score. A forfeit keeps the luck so far."""
    replay = Replay(record)
    lucks = _lucks(replay.game, record, ((replay.state, step) for step in replay))
    return total_luck(lucks, len(record.bots))


def total_luck(lucks: Sequence[Sequence[float]], players: int) -> tuple[float, ...]:
    """Add up the luck of some steps, by seat."""
    return tuple(float(sum(luck[seat] for luck in lucks)) for seat in range(players))


def mistakes(decisions: Iterable[Decision]) -> list[Mistake]:
    """Return the bots' own moves that cost something, the costliest first."""
    costly = (each for each in decisions if each.by_bot and each.cost > _ROUNDING)
    found = (Mistake(each.move_number, each.seat, each.cost, each.played, each.best) for each in costly)
    return sorted(found, key=lambda mistake: -mistake.cost)


def is_bots_move(record: MatchRecord, step: Step) -> bool:
    """Tell whether a bot chose the step, and not chance, the start, or the stand-in of a faulted seat."""
    return (
        step.seat != CHANCE
        and not step.in_start
        and not any(
            fault.seat == step.seat and fault.after_moves < step.move_number for fault in record.faults
        )
    )


def _lucks(game: Engine, record: MatchRecord, steps: Iterable[tuple[State, Step]]) -> list[Sequence[float]]:
    """Return the luck of each step of chance, by seat. The chance of a start is nobody's luck."""
    lucks = game.load_judge().lucks((state, step.choice) for state, step in steps)
    in_start = record.start_steps - record.start_moves
    return [*[[0.0] * len(record.bots)] * in_start, *lucks[in_start:]]


def _decisions(game: Engine, record: MatchRecord, moves: Sequence[tuple[State, Step]]) -> list[Decision]:
    indexes = [state.legal_moves().index(step.choice) for state, step in moves]
    all_values = game.load_judge().choice_values([state for state, _ in moves], indexes)
    decisions = []
    for (state, step), played, values in zip(moves, indexes, map(_floats, all_values), strict=True):
        best = values.index(max(values))
        view = game.view(state, step.seat)
        words = {index: game.describe_legal_move(state, view, index) for index in {played, best}}
        played_move, best_move = view.legal_moves[played], view.legal_moves[best]
        decision = Decision(
            step.move_number,
            step.seat,
            by_bot=is_bots_move(record, step),
            values=[round(value, VALUE_DIGITS) for value in values],
            best_index=best,
            cost=values[best] - values[played],
            played=words[played],
            best=words[best],
            kind=game.kind_of_move(view, played_move),
            flaw=game.name_mistake(view, played_move, best_move) if values[best] > values[played] else "",
        )
        decisions.append(decision)
    return decisions


def _floats(numbers: Iterable[float]) -> list[float]:
    return list(map(float, numbers))
