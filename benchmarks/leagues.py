"""Whether a watched league's claims hold: python -m benchmarks.leagues [watched|verdicts|fifty]...

The bots are simulated, so their strength is known. Tables, ratings and verdicts come from the league's code.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from scipy import special  # type: ignore[import-untyped]

from benchmarks.simulated import measured_luck, ranks_of
from tourney.ratings import Comparison, Method, Ratings, Results, Verdict, rate_league
from tourney.ratings.model import Floats, Integers
from tourney.ratings.trueskill_fit import BETA, MU, lead_for, win_chance
from tourney.schedule import next_tables, trial_tables
from tourney.schedule.pairings import Table

SEED = 1
ANCHOR = 0
SMALLEST_BATCH = 32
MOST_DEALS = 20_000

Play = Callable[[Sequence[Table]], Results]
"""Plays one deal at each table, in every rotation of the seats."""


def rotations(tables: Sequence[Table]) -> tuple[Integers, Integers]:
    """The bots and the deal of each match."""
    players = len(tables[0])
    bots = np.stack([np.roll(tables, -turn, axis=1) for turn in range(players)], axis=1).reshape(-1, players)
    return bots, np.arange(len(bots)) // players


def joined(runs: Sequence[Results], entrants: Sequence[int]) -> Results:
    """Join runs that share no deal. Of those that have matches, all or none have their luck."""
    firsts = np.cumsum([0, *(run.deals.max(initial=-1) + 1 for run in runs[:-1])])
    luck = [run.luck for run in runs if run.luck is not None]
    points = [run.points for run in runs if run.points is not None]
    return Results(
        tuple(entrants),
        np.concatenate([run.bots for run in runs]),
        np.concatenate([run.ranks for run in runs]),
        np.concatenate([run.deals + first for run, first in zip(runs, firsts, strict=True)]),
        np.concatenate(luck) if luck else None,
        points=np.concatenate(points) if points else None,
        point_range=runs[-1].point_range,
    )


@dataclass(frozen=True)
class SimulatedBots:
    scores: Sequence[float]
    """Each bot's true score against a bot with a score of ½."""
    players: int = 2
    luck_known: float | None = None
    """The share of a match's variance that luck explains; None if it is not measured."""
    alike: float = 0.0
    """The share of deals that go the same way whoever sits where, as between near twins."""

    @property
    def method(self) -> Method:
        return "trueskill" if self.luck_known is None else "adjusted"

    def player(self, random: np.random.Generator) -> Play:
        skills = np.array([lead_for(score) for score in self.scores])

        def play(tables: Sequence[Table]) -> Results:
            bots, deals = rotations(tables)
            of_seat = random.normal(size=(len(tables), self.players))[deals]
            noise = math.sqrt(0.3) * of_seat + math.sqrt(0.7) * random.normal(size=bots.shape)
            alike = (random.random(len(tables)) < self.alike)[deals, None]
            ranks = ranks_of(np.where(alike, of_seat, skills[bots] + BETA * noise))
            luck = None if self.luck_known is None else measured_luck(noise, self.luck_known, random)
            return Results.of(bots, ranks, deals, luck, players=self.players)

        return play


class League:
    """Plays in batches, as the commands do. Each batch has deals of its own."""

    def __init__(self, play: Play, players: int, method: Method, entrants: Sequence[int]) -> None:
        self.entrants = list(entrants)
        self._play, self._players, self._method = play, players, method
        self._runs = [Results.of([], [], [], players=players)]

    def results(self, first_run: int = 0) -> Results:
        return joined(self._runs[first_run:], self.entrants)

    def ratings(self) -> Ratings:
        return rate_league(self.results(), self._method, anchor=ANCHOR)

    def play_batch(self, tables: Sequence[Table]) -> None:
        self._runs.append(self._play(tables))

    def watch(self) -> Iterator[Ratings]:
        """As `league play` does, with the ratings after every batch."""
        ratings = self.ratings()
        while not ratings.decided and ratings.deals < MOST_DEALS:
            batch = max(SMALLEST_BATCH, ratings.deals // 8)
            self.play_batch(next_tables(ratings, self._players, batch, len(self._runs)))
            yield (ratings := self.ratings())

    def trial(self, new: int, old: int, deals: int, *, duel: bool = False) -> None:
        others = [] if duel else self.entrants
        self.play_batch(trial_tables(new, old, others, ANCHOR, self._players, deals, len(self._runs)))

    def add(self, new: int, old: int, *, duel: bool = False) -> tuple[Verdict, int]:
        """As `league add` does, or with `duel` against the old version alone. It also counts the matches."""
        self.entrants.append(new)
        first_run, deals = len(self._runs), 0
        while True:
            batch = max(SMALLEST_BATCH, deals // 4)
            self.trial(new, old, batch, duel=duel)
            deals += batch
            results = self.results(first_run)
            results = results if self._method == "adjusted" else replace(results, luck=None)
            verdict = Comparison(new, old).add(results).verdict
            if verdict.has_ended or deals >= MOST_DEALS:
                return verdict, deals * self._players


def _league(bots: SimulatedBots, entrants: Sequence[int], random: np.random.Generator) -> League:
    return League(bots.player(random), bots.players, bots.method, entrants)


WATCHED = {
    "2 equal bots, raw": SimulatedBots([0.5] * 2),
    "2 equal bots, luck 90%": SimulatedBots([0.5] * 2, luck_known=0.9),
    "2 equal twins that differ on 5% of deals": SimulatedBots([0.5] * 2, alike=0.95),
    "2 bots, one at the margin, luck 90%": SimulatedBots([0.5, 0.52], luck_known=0.9),
    "5 equal bots, luck 90%": SimulatedBots([0.5] * 5, luck_known=0.9),
    "3 players, 4 equal bots, luck 80%": SimulatedBots([0.5] * 4, players=3, luck_known=0.8),
}


def watched_errors(bots: SimulatedBots, leagues: int) -> dict[str, float]:
    """The share of pairs of bots of which a wrong claim was ever made."""
    random, size = np.random.default_rng(SEED), len(bots.scores)
    pairs = list(permutations(range(size), 2))
    apart = {pair: bots.scores[pair[0]] - bots.scores[pair[1]] for pair in pairs}
    wrong = {"settled": 0, "even": 0, "whole order settled": 0}
    matches = 0
    for _ in range(leagues):
        readings = list(_league(bots, range(size), random).watch())
        claims = {(gap.state, gap.upper, gap.lower) for ratings in readings for gap in ratings.gaps}
        wrong["settled"] += len({frozenset(p) for p in pairs if ("settled", *p) in claims and apart[p] <= 0})
        wrong["even"] += len(
            {frozenset(p) for p in pairs if ("even", *p) in claims and abs(apart[p]) > 0.0199}
        )
        wrong["whole order settled"] += (len(pairs) // 2) * any(
            ratings.settled and any(apart[gap.upper, gap.lower] <= 0 for gap in ratings.gaps)
            for ratings in readings
        )
        matches += readings[-1].matches
    shares = {f"wrong {claim}": count / (leagues * len(pairs) / 2) for claim, count in wrong.items()}
    return shares | {"matches": matches / leagues}


VERDICTS = {
    "equal, raw": SimulatedBots([0.4, 0.45, 0.5, 0.5]),
    "equal, luck 90%": SimulatedBots([0.4, 0.45, 0.5, 0.5], luck_known=0.9),
    "52%, luck 90%": SimulatedBots([0.4, 0.45, 0.5, 0.52], luck_known=0.9),
    "4 players, equal, luck 80%": SimulatedBots([0.4, 0.45, 0.45, 0.5, 0.5], players=4, luck_known=0.8),
}


def verdicts(bots: SimulatedBots, trials: int) -> dict[str, float]:
    """The share of each verdict on the last bot, when it is added and compared with the one before."""
    random, new = np.random.default_rng(SEED), len(bots.scores) - 1
    added = [_league(bots, range(new), random).add(new, new - 1) for _ in range(trials)]
    shares = {
        name: float(np.mean([found.verdict == verdict for found, _ in added]))
        for name, verdict in (("stronger", "first"), ("weaker", "second"), ("even", "even"))
    }
    return shares | {"matches": float(np.mean([matches for _, matches in added]))}


def equal_versions(
    count: int, luck_known: float, random: np.random.Generator, *, duel: bool = False
) -> tuple[Floats, float, float]:
    """Adds equal versions one by one, each against the best so far, to a league whose anchor is weaker.

    Gives each version's error in the end, in points of score; the share of "stronger" verdicts; and the share
    of the final ranges hold the truth.
    """
    bots = SimulatedBots([0.4] + [0.5] * count, luck_known=luck_known)
    league = _league(bots, [ANCHOR], random)
    league.add(1, ANCHOR)
    stronger = []
    for new in range(2, count + 1):
        best = next(bot for bot in league.ratings().entrants if bot != ANCHOR)
        stronger.append(league.add(new, best, duel=duel)[0].verdict == "first")
    rows = sorted(league.ratings().rows, key=lambda row: row.bot)[1:]
    truth = MU - lead_for(0.4)
    errors = 100 * (win_chance(np.array([row.mu for row in rows]) - truth) - 0.5)
    return (
        errors,
        float(np.mean(stronger)),
        float(np.mean([row.mu_low <= truth <= row.mu_high for row in rows])),
    )


def show_fifty(leagues: int = 10) -> None:
    for name, duel in (("the league's tables", False), ("a chain of duels", True)):
        random = np.random.default_rng(SEED)
        runs = [equal_versions(50, 0.9, random, duel=duel) for _ in range(leagues)]
        errors, stronger, held = map(np.array, zip(*runs, strict=True))
        print(f"{name}: called stronger {stronger.mean():.1%}, ranges hold {held.mean():.1%}; in points,")
        for what, values in (
            ("the last ten less the first ten", errors[:, -10:].mean(axis=1) - errors[:, :10].mean(axis=1)),
            ("the error of the last ten", errors[:, -10:].mean(axis=1)),
        ):
            span = special.stdtrit(leagues - 1, 0.975) * values.std(ddof=1) / math.sqrt(leagues)
            print(f"  {what} {values.mean():+.2f} ± {span:.2f}", flush=True)


def show(name: str, figures: dict[str, float]) -> None:
    cells = (
        f"{what} {value:,.0f}" if what == "matches" else f"{what} {value:.1%}"
        for what, value in figures.items()
    )
    print(f"{name:42}", "  ".join(cells), flush=True)


def main(*parts: str) -> None:
    parts = parts or ("watched", "verdicts", "fifty")
    for name, bots in WATCHED.items() if "watched" in parts else ():
        show(name, watched_errors(bots, 150 // math.comb(len(bots.scores), 2)))
    for name, bots in VERDICTS.items() if "verdicts" in parts else ():
        show(name, verdicts(bots, 200))
    if "fifty" in parts:
        show_fifty()


if __name__ == "__main__":
    main(*sys.argv[1:])
