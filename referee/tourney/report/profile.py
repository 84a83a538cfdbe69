"""Works out where one bot wins and loses. The fields of these records are the keys of the JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np

from tourney._errors import InputError
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.model import Result, share_beaten
from tourney.ratings import Estimate, Results
from tourney.ratings.repeats import find_repeats
from tourney.ratings.scores import points_by_deal, score_by_deal
from tourney.report.profile_moves import Costs, Metric, MoveTally, Times, moves_of
from tourney.reviews.cores import keeping_workers, on_all_cores
from tourney.store import RunReader
from tourney.store.rulings import void_ids
from tourney.store.selection import Selection, bot_index, replayable


@dataclass(frozen=True)
class ProfileScore:
    """The share of opponents beaten in some matches, a tie counting half, with its 95% interval."""

    matches: int
    score: float
    score_low: float
    score_high: float
    points: float | None = None
    """The mean points in those matches. This and its interval are set if the entry is rated by points."""
    points_low: float | None = None
    points_high: float | None = None

    @property
    def rated(self) -> Estimate:
        """The figure that the game entry is rated by: the points, or else the score."""
        if self.points is None or self.points_low is None or self.points_high is None:
            return Estimate(self.score, self.score_low, self.score_high)
        return Estimate(self.points, self.points_low, self.points_high)


@dataclass(frozen=True)
class GameProfile:
    """One bot's profile in one game entry: its scores, its faults, and what its moves show."""

    name: str
    game: str
    overall: ProfileScore
    not_counted: int
    """How many of the matches the table leaves out, since a bot in them no longer plays."""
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
        by_game: dict[int, list[Result]] = defaultdict(list)
        # As in the tables, what rulings have struck out does not count. A banned bot still has a profile.
        void, banned = void_ids(reader.catalogue.rulings), reader.catalogue.banned() - {self._index}
        for result in results:
            if result.id not in void and banned.isdisjoint(result.bots):
                by_game[result.game].append(result)
        self._not_counted = Counter(
            result.game for played in by_game.values() for result in filter(reader.not_counted, played)
        )
        self._tallies = {game: _ResultTally(self._index, played) for game, played in by_game.items()}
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
        opponents = {bots[other].name: _score(entry, met) for other, met in results.by_opponent.items()}
        return GameProfile(
            name=entry.name,
            game=entry.game,
            overall=_score(entry, [each for seated in results.by_seat.values() for each in seated]),
            not_counted=self._not_counted[game],
            faults=dict(results.faults.most_common()),
            opponents=dict(sorted(opponents.items(), key=lambda item: item[1].rated.value)),
            seats={seat: _score(entry, results.by_seat[seat]) for seat in sorted(results.by_seat)},
            reviewed_matches=len(self._samples[game]),
            times=moves.times(),
            metrics=moves.metrics(),
            costs=moves.costs(),
        )


class _Outcome(NamedTuple):
    """What the bot got in one match, against the whole table or against one opponent."""

    deal: int
    is_repeat: bool
    score: float
    points: float


class _ResultTally:
    """One bot's results in one game entry, by seat and by opponent."""

    def __init__(self, bot: int, played: Sequence[Result]) -> None:
        self.by_seat: dict[int, list[_Outcome]] = defaultdict(list)
        self.by_opponent: dict[int, list[_Outcome]] = defaultdict(list)
        self.faults: Counter[str] = Counter()
        self._ids_with_moves: list[int] = []
        repeats = find_repeats(Results.from_matches(played)) if played[0].course else None
        for row, result in enumerate(played):
            self._add(result, result.bots.index(bot), is_repeat=repeats is not None and repeats[row])

    def _add(self, result: Result, seat: int, *, is_repeat: bool) -> None:
        ranks = result.ranks
        outcome = _Outcome(result.deal, is_repeat, share_beaten(ranks, seat), result.scores[seat])
        self.by_seat[seat].append(outcome)
        for other, bot in enumerate(result.bots):
            if other != seat:
                score = share_beaten((ranks[seat], ranks[other]), 0)
                self.by_opponent[bot].append(outcome._replace(score=score))
        self.faults.update(fault.kind for fault in result.faults if fault.seat == seat)
        if result.moves[seat]:
            self._ids_with_moves.append(result.id)

    def sample(self, most: int) -> list[int]:
        """Pick matches at random, since every nth might always have the same seat or opponent."""
        ids = self._ids_with_moves
        return sorted(Random(0).sample(ids, min(most, len(ids))))


def _score(entry: GameEntry, outcomes: Sequence[_Outcome]) -> ProfileScore:
    """Sum up some matches. As in a table, repeats count in the means, and make no interval narrower."""
    deals, is_repeat, scores, points = map(np.array, zip(*outcomes, strict=True))
    new = ~is_repeat
    score = score_by_deal(scores[new], deals[new]).moved_to(float(scores.mean()))
    found = ProfileScore(len(outcomes), *score)
    if not entry.points:
        return found
    mean = points_by_deal(points[new], deals[new], entry.points, entry.players).moved_to(float(points.mean()))
    return replace(found, points=mean.value, points_low=mean.low, points_high=mean.high)
