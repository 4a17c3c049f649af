"""Intervals for the typical difference: the shifts of the scores that a test would not reject.

For a row of more than 128 values, a shift is searched among the sums of 128 evenly spaced ones.
The sign test takes order statistics, with the prior leaning against each end. The rank tests lean
half of the prior so.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import chunks, spans
from .._inputs.operands import Operand
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes.tallies import SHIFT
from .staircase import Staircases

_ORDER_STATISTICS = 128
"""An end is the sum of two of this many evenly spaced values of a row, if the row has more."""
_AIMED_ROUNDS = 6
"""After these, the search for an end only bisects."""


def median_interval(scores: PairedScores, sizes: Array, strength: float, level: float) -> Array:
    """Return `[end, row]` for the median, whose ends are order statistics."""
    from scipy.special import betainc

    # The median lies below the (k + 1)th value if k values and the prior outweigh the rest.
    skipped = {}
    for n in np.unique(sizes).tolist():
        k = np.arange((n + 1) // 2)
        skipped[n] = np.count_nonzero(betainc(n - k, k + strength, 0.5) <= (1 - level) / 2) - 1
    out = np.empty((2, len(sizes)))
    for rows in chunks(scores):
        z, n = np.sort(scores.differences(rows)[0]), sizes[rows]
        k = np.array([skipped[size] for size in n.tolist()])
        ends = z[np.arange(len(z)), np.array([k, n - 1 - k]).clip(0, n - 1)]
        out[:, rows] = np.where(k < 0, [[-np.inf], [np.inf]], ends)
    with np.errstate(over="ignore"):
        return out / scores.scale


def _thinned(ordered: Array) -> Array:
    """Return evenly spaced values of sorted rows, alike from both ends. A row may end in NaN."""
    last = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None] - 1
    steps = np.linspace(0, 1, min(ordered.shape[1], _ORDER_STATISTICS))
    if (last == len(steps) - 1).all():
        return ordered[:, : len(steps)]
    rising = np.rint(last * steps).astype(np.int64)
    return np.take_along_axis(ordered, np.where(steps <= 0.5, rising, last - rising[:, ::-1]), 1)


def _sums(first: Array, second: Array) -> Array:
    return (first[:, :, None] + second[:, None]).reshape(len(first), -1)


def shifts(x: Array, y: Array | None) -> Array:
    """Return Hodges and Lehmann's estimate for rows of differences, or for two samples."""
    first = _thinned(np.sort(x))
    first, second = (first / 2, first / 2) if y is None else (first, -_thinned(np.sort(y)))
    parts = spans(len(x), costs.BATCH_VALUES // _ORDER_STATISTICS**2)
    return np.concatenate([np.median(np.sort(_sums(first[r], second[r])), axis=1) for r in parts])


def _averages(ordered: Array) -> Array:
    """Return the average of each pair of a row's values once, by going round the row."""
    halves = _thinned(ordered) / 2
    n = halves.shape[1]
    ahead = sliding_window_view(np.hstack([halves, halves[:, : n // 2]]), n, axis=1)
    return (halves[:, None] + ahead).reshape(len(halves), -1)[:, : n * (n + 1) // 2]


def _runs(grid: Array, rows: Array, at: Array) -> tuple[Array, Array]:
    """Return the first and the last place of the values `grid[rows, at]` in their sorted rows."""
    first, last, end, value = at.copy(), at.copy(), grid.shape[1] - 1, grid[rows, at]
    beside = grid[rows, np.maximum(at - 1, 0)], grid[rows, np.minimum(at + 1, end)]
    tied = np.flatnonzero((beside[0] == value) | (beside[1] == value))
    own = grid[rows[tied]]
    first[tied] = np.count_nonzero(own < value[tied, None], axis=1)
    last[tied] = np.count_nonzero(own <= value[tied, None], axis=1) - 1
    return first, last


def _lower_ends(like: Staircases, x: Array, y: Array | None, grid: Array, level: float) -> Array:
    """Find the largest of the sorted candidates in `grid` that `x` surely still beats.

    Half of the prior's weight leans against it, which makes up for the posterior's narrowness. The
    normal score of a candidate is nearly linear in its place, with the classical test's slope.
    """
    from scipy.special import ndtri

    sure, count, strength = (1 + level) / 2, grid.shape[1], like.settings.strength / 2
    settings = replace(like.settings, strength=strength, rule=SHIFT)
    n = np.count_nonzero(~np.isnan(x), axis=1)
    variance = 1 / (3 * n) if y is None else (1 / n + 1 / (~np.isnan(y)).sum(axis=1)) / 12
    places = count * np.sqrt(variance)
    aims = count / 2 - ndtri(sure) * places
    low, high, rounds = np.full(len(x), -1), np.full(len(x), count), 0
    while (rows := np.flatnonzero(high - low > 1)).size:
        aim = aims[rows] if rounds < _AIMED_ROUNDS else (low[rows] + high[rows]) / 2
        first, last = _runs(grid, rows, aim.clip(low[rows] + 1, high[rows] - 1).astype(np.int64))
        # Test just below a candidate, halfway to the next lower one, so that nothing ties.
        beneath = grid[rows, 0] - np.maximum(-grid[rows, 0], grid[rows, -1]) - 1
        shift = (grid[rows, first] + np.where(first > 0, grid[rows, first - 1], beneath)) / 2
        ours = Operand.of("x", x[rows] - shift[:, None])
        theirs = None if y is None else Operand.of("y", y[rows])
        shifted = Staircases(like.scores.of(ours, theirs, 0.0, True, "omit"), settings)
        answers = shifted.expand()[0] if settings.method != "sample" else None
        p = shifted.answer(None, -1, answers, sure)[0][:, 0]
        holds, rounds = p > sure, rounds + 1
        low[rows[holds]], high[rows[~holds]] = last[holds], first[~holds]
        aims[rows] = first + (ndtri(p.clip(1e-6, 1 - 1e-6)) - ndtri(sure)) * places[rows]
    return np.where(low < 0, -np.inf, grid[np.arange(len(x)), low])


def shift_interval(posterior: Staircases, level: float) -> Array:
    """Return `[end, row]` for the shift of Hodges and Lehmann."""
    scores = posterior.scores
    out = np.empty((2, scores.batch.size))
    most = (
        costs.BLOCK_VALUES // 2 // max(8 * scores.width, min(scores.width, _ORDER_STATISTICS) ** 2)
    )
    for rows in spans(scores.batch.size, most):
        if isinstance(scores, UnpairedScores):
            x, y = scores.samples(rows)[0][:: 1 if scores.greater_is_better else -1] / 4
            grid, mirrored = _sums(_thinned(x), -_thinned(y)), (y, x)
        else:
            x, y = np.sort(scores.differences(rows)[0] / 4), None
            grid, mirrored = _averages(x), (-x, None)
        grid.sort()
        out[0, rows] = _lower_ends(posterior, x, y, grid, level)
        np.negative(grid, out=grid)
        out[1, rows] = -_lower_ends(posterior, *mirrored, grid[:, ::-1], level)
    with np.errstate(over="ignore"):
        return out / scores.scale * 4 + 0.0
