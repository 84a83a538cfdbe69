"""Walks through a stored run's rounds, each paired by the results and the rulings that came before it.

A later ruling changes no earlier pairing, so a resumed run finds its rounds as they were played. The matches
that a ruling adds take the ids after it, and the planned matches that follow move up.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Protocol, Self

from tourney._errors import InputError
from tourney.config.model import Config
from tourney.model import Result
from tourney.schedule.knockout import Bracket
from tourney.schedule.pairings import FixedTables
from tourney.schedule.plans import Plan, plan
from tourney.schedule.rounds import Round
from tourney.store.catalogue import Catalogue
from tourney.store.rulings import added_fixtures, void_ids


class StoredRun(Protocol):
    """What a timeline asks of a run's reader."""

    config: Config
    catalogue: Catalogue

    def results(self) -> Iterator[Result]:
        """Yield the stored results in id order."""


class Timeline:
    """One pass through a run's rounds."""

    def __init__(self, run: StoredRun) -> None:
        self._config, self._catalogue, self._results = run.config, run.catalogue, run.results
        self._plan = plan(run.config)
        self._adding = [ruling for ruling in run.catalogue.rulings if ruling.added]
        self._paired = 0
        """How many matches the rounds so far have."""
        self._most_unpaired = self._plan.total
        self.added = added_fixtures(run.catalogue.rulings)
        self.bracket = self._plan.bracket()
        """A knockout's bracket, as far as `rounds` has come."""

    @property
    def total(self) -> int:
        """The most matches that the run can have. It is exact once `rounds` has ended."""
        return self._paired + self._most_unpaired + len(self.added)

    @property
    def likely_total(self) -> int:
        """The matches that the run has if no more ties of a knockout are level."""
        if not self.bracket:
            return self.total
        return self._paired + self.bracket.likely_unplanned + len(self.added)

    def rounds(self) -> Iterator[Round]:
        """Yield each round. The one before, and all added matches before it, must have been played."""
        return self._stages(self.bracket) if self.bracket else self._equal_rounds()

    def follow(self) -> Self:
        """Go through the rounds as far as they are played."""
        stored = takewhile(lambda pair: pair[0] == pair[1].id, enumerate(self._results(), 1))
        played = sum(1 for _ in stored) if self._plan.rounds > 1 or self.bracket else 0
        for round_ in self.rounds():
            if played < (stop := round_.ids(range(round_.steps)).stop) - 1:
                if self.bracket:
                    self.bracket.note(self._past(stop)[0])
                break
        return self

    def _equal_rounds(self) -> Iterator[Round]:
        rounds = self._plan.rounds
        for number in range(rounds):
            counted, banned = self._past(self._id_of(self._paired + 1))
            round_ = self._plan_without(banned).round(number, counted, self._paired + 1)
            yield self._taken(round_, (rounds - number - 1) * self._plan.total // rounds)

    def _plan_without(self, banned: Collection[int]) -> Plan:
        """Return the plan of a Swiss that pairs no banned bot. Where such a bot keeps a seat, it forfeits."""
        config = self._config
        if not banned or config.schedule.kind != "swiss":
            return self._plan
        bots = tuple(replace(bot, games=()) if i in banned else bot for i, bot in enumerate(config.bots))
        try:
            return plan(replace(config, bots=bots))
        except InputError:  # Too few are left for a table.
            return self._plan

    def _stages(self, bracket: Bracket) -> Iterator[Round]:
        next_deal = 0
        while stage := bracket.next_stage(*self._past(self._id_of(self._paired + 1))):
            pairing = FixedTables(stage.tables, next_deal)
            round_ = Round(self._config, [pairing], stage.matches, self._paired + 1)
            next_deal += stage.matches // pairing.pace
            yield self._taken(round_, bracket.most_unplanned)
        self._most_unpaired = 0

    def _taken(self, round_: Round, most_unpaired: int) -> Round:
        self._paired += len(round_.ids(range(round_.steps)))
        self._most_unpaired = most_unpaired
        return round_.renumbered(self._id_of) if self.added else round_

    def _past(self, next_id: int) -> tuple[Iterator[Result], set[int]]:
        """Return the results that counted, and the bots that were banned, just before a match."""
        rulings = [ruling for ruling in self._catalogue.rulings if ruling.after < next_id]
        void, banned = void_ids(rulings), self._catalogue.banned(rulings)
        earlier = takewhile(lambda result: result.id < next_id, self._results())
        return (each for each in earlier if each.id not in void and banned.isdisjoint(each.bots)), banned

    def _id_of(self, planned_id: int) -> int:
        id_ = planned_id
        for ruling in self._adding:
            id_ += len(ruling.added) if id_ > ruling.after else 0
        return id_
