"""Least squares on categories and broken lines, in memory that follows the rows and the columns.

A row touches one term of a category and two of a line, so the terms form a sparse matrix. One
factor of any size, the strata, is taken out by its means and never becomes terms.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans

ROUNDING = 1e-10
"""The share of its variance under which what is left of something is rounding error."""
_LARGE_TIE = 0.1


class Terms(NamedTuple):
    """The terms of one column. Each row has a part `onward` in the term after its `cell`."""

    cell: Array
    onward: Array | None
    width: int

    @classmethod
    def factor(cls, codes: Array) -> "Terms":
        """Return an indicator of each code that occurs."""
        renumbered = (np.bincount(codes) > 0).cumsum(dtype=np.int32) - 1
        return cls(renumbered[codes], None, int(renumbered[-1]) + 1)

    @classmethod
    def line(cls, scores: Array) -> "Terms":
        """Return a broken line, with more knots for more rows. A large tie stands apart."""
        n, (values, sizes) = len(scores), np.unique(scores, return_counts=True)
        if len(values) == 1:
            return cls.factor(np.zeros(n, np.int32))
        inner = min(round(n ** (1 / 3) / 2), 12)
        at = (1 - np.cos(np.linspace(0, np.pi, inner + 2))) / 2 * len(values)
        if sizes.max() > max(_LARGE_TIE * n, 1):
            at = np.append(at, sizes.argmax() + np.array([-1, 0, 1]))
        knots = values[np.unique(at.astype(np.intp).clip(0, len(values) - 1))]
        cell = knots[1:-1].searchsorted(scores, "right").astype(np.int32)
        return cls(cell, (scores - knots[cell]) / np.diff(knots)[cell], len(knots))

    def crossed(self, other: "Terms") -> "Terms":
        """Return the factor of the combinations that occur."""
        keys = self.cell.astype(np.int64) * other.width + other.cell
        return Terms.factor(np.unique(keys, return_inverse=True)[1])


def _matrix(columns: Sequence[Terms], n: int) -> Any:
    """Return `[row, term]`, which is sparse unless it is small."""
    from scipy.sparse import csr_array

    entries = sum(1 if each.onward is None else 2 for each in columns)
    cells, weights, k, width = np.empty((n, entries), np.int32).T, np.ones((n, entries)).T, 0, 0
    for each in columns:
        cells[k] = each.cell + width
        if each.onward is not None:
            cells[k + 1], weights[k], weights[k + 1] = cells[k] + 1, 1 - each.onward, each.onward
            k += 1
        k, width = k + 1, width + each.width
    if n * width <= costs.DESIGN_VALUES:
        matrix = np.zeros((n, width))
        matrix[np.arange(n), cells] = weights
        return matrix
    starts = np.arange(n + 1, dtype=np.int32 if n * entries < 2**31 else np.int64) * entries
    return csr_array((weights.T.ravel(), cells.T.ravel(), starts), (n, width))


def _dense(matrix: Any) -> Array:
    result: Array = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return result


def _gram(matrix: Any) -> Array:
    n, width = matrix.shape
    if isinstance(matrix, np.ndarray) or costs.SPARSE_RATIO * matrix.nnz < n * width:
        return _dense(matrix.T @ matrix)
    gram = np.zeros((width, width))
    for part in spans(n, costs.DESIGN_VALUES // width):
        rows = matrix[part].toarray()
        gram += rows.T @ rows
    return gram


def averaging(factor: Terms) -> Any:
    """Return the sparse `[level, row]` that takes each level's mean."""
    from scipy.sparse import csc_array

    n, sizes = len(factor.cell), np.bincount(factor.cell)
    return csc_array((1 / sizes[factor.cell], factor.cell, np.arange(n + 1)), (factor.width, n))


def inverse_root(gram: Array, scale: Array) -> Array:
    """Return `R` such that `R R'` inverts `gram`, but for the directions that rounding made."""
    scale = np.sqrt(np.where(scale > 0, scale, 1))
    values, vectors = np.linalg.eigh(gram / scale / scale[:, None])
    kept = values > ROUNDING * values.max(initial=1)
    root: Array = vectors[:, kept] / np.sqrt(values[kept]) / scale[:, None]
    return root


class Design:
    """A regression on some columns' terms, with a constant for each stratum or one for all."""

    def __init__(self, columns: Sequence[Terms], strata: Terms | None, n: int) -> None:
        if not columns and strata is None:
            columns = [Terms.factor(np.zeros(n, np.int32))]
        self._matrix, self._strata = _matrix(columns, n), strata
        gram = _gram(self._matrix)
        scale, self.free = gram.diagonal().copy(), n
        self.inflation: Any = 1.0
        """What undoes the shrinking of each row's squared residual, on average."""
        if strata is not None:
            sizes, self._average = np.bincount(strata.cell), averaging(strata)
            self._means = self._average @ self._matrix
            gram -= _dense(self._means.T @ (self._means * sizes[:, None]))
            self.free -= strata.width
            self.inflation = (sizes / np.maximum(sizes - 1, 1))[strata.cell]
        self._root = inverse_root(gram, scale)
        self.inflation = self.inflation * self.free / max(self.free - self._root.shape[1], 1)
        self.free -= self._root.shape[1]

    def _fit(self, rows: Array) -> tuple[Array, Array]:
        """Return the rows less their strata's means, and the terms' coefficients."""
        if self._strata is not None:
            rows = rows - (rows @ self._average.T).take(self._strata.cell, axis=1)
        return rows, (rows @ self._matrix @ self._root) @ self._root.T

    def less(self, rows: Array) -> Array:
        """Return what the regression leaves of each of these rows."""
        centred, slopes = self._fit(rows)
        if not slopes.size:
            return centred
        fitted: Array = slopes @ self._matrix.T
        if self._strata is not None:
            fitted -= (slopes @ self._means.T).take(self._strata.cell, axis=1)
        result: Array = np.subtract(centred, fitted, order="C")
        return result

    def adjusted(self, rows: Array) -> Array:
        """Return the rows less the terms' effects, which are fitted within the strata."""
        if not self._root.size:
            return rows
        result: Array = rows - self._fit(rows)[1] @ self._matrix.T
        return result
