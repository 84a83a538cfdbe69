"""Chooses the tables of a Swiss round: bots of like standing meet, if they have not met before."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import permutations, product

from tourney.model import RatedBy, Result, share_beaten
from tourney.schedule.pairings import Table

# Changing either of these changes the fixtures of a seed.
_PASSES = 10
_MAX_SWAP_DISTANCE = 50
"""How many tables away a bot may be moved to spare it a rematch."""


class EarlierRounds:
    """What the earlier rounds of one game entry say about its bots."""

    def __init__(self, rate: RatedBy = "wins") -> None:
        self._rate = rate
        self._totals: defaultdict[int, Fraction | int] = defaultdict(int)
        self._matches: Counter[int] = Counter()
        self._shared: defaultdict[int, Counter[int]] = defaultdict(Counter)

    def add(self, result: Result) -> None:
        self._matches.update(result.bots)
        for seat, bot in enumerate(result.bots):
            # Exact numbers, so that no rounding can order two bots differently on another machine.
            if self._rate == "points":
                self._totals[bot] += Fraction(result.scores[seat])
            else:
                self._totals[bot] += round(2 * (len(result.bots) - 1) * share_beaten(result.ranks, seat))
        for bot, other in permutations(result.bots, 2):
            self._shared[bot][other] += 1

    def matches(self, bot: int) -> int:
        return self._matches[bot]

    def score(self, bot: int) -> Fraction:
        return Fraction(self._totals[bot], self._matches[bot] or 1)

    def rematches(self, bot: int, others: Iterable[int]) -> int:
        """Return the cost in rematches of seating these bots together.

        A third meeting costs more than two second ones.
        """
        shared = self._shared[bot]
        return sum(shared[other] ** 2 for other in others)


def swiss_tables(bots: Sequence[int], seats: int, history: EarlierRounds) -> list[Table]:
    """Seat the bots from the top of the standings down. Those with equal scores keep their given order."""
    standings = sorted(bots, key=history.score, reverse=True)
    waiting = standings.copy()
    tables = []
    while waiting:
        table = [waiting.pop(0)]
        while waiting and len(table) < seats:
            table.append(
                min(waiting[: _MAX_SWAP_DISTANCE * seats], key=lambda bot: history.rematches(bot, table))
            )
            waiting.remove(table[-1])
        tables.append(table)
    _fill(tables[-1], seats, standings, history)
    for _ in range(_PASSES):
        trades = [_swap_out_rematch(tables, index, history) for index in range(len(tables))]
        if not any(trades):
            break
    return [tuple(sorted(table)) for table in tables]


def _fill(table: list[int], seats: int, standings: list[int], history: EarlierRounds) -> None:
    """Fill the last table's empty seats with the bots that have played least.

    They play twice, so nobody sits out.
    """
    while len(table) < seats:
        others = (bot for bot in reversed(standings) if bot not in table)
        table.append(min(others, key=lambda bot: (history.matches(bot), history.rematches(bot, table))))


def _swap_out_rematch(tables: list[list[int]], index: int, history: EarlierRounds) -> bool:
    """Trade a bot with the nearest table where that leaves fewer rematches, and say whether there was one."""
    table = tables[index]
    repeating = [bot for bot in table if history.rematches(bot, table)]
    if not repeating:
        return False
    nearby = range(max(index - _MAX_SWAP_DISTANCE, 0), min(index + _MAX_SWAP_DISTANCE + 1, len(tables)))
    for other in (tables[near] for near in sorted(nearby, key=lambda near: abs(near - index))):
        for leaving, coming in product(repeating, other):
            if leaving in other or coming in table:
                continue
            here = [bot for bot in table if bot != leaving]
            there = [bot for bot in other if bot != coming]
            before = history.rematches(leaving, here) + history.rematches(coming, there)
            after = history.rematches(coming, here) + history.rematches(leaving, there)
            if after < before and not _is_seated([*here, coming], [*there, leaving], tables):
                table[:], other[:] = [*here, coming], [*there, leaving]
                return True
    return False


def _is_seated(one: list[int], other: list[int], tables: list[list[int]]) -> bool:
    """Return whether a trade would make the same table twice, as it can when some bots play twice."""
    made = (set(one), set(other))
    return made[0] == made[1] or any(set(table) in made for table in tables)
