"""Compares two bots, rotation by rotation, for a duel, a league's trial or the end of a tuning."""

from itertools import islice
from typing import Self

import numpy as np

from tourney.model import DEFAULT_ERROR, DEFAULT_MARGIN, PointRange, Verdict
from tourney.ratings.disagreement import LeadsSoFar
from tourney.ratings.faults import finished
from tourney.ratings.lead_in_points import LeadInPoints
from tourney.ratings.model import Booleans, Floats, Integers, Results
from tourney.ratings.repeats import RepeatFinder, has_run_out
from tourney.ratings.rotations import played_alike, whole_rotations
from tourney.ratings.sequential import SequentialTest

_MATCHES_TO_GIVE_UP = 12
# Different bots can play a few deals of a small game alike by chance.
_ROTATIONS_TO_SEEM_ALIKE = 8


class Comparison:
    """Reads the matches that seated both bots, until it knows which is stronger.

    The verdict is the same however the matches are cut into calls, if no call splits a rotation. Give it
    only fresh deals: `second` may have been chosen by earlier ones, and `first` fitted to them.
    """

    def __init__(
        self,
        first: int,
        second: int,
        margin: float = DEFAULT_MARGIN,
        error: float = DEFAULT_ERROR,
        *,
        points: PointRange | None = None,
        bets_on_a_rout: bool = True,
    ) -> None:
        """Start a comparison of two bots.

        With a range of `points`, the verdict goes by them, and luck is left in.
        """
        self._pair = first, second
        self._test = SequentialTest(margin, error, bets_on_a_rout=bets_on_a_rout)
        self._by_points = LeadInPoints(points, self._test) if points else None
        self._leads = LeadsSoFar()
        self._used_deals: set[int] = set()
        self._matches = 0
        self._raw_total = 0.0
        self._luck_taken_out = False
        self._all_alike = True
        self._neither_plays = False
        self._finder = RepeatFinder()
        self._repeats = 0
        self._only_repeats = False
        self._faults = np.zeros(2, dtype=np.int64)
        self._finished = np.zeros(2, dtype=np.int64)

    @property
    def has_ended(self) -> bool:
        return self._test.finding != "undecided" or self._neither_plays or self._only_repeats

    @property
    def seem_identical(self) -> bool:
        has_seen_enough = self._only_repeats or self._test.deals >= _ROTATIONS_TO_SEEM_ALIKE
        return self._all_alike and has_seen_enough and not self._faults.any()

    @property
    def progress(self) -> float:
        """How near the evidence is to any verdict, from 0 to 1. It can fall back."""
        evidence = self._test.evidence
        return max(evidence.for_first, evidence.for_second, evidence.for_even)

    @property
    def verdict(self) -> Verdict:
        test = self._test
        score = test.evidence.score.as_score()
        verdict = Verdict(
            verdict=test.finding,
            matches=self._matches,
            score=score.value,
            score_low=score.low,
            score_high=score.high,
            raw_score=self._raw_total / test.deals if test.deals else 0.5,
            luck_taken_out=self._luck_taken_out,
            margin=test.margin,
            error=test.error,
            faults=self._faults.tolist(),
            neither_plays=self._neither_plays,
            identical=self.seem_identical,
            repeats=self._repeats,
            only_repeats=self._only_repeats,
            points_favour=self._leads.points_favour(test.finding),
        )
        return self._by_points.fill(verdict) if self._by_points else verdict

    def add(self, results: Results) -> Self:
        """Read further matches, and take out whatever luck they hold. Those after the end are ignored."""
        if self.has_ended:
            return self
        first, second = self._pair
        seats_both = ((results.bots == first) | (results.bots == second)).sum(axis=1) == 2
        shared = _only(results, seats_both.nonzero()[0])
        fresh = _only(shared, whole_rotations(shared, self._used_deals))
        if gives_up_after := self._where_neither_plays(fresh):
            fresh = fresh[:gives_up_after]
        counts, runs_out = self._which_rotations_count(fresh)
        fresh = _only(fresh, counts.repeat(fresh.players).nonzero()[0])

        read = self._put_to_the_test(fresh)
        is_undecided = self._test.finding == "undecided"
        passed = len(counts) if is_undecided else int(np.flatnonzero(counts)[read - 1]) + 1
        self._repeats += (passed - read) * fresh.players
        self._only_repeats = runs_out and is_undecided
        self._neither_plays = gives_up_after is not None and is_undecided and not runs_out
        return self

    def _put_to_the_test(self, rotations: Results) -> int:
        """Give rotations to the sequential test, and return how many it read before its verdict."""
        raw, before = 0.5 + self._half_lead(rotations, rotations.scores), self._test.deals
        if self._by_points and rotations.points is not None:
            own, other = (rotations.points[rotations.bots == bot] for bot in self._pair)
            self._by_points.add(own.reshape(-1, rotations.players), other.reshape(-1, rotations.players), raw)
        else:
            luck = 0 if rotations.luck is None else self._half_lead(rotations, np.nan_to_num(rotations.luck))
            self._test.add(raw - luck)
        read = self._test.deals - before
        self._raw_total += float(raw[:read].sum())
        self._count(_only(rotations, np.arange(read * rotations.players)))
        if not self._by_points and (points := rotations.points) is not None:
            if rotations.faulted is not None:
                points = points * ~rotations.faulted.any(
                    axis=1, keepdims=True
                )  # They are as the fault left them.
            self._leads.add(self._half_lead(rotations, points)[:read], raw[:read] - 0.5)
        return read

    def _which_rotations_count(self, results: Results) -> tuple[Booleans, bool]:
        """Return which rotations are no repeats. If the matches run out, stop there and also return True."""
        players = results.players
        if results.courses is None:
            return np.ones(len(results) // players, np.bool_), False
        sightings, counts = self._finder.read(results), list[bool]()
        matches, repeats = self._matches + self._repeats, self._repeats
        while rotation := list(islice(sightings, players)):
            counts.append(not all(map(self._finder.is_repeat, rotation)))
            matches, repeats = matches + players, repeats + players * (not counts[-1])
            if has_run_out(matches, repeats):
                return np.array(counts), True
        return np.array(counts, np.bool_), False

    def _half_lead(self, results: Results, values: Floats) -> Floats:
        """Return, by rotation, half of what the first bot got more than the second."""
        first, second = (values[results.bots == bot] for bot in self._pair)
        return np.asarray((first - second).reshape(-1, results.players).sum(axis=1) / results.players / 2)

    def _where_neither_plays(self, results: Results) -> int | None:
        """Return after how many of these matches both bots have faulted and neither has finished one.

        From there on, the scores would tell only which of two broken bots breaks later.
        """
        if results.faulted is None or self._finished.any():
            return None
        seats = [results.bots == bot for bot in self._pair]
        faults = self._faults + np.column_stack([results.faulted[own] for own in seats]).cumsum(axis=0)
        finishes = np.column_stack([finished(results.faulted)[own] for own in seats]).cumsum(axis=0)
        read = np.arange(1, len(results) + 1)
        is_time = (read % results.players == 0) & (
            self._matches + self._repeats + read >= _MATCHES_TO_GIVE_UP
        )
        hopeless = read[is_time & faults.all(axis=1) & ~finishes.any(axis=1)]
        return int(hopeless[0]) if hopeless.size else None

    def _count(self, results: Results) -> None:
        self._matches += len(results)
        has_luck = results.luck is not None and bool(np.isfinite(results.luck).any())
        self._luck_taken_out |= has_luck and not self._by_points
        self._all_alike = self._all_alike and bool(played_alike(results).all())
        if results.faulted is None:
            self._finished += len(results)
            return
        seats = [results.bots == bot for bot in self._pair]
        self._faults += [results.faulted[own].sum() for own in seats]
        self._finished += [finished(results.faulted)[own].sum() for own in seats]


def _only(results: Results, rows: Integers) -> Results:
    """Return these rows of the results. All rows, which a duel asks for after every deal, are not copied."""
    return results if len(rows) == len(results) else results[rows]
