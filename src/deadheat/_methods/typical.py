"""Intervals for the typical difference: the shifts of the scores that a test would not reject."""

from dataclasses import replace

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import chunks, spans
from .._inputs.operands import Operand
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes.tallies import SHIFT
from .staircase import Staircases

_ORDER_STATISTICS = 128
"""An end is the sum of two of this many evenly spaced values of a row, if the row has more."""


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
    """Return evenly spaced values of each sorted row, which may end in NaN."""
    last = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None] - 1
    steps = np.linspace(0, 1, min(ordered.shape[1], _ORDER_STATISTICS))
    return np.take_along_axis(ordered, np.rint(last * steps).astype(np.int64), axis=1)


def _candidates(x: Array, y: Array | None) -> Array:
    """Return each row's pairwise averages, or its differences from `y`, in order."""
    own = _thinned(np.sort(x))
    first, second = (own / 2, own / 2) if y is None else (own, -_thinned(np.sort(y)))
    return np.sort((first[:, :, None] + second[:, None]).reshape(len(x), -1))


def shifts(x: Array, y: Array | None) -> Array:
    """Return Hodges and Lehmann's estimate for rows of differences, or for two samples."""
    parts = spans(len(x), costs.BATCH_VALUES // _ORDER_STATISTICS**2)
    grids = (_candidates(x[rows], None if y is None else y[rows]) for rows in parts)
    return np.concatenate([np.median(grid, axis=1) for grid in grids])


def _lower_ends(like: Staircases, x: Array, y: Array | None, level: float) -> Array:
    """Bisect for the largest shift that `x` surely still beats.

    Half of the prior's weight leans against it, which makes up for the posterior's narrowness.
    """
    settings = replace(like.settings, strength=like.settings.strength / 2, rule=SHIFT)
    grid = _candidates(x, y)
    # Test just below a candidate, halfway to the next lower one, so that nothing ties.
    lower = np.hstack([grid[:, :1] - np.abs(grid).max(axis=1, keepdims=True) - 1, grid[:, :-1]])
    shifts = (grid + np.maximum.accumulate(np.where(lower < grid, lower, -np.inf), axis=1)) / 2
    low, high, sure = np.full(len(x), -1), np.full(len(x), grid.shape[1]), (1 + level) / 2
    while (rows := np.flatnonzero(high - low > 1)).size:
        middle = (low[rows] + high[rows]) // 2
        ours = Operand.of("x", x[rows] - shifts[rows, middle][:, None])
        theirs = None if y is None else Operand.of("y", y[rows])
        shifted = Staircases(like.scores.of(ours, theirs, 0.0, True, "omit"), settings)
        answers = shifted.expand()[0] if settings.method != "sample" else None
        holds = shifted.answer(None, -1, answers, sure)[0][:, 0] > sure
        low[rows[holds]], high[rows[~holds]] = middle[holds], middle[~holds]
    return np.where(low < 0, -np.inf, grid[np.arange(len(x)), low])


def shift_interval(posterior: Staircases, level: float) -> Array:
    """Return `[end, row]` for the shift of Hodges and Lehmann."""
    scores = posterior.scores
    out = np.empty((2, scores.batch.size))
    most = costs.BATCH_VALUES // max(scores.width, min(scores.width, _ORDER_STATISTICS) ** 2)
    for rows in spans(scores.batch.size, most):
        if isinstance(scores, UnpairedScores):
            x, y = scores.samples(rows)[0][:: 1 if scores.greater_is_better else -1] / 4
            ends = _lower_ends(posterior, np.vstack([x, y]), np.vstack([y, x]), level)
        else:
            z = scores.differences(rows)[0] / 4
            ends = _lower_ends(posterior, np.vstack([z, -z]), None, level)
        out[:, rows] = ends.reshape(2, -1) * [[1], [-1]]
    with np.errstate(over="ignore"):
        return out / scores.scale * 4 + 0.0
