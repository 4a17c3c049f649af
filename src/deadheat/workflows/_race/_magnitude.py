"""Arithmetic on scores of any size, so that even the largest float can serve as a penalty."""

import numpy as np

from ..._base.aliases import Array

ROUNDING = 1e-12
"""Scores that differ by no more than this share of their size are equal."""
_LARGEST = float(np.finfo(float).max)


def unit(*tables: Array) -> float:
    """Return 1, or a power of two that leaves room to add up these scores once they are divided."""
    peak = max(np.fmax.reduce(np.abs(table), axis=None, initial=0.0) for table in tables)
    return 2.0**64 if peak > 1e280 else 1.0


def mean(table: Array) -> Array:
    """Return the mean along the last axis, without NaN and without overflow."""
    size = unit(table)
    means: Array = np.nanmean(table / size, axis=-1).clip(-_LARGEST / size, _LARGEST / size) * size
    return means


def deviation(z: Array) -> Array:
    """Return each row's standard deviation, whose squares neither overflow nor vanish."""
    size = np.ldexp(1.0, np.frexp(np.abs(z).max(axis=1))[1])
    spread: Array = (z / size[:, None]).std(axis=1, ddof=1) * size
    return spread
