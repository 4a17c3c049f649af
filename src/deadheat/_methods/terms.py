"""Rows of scores as the terms of a weighted mean: sorted, with ties merged or clusters summed."""

from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._inputs.batch import Rows
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes.inversion import span


class Observed(NamedTuple):
    """What the data of some rows say about their mean difference, in the scores' scaled unit."""

    values: Array
    """`[row, term]`, ascending. Padding has the shape 0, and repeats the first value."""
    sizes: Array
    """The observations in each cluster, over their mean."""
    shapes: Array
    """The independent observations that each term stands for."""
    ends: Array
    """`[row, end]`: the least and the greatest difference that is possible."""
    df: Array
    tied: Array
    """Whether all the values are equal within rounding."""

    @property
    def distinct(self) -> Array:
        """How many different values each row has."""
        counts: Array = 1 + np.count_nonzero(np.diff(self.values) > 0, axis=1)
        return counts


def given_ends(scores: PairedScores, bounds: tuple[float, float]) -> tuple[float, float]:
    """Return the least and the greatest difference that these bounds on the scores allow."""
    low, high = (end * scores.scale for end in bounds)
    if scores.y is None:
        return (low, high) if scores.greater_is_better else (-high, -low)
    return low - high, high - low


def spanned(scores: PairedScores, rows: Rows) -> tuple[Array, Array]:
    """Return two tables whose rows span the range of the scores, if no bounds are given."""
    x = scores.floats(scores.x, rows)
    if scores.y is None:
        return np.abs(x), np.zeros((1, scores.width))
    return x, scores.floats(scores.y, rows)


def _ends(scores: PairedScores, rows: Rows, bounds: tuple[float, float] | None) -> Array:
    count = scores.batch.count(rows)
    if bounds is not None:
        return np.tile(given_ends(scores, bounds), (count, 1))
    x, y = spanned(scores, rows)
    least = np.fmin(np.fmin.reduce(x, axis=1), np.fmin.reduce(y, axis=1))
    most = np.fmax(np.fmax.reduce(x, axis=1), np.fmax.reduce(y, axis=1))
    return np.outer(np.broadcast_to(span(least, most), count), [-1, 1])


def _merged(z: Array) -> tuple[Array, Array]:
    """Sort each row in place. Where it has few distinct values, keep those and count them."""
    z.sort()
    present, starts = ~np.isnan(z), np.ones(z.shape, bool)
    np.not_equal(z[:, 1:], z[:, :-1], out=starts[:, 1:])
    starts &= present
    sizes, distinct = np.count_nonzero(present, axis=1), np.count_nonzero(starts, axis=1)
    merge = distinct * costs.TIES_RATIO <= sizes
    if not merge.any():
        return np.where(present, z, z[:, :1]), present.astype(np.float64)
    starts[~merge] = present[~merge]
    kept = np.arange(z.shape[1] if not merge.all() else distinct.max())
    kept = kept < np.where(merge, distinct, sizes)[:, None]
    at = np.repeat(sizes[:, None], kept.shape[1], axis=1)
    at[kept] = np.flatnonzero(starts) % z.shape[1]
    shapes = np.diff(at, axis=1, append=sizes[:, None]).astype(np.float64)
    return np.take_along_axis(z, at * kept, axis=1), shapes


def _clustered(z: Array, groups: Array) -> tuple[Array, Array, Array]:
    """Return the sorted means of the clusters, their relative sizes, and which have any value."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    z = z[:, order]
    sizes = np.add.reduceat(~np.isnan(z), starts, axis=1, dtype=np.float64)
    unit = 2.0 ** len(order).bit_length()  # No total overflows, and those of 0 and 1 stay exact.
    totals = np.add.reduceat(np.nan_to_num(z) / unit, starts, axis=1)
    means = totals / np.where(sizes > 0, sizes, np.nan) * unit
    rank = np.lexsort((sizes, means))
    means, sizes = np.take_along_axis(means, rank, 1), np.take_along_axis(sizes, rank, 1)
    shapes = (sizes > 0).astype(np.float64)
    sizes /= (sizes.sum(axis=1) / shapes.sum(axis=1))[:, None]
    return np.where(sizes > 0, means, means[:, :1]), sizes, shapes


def paired(
    scores: PairedScores, rows: Rows, groups: Array | None, bounds: tuple[float, float] | None
) -> Observed:
    """Return the terms of these rows' differences."""
    z, error = scores.differences(rows, at_edge=False)
    z = z * (np.abs(z) > error)
    ends, slack = _ends(scores, rows, bounds), np.fmax.reduce(error, axis=1)
    if groups is None:
        values, shapes = _merged(z)
        sizes, count = np.ones(values.shape), shapes.sum(axis=1)
    else:
        values, sizes, shapes = _clustered(z, groups)
        count = sizes.sum(axis=1) ** 2 / (sizes**2).sum(axis=1)  # Kish's effective number
    tied = values.max(axis=1) / 2 - values[:, 0] / 2 <= slack
    return Observed(values, sizes, shapes, ends, count - 1, tied)


def unpaired(scores: UnpairedScores, rows: Rows) -> Observed:
    """Return one term for each score, whose weighted mean varies as the difference of means does.

    A term is that difference plus the score's influence on it. The degrees of freedom are Welch's.
    """
    both, error = scores.samples(rows, at_edge=False)
    low, high = np.fmin.reduce(both, axis=(0, 2)), np.fmax.reduce(both, axis=(0, 2))
    ends = np.outer(span(low, high), [-1, 1])
    unit, sign = ends[:, 1:], 1 if scores.greater_is_better else -1
    both = (both - low[:, None]) / unit
    n = np.count_nonzero(~np.isnan(both), axis=2)
    means = np.nansum(both, axis=2) / n
    influence = (both - means[..., None]) * (n.sum(axis=0) / n * [[1], [-1]])[..., None]
    variances = np.nansum(influence**2, axis=2) + 1e-100
    df = variances.sum(axis=0) ** 2 / (variances**2 / np.maximum(n - 1, 1)).sum(axis=0)
    with np.errstate(over="ignore"):
        z = sign * ((means[0] - means[1])[:, None] + np.hstack(list(influence))) * unit
    values, shapes = _merged(z.clip(-(2.0**1021), 2.0**1021))
    tied = values.max(axis=1) / 2 - values[:, 0] / 2 <= np.fmax.reduce(error, axis=(0, 2))
    # An unseen score would join the smaller sample, where it has the most influence.
    with np.errstate(over="ignore"):
        ends = (ends * (n.sum(axis=0) / n.min(axis=0))[:, None]).clip(-(2.0**1021), 2.0**1021)
    return Observed(values, np.ones(values.shape), shapes, ends, df, tied)
