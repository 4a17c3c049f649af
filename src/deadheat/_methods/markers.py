"""Each class against the rest, in columns that are mostly 0.

An AUC's interval in `find_markers` is DeLong's, widened by 0.6 rows a side, and its q-values use
the Poisson tail that has the statistic's skew.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine.execution import load_kernels
from .._lanes import association as layout
from . import clustered
from .classical import skew_safe
from .design import Terms
from .ranks import packed

_TALLIES = 4
"""Counts are tallied, not sorted, while that takes at most this many sums for each value."""
_UNSEEN = 0.6
"""The rows of a side that might differ from all those seen. They keep an interval open."""


class Contrasts(NamedTuple):
    """Arrays `[column, class]`."""

    auc: Array
    error: Array
    freedom: Array
    pvalue: Array
    safe: Array
    """A p-value that holds in the far tail too, or NaN where there was nothing to test."""
    total: Array
    detected: Array


class Markers:
    """The classes of the rows, and their groups if they have any."""

    def __init__(self, labels: Array, groups: Array | None) -> None:
        self.labels, self.sizes = labels.astype(np.int32), np.bincount(labels).astype(np.float64)
        self.groups = None if groups is None else Terms.factor(groups)
        self.cells = len(self.sizes) * (1 if self.groups is None else self.groups.width)
        """The sums that a column needs."""

    def __call__(self, block: Any) -> Contrasts:
        """Test the columns of a CSC matrix without stored zeros."""
        values, starts, count = block.data, block.indptr.astype(np.int64), block.shape[1]
        kernels, tops, width = load_kernels("markers"), np.empty(count, np.int64), len(self.sizes)
        kernels.highest_counts(values, starts, tops)
        tops[(tops - 1) * width > _TALLIES * np.diff(starts)] = -1
        unsorted = np.flatnonzero(tops < 0)
        keys = packed(values, starts) if len(unsorted) else np.empty(0, np.int64)
        for start, stop in starts[unsorted[:, None] + [0, 1]].tolist():
            keys[start:stop].sort()
        classes, moments = np.zeros((count, width, layout.CLASS_FIELDS)), np.zeros((count, 2))
        ranks = np.empty(0 if self.groups is None else len(values))
        kernels.against_the_rest(
            (values, self.labels.take(block.indices), keys, starts, tops),
            self.sizes,
            (np.empty((tops.max() + 1) * width), np.empty(len(self.labels), np.int32)),
            (classes, moments, ranks),
        )
        fields = classes.transpose(2, 0, 1)
        if self.groups is None:
            tests = self._rows(fields, moments)
        else:
            tests = self._groups(self.groups, block, ranks / len(self.labels))
        return Contrasts(*tests, fields[layout.TOTAL].copy(), fields[layout.DETECTED].copy())

    def _rows(self, fields: Array, moments: Array) -> tuple[Array, Array, Array, Array, Array]:
        """Return the rank-sum test of independent rows, with DeLong's error."""
        from scipy.special import erfc

        n, own = len(self.labels), self.sizes
        rest, varies = n - own, moments[:, :1] > 0
        auc = fields[layout.WINS] / (own * rest)
        among_own = fields[layout.OWN_SQUARES] / (own * rest**2) - auc**2
        among_rest = fields[layout.REST_SQUARES] / (rest * own**2) - (1 - auc) ** 2
        variance = among_own / np.maximum(own - 1, 1) + among_rest / np.maximum(rest - 1, 1)
        variance += _UNSEEN**2 * (own**-2 + rest**-2)
        squares = np.where(varies, moments[:, :1], 1)
        z = (auc - 0.5) * np.sqrt(own * rest * n * (n - 1) / squares)
        skew = moments[:, 1:] / squares**1.5 * (rest - own) / np.sqrt(own * rest)
        safe = np.where(varies, skew_safe(z, skew), np.nan)
        return auc, np.sqrt(variance), np.full_like(z, np.inf), erfc(np.abs(z) / np.sqrt(2)), safe

    def _groups(
        self, groups: Terms, block: Any, ranks: Array
    ) -> tuple[Array, Array, Array, Array, Array]:
        """Compare each class within the groups or between them, wherever it varies more.

        An AUC is a half plus the difference of the mean ranks, as shares of the rows.
        """
        count, shape = block.shape[1], (len(self.sizes), groups.width)
        cell = np.ravel_multi_index((self.labels, groups.cell), shape)
        members = np.bincount(cell, minlength=self.cells).reshape(shape)
        sizes, column = members.sum(axis=0), np.arange(count).repeat(np.diff(block.indptr))
        sums, squares = (
            np.bincount(column * width + place.take(block.indices), terms, count * width)
            for place, width, terms in (
                (cell, self.cells, ranks),
                (groups.cell, shape[1], ranks**2),
            )
        )
        sums, shares = sums.reshape(count, *shape), members / sizes
        totals, inside = sums.sum(axis=1), members * (1 - shares)
        own = (squares.reshape(count, -1) - totals**2 / sizes).clip(0)
        within = clustered.within(sums - shares * totals[:, None], own, inside, sizes)
        means, target = (a - a.mean(axis=1, keepdims=True) for a in (totals / sizes, shares))
        noise = own.sum(axis=1) / max(sizes.sum() - groups.width, 1)
        between = clustered.between(means, target, noise, sizes, groups.width - 1)
        mixed = 2 * inside.sum(axis=1) > self.sizes * (1 - self.sizes / sizes.sum())
        slope, variance, freedom, p = np.where(mixed, within, between)
        safe = np.where(np.isfinite(variance), p, np.nan)
        return (0.5 + slope).clip(0, 1), np.sqrt(variance), freedom, p, safe
