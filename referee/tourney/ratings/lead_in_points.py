"""Feeds a comparison's sequential test with points, and reads its answer back as points.

The test takes shares of the game's range. They lie between 0 and 1 however heavy the tails are, so its bound
on the error is proven for them.
"""

from dataclasses import replace

import numpy as np

from tourney.model import PointRange, Verdict
from tourney.ratings.model import Estimate, Floats
from tourney.ratings.points import in_points, margin_ratio
from tourney.ratings.sequential import SequentialTest, running


class LeadInPoints:
    """Decides by the first bot's lead in points. It also follows that bot's own points, and its score."""

    def __init__(self, points: PointRange, test: SequentialTest) -> None:
        self._range, self._test = points, test
        self._square_leads = 0.0
        self._own_points, self._score = (
            SequentialTest(test.margin, test.error, stops=False) for _ in range(2)
        )
        self._unread: list[Floats] = []

    def add(self, own: Floats, other: Floats, scores: Floats) -> None:
        """Take both bots' points, by rotation and match, and the first bot's score in each rotation."""
        leads, before = (own - other) / self._range.width, self._test.deals
        squares = running(np.add, self._square_leads, (leads**2).mean(axis=1))
        ratios = margin_ratio(squares[1:] / (before + np.arange(1, len(leads) + 1)))
        self._test.add(0.5 + leads.mean(axis=1) / 2, ratios)
        read = self._test.deals - before
        self._square_leads = float(squares[read])
        self._unread.append(np.array([self._range.share(own).mean(axis=1), ratios, scores])[:, :read])

    def fill(self, verdict: Verdict) -> Verdict:
        """Return the verdict with its figures in points."""
        if self._unread:
            # A duel adds one rotation at a time, and many at once cost hardly more.
            shares, ratios, scores = np.hstack(self._unread)
            self._own_points.add(shares, ratios)
            self._score.add(scores)
            self._unread = []
        score, own = self._score.evidence.score, in_points(self._own_points.evidence.score, self._range)
        lead = Estimate(*((2 * end - 1) * self._range.width for end in self._test.evidence.score))
        return replace(
            verdict,
            score=score.value,
            score_low=score.low,
            score_high=score.high,
            points=own.value,
            points_low=own.low,
            points_high=own.high,
            lead=lead.value,
            lead_low=lead.low,
            lead_high=lead.high,
            lead_margin=2 * self._test.margin_now * self._range.width,
        )
