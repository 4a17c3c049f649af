"""The null distribution of the G statistic when the margins are fixed, however sparse the table.

The chi-squared law misses G's mean by up to a sixth for each cell, which adds up over many cells.
Here each cell is hypergeometric. That gives the mean exactly, and the variance nearly.

The correction applies unless every expected count is at least 5 and G's bias is small. G is then
held against a shifted chi-squared law with that mean and at least that variance, and the
probability of the observed table is added for continuity.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from .._lanes import cells

AMPLE_BIAS = 0.15
"""Under this bias of G, in deviations, a table with no scarce cell keeps the chi-squared law."""
_SCARCE = 5
_LEAST_DF = 3
"""Degrees of freedom that are added to those the variance asks for, to keep the far tail safe."""


class Margin(NamedTuple):
    """The counts of one margin, in order of their strata."""

    stratum: Array
    counts: Array

    def distinct(self) -> tuple[Array, Array, Array]:
        """Return the distinct pairs of a stratum and a count, and how often each occurs."""
        span = int(self.counts.max()) + 1
        keys, times = np.unique(self.stratum * span + self.counts, return_counts=True)
        return keys // span, keys % span, times


def _summed(a: Array, b: Array, n: Array) -> cells.Moments:
    """Return what `cells.expanded` does, from the probabilities of the counts."""
    from scipy.special import gammaln, xlogy

    low, k = np.maximum(a + b - n, 0), np.arange(cells.TERMS)[:, None]
    possible = low + k <= np.minimum(a, b)
    x = np.where(possible, low + k, low)
    logs = -gammaln(np.array([x, a - x, b - x, n - a - b + x]) + 1).sum(axis=0)
    mass = np.exp(logs - logs.max(axis=0)) * possible
    mass /= mass.sum(axis=0)
    mean = a * b / n
    d, f = x - mean, xlogy(x, x / mean) - (x - mean)
    sums = ((mass * term).sum(axis=0) for term in (f, f * f, f * d, d * d))
    return cells.finish(mean, *sums)


def moments(x: Margin, y: Margin, sizes: Array) -> tuple[Array, Array, Array, Array]:
    """Return each stratum's degrees of freedom, G's mean and variance, and its scarce cells."""
    df = (np.bincount(x.stratum) - 1) * (np.bincount(y.stratum) - 1)
    (own, first, times), (other, second, more) = x.distinct(), y.distinct()
    partners = np.bincount(other)[own] * (df[own] > 0)
    i = np.arange(len(own)).repeat(partners)
    j = np.arange(len(i)) + (other.searchsorted(own) - (partners.cumsum() - partners))[i]
    stratum, weight = own[i], times[i] * more[j]
    a, b, n = (each.astype(np.float64) for each in (first[i], second[j], sizes[stratum]))
    mean, variance, slope = cells.expanded(a, b, n)
    small = np.flatnonzero(a * b < cells.LARGE * n)
    for part in spans(len(small), costs.NUMPY_VALUES // cells.TERMS):
        at = small[part]
        mean[at], variance[at], slope[at] = _summed(a[at], b[at], n[at])
    # The part of each slope that its row and its column do not explain.
    whole = np.bincount(stratum, weight * slope, len(sizes))[stratum]
    along = np.bincount(i, more[j] * slope)[i] / a + np.bincount(j, times[i] * slope)[j] / b
    linear = slope * (slope * n / (a * b) - along + whole / n)
    terms = mean, variance / cells.freedom(a, b, n) + linear, a * b < _SCARCE * n
    mean, variance, scarce = (np.bincount(stratum, weight * t, len(sizes)) for t in terms)
    return df, mean, variance, scarce


def shifted(g: Any, df: Any, mean: Any, variance: Any) -> tuple[Any, Any]:
    """Return G less a shift, and the degrees of freedom with which that is chi-squared."""
    free = np.maximum(np.maximum(variance / 2, np.minimum(df, variance / 2 + _LEAST_DF)), 1)
    return np.maximum(g - np.maximum(mean - free, 0), 0), free


def tail(g: Any, df: Any, mean: Any, variance: Any, log_chance: Any) -> Any:
    """Return G's p-value. The `log_chance` of the table itself corrects for continuity."""
    from scipy.special import chdtrc

    (statistic, free), chance = shifted(g, df, mean, variance), np.exp(log_chance)
    return np.minimum(chdtrc(free, statistic) + chance, 1.0)
