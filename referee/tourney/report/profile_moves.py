"""Tallies one bot's moves for its profile: their times, their metrics and their costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, mean, median, stdev
from typing import NamedTuple

import numpy as np

from tourney.engine import registry
from tourney.engine.base import Engine
from tourney.engine.replay import Replay
from tourney.engine.review import Decision, is_bots_move
from tourney.ratings.normal import Z_95, t_from_z
from tourney.reviews.cache import decisions
from tourney.v1.record_pb2 import MatchRecord

STAGES = ("early", "middle", "late")
"""The thirds of a match's moves."""

# A smaller cost is noise in the value function, and is counted without being called a mistake.
_LEAST_MISTAKE = 0.0005
_EXAMPLES = 3
_MOST_GROUPS = 12
_MOST_METRICS = 100
_OTHERS = "all others"


@dataclass(frozen=True)
class Times:
    """Statistics of the time that a bot took for its moves."""

    moves: int
    mean_ms: float
    median_ms: float
    by_stage: dict[str, float | None]
    """The mean time of a move in each stage of a match."""
    slow_moves: int
    """How many moves took longer than the limit for a move."""
    longest_ms: float
    longest_match: int
    longest_move_number: int


@dataclass(frozen=True)
class Metric:
    """Statistics of one metric that a bot attached to its moves."""

    name: str
    moves: int
    mean: float
    lowest: float
    highest: float
    by_stage: dict[str, float | None]
    when_won: float | None
    when_lost: float | None
    """The mean in lost matches, as `when_won` is in won ones.

    A match is lost if another seat ranked higher.
    """


@dataclass(frozen=True)
class Example:
    """One costly move that a profile points to, with the better move."""

    match: int
    move_number: int
    stage: str
    cost: float
    played: str
    better: str


@dataclass(frozen=True)
class Cost:
    """The chance to win that the moves of one group gave away, in the mean match."""

    name: str
    moves_per_match: float
    cost: float
    cost_low: float | None
    cost_high: float | None
    """The upper end of the cost's 95% interval, if there are several matches."""
    by_stage: dict[str, float]
    examples: list[Example]
    """The costliest moves of each stage, the worst first, no two of a stage from one match."""


@dataclass(frozen=True)
class Costs:
    """The chance to win that a bot's moves gave away: in all, by kind of move, and by kind of mistake."""

    total: Cost
    kinds: list[Cost]
    """All moves with a choice, by their kind."""
    mistakes: list[Cost]
    """The moves that had a better one, by what was wrong. Both lists have the costliest first."""


class _Reading(NamedTuple):
    """A time or a metric of one move."""

    value: float
    stage: str
    match: int
    move_number: int
    won: bool


class SeatMoves(NamedTuple):
    """The moves that a seat's bot made in one match. A stand-in's are left out."""

    record: MatchRecord
    seat: int
    by_number: Mapping[int, Decision | None]
    """The moves by their numbers. The decisions are None in a game without a value function."""


def moves_of(record: MatchRecord, seat: int) -> SeatMoves:
    if registry.of(record).has_judge:
        judged = decisions(record, [seat])
        return SeatMoves(record, seat, {each.move_number: each for each in judged if each.by_bot})
    own = (step.move_number for step in Replay(record) if step.seat == seat and is_bots_move(record, step))
    return SeatMoves(record, seat, dict.fromkeys(own))


class MoveTally:
    """Collects the times, metrics and costs of one bot's moves over many matches."""

    def __init__(self, game: Engine, move_limit: float) -> None:
        self._game = game
        self._move_limit = move_limit
        self._matches: list[int] = []
        self._times: list[_Reading] = []
        self._metrics: dict[str, list[_Reading]] = {}
        self._kinds: dict[str, list[Example]] = defaultdict(list)
        self._mistakes: dict[str, list[Example]] = defaultdict(list)

    def add(self, moves: SeatMoves) -> None:
        record = moves.record
        self._matches.append(record.id)
        won, times = record.ranks[moves.seat] == 1, record.thinking_us
        metrics = {each.move_number: each.values for each in record.metrics}
        for number, decision in moves.by_number.items():
            stage = STAGES[len(STAGES) * (number - 1) // len(times)]
            self._times.append(_Reading(times[number - 1] / 1000, stage, record.id, number, won))
            self._add_metrics(metrics.get(number, {}), self._times[-1])
            if decision and len(decision.values) > 1:
                self._add_cost(decision, record.id, stage)

    def times(self) -> Times | None:
        if not self._times:
            return None
        values, longest = [each.value for each in self._times], max(self._times)
        return Times(
            moves=len(values),
            mean_ms=fmean(values),
            median_ms=median(values),
            by_stage=_means_by_stage(self._times),
            slow_moves=sum(value > self._move_limit * 1000 for value in values),
            longest_ms=longest.value,
            longest_match=longest.match,
            longest_move_number=longest.move_number,
        )

    def metrics(self) -> list[Metric]:
        return [
            Metric(
                name=name,
                moves=len(readings),
                mean=_mean(readings) or 0.0,
                lowest=min(readings).value,
                highest=max(readings).value,
                by_stage=_means_by_stage(readings),
                when_won=_mean([each for each in readings if each.won]),
                when_lost=_mean([each for each in readings if not each.won]),
            )
            for name, readings in sorted(self._metrics.items())
        ]

    def costs(self) -> Costs | None:
        if not self._game.has_judge or not self._matches:
            return None
        total = self._cost("all moves", [move for moves in self._kinds.values() for move in moves])
        return Costs(total, self._ranked(self._kinds), self._ranked(self._mistakes))

    def _add_metrics(self, values: Mapping[str, float], move: _Reading) -> None:
        for name in sorted(values):
            if name in self._metrics or len(self._metrics) < _MOST_METRICS:
                self._metrics.setdefault(name, []).append(move._replace(value=values[name]))

    def _add_cost(self, decision: Decision, match: int, stage: str) -> None:
        example = Example(match, decision.move_number, stage, decision.cost, decision.played, decision.best)
        self._kinds[decision.kind].append(example)
        if decision.cost >= _LEAST_MISTAKE:
            self._mistakes[decision.flaw].append(example)

    def _ranked(self, groups: Mapping[str, list[Example]]) -> list[Cost]:
        """Sum up the costliest groups one by one, and the others together."""
        names = sorted(groups, key=lambda name: (-sum(move.cost for move in groups[name]), name))
        costs = [self._cost(name, groups[name]) for name in names[:_MOST_GROUPS]]
        others = [move for name in names[_MOST_GROUPS:] for move in groups[name]]
        return costs + ([self._cost(_OTHERS, others)] if others else [])

    def _cost(self, name: str, moves: Sequence[Example]) -> Cost:
        count = len(self._matches)
        by_match, by_stage = dict.fromkeys(self._matches, 0.0), dict.fromkeys(STAGES, 0.0)
        for move in moves:
            by_match[move.match] += move.cost
            by_stage[move.stage] += move.cost / count
        cost = fmean(by_match.values())
        low = high = None
        if count > 1:
            margin = float(t_from_z(Z_95, np.array(count - 1.0))) * stdev(by_match.values()) / sqrt(count)
            low, high = max(cost - margin, 0.0), cost + margin
        return Cost(name, len(moves) / count, cost, low, high, by_stage, _examples(moves))


def _examples(moves: Sequence[Example]) -> list[Example]:
    examples: dict[tuple[str, int], Example] = {}
    found: Counter[str] = Counter()
    for move in sorted(moves, key=lambda move: -move.cost):
        is_new = (move.stage, move.match) not in examples
        if is_new and found[move.stage] < _EXAMPLES and move.cost >= _LEAST_MISTAKE:
            examples[move.stage, move.match] = move
            found[move.stage] += 1
    return list(examples.values())


def _means_by_stage(readings: Sequence[_Reading]) -> dict[str, float | None]:
    return {stage: _mean([each for each in readings if each.stage == stage]) for stage in STAGES}


def _mean(readings: Sequence[_Reading]) -> float | None:
    """Return the exact mean of the readings, or None. A plain sum of large metrics could overflow."""
    return mean(each.value for each in readings) if readings else None
