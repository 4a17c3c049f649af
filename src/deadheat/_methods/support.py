"""Whether the mean supports a verdict of "equivalent" on the typical difference.

Where most scores tie, or a few losses are large, the shift is 0 whatever the mean is.
"""

from statistics import NormalDist

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes.mean import FARTHEST, supports
from . import terms


def _in_ropes(values: Array, ropes: Array) -> Array:
    with np.errstate(over="ignore"):
        counted: Array = (values / ropes).clip(-FARTHEST, FARTHEST)
    return counted


def _judged(values: Array, weights: Array, tied: Array, threshold: float) -> Array:
    weighted, squares = values * weights, values * values
    powers = (np.einsum("ij,ij->i", weighted, each) for each in (values, squares))
    sums = weights.sum(axis=1), weighted.sum(axis=1), next(powers), next(powers)
    found: Array = supports(sums, squares.max(axis=1) ** 0.5, tied, NormalDist().inv_cdf(threshold))
    return found


def of_differences(z: Array, error: Array, ropes: Array, threshold: float) -> Array:
    """Judge rows of differences, which are tied if most of those in the rope are 0."""
    present = ~np.isnan(z)
    values = np.where(present, _in_ropes(z - z.clip(-error, error), ropes), 0)
    absent = z.shape[1] - np.count_nonzero(present, axis=1)
    zeros = np.count_nonzero(values == 0, axis=1) - absent
    inside = np.count_nonzero(np.abs(values) <= 1, axis=1) - absent
    return _judged(values, present, 2 * zeros > inside, threshold)


def _of_samples(scores: UnpairedScores, rows: Array, threshold: float) -> Array:
    """Judge unpaired samples, which are tied if most of their scores repeat another."""
    seen = terms.unpaired(scores, rows)
    distinct = 1 + np.count_nonzero(np.diff(seen.values) > 0, axis=1)
    error = np.fmax.reduce(scores.samples(rows)[1], axis=2).sum(axis=0)[:, None]
    values = _in_ropes(seen.values - seen.values.clip(-error, error), scores.ropes(rows))
    return _judged(values, seen.shapes, 2 * distinct < seen.shapes.sum(axis=1), threshold)


def of_scores(scores: PairedScores | UnpairedScores, rows: Array, threshold: float) -> Array:
    """Judge these rows, whose ropes are above 0."""
    found = np.empty(len(rows), bool)
    for part in spans(len(rows), costs.NUMPY_VALUES // scores.width):
        some = rows[part]
        if isinstance(scores, UnpairedScores):
            found[part] = _of_samples(scores, some, threshold)
        else:
            found[part] = of_differences(*scores.differences(some), scores.ropes(some), threshold)
    return found
