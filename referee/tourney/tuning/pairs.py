"""Compares two candidates on a deal, in two matches: each takes the seats that the other had."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from tourney._text import gist
from tourney.model import Fixture, Result, seat_score
from tourney.runner.unstored import UnstoredMatches
from tourney.tuning.folder import TuningSettings
from tourney.tuning.optimiser import Pair, Values


class QueuedPair(NamedTuple):
    """Two candidates whose matches are waiting."""

    first: Values
    second: Values
    deals: range
    ids: list[int]


class PlayedPair(NamedTuple):
    """Two candidates whose matches have ended."""

    pair: Pair
    faults: list[str]
    """A line for each match in which a candidate faulted."""
    records: list[bytes]
    """The packed record of each match, if records are kept."""


class PairPlayer:
    """Queues the matches of pairs of candidates, and scores them."""

    def __init__(self, settings: TuningSettings, unstored: UnstoredMatches) -> None:
        self._settings = settings
        self._unstored = unstored
        self._seats = settings.table.games[0].players
        self._points = settings.table.games[0].points
        self._ids = count(1)
        self.restarts = not unstored.accepts_params(0)
        """Whether each candidate costs a new process."""

    def add(self, first: Values, second: Values, deals: range) -> QueuedPair:
        params = self._json(first), self._json(second)
        fixtures = [fixture for deal in deals for fixture in self._fixtures(deal, params)]
        self._unstored.add(fixtures)
        return QueuedPair(first, second, deals, [fixture.id for fixture in fixtures])

    def finish(self, queued: QueuedPair) -> PlayedPair:
        """Play until the pair's matches have ended, and score them."""
        played = self._unstored.take(queued.ids)
        results = [each.result for each in played]
        leads, luck, faults = [], [], []
        for deal, one, other in zip(queued.deals, results[::2], results[1::2], strict=True):
            sides = self._sides(deal)
            leads.append(self._lead(sides, self._scores(one), self._scores(other)))
            luck.append(self._lead(sides, *(each.luck or [0.0] * self._seats for each in (one, other))))
            for result in (one, other):
                own = [fault for fault in result.faults if fault.seat in sides]
                faults += [f"{fault.kind}: {gist(fault.detail)}" for fault in own[:1]]
        return PlayedPair(
            Pair(queued.first, queued.second, leads, luck), faults, [each.record for each in played]
        )

    def _sides(self, deal: int) -> dict[int, int]:
        """Return the tuned bot's seats, each with the candidate that has it in the deal's first match."""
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
        """Return how much more the first candidate scored than the second, against the same bots."""
        lead = sum((one[seat] - other[seat]) * (-1) ** side for seat, side in sides.items()) / len(sides)
        if self._settings.self_play:
            # One candidate's gain is also the other's loss, wherever the two meet.
            lead /= 4 * (self._seats**2 // 4) / (self._seats * (self._seats - 1))
        return round(lead, 12 if self._points else 4) + 0.0

    def _scores(self, result: Result) -> list[float]:
        return [seat_score(result, seat, self._points) for seat in range(self._seats)]

    def _json(self, values: Values) -> str:
        tuned = dict(zip(self._settings.ranges, values, strict=True))
        return json.dumps({**self._settings.table.bots[0].params, **tuned})
