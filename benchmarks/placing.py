"""The matches that place a new version, beside psyleague: python -m benchmarks.placing [DIR] [GAME...]

Eleven real bots of known order join a league one by one, and each gets the same number of matches. The figure
is the root mean square error of the last one's rating less the one before, over many such leagues. Those are
drawn from one pool of real matches, which is played into DIR unless it is already there.
"""

import math
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special  # type: ignore[import-untyped]

from benchmarks.leagues import ANCHOR, League, Play, joined, rotations
from benchmarks.measuring import BOTS, play, scratch
from tourney.model import Method, share_beaten
from tourney.ratings import Results, rate
from tourney.ratings.model import Floats
from tourney.ratings.trueskill_fit import BETA, MU, SIGMA, win_chance
from tourney.report.leaderboard import results_of
from tourney.schedule.pairings import Table
from tourney.store import RunReader

SEED = 1
COUNT = 11
VERSIONS = [
    {
        "name": f"v{number + 1}",
        "script": str(BOTS / "slipping.py"),
        "params": {"slips": (COUNT - number) / 100},
    }
    for number in range(COUNT)
]
NEW, PREVIOUS = COUNT - 1, COUNT - 2
MATCHES_OF_A_PAIR = {"pickomino": 64, "balloon-cup": 64}
MATCHES_OF_THE_LAST_PAIR = 1600
LEAST_DEALS_TO_DRAW_FROM = 400
MATCHES_OF_A_VERSION = 200
METHODS: tuple[Method, ...] = ("adjusted", "trueskill")

# TrueSkill's drift, as psyleague 0.4.1 sets it.
TAU = 0.002


def real_pool(folder: Path, game: str) -> Results:
    """A round robin of all versions, and many more deals between the last two."""
    runs = []
    for seed, first, matches in ((1, 0, MATCHES_OF_A_PAIR[game]), (3, PREVIOUS, MATCHES_OF_THE_LAST_PAIR)):
        if not (path := folder / f"{game}-{seed}").exists():
            with scratch() as parent:
                config = {"games": [game], "bots": VERSIONS[first:], "matches": matches, "seed": seed}
                shutil.move(play(parent, **config, luck=True).folder, path)
        with RunReader(path) as reader:
            results = results_of(reader.columns(0)[: matches * math.comb(COUNT - first, 2)], (), None)
        results.bots[:] += first
        runs.append(results)
    return joined(runs, range(COUNT))


class Deals(NamedTuple):
    """What a pair draws from: the newer bot's figures, by deal and by the seat that it sat in."""

    scores: Floats
    luck: Floats
    chances: Floats


class World:
    """Real deals, weighted so that the truth is known exactly, and is the same for both policies."""

    def __init__(self, pool: Results) -> None:
        rows = sorted(rate(pool, "adjusted").rows, key=lambda row: row.bot)
        self.measured = np.array([row.mu for row in rows])
        self.step = float(np.polyfit(range(COUNT), self.measured, 1)[0])
        """The true gap in rating between two versions in a row."""
        assert pool.luck is not None
        by_pair = defaultdict(list)
        for row in range(0, len(pool), 2):
            pair, rotation = tuple(sorted(pool.bots[row].tolist())), (row, row + 1)
            seats = sorted((int(pool.bots[match].argmax()), match) for match in rotation)
            scores = [share_beaten(pool.ranks[match].tolist(), seat) for seat, match in seats]
            by_pair[pair].append([scores, [pool.luck[match, seat] for seat, match in seats]])
        self.deals: dict[Table, Deals] = {
            pair: self._deals(pair, by_pair) for pair in combinations(range(COUNT), 2)
        }

    def _deals(self, pair: Table, by_pair: dict[Table, list[Any]]) -> Deals:
        """The pair's own deals, topped up from the pairs whose gap is most like its own."""
        gap = pair[1] - pair[0]
        deals: list[Any] = []
        for other in sorted(
            by_pair, key=lambda other: (abs(other[1] - other[0] - gap), abs(other[0] - pair[0]))
        ):
            if len(deals) < LEAST_DEALS_TO_DRAW_FROM:
                deals += by_pair[other]
        scores, luck = np.array(deals).transpose(1, 0, 2)
        means, truth = scores.mean(axis=1), win_chance(np.array(gap * self.step))
        tilt = optimize.brentq(lambda tilt: special.softmax(tilt * means) @ means - truth, -20, 20)
        chances = special.softmax(tilt * means)
        return Deals(scores, luck - chances @ luck.mean(axis=1), chances)

    def player(self, random: np.random.Generator) -> Play:
        def play_tables(tables: Sequence[Table]) -> Results:
            scores, luck = np.zeros((2, len(tables), 2))
            for table in set(tables):
                rows, deals = [row for row, other in enumerate(tables) if other == table], self.deals[table]
                drawn = random.choice(len(deals.chances), len(rows), p=deals.chances)
                # The newer bot sits second in a table's first rotation.
                scores[rows], luck[rows] = deals.scores[drawn, ::-1], deals.luck[drawn, ::-1]
            bots, numbers = rotations(tables)
            side = np.where(bots == bots.max(axis=1, keepdims=True), 1, -1)
            ranks = 1 + (side * (scores.reshape(-1, 1) - 0.5) < 0)
            return Results.of(bots, ranks, numbers, side * luck.reshape(-1, 1), players=2)

        return play_tables

    def error(self, gaps: Sequence[float] | Floats) -> float:
        """The root mean square error of estimates of new less previous, in points of score."""
        errors = win_chance(np.asarray(gaps)) - win_chance(np.array(self.step))
        return 100 * math.sqrt(np.mean(errors**2))


def league_error(
    world: World, method: Method, leagues: int, *, against_best: bool = False, duel: bool = False
) -> float:
    random, gaps = np.random.default_rng(SEED), []
    for _ in range(leagues):
        league = League(world.player(random), 2, method, [ANCHOR])
        for new in range(1, COUNT):
            old = league.ratings().entrants[0] if against_best and new > 1 else new - 1
            league.entrants.append(new)
            league.trial(new, old, MATCHES_OF_A_VERSION // 2, duel=duel)
        mu = {row.bot: row.mu for row in league.ratings().rows}
        gaps.append(mu[NEW] - mu[PREVIOUS])
    return world.error(gaps)


def real_coverage(world: World, deals: int, runs: int = 1000) -> float:
    """How often the adjusted range holds the truth in a run of the last two versions."""
    play_tables, truth = world.player(np.random.default_rng(SEED)), MU + world.step / 2
    ratings = (rate(play_tables([(PREVIOUS, NEW)] * deals), "adjusted") for _ in range(runs))
    rows = (row for rating in ratings for row in rating.rows if row.bot == NEW)
    return float(np.mean([row.mu_low <= truth <= row.mu_high for row in rows]))


def online_update(mu: Floats, variance: Floats, score: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's update for many matches of two at once, with no draw margin. `score` is the first bot's."""
    variance = variance + TAU**2
    spread = np.sqrt(variance.sum(axis=0) + 2 * BETA**2)
    side = np.where(score < 0.5, -1, 1)
    lead = side * (mu[0] - mu[1]) / spread
    v = np.where(score == 0.5, -lead, math.sqrt(2 / math.pi) / special.erfcx(-lead / math.sqrt(2)))
    w = np.where(score == 0.5, 1, v * (v + lead))
    return mu + np.stack([side, -side]) * variance * v / spread, variance * (1 - variance * w / spread**2)


def psyleague_error(world: World, matches: int, leagues: int = 600) -> float:
    """A new bot plays random opponents, each match on a deal of its own, and online TrueSkill rates them.

    By default psyleague seats the new bot only in its first 200 matches. Seating it in all suits it better.
    """
    wins, ties = np.zeros((2, COUNT, COUNT))
    for (older, newer), deals in world.deals.items():
        wins[newer, older], wins[older, newer], ties[newer, older] = (
            deals.chances @ (deals.scores == score).mean(axis=1) for score in (1, 0, 0.5)
        )
    ties += ties.T
    random, each = np.random.default_rng(SEED), np.arange(leagues)
    mu, variance = np.full((COUNT, leagues), MU), np.full((COUNT, leagues), SIGMA**2)
    for new in range(1, COUNT):
        one = np.full(leagues, new)
        for _ in range(matches):
            other = random.integers(new, size=leagues)
            draw, seated = random.random(leagues) - wins[one, other], (np.stack([one, other]), each)
            score = np.where(draw < 0, 1, np.where(draw < ties[one, other], 0.5, 0))
            mu[seated], variance[seated] = online_update(mu[seated], variance[seated], score)
    return world.error(mu[NEW] - mu[PREVIOUS])


def matches_for(target: float, error: Callable[[int], float]) -> float:
    """The matches that give this error. It falls with the root of the matches, so two tries find them."""
    matches = float(MATCHES_OF_A_VERSION)
    for _ in range(2):
        matches *= (error(round(matches)) / target) ** 2
    return matches


def cpu_seconds_a_match(game: str, luck: bool) -> float:
    """Of the runner, the worker and both bots; starting them is left out."""
    with scratch() as parent:
        short, long = (
            play(parent, games=[game], bots=VERSIONS[-2:], matches=matches, luck=luck, workers=1)
            for matches in (10, 610)
        )
    return (long.cpu_seconds - short.cpu_seconds) / (long.matches - short.matches)


def show(folder: Path, game: str) -> None:
    world = World(real_pool(folder, game))
    cost = {method: cpu_seconds_a_match(game, luck=method == "adjusted") for method in METHODS}
    print(f"{game}: each version scores {win_chance(np.array(world.step)):.1%} against the one before")
    print("  ratings in the pool, oldest first:", *(f"{mu:.2f}" for mu in world.measured))
    for deals in (20, 100):
        print(f"  adjusted ranges that hold at {deals} deals: {real_coverage(world, deals):.1%}", flush=True)

    for method in METHODS:
        error = league_error(world, method, 600)
        print(f"  league, {method}: error {error:.2f}, {1e3 * cost[method]:.0f} ms of CPU time a match")
        needed = matches_for(error, partial(psyleague_error, world))
        times, cheaper = needed / MATCHES_OF_A_VERSION, cost["trueskill"] / cost[method]
        print(
            f"    psyleague: {needed:,.0f} matches; {times:.1f} times as many, {times * cheaper:.1f} in time"
        )
        show_verdicts(world, method, cost[method])
    error = league_error(world, "adjusted", 600, duel=True)
    times = matches_for(error, partial(psyleague_error, world)) / MATCHES_OF_A_VERSION
    print(f"  a chain of duels, adjusted: error {error:.2f}; psyleague needs {times:.1f} times as many")
    error = league_error(world, "adjusted", 100, against_best=True)
    print(f"  league, adjusted, against the best so far: error {error:.2f}")


def show_verdicts(world: World, method: Method, seconds_a_match: float) -> None:
    random = np.random.default_rng(SEED)
    added = [League(world.player(random), 2, method, range(NEW)).add(NEW, PREVIOUS) for _ in range(50)]
    matches = float(np.mean([played for _, played in added]))
    verdicts = dict(Counter(found.verdict for found, _ in added))
    print(
        f"    a watched verdict: {matches:,.0f} matches, {matches * seconds_a_match:.0f} s; {verdicts}",
        flush=True,
    )


def main(folder: str = "", *games: str) -> None:
    with scratch() as temporary:
        pools = Path(folder or temporary)
        pools.mkdir(exist_ok=True)
        for game in games or MATCHES_OF_A_PAIR:
            show(pools, game)


if __name__ == "__main__":
    main(*sys.argv[1:])
