"""The classical p-values: two-sided for contrast, and the upper tails that many pairs need."""

import functools
from collections.abc import Iterator

import numpy as np

from .._base.aliases import Array
from . import ties
from .terms import Observed

_EXACT_UP_TO = 50
_EXACT_KENDALL = 33


def _sorted_ranks(values: Array, error: Array) -> tuple[Array, Array]:
    """Return the flat order that sorts each row, and twice the midranks in that order."""
    count, width = values.shape
    order = values.argsort(axis=1)
    order += np.arange(0, count * width, width)[:, None]
    starts = ties.starts(values.ravel()[order], error.ravel()[order])
    if starts.all():
        return order, np.broadcast_to(np.arange(2.0, 2 * width + 1, 2), values.shape)
    first = np.flatnonzero(starts)
    sizes = np.diff(first, append=starts.size)
    return order, np.repeat(2.0 * (first % width) + sizes + 1, sizes).reshape(values.shape)


def _normal_tails(deviation: Array, variance: Array, correction: float = 0.5) -> Array:
    """Return both tails of a normal, with a continuity correction."""
    from scipy.special import erfc

    distance = np.maximum(np.abs(deviation) - correction, 0)
    return np.where(variance > 0, erfc(distance / np.sqrt(2 * np.maximum(variance, 1e-300))), 1.0)


def _alike(rows: Array, doubled: Array, *more: Array) -> Iterator[tuple[Array, tuple[int, ...]]]:
    """Group these rows by their ranks, in which 0 stands for none, and by `more` numbers."""
    if len(rows):
        keys = np.column_stack([doubled[rows, :_EXACT_UP_TO], *(each[rows] for each in more)])
        packed = np.ascontiguousarray(keys, np.uint8).view(f"V{keys.shape[1]}").ravel()
        order = packed.argsort()
        for same in np.split(order, np.flatnonzero(packed[order[1:]] != packed[order[:-1]]) + 1):
            yield rows[same], tuple(int(k) for k in keys[same[0]].tolist() if k)


@functools.lru_cache(maxsize=256)
def _sign_flip_cdf(doubled_ranks: tuple[int, ...]) -> Array:
    """Return the distribution function of the sum of a random subset of the ranks."""
    mass = np.zeros(sum(doubled_ranks) + 1)
    mass[0] = 1
    for rank in doubled_ranks:
        mass[rank:] = mass[rank:] + mass[:-rank]
    return np.cumsum(mass) / 2.0 ** len(doubled_ranks)


def signed_rank(z: Array, error: Array, upper: bool = False) -> Array:
    """Return Wilcoxon's p-value for each row, without its zeros and NaNs."""
    sizes = np.abs(z)
    kept = sizes > error
    n = np.count_nonzero(kept, axis=1)
    order, doubled = _sorted_ranks(sizes if kept.all() else np.where(kept, sizes, np.nan), error)
    doubled = doubled * (np.arange(z.shape[1]) < n[:, None])
    positive, total = np.einsum("ij,ij->i", doubled, z.ravel()[order] > 0), n * (n + 1.0)
    p = _normal_tails((positive - total / 2) / 2, np.einsum("ij,ij->i", doubled, doubled) / 16)
    fewer = np.minimum(positive, total - positive).astype(np.int64)
    for rows, ranks in _alike(np.flatnonzero(n <= _EXACT_UP_TO), doubled):
        p[rows] = np.minimum(1, 2 * _sign_flip_cdf(ranks)[fewer[rows]])
    return np.where(2 * positive > total, p / 2, 1) if upper else p


def mean(seen: Observed) -> Array:
    """Return the t-test's p-values, with the variance of a ratio if the terms are clusters."""
    from scipy.special import stdtr

    values = seen.values / np.abs(seen.values).max(axis=1, keepdims=True, initial=1e-300)
    weights, count = seen.sizes * seen.shapes, seen.shapes.sum(axis=1)
    centre = (weights * values).sum(axis=1) / count
    squares = (weights * seen.sizes * (values - centre[:, None]) ** 2).sum(axis=1)
    error = np.sqrt(np.where(seen.tied, 1, squares) / (count * (count - 1)))
    p: Array = np.where(seen.tied, centre == 0, 2 * stdtr(count - 1, -np.abs(centre) / error))
    return p


def mean_tail(seen: Observed, edges: Array) -> Array:
    """Return the upper tail of the t-test at each row's edge.

    Student's tail is too thin for a few wins among ties. So where values repeat, it is at least the
    normal one with the variance taken about the edge, which bounds a test of flipped signs.
    """
    from scipy.special import ndtr, stdtr

    excess = seen.values / 2 - edges / 2
    excess /= np.abs(excess).max(axis=1, keepdims=True, initial=1e-300)
    weights, count = seen.sizes * seen.shapes, seen.shapes.sum(axis=1)
    total = (weights * excess).sum(axis=1)
    about_mean, about_edge = (
        (weights * seen.sizes * (excess - centre) ** 2).sum(axis=1) + 1e-30
        for centre in ((total / count)[:, None], 0)
    )
    student = stdtr(np.maximum(seen.df, 1), -total / np.sqrt(about_mean * count / (count - 1)))
    repeats = seen.distinct < count
    tail: Array = np.maximum(student, ndtr(-total / np.sqrt(about_edge)) * (repeats | seen.tied))
    return tail


def sign(wins: Array, losses: Array) -> Array:
    """Return the binomial p-values."""
    from scipy import special

    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    return np.where(
        fewer == more, 1.0, np.minimum(2 * special.betainc(np.maximum(more, 1), fewer + 1, 0.5), 1)
    )


@functools.lru_cache(maxsize=64)
def _rank_sum_cdf(doubled_ranks: tuple[int, ...], chosen: int) -> Array:
    """Return the distribution function of the sum of `chosen` random ranks."""
    ways = np.zeros((chosen + 1, sum(doubled_ranks) + 1))
    ways[0, 0] = 1
    for rank in doubled_ranks:
        ways[1:, rank:] = ways[1:, rank:] + ways[:-1, :-rank]
    cdf: Array = np.cumsum(ways[chosen]) / ways[chosen].sum()
    return cdf


def rank_sum(both: Array, error: Array, upper: bool = False) -> Array:
    """Return Mann and Whitney's p-value for the samples `both[side, row]`, padded with NaN."""
    n, m = np.count_nonzero(~np.isnan(both), axis=2)
    total, width = n + m, 2 * both.shape[2]
    order, doubled = _sorted_ranks(np.hstack(list(both)), np.hstack(list(error)))
    doubled = doubled * (np.arange(width) < total[:, None])
    first = np.einsum("ij,ij->i", doubled, order % width < width // 2)
    spread = np.einsum("ij,ij->i", doubled, doubled) / (4 * total) - (total + 1.0) ** 2 / 4
    tied = doubled[:, 0] == total + 1
    p = _normal_tails((first - n * (total + 1.0)) / 2, n * m / (total - 1) * spread * ~tied)
    own = np.where(n <= m, first, total * (total + 1.0) - first).astype(np.int64)
    for rows, key in _alike(np.flatnonzero(total <= _EXACT_UP_TO), doubled, np.minimum(n, m)):
        cdf = _rank_sum_cdf(key[:-1], key[-1])
        p[rows] = np.minimum(1, 2 * np.minimum(cdf[own[rows]], 1 - cdf[own[rows] - 1]))
    return np.where(first > n * (total + 1), p / 2, 1) if upper else p


@functools.cache
def _inversions_cdf(n: int) -> Array:
    """Return the distribution function of the inversions of a random order."""
    mass = np.ones(1)
    for size in range(2, n + 1):
        mass = np.convolve(mass, np.full(size, 1 / size))
    return np.cumsum(mass)


def kendall(counts: Array, sizes: Array) -> Array:
    """Return the p-values of Kendall's test, from the counts of `cumulants.Ranked`.

    They are exact without ties, for short rows and for those within a swap of perfect order.
    """
    from scipy.special import gammaln

    score, n = counts[:, 0] / 2, sizes.astype(np.float64)
    squares, cubes = counts[:, 1:3].T, counts[:, 3:5].T
    # The variance is a sum of products of each side's untied pairs and triples.
    pairs, triples = n * (n - 1), n * (n - 1) * (n - 2)
    untied = sizes**2 - squares
    spread = (sizes**3 - cubes) - 3 * untied
    variance = untied.prod(0, float) / (2 * pairs) + spread.prod(0, float) / (
        9 * np.maximum(triples, 1)
    )
    p = _normal_tails(score, variance, 0.0)
    swaps = ((pairs / 2 - np.abs(score)) / 2).astype(np.int64)
    plain = (untied == pairs).all(axis=0)
    for size in np.unique(sizes[plain & (sizes <= _EXACT_KENDALL)]).tolist():
        rows = plain & (sizes == size)
        p[rows] = np.minimum(1, 2 * _inversions_cdf(size)[swaps[rows]])
    rows = plain & (sizes > _EXACT_KENDALL) & (swaps <= 1)
    p[rows] = 2 * np.exp(-gammaln(n[rows] + 1 - swaps[rows]))
    return p


def skew_safe(z: Array, skew: Array) -> Array:
    """Return the p-values of `z`, with a Poisson tail on the side that the `skew` thickens.

    A rare value in a rare class is a count of few events, whose normal tail is far too thin.
    """
    from scipy.special import erfc

    size, thick = np.abs(z), z * skew > 1e-4
    mean = skew[thick] ** -2
    excess = np.maximum(size[thick] * np.sqrt(mean) - 0.5, 0)
    root = np.sqrt(2 * np.maximum((mean + excess) * np.log1p(excess / mean) - excess, 0))
    size[thick] = np.minimum(size[thick], root)
    p: Array = erfc(size / np.sqrt(2))
    return p
