"""Computes standard errors, counting each deal, and not each match, as one sample.

Matches on one deal share their luck, so errors come from how much whole deals differ: the cluster-robust
variance of Liang and Zeger (1986). Alone it fails when deals are few, or when nearly all come out alike, as
between near twins. So it is moderated, as in Smyth (2004), by a few imagined deals of independent matches.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tourney.ratings import normal
from tourney.ratings.model import Estimate, Floats, Integers
from tourney.ratings.outcomes import Fit, numbered, totals

# With four, twins are told apart after the same run of one-sided deals as by an exact sign test: six.
_PRIOR_DEALS = 4
# With the luck out, a bot's whole lead can lie in a few deals, and a short run may hold too few of them. So
# this share of the variance that was taken out is put back, divided by the root of the number of deals.
_RESTORED_VARIANCE_SHARE = 0.45
_BLOCK_CELLS = 1 << 20
_FEW_SUBJECTS = 8


@dataclass(frozen=True, eq=False)
class Clusters:
    """Observations of some subjects (bots, or pairs of bots), gathered by deal and subject."""

    subjects: Integers
    """The subject of each observation. Subjects are numbered from 0 without gaps."""
    cells: Integers
    """For each observation, its cell: one subject on one deal. Cells are in the order of their deals."""
    cell_deals: Integers
    cell_subjects: Integers
    observations: Floats
    """How many observations each subject has."""
    deals: Floats
    """On how many deals each subject was observed."""

    @classmethod
    def of(cls, deals: Integers, subjects: Integers) -> Self:
        """Gather observations by deal and subject.

        `subjects` has a row for each of `deals`, which are numbered from 0 without gaps.
        """
        observations = np.bincount(subjects.ravel()).astype(np.float64)
        distinct, cells = numbered(deals[:, None] * len(observations) + subjects)
        cell_deals, cell_subjects = np.divmod(distinct, len(observations))
        deal_counts = np.bincount(cell_subjects).astype(np.float64)
        return cls(subjects, cells, cell_deals, cell_subjects, observations, deal_counts)

    def by_cell(self, values: Floats) -> Floats:
        return totals(self.cells, values, len(self.cell_deals))

    def by_subject(self, cell_values: Floats) -> Floats:
        return totals(self.cell_subjects, cell_values, len(self.deals))

    def residuals(self, values: Floats) -> tuple[Floats, Floats]:
        """Return each subject's mean, and each cell's sum of differences from it."""
        means = totals(self.subjects, values, len(self.deals)) / self.observations
        return means, self.by_cell(values - means[self.subjects])

    def scatter(self, cell_values: Floats) -> Floats:
        """Return the sum over deals of the outer product of a deal's values, subject by subject."""
        size = len(self.deals)
        # A league's deals seat a few of its many versions, so their products are mostly zeros.
        sparse = (np.bincount(self.cell_deals) <= min(_FEW_SUBJECTS, size // 4))[self.cell_deals]
        deals, subjects = self.cell_deals, self.cell_subjects
        of_sparse = _sparse_scatter(deals[sparse], subjects[sparse], cell_values[sparse], size)
        return of_sparse + _dense_scatter(deals[~sparse], subjects[~sparse], cell_values[~sparse], size)


def _sparse_scatter(deals: Integers, subjects: Integers, values: Floats, size: int) -> Floats:
    half = np.diag(totals(subjects, values**2, size)) / 2
    for apart in range(1, _FEW_SUBJECTS):
        one = np.flatnonzero(deals[:-apart] == deals[apart:])
        pairs = subjects[one] * size + subjects[one + apart]
        half += totals(pairs, values[one] * values[one + apart], size * size).reshape(size, size)
    return np.asarray(half + half.T)


def _dense_scatter(deals: Integers, subjects: Integers, values: Floats, size: int) -> Floats:
    scatter = np.zeros((size, size))
    distinct, deals = numbered(deals)
    block = max(1, _BLOCK_CELLS // size)
    for first in range(0, len(distinct), block):
        cells = slice(*np.searchsorted(deals, [first, first + block]))
        rows = deals[cells] - first
        dense = np.zeros((rows[-1] + 1, size))
        dense[rows, subjects[cells]] = values[cells]
        scatter += dense.T @ dense
    return scatter


@dataclass(frozen=True, eq=False)
class Errors:
    """Standard errors, and the degrees of freedom of each."""

    standard: Floats
    freedom: Floats

    @property
    def half_widths(self) -> Floats:
        return self.standard * normal.t_from_z(normal.Z_95, self.freedom)

    def z(self, differences: Floats) -> Floats:
        return normal.z_from_t(differences / self.standard, self.freedom)


def moderated(
    seen: Floats, modelled: Floats, deals: Floats, tables: Floats, informative: Floats | float = 1.0
) -> Errors:
    """Weigh the variances `seen` between deals against those `modelled` for independent matches.

    `tables` is the number at which a subject sits on a deal. `informative` is the evidence in its matches,
    as a share of that in even ones: an unbeaten bot's deals are all alike, yet say little of its lead.
    """
    repeated = deals > 1
    seen = np.where(repeated, seen * deals / np.maximum(deals - 1, 1), 0)
    # If deals suit some bots more than others, the subjects together show it long before any one does.
    inflation = max(1.0, float(np.mean((seen / modelled)[repeated]))) if repeated.any() else 1.0
    # One deal cannot show it at all, so its tables count as one.
    imagined = modelled * np.where(repeated, inflation, np.maximum(tables, 1))
    real_deals = (deals - 1) * informative
    variance = (real_deals * seen + _PRIOR_DEALS * imagined) / (real_deals + _PRIOR_DEALS)
    return Errors(np.sqrt(variance), real_deals + _PRIOR_DEALS)


def mean_errors(clusters: Clusters, values: Floats, variance: float, players: int) -> tuple[Floats, Errors]:
    """Return each subject's mean score and its error. `variance` is that of one score between equal bots."""
    means, residuals = clusters.residuals(values)
    count = clusters.observations
    seen = clusters.by_subject(residuals**2) / count**2
    return means, moderated(seen, variance / count, clusters.deals, count / clusters.deals / players)


def score_estimates(means: Floats, errors: Errors, counts: Floats, *, bounded: bool = True) -> list[Estimate]:
    """Return intervals for scores. They lean towards ½ (Agresti and Coull 1998), to hold near 0 and 1 too."""
    centres = means + (0.5 - means) * normal.Z_95**2 / (counts + normal.Z_95**2)
    half_widths = errors.half_widths
    columns = np.stack(
        [means, np.minimum(centres - half_widths, means), np.maximum(centres + half_widths, means)], axis=1
    )
    return [Estimate(*row) for row in (columns.clip(0, 1) if bounded else columns).tolist()]


class RatingErrors:
    """The errors of differences between fitted ratings, by the sandwich formula.

    `noise_left` is, for each bot, the share of a match's variance that is left once luck is taken out.
    """

    def __init__(self, fit: Fit, slopes_by_seat: Floats, clusters: Clusters, noise_left: Floats) -> None:
        self._noise_left = noise_left
        self._own_variances = 1 / np.diag(fit.precision)
        self._modelled = np.linalg.inv(fit.precision)
        self._if_even = np.linalg.inv(fit.even_precision)
        self._seen = self._modelled @ clusters.scatter(clusters.residuals(slopes_by_seat)[1]) @ self._modelled
        self._deals = clusters.deals
        self._tables = clusters.observations / clusters.deals / slopes_by_seat.shape[1]

    def against_field(self, groups: Integers) -> Errors:
        """Return the errors of each bot's rating less the mean of its group."""
        together = groups[:, None] == groups
        contrasts = np.eye(len(groups)) - together / together.sum(axis=1, keepdims=True)
        return self._of(contrasts, np.arange(len(groups)))

    def against_others(self, bots: Integers) -> Errors:
        """Return the errors of each of these bots' ratings less the mean of the others."""
        unit = np.eye(len(self._deals))[bots]
        return self._of(unit - (unit.sum(axis=0) - unit) / (len(bots) - 1), bots)

    def precision_if_even(self, bots: Integers, others: Integers) -> Floats:
        """Return the precision that the model would give each gap if all bots were equal."""
        covariance = self._if_even
        return np.asarray(
            1 / (covariance[bots, bots] + covariance[others, others] - 2 * covariance[bots, others])
        )

    def between(self, bots: Integers, others: Integers) -> Errors:
        """Return the errors of each bot's rating less that of the other."""
        unit = np.eye(len(self._deals))
        return self._of(
            unit[bots] - unit[others], np.where(self._deals[bots] < self._deals[others], bots, others)
        )

    def _of(self, contrasts: Floats, least_known: Integers) -> Errors:
        seen, modelled, if_even = (
            ((contrasts @ covariance) * contrasts).sum(axis=1)
            for covariance in (self._seen, self._modelled, self._if_even)
        )
        # An anchor differs from itself by exactly nothing, as does a bot that is its whole group.
        tiny = np.finfo(np.float64).tiny
        informative = np.minimum(if_even / np.maximum(modelled, tiny), 1)
        parts = contrasts**2 * self._own_variances + tiny
        noise_left = np.average(np.broadcast_to(self._noise_left, parts.shape), 1, parts)
        deals, tables = self._deals[least_known], self._tables[least_known]
        errors = moderated(seen, np.maximum(modelled * noise_left, tiny), deals, tables, informative)
        put_back = modelled * (1 - noise_left) * _RESTORED_VARIANCE_SHARE / np.sqrt(deals * tables)
        return Errors(np.sqrt(errors.standard**2 + put_back), errors.freedom)
