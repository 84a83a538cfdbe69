"""A run of two bots that stops as soon as a sequential test knows which is stronger."""

from dataclasses import replace
from typing import Any, Self

from tourney.games.review import match_luck
from tourney.match.results import Result, share_beaten
from tourney.ratings import SequentialTest
from tourney.runs.ledger import StopRule
from tourney.runs.luck import align_judges
from tourney.runs.luck_policy import is_worthwhile
from tourney.store import RunReader, RunWriter

_DEALS_BEFORE_DECIDING_ON_LUCK = 12


class Duel:
    """The config's first two bots are the duellists; any others fill the table.

    All that it knows comes from the stored results, read in id order. So it decides the same with any
    workers, and after any interruption.
    """

    def __init__(self, margin: float, error: float, luck: bool | None) -> None:
        self.test = SequentialTest(margin, error)
        self.fact = {"margin": margin, "error": error, "luck": luck}
        """What the run stores, under "duel"."""
        self.takes_luck_out = luck
        self.matches = 0
        self.raw_total = 0.0
        self._deal: list[float] = []
        self._first_results: list[Result] = []

    @classmethod
    def of(cls, run: RunReader) -> Self | None:
        """A stored run's duel, before its first match."""
        fact: dict[str, Any] | None = run.fact("duel")
        return cls(fact["margin"], fact["error"], fact["luck"]) if fact else None

    def follow(self, writer: RunWriter) -> StopRule:
        def until(result: Result) -> bool:
            self._count(writer, result)
            if self.takes_luck_out and not writer.config.luck:
                align_judges(writer)
                writer.update(config=replace(writer.config, luck=True))
            return self.test.verdict != "undecided"

        return until

    def _count(self, run: RunReader, result: Result) -> None:
        seats = result.bots.index(0), result.bots.index(1)
        lead = share_beaten(result.ranks, seats[0]) - share_beaten(result.ranks, seats[1])
        self.matches += 1
        self.raw_total += (1 + lead) / 2
        if self.takes_luck_out:
            luck = result.luck or match_luck(run.record(result.id))
            lead -= luck[seats[0]] - luck[seats[1]]
        elif self.takes_luck_out is None:
            self._first_results.append(result)
        self._deal.append((1 + lead) / 2)
        if len(self._deal) == len(result.bots):
            self.test.add(sum(self._deal) / len(self._deal))
            self._deal.clear()
            # Luck averages zero, so raw deals followed by adjusted ones bias nothing.
            if self.takes_luck_out is None and self.test.deals == _DEALS_BEFORE_DECIDING_ON_LUCK:
                self.takes_luck_out = is_worthwhile(self._first_results)
