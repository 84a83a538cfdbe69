"""Keeps a knockout's bracket: who meets whom, and who goes on. A bot's place in the config is its seed."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tourney.config.model import Config
from tourney.model import Result, seat_score
from tourney.schedule.pairings import Table, laps_in

_SEATS = 2
_DIGITS = 6  # Sums of points that differ only further on are level.


@dataclass
class Tie:
    """One pairing of a knockout: two places of the bracket, and the matches between their bots."""

    bots: tuple[int | None, int | None]
    """The two bots, in the bracket's order. None is an empty place, which gives the other bot a bye."""
    planned: int = 0
    """How many matches the tie has been given so far."""
    results: list[Result] = field(default_factory=list)
    """The tie's matches that counted when it was decided, or that count now."""
    is_decided: bool = False
    winner: int | None = None
    """The bot that goes on. It is None while the tie is undecided, and if neither bot can go on."""

    @property
    def present(self) -> Table:
        """The bots that are there, the higher seed first."""
        return tuple(sorted(bot for bot in self.bots if bot is not None))


class Stage(NamedTuple):
    """Tables that play next, with so many matches each."""

    tables: Sequence[Table]
    matches: int


class Bracket:
    """The rounds of a knockout, as far as they are paired."""

    def __init__(self, config: Config, bots: Sequence[int]) -> None:
        self._entry = config.games[0]
        self.length = _SEATS * laps_in(config.matches, _SEATS)
        """The number of matches in a tie, unless it is level after them."""
        seeds = _bracket_order(len(bots))
        self.rounds = [_paired([bots[seed] if seed < len(bots) else None for seed in seeds])]
        self.depth = len(seeds).bit_length() - 1
        """How many rounds the knockout has in all."""

    @property
    def most_unplanned(self) -> int:
        """How many more matches it would be given if every tie stayed level."""
        return self._unplanned(2 * self.length)

    @property
    def likely_unplanned(self) -> int:
        """How many more matches it would be given if no tie were level from now on."""
        return self._unplanned(self.length)

    def next_stage(self, counted: Iterable[Result], banned: Collection[int]) -> Stage | None:
        """Decide what can be decided, and return what must be played next. None means the end.

        `counted` holds the matches that count, once all of the earlier stages are played.
        """
        self.note(counted)
        while not self.rounds[-1][0].is_decided:
            ties = self.rounds[-1]
            playable = [tie for tie in ties if len(set(tie.present).difference(banned)) == _SEATS]
            if unplayed := [tie for tie in playable if not tie.planned]:
                return _stage(unplayed, self.length)
            if level := [tie for tie in playable if tie.planned < 2 * self.length and self.is_level(tie)]:
                return _stage(level, _SEATS)
            for tie in ties:
                tie.is_decided, tie.winner = True, self._winner(tie, banned)
            if len(ties) > 1:
                self.rounds.append(_paired([tie.winner for tie in ties]))
        return None

    def note(self, counted: Iterable[Result]) -> None:
        """Give the ties of the last round their matches."""
        ties = {tie.present: tie for tie in self.rounds[-1]}
        for tie in ties.values():
            tie.results = []
        for result in counted:
            if (table := tuple(sorted(result.bots))) in ties:
                ties[table].results.append(result)

    def score(self, tie: Tie, bot: int) -> float:
        """Return a bot's wins in a tie, a draw counting half, or its points if the game goes by them."""
        points = self._entry.points
        shares = [seat_score(result, result.bots.index(bot), points) for result in tie.results]
        return round(math.fsum(map(points.points, shares) if points else shares), _DIGITS)

    def is_level(self, tie: Tie) -> bool:
        return len({self.score(tie, bot) for bot in tie.present}) == 1

    def rounds_survived(self) -> dict[int, int]:
        """Return for each bot how many rounds it has come through, by a win or a bye."""
        survived = {bot: 0 for tie in self.rounds[0] for bot in tie.present}
        for number, ties in enumerate(self.rounds, 1):
            survived |= {tie.winner: number for tie in ties if tie.winner is not None}
        return survived

    def _unplanned(self, length: int) -> int:
        ties = [tie for tie in self.rounds[-1] if not tie.is_decided]
        to_leave = max(0, sum(len(tie.present) for tie in ties) - 1)
        return length * to_leave - sum(min(tie.planned, length) for tie in ties)

    def _winner(self, tie: Tie, banned: Collection[int]) -> int | None:
        left = [bot for bot in tie.present if bot not in banned]
        if len(left) < _SEATS or self.is_level(tie):
            return min(left, default=None)
        return max(left, key=lambda bot: self.score(tie, bot))


def _bracket_order(bots: int) -> list[int]:
    """Return the seeds, from 0, in an order in which the best meet last. Those beyond `bots` are byes."""
    order = [0, 1]
    while len(order) < bots:
        order = [seed for upper in order for seed in (upper, 2 * len(order) - 1 - upper)]
    return order


def _paired(places: Sequence[int | None]) -> list[Tie]:
    return [Tie(pair) for pair in zip(places[::2], places[1::2], strict=True)]


def _stage(ties: Sequence[Tie], matches: int) -> Stage:
    for tie in ties:
        tie.planned += matches
    return Stage([tie.present for tie in ties], matches)
