"""A run of two bots that stops as soon as a sequential test knows which is stronger."""

import math
from dataclasses import replace
from typing import Self

from tourney.game._review import match_luck
from tourney.model import Result, share_beaten
from tourney.ratings import SequentialTest
from tourney.runner.ledger import StopRule
from tourney.runner.luck import align_judges
from tourney.runner.luck_policy import is_mostly_luck, is_worthwhile
from tourney.store import RunReader, RunWriter
from tourney.store.facts import DuelSettings, Requirement

_REQUIREMENTS = {"stronger": {"first"}, "not-weaker": {"first", "even"}}
_MATCHES_TO_GIVE_UP = 12
_SAMPLED_DEALS = 12
_DEALS_OF_A_LONG_DUEL = 64  # A shorter one would not repay measuring the sample.


class Duel:
    """The config's first two bots are the duellists; any others fill the table.

    All that it knows comes from the stored results, read in id order. So it decides the same with any
    workers, and after any interruption.
    """

    def __init__(self, settings: DuelSettings) -> None:
        self.settings = settings
        self.test = SequentialTest(settings.margin, settings.error)
        self.takes_luck_out = settings.luck
        self.matches = 0
        self.raw_total = 0.0
        self._deal: list[float] = []
        self._sample: list[Result] = []
        self._all_level = True
        self._faulted: set[int] = set()
        self._every_match_faulted = True

    @classmethod
    def of(cls, run: RunReader) -> Self | None:
        """A stored run's duel, before its first match."""
        settings = run.facts.duel
        return cls(settings) if settings else None

    def follow(self, writer: RunWriter) -> StopRule:
        if self.takes_luck_out is not False and writer.facts.judges:
            align_judges(writer)  # It reads stored luck beside luck that it measures itself.

        def until(result: Result) -> bool:
            self._count(writer, result)
            if self.takes_luck_out and not writer.config.luck:
                align_judges(writer)
                writer.update(config=replace(writer.config, luck=True))
            return self.test.verdict != "undecided" or self.neither_plays

        return until

    @property
    def neither_plays(self) -> bool:
        """Then the scores would tell only which of two broken bots breaks later."""
        return self.matches >= _MATCHES_TO_GIVE_UP and self._every_match_faulted and self._faulted >= {0, 1}

    @property
    def meets_requirement(self) -> bool:
        return meets(self.settings.require, self.test.verdict)

    def _count(self, run: RunReader, result: Result) -> None:
        raw = _score(result)
        self.matches += 1
        self._faulted.update(result.bots[fault.seat] for fault in result.faults)
        self._every_match_faulted &= bool(result.faults)
        self.raw_total += raw
        self._deal.append(raw - _luck(run, result) if self.takes_luck_out else raw)
        if self.test.deals < _SAMPLED_DEALS:
            self._sample.append(result)
        if len(self._deal) == len(result.bots):
            score = sum(self._deal) / len(self._deal)
            self._deal.clear()
            self._all_level &= math.isclose(score, 0.5)
            # Luck averages zero, so raw deals followed by adjusted ones bias nothing.
            if self.test.add(score) == "undecided" and self.takes_luck_out is None:
                self._decide_on_luck(run)

    def _decide_on_luck(self, run: RunReader) -> None:
        if self.test.deals == _SAMPLED_DEALS and is_worthwhile(self._sample):
            self.takes_luck_out = True
        elif self.test.deals == _DEALS_OF_A_LONG_DUEL:
            # While every deal ends level, shared deals leave no noise to take out.
            self.takes_luck_out = not self._all_level and is_mostly_luck(
                [_score(result) for result in self._sample],
                [_score(result) - _luck(run, result) for result in self._sample],
            )


def meets(require: Requirement | None, verdict: str) -> bool:
    return not require or verdict in _REQUIREMENTS[require]


def _score(result: Result) -> float:
    """The first duellist's: ½, plus half of its lead over the second."""
    first, second = (share_beaten(result.ranks, result.bots.index(bot)) for bot in (0, 1))
    return (1 + first - second) / 2


def _luck(run: RunReader, result: Result) -> float:
    """What luck added to that score."""
    luck = result.luck or match_luck(run.record(result.id))
    return (luck[result.bots.index(0)] - luck[result.bots.index(1)]) / 2
