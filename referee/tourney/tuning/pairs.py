"""Compares two candidates on a deal, in two matches: each takes the seats that the other had."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from tourney._text import gist
from tourney.model import Fixture, Result, share_beaten
from tourney.runner.trials import Trials
from tourney.tuning.folder import Settings
from tourney.tuning.optimiser import Pair, Values


class Order(NamedTuple):
    """Two candidates whose matches are waiting."""

    first: Values
    second: Values
    deals: range
    ids: list[int]


class Outcome(NamedTuple):
    pair: Pair
    faults: list[str]
    """A line for each match in which a candidate faulted."""


class PairPlayer:
    def __init__(self, settings: Settings, trials: Trials) -> None:
        self._settings = settings
        self._trials = trials
        self._seats = settings.table.games[0].players
        self._ids = count(1)
        self.restarts = not trials.accepts_params(0)
        """Whether each candidate costs a new process."""

    def add(self, first: Values, second: Values, deals: range) -> Order:
        params = self._json(first), self._json(second)
        fixtures = [fixture for deal in deals for fixture in self._fixtures(deal, params)]
        self._trials.add(fixtures)
        return Order(first, second, deals, [fixture.id for fixture in fixtures])

    def outcome(self, order: Order) -> Outcome:
        """Play until the order's matches have ended."""
        results = self._trials.results(order.ids)
        leads, luck, faults = [], [], []
        for deal, one, other in zip(order.deals, results[::2], results[1::2], strict=True):
            sides = self._sides(deal)
            leads.append(self._lead(sides, _shares(one), _shares(other)))
            luck.append(self._lead(sides, *(each.luck or [0.0] * self._seats for each in (one, other))))
            for result in (one, other):
                own = [fault for fault in result.faults if fault.seat in sides]
                faults += [f"{fault.kind}: {gist(fault.detail)}" for fault in own[:1]]
        return Outcome(Pair(order.first, order.second, leads, luck), faults)

    def _sides(self, deal: int) -> dict[int, int]:
        """The tuned bot's seats, each with the candidate that has it in the deal's first match."""
        if self._settings.self_play:
            return {seat: seat % 2 for seat in range(self._seats)}
        return {deal % self._seats: 0}

    def _fixtures(self, deal: int, candidates: tuple[str, str]) -> Iterator[Fixture]:
        table, sides = self._settings.table, self._sides(deal)
        bots = list(range(self._seats))
        if not self._settings.self_play:
            opponents = (len(table.bots) - 1) // (self._seats - 1)
            offset = deal // self._seats % opponents * (self._seats - 1)
            bots = [offset + bot for bot in bots[1:]]
            bots.insert(deal % self._seats, 0)
        for swap in (0, 1):
            params = tuple(
                candidates[sides[seat] ^ swap] if seat in sides else json.dumps(dict(table.bots[bot].params))
                for seat, bot in enumerate(bots)
            )
            yield Fixture(next(self._ids), 0, deal, tuple(bots), params)
            if self._settings.self_play and self.restarts:
                bots = bots[1:] + bots[:1]  # So that a process keeps its candidate.

    def _lead(self, sides: dict[int, int], one: Sequence[float], other: Sequence[float]) -> float:
        """How much more the first candidate scored than the second would have, against the same bots."""
        lead = sum((one[seat] - other[seat]) * (-1) ** side for seat, side in sides.items()) / len(sides)
        if self._settings.self_play:
            # One candidate's gain is also the other's loss, wherever the two meet.
            lead /= 4 * (self._seats**2 // 4) / (self._seats * (self._seats - 1))
        return round(lead, 4) + 0.0

    def _json(self, values: Values) -> str:
        tuned = dict(zip(self._settings.ranges, values, strict=True))
        return json.dumps({**self._settings.table.bots[0].params, **tuned})


def _shares(result: Result) -> list[float]:
    return [share_beaten(result.ranks, seat) for seat in range(len(result.ranks))]
