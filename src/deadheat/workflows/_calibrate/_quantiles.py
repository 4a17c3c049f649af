"""Set predicted quantiles against each input's reference, by counting what lies below them.

Each input then gets exact binomial tests of the reference's share below each quantile and in each
central interval. The pooled verdict gives 30% of `alpha` to the same tests on the summed counts,
60% to Fisher's sum and 10% to Simes's test, or all to the last if references repeat.
"""

from typing import Any

import numpy as np

from ..._base.aliases import Array
from ..._engine import costs
from ..._inputs.batch import Batch
from ..._methods import trees
from ..._methods.discoveries import qvalues
from ..._vectorized.trees import relative
from ._coverage import Counts, read_levels
from ._measure import DEPTH, LEVEL, Measurements, common_precision, fingerprints
from ._pooling import Pooled
from ._predictions import uncrossed
from ._sources import Draws

_SHARES = 0.3, 0.6, 0.1
"""The parts of the level for errors of one sign, for errors at many inputs, and for gross ones."""


class QuantileMeasurements(Measurements):
    """Measurements in which `counts` take the place of a sample's ranks."""

    counts: Counts
    levels: Any

    def add(self, first: int, samples: Draws, references: Draws) -> None:
        """Measure these inputs, the first of which has the number `first`."""
        samples.operand.check_finite(omit=False)
        levels, columns = read_levels(self.levels, samples.operand.values.shape[1])
        if first == 0:
            below, through = np.empty((2, len(self.passes), len(levels)), np.int64)
            self.counts = Counts(levels, below, through, self.sizes[1, :, None])
        quantiles = uncrossed(samples.operand.values[:, columns].astype(np.float64))
        batch = Batch.of(samples.operand, references.operand)
        numbers, sizes = np.arange(first, first + batch.size), references.sizes(batch)
        self.sizes[0, numbers], self.sizes[1, numbers] = len(levels), sizes
        most = costs.SORTED_VALUES // references.operand.values.shape[1]
        for (m,), chunks in trees.alike(sizes[None], most):
            for rows in chunks:
                y, at = trees.ordered(references.operand, batch, rows, m), numbers[rows]
                given = batch.take(references.operand.values[:, :64], rows)
                self.fingerprints[0, at] = 0
                self.fingerprints[1, at] = fingerprints(given, y, y[:, 0] < y[:, -1])
                pair = common_precision((quantiles[rows], y), samples.operand, references.operand)
                self._measure(at, pair[0].astype(np.float64), pair[1].astype(np.float64))

    def _measure(self, at: Array, x: Array, y: Array) -> None:
        every, levels, m = self.counts, self.counts.levels, y.shape[1]
        for k, (row, own) in enumerate(zip(at, x, strict=True)):
            ordered = y[k % len(y)]
            every.below[row] = ordered.searchsorted(own)
            every.through[row] = ordered.searchsorted(own, "right")
        counts = Counts(levels, every.below[at], every.through[at], every.n[at])
        errors, true = counts.errors(), y[:, np.minimum((levels * m).astype(np.intp), m - 1)]
        self.informative[at], self.passes[at] = True, counts.pvalues() > LEVEL
        self.distances[at], self.evidence[at] = np.abs(errors).max(axis=1), counts.evidence()
        self.statistics[at] = self.distances[at]
        self.relative_distances[at] = relative(x, true)
        nodes, points = np.arange(1, 2**DEPTH) / 2**DEPTH, np.linspace(0.005, 0.995, 100)
        between = [
            [np.interp(to, levels, one) for one in np.eye(len(levels))] for to in (nodes, points)
        ]
        self.node_errors[at] = errors[:, : len(levels)] @ between[0]
        unit = np.where(true.std(axis=1) > 0, true.std(axis=1), np.nan)
        self.shifts[at], self.spreads[at] = (x - true).mean(axis=1) / unit, x.std(axis=1) / unit
        self._keep_farthest(at, x @ between[1], y)

    def pool(self, alpha: float) -> Pooled:
        """Join tests of the summed counts, of Fisher's sum and of the few worst inputs.

        The first two need independent references.
        """
        from scipy.special import gammaincc

        pvalues = np.maximum(self.counts.pvalues(), 1e-300)
        many, few = 1.0, qvalues(pvalues)
        if len(pvalues) > 1 and not self.shared_variance():
            fisher = gammaincc(len(pvalues), -np.log(pvalues).sum())
            many = float(min(self.counts.total().pvalues()[0] / _SHARES[0], fisher / _SHARES[1]))
            few /= _SHARES[2]
        blamed = np.flatnonzero((few <= alpha) | (many <= alpha))
        return Pooled(
            pvalues, min(max(min(many, float(few.min())), 1e-300), 1.0), blamed, many > alpha
        )
