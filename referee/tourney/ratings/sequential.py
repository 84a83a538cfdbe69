"""Holds the sequential test, which looks at a duel after every deal and stops as soon as it knows.

It is a confidence sequence by betting (Waudby-Smith and Ramdas 2024). Against each value m that the mean
score might have, a gambler bets that scores run higher, and another that they run lower. With a stake s and
a guess c, both chosen from earlier deals, a deal with the score x multiplies the first one's capital by

    (1 + s (x - c)) exp(s (c - m)).

If m is the true mean, that is at most 1 on average, so by Ville's inequality the capital ever reaches
2 / error with a chance of at most error / 2. The interval is the values of m that neither gambler has
refuted. The log of the capital is linear in m, so two sums hold it for every m at once.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney._errors import InputError
from tourney.model import DEFAULT_ERROR, DEFAULT_MARGIN, Finding
from tourney.ratings.model import Estimate, Floats

_SMALLEST = 1e-300

# Capital is split between bets that suit an edge of so many margins. Most is on the hardest case, where
# the test is then close to Wald's; the rest ends a one-sided duel early.
EDGES = np.array([[1.0], [3.0], [9.0]])
SHARES = np.array([[0.8], [0.1], [0.1]])
# A further bet stakes nearly everything on each deal, and so ends a whitewash after ten.
_EDGES_WITH_ROUT = np.array([[1.0], [3.0], [9.0], [np.inf]])
_SHARES_WITH_ROUT = np.array([[0.8], [0.1], [0.045], [0.055]])
_FIRST_VARIANCE = 1 / 8  # of a deal of two independent matches
_MAX_SHARE_AT_RISK = 0.95
_MIN_WEALTH_RATIO = 0.01  # only a luck-adjusted score beyond all earlier ones can lose more


def running(operation: np.ufunc, start: Floats | float, values: Floats) -> Floats:
    """Return `start` and the result after each value. The order is strict, so batches change no rounding."""
    first = np.broadcast_to(start, (*values.shape[:-1], 1))
    return np.asarray(operation.accumulate(np.concatenate([first, values], axis=-1), axis=-1))


@dataclass(frozen=True, eq=False)
class _Gambler:
    """A betting process that tests whether scores run high.

    The last axis of each array is time, and the first of two is the bet.
    """

    edges: Floats
    lowest: Floats
    gains: Floats
    stakes: Floats
    bound: Floats
    """The lower bound on the mean score. Every mean below it has been refuted."""

    @classmethod
    def fresh(cls, edges: Floats, shares: Floats) -> "_Gambler":
        return cls(edges, np.zeros(1), np.log(shares), np.zeros_like(edges), np.full(1, -np.inf))

    def at(self, time: int) -> "_Gambler":
        now = slice(time, time + 1)
        return _Gambler(
            self.edges, self.lowest[now], self.gains[:, now], self.stakes[:, now], self.bound[now]
        )

    def play(
        self, scores: Floats, guesses: Floats, variances: Floats, margins: Floats, goal: float
    ) -> "_Gambler":
        """Return the gambler as it is after each of these deals."""
        guesses = np.where(self.edges == np.inf, 0.5, guesses)
        lowest = running(np.minimum, self.lowest, scores)
        worst_loss = np.maximum(guesses - lowest[:-1], 0.5)
        # Kelly's stake if all the variance came from rare worst losses, as it does between near twins.
        stake = 1 / (variances / (margins * self.edges) + worst_loss / _MAX_SHARE_AT_RISK)
        gain = np.log(np.maximum(1 + stake * (scores - guesses), _MIN_WEALTH_RATIO)) + stake * guesses
        gains, stakes = running(np.add, self.gains, gain)[:, 1:], running(np.add, self.stakes, stake)[:, 1:]

        # Begin with what the best bet refutes alone. Newton's steps towards what all refute together
        # never overshoot, since the log of the capital is convex.
        bound = ((gains - goal) / stakes).max(axis=0)
        for _ in range(2):
            capital = np.exp(gains - goal - stakes * bound)
            total = capital.sum(axis=0)
            bound = bound + np.log(total) * total / (capital * stakes).sum(axis=0)
        return _Gambler(self.edges, lowest[1:], gains, stakes, running(np.maximum, self.bound, bound)[1:])

    def progress(self, mean: float, goal: float) -> float:
        """Return, from 0 to 1, how near the gambler is to refuting `mean`."""
        if self.bound[0] > mean:
            return 1.0
        return float(np.clip(np.logaddexp.reduce(self.gains - self.stakes * mean, axis=None) / goal, 0, 1))


@dataclass(frozen=True)
class Evidence:
    """What a sequential test knows so far."""

    finding: Finding
    deals: int
    score: Estimate
    """The first bot's mean score. The interval holds, at the test's error rate, whenever it is read."""
    for_first: float
    """How far the evidence has come towards a verdict for the first bot, from 0 to 1. It can fall back."""
    for_second: float
    for_even: float


class SequentialTest:
    """Decides which of two bots is stronger, from the first bot's mean score on each deal.

    The scores may be raw or luck-adjusted, and must come in the order of the deals.

    The verdict is `first` or `second` once the interval leaves out ½, and `even` once it lies within
    `margin` of ½. The chance that the interval ever misses, and so of a wrong verdict, is at most `error`.
    That is proven for scores in [0, 1]. Others count in full, and lower the stakes from then on.
    """

    def __init__(
        self,
        margin: float = DEFAULT_MARGIN,
        error: float = DEFAULT_ERROR,
        *,
        bets_on_a_rout: bool = True,
        stops: bool = True,
    ) -> None:
        """Start a test with this margin and error rate.

        Unless it `stops`, the test gives no verdict, and only keeps its interval up to date.
        """
        if not 0 < margin < 0.5:
            raise InputError(f"The margin is {margin}. Give a score above 0 and below 0.5, such as 0.02.")
        if not 0 < error < 0.5:
            raise InputError(f"The error rate is {error}. Give a chance above 0 and below 0.5, such as 0.05.")
        if min(margin, error) < _SMALLEST:
            raise InputError(f"A margin or an error rate below {_SMALLEST:g} is too small to compute with.")
        self.margin = self.margin_now = margin
        self._stops = stops
        self.error = error
        self.finding: Finding = "undecided"
        self.deals = 0
        self._goal = math.log(2 / error)
        self._total = 0.0
        self._squares = _FIRST_VARIANCE
        # The second gambler is the first one's mirror image, and sees the second bot's scores.
        bets = (_EDGES_WITH_ROUT, _SHARES_WITH_ROUT) if bets_on_a_rout else (EDGES, SHARES)
        self._for_first = self._for_second = _Gambler.fresh(*bets)

    def add(self, scores: ArrayLike, margin_ratios: Floats | None = None) -> Finding:
        """Take one deal or several, with the same result either way. Deals after the verdict are ignored.

        `margin_ratios` give the factor on the margin that is in force after each deal.
        """
        new = np.asarray(scores, dtype=np.float64).ravel()
        if not np.isfinite(new).all():
            raise ValueError("a deal's score must be a finite number")
        if self.finding != "undecided" or not new.size:
            return self.finding

        earlier = self.deals + np.arange(new.size)
        totals = running(np.add, self._total, new)
        guesses = (0.5 + totals[:-1]) / (earlier + 1)
        squares = running(np.add, self._squares, (new - guesses) ** 2)
        variances = squares[:-1] / (earlier + 1)
        ratios = np.ones(new.size) if margin_ratios is None else margin_ratios
        margins = np.append(self.margin_now, self.margin * ratios)  # A stake must not know its own deal.
        first = self._for_first.play(new, guesses, variances, margins[:-1], self._goal)
        second = self._for_second.play(1 - new, 1 - guesses, variances, margins[:-1], self._goal)

        reached: dict[Finding, NDArray[np.bool_]] = {
            "first": first.bound > 0.5,
            "second": second.bound > 0.5,
            "even": np.minimum(first.bound, second.bound) > 0.5 - margins[1:],
        }
        last = new.size - 1
        for finding, when in reversed(reached.items()):
            if self._stops and when[: last + 1].any():
                self.finding, last = finding, int(when.argmax())
        self.deals += last + 1
        self.margin_now = float(margins[last + 1])
        self._total, self._squares = float(totals[last + 1]), float(squares[last + 1])
        self._for_first, self._for_second = first.at(last), second.at(last)
        return self.finding

    @property
    def evidence(self) -> Evidence:
        mean = self._total / self.deals if self.deals else 0.5
        gamblers = self._for_first, self._for_second
        low, high = max(float(gamblers[0].bound[0]), 0.0), 1 - max(float(gamblers[1].bound[0]), 0.0)
        for_first, for_second = (gambler.progress(0.5, self._goal) for gambler in gamblers)
        for_even = min(gambler.progress(0.5 - self.margin_now, self._goal) for gambler in gamblers)
        score = Estimate(mean, min(low, mean), max(high, mean))
        return Evidence(self.finding, self.deals, score, for_first, for_second, for_even)
