"""Whether claims about points hold under heavy tails: python -m benchmarks.points [tables|duels|leagues]...

The points are simulated, so the truth is known. Intervals and verdicts come from tourney's own code.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.leagues import League, Play, rotations, show
from tourney.model import PointRange
from tourney.ratings import Comparison, Results, rate
from tourney.schedule.pairings import Table

SEED = 1


@dataclass(frozen=True)
class Gamblers:
    """Bots that exchange a chip in most matches, and now and then a whole stack.

    Bot 0 wins the single chips more often, and pays for that with its stack. The others are alike.
    """

    stack: int
    stack_chance: float
    """That bot 0 loses its stack in a match. Between two others, either may lose it."""
    edge: float = 0.0
    """The true mean points of bot 0 against any other."""

    @property
    def points(self) -> PointRange:
        return PointRange(-self.stack, self.stack)

    def player(self, random: np.random.Generator) -> Play:
        chips = (self.edge + self.stack * self.stack_chance) / (1 - self.stack_chance)

        def play(tables: Sequence[Table]) -> Results:
            bots, deals = rotations(tables)
            has_bot_0 = bots.min(axis=1) == 0
            wins_chip = random.random(len(bots)) < np.where(has_bot_0, (1 + chips) / 2, 0.5)
            loses_stack = has_bot_0 | (random.random(len(bots)) < 0.5)
            is_all_in = random.random(len(bots)) < self.stack_chance
            of_lower = np.where(is_all_in, self.stack * (1 - 2 * loses_stack), 2.0 * wins_chip - 1)
            points = of_lower[:, None] * np.where(bots == bots.min(axis=1, keepdims=True), 1, -1)
            results = Results.of(bots, 1 + (points < 0), deals, players=2)
            return replace(results, points=points, point_range=self.points)

        return play


GAMBLERS = {
    "a chip a match": Gamblers(1, 0),
    "10 chips in 1 match of 20": Gamblers(10, 1 / 20),
    "100 chips in 1 match of 200": Gamblers(100, 1 / 200),
    "1,000 chips in 1 match of 2,000": Gamblers(1000, 1 / 2000),
}


def table_errors(bots: Gamblers, deals: int, runs: int) -> dict[str, float]:
    """Return how often a run of two bots has the truth in its range, and calls its order settled."""
    play = bots.player(np.random.default_rng(SEED))
    tables = [rate(play([(0, 1)] * deals)) for _ in range(runs)]
    ranges = [row.strength for table in tables for row in table.rows if row.bot == 0]
    return {
        "holds": float(np.mean([each.low <= bots.edge <= each.high for each in ranges])),
        "settled": float(np.mean([table.settled for table in tables])),
    }


def duel_errors(bots: Gamblers, duels: int, most_deals: int = 20_000) -> dict[str, float]:
    """Return the share of each verdict, and how often the last interval holds the true lead."""
    play, verdicts = bots.player(np.random.default_rng(SEED)), []
    for _ in range(duels):
        comparison, deals = Comparison(0, 1, points=bots.points), 0
        while deals < most_deals and not comparison.has_ended:
            batch = play([(0, 1)] * 1000)
            comparison.add(replace(batch, deals=batch.deals + deals))
            deals += 1000
        verdicts.append(comparison.verdict)
    findings = [each.verdict for each in verdicts]
    holds = [(each.lead_low or 0) <= 2 * bots.edge <= (each.lead_high or 0) for each in verdicts]
    return {name: findings.count(name) / duels for name in ("first", "second", "even")} | {
        "holds": float(np.mean(holds)),
        "matches": float(np.mean([each.matches for each in verdicts])),
    }


def league_errors(bots: Gamblers, leagues: int) -> dict[str, float]:
    """Return the share of pairs of three equal bots that a watched league ever calls settled."""
    random, wrong = np.random.default_rng(SEED), 0
    for _ in range(leagues):
        readings = League(bots.player(random), 2, "trueskill", range(3)).watch()
        gaps = (gap for ratings in readings for gap in ratings.gaps if gap.state == "settled")
        wrong += len({frozenset((gap.upper, gap.lower)) for gap in gaps})
    return {"wrong settled": wrong / leagues / 3}


def main(*parts: str) -> None:
    parts = parts or ("tables", "duels", "leagues")
    for name, bots in GAMBLERS.items():
        print(name)
        for deals in (20, 200, 2000) if "tables" in parts else ():
            show(f"  a run of {deals:,} deals", table_errors(bots, deals, 400))
        for edge in (0, 0.2) if "duels" in parts else ():
            show(f"  a duel, {edge} chips a match", duel_errors(replace(bots, edge=edge), 100))
        if "leagues" in parts:
            show("  a league", league_errors(bots, 10))


if __name__ == "__main__":
    main(*sys.argv[1:])
