"""Simulated bots whose true strength is known, for the benchmarks and tests of the statistics."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special  # type: ignore[import-untyped]

from tourney.ratings import Results
from tourney.ratings.model import Floats, Integers
from tourney.ratings.trueskill_fit import BETA, MU, win_chance


@dataclass(frozen=True)
class RoundRobin:
    """A round robin. A performance is a bot's skill plus noise, so that TrueSkill's model is the truth.

    Some of the noise comes with the deal, which TrueSkill does not know of, and the intervals must.
    """

    bots: int
    players: int
    deals: int
    spread: float = 3.0
    """From the best bot's skill to the worst's."""
    seat_luck: float = 0.3
    """The share of the noise that a deal gives to a seat, whoever sits in it."""
    bot_luck: float = 0.1
    """The share that a deal gives to a bot, at all its tables."""
    contest: bool = False
    """Whether each match has a deal of its own."""
    cut_short: int = 0
    """How many matches of the last deal are missing."""
    luck_known: float | None = None
    """The share of a match's variance that a value function accounts for, between equal bots.

    By default luck is only some figure that goes with the noise.
    """

    @property
    def skills(self) -> Floats:
        return MU + np.linspace(0.5, -0.5, self.bots) * self.spread

    @property
    def true_scores(self) -> Floats:
        chances = win_chance(self.skills[:, None] - self.skills)
        return np.asarray((chances.sum(axis=1) - 0.5) / (self.bots - 1))

    def play(self, random: np.random.Generator) -> Results:
        """The luck that is measured is a part of the noise, so its mean is zero."""
        tables = np.array(list(combinations(range(self.bots), self.players)))
        rotations = np.stack([np.roll(tables, turn, axis=1) for turn in range(self.players)], axis=1)
        bots = np.tile(rotations.reshape(-1, self.players), (self.deals, 1))
        deals = np.arange(len(bots)) // (1 if self.contest else len(tables) * self.players)

        of_seat = math.sqrt(self.seat_luck) * random.normal(size=(deals[-1] + 1, self.players))[deals]
        of_bot = (
            math.sqrt(self.bot_luck) * random.normal(size=(deals[-1] + 1, self.bots))[deals[:, None], bots]
        )
        rest = math.sqrt(1 - self.seat_luck - self.bot_luck) * random.normal(size=bots.shape)
        ranks = ranks_of(self.skills[bots] + BETA * (of_seat + of_bot + rest))
        if self.luck_known is None:
            known = of_seat + rest / 2
            luck = 0.3 * _less_mean(known)
        else:
            luck = measured_luck(of_seat + of_bot + rest, self.luck_known, random)
        return Results.of(bots, ranks, deals, luck, players=self.players)[: len(bots) - self.cut_short]


def measured_luck(noise: Floats, known: float, random: np.random.Generator) -> Floats:
    """The luck that a value function finds in standard normal noise, by match and seat.

    It sees the noise through some of its own, and supposes equal players, as the real ones do.
    """
    if not known:
        return 0.2 * _less_mean(random.normal(size=noise.shape))
    seen_share = math.sin(known * math.pi / 2)
    blur = math.sqrt(seen_share * (1 - seen_share)) * random.normal(size=noise.shape)
    seen = (seen_share * noise + blur) / math.sqrt(2 * (1 - seen_share))
    chances = special.ndtr(seen[:, :, None] - seen[:, None, :])
    return np.asarray((chances.sum(axis=2) - 0.5) / (noise.shape[1] - 1) - 0.5)


def _less_mean(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=1, keepdims=True))


def ranks_of(performances: Floats) -> Integers:
    return 1 + np.argsort(np.argsort(-performances, axis=1), axis=1)


@dataclass(frozen=True)
class Pair:
    """Two bots that play each deal from both seats."""

    score: float
    """The first one's true mean."""
    decisive: float
    """The share of deals on which one bot wins from both seats; the others score ½."""
    luck_known: float = 0.0
    """The share of the variance that a luck-adjusted score is rid of."""

    def deal_scores(self, random: np.random.Generator, deals: int) -> Floats:
        draws = random.random(deals)
        both_won = self.decisive / 2 + self.score - 0.5
        return np.where(draws < both_won, 1.0, np.where(draws < self.decisive, 0.0, 0.5))

    def adjusted(self, scores: Floats, random: np.random.Generator) -> Floats:
        """Continuous, skewed and not bounded: the measure misses some luck, and has its own noise."""
        if not self.luck_known:
            return scores
        noise = random.laplace(scale=math.sqrt(1 / 2), size=len(scores)) * (scores != 0.5)
        missed = 1 - self.luck_known
        noise *= math.sqrt(missed * self.luck_known / 4)
        return np.asarray(self.score + missed * (scores - self.score) + noise)

    def play(self, random: np.random.Generator, deals: int) -> Results:
        scores = self.deal_scores(random, deals)[:, None]
        lucky_seat = random.integers(2, size=(deals, 1))
        winning_seat = np.where(scores == 0.5, lucky_seat, (scores == 1) == np.array([False, True])).ravel()
        ranks = np.stack([1 + winning_seat, 2 - winning_seat], axis=1)
        return Results.of([[0, 1], [1, 0]] * deals, ranks, np.arange(2 * deals) // 2, players=2)
