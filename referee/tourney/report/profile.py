"""Works out where one bot wins and loses. The fields of these records are the keys of the JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

from tourney._errors import InputError
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.model import Result, share_beaten
from tourney.ratings.outcomes import numbered
from tourney.ratings.uncertainty import Clusters, mean_errors, score_estimates
from tourney.report.profile_moves import Costs, Metric, MoveTally, Times, moves_of
from tourney.reviews.cores import keeping_workers, on_all_cores
from tourney.store import RunReader
from tourney.store.selection import Selection, bot_index, replayable


@dataclass(frozen=True)
class ProfileScore:
    """The share of opponents beaten in some matches, a tie counting half, with its 95% interval."""

    matches: int
    score: float
    score_low: float
    score_high: float


@dataclass(frozen=True)
class GameProfile:
    """One bot's profile in one game entry: its scores, its faults, and what its moves show."""

    name: str
    game: str
    overall: ProfileScore
    faults: dict[str, int]
    opponents: dict[str, ProfileScore]
    """The bot's score against each opponent, the hardest first."""
    seats: dict[int, ProfileScore]
    reviewed_matches: int
    """How many matches had their moves reviewed. The fields below come from those matches."""
    times: Times | None
    metrics: list[Metric]
    costs: Costs | None
    """What the bot's moves cost it, or None for a game without a value function."""


class Profiler:
    """Reads a bot's results at once, and reviews a sample of its moves when `profiles` is called."""

    def __init__(self, reader: RunReader, bot: str, game: str | None, most_reviewed: int) -> None:
        results = Selection(bot, game=game).results(reader)
        self._reader = reader
        self._index = bot_index(reader, bot)
        self.bot = reader.config.bots[self._index].name
        self._tallies: dict[int, _ResultTally] = defaultdict(lambda: _ResultTally(self._index))
        for result in results:
            self._tallies[result.game].add(result)
        if not self._tallies:
            raise InputError(
                f"{self.bot} has played no match{f' of {game}' if game else ''} in {reader.path}."
            )
        self._samples = {game: tally.sample(most_reviewed) for game, tally in self._tallies.items()}
        self.matches_to_review = sum(map(len, self._samples.values()))

    def profiles(
        self, advance: Callable[[int], None] = lambda done: None
    ) -> list[tuple[GameEntry, GameProfile]]:
        """Return a profile for each game entry that the bot has played. `advance` counts the matches."""
        entries = self._reader.config.games
        with keeping_workers():
            return [(entries[game], self._profile(game, advance)) for game in sorted(self._tallies)]

    def _profile(self, game: int, advance: Callable[[int], None]) -> GameProfile:
        reader, results = self._reader, self._tallies[game]
        entry, bots = reader.config.games[game], reader.config.bots
        moves = MoveTally(games.of(entry), bots[self._index].limits.move)
        sample = map(reader.result, self._samples[game])
        jobs = (partial(moves_of, replayable(reader, each), each.bots.index(self._index)) for each in sample)
        for of_match in on_all_cores(jobs):
            moves.add(of_match)
            advance(1)
        opponents = {bots[other].name: _score(met) for other, met in results.by_opponent.items()}
        return GameProfile(
            name=entry.name,
            game=entry.game,
            overall=_score(each for seated in results.by_seat.values() for each in seated),
            faults=dict(results.faults.most_common()),
            opponents=dict(sorted(opponents.items(), key=lambda item: item[1].score)),
            seats={seat: _score(results.by_seat[seat]) for seat in sorted(results.by_seat)},
            reviewed_matches=len(self._samples[game]),
            times=moves.times(),
            metrics=moves.metrics(),
            costs=moves.costs(),
        )


class _ResultTally:
    """One bot's results in one game entry. Each is kept with its deal, whose matches share their luck."""

    def __init__(self, bot: int) -> None:
        self.by_seat: dict[int, list[tuple[int, float]]] = defaultdict(list)
        self.by_opponent: dict[int, list[tuple[int, float]]] = defaultdict(list)
        self.faults: Counter[str] = Counter()
        self._bot = bot
        self._ids_with_moves: list[int] = []

    def add(self, result: Result) -> None:
        seat, ranks = result.bots.index(self._bot), result.ranks
        self.by_seat[seat].append((result.deal, share_beaten(ranks, seat)))
        for other, rank in _others(result, seat):
            self.by_opponent[other].append((result.deal, share_beaten((ranks[seat], rank), 0)))
        self.faults.update(fault.kind for fault in result.faults if fault.seat == seat)
        if result.moves[seat]:
            self._ids_with_moves.append(result.id)

    def sample(self, most: int) -> list[int]:
        """Pick matches at random, since every nth might always have the same seat or opponent."""
        ids = self._ids_with_moves
        return sorted(Random(0).sample(ids, min(most, len(ids))))


def _others(result: Result, seat: int) -> Iterator[tuple[int, int]]:
    """Yield each other bot at the table with its rank."""
    return ((bot, result.ranks[other]) for other, bot in enumerate(result.bots) if other != seat)


def _score(by_deal: Iterable[tuple[int, float]]) -> ProfileScore:
    deals, scores = zip(*by_deal, strict=True)
    values = np.array(scores)[:, None]
    clusters = Clusters.of(numbered(np.array(deals))[1], np.zeros(values.shape, dtype=np.int64))
    means, errors = mean_errors(clusters, values, variance=1 / 4, players=2)
    return ProfileScore(len(scores), *score_estimates(means, errors, clusters.observations)[0])
