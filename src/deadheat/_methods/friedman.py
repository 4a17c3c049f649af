"""The posterior of many algorithms' ranks, in which a weight belongs to a data set.

Weights are rounded to whole numbers, so every weighted sum of ranks is exact: ties are true ties,
and the answer does not depend on how the matrix product is carried out.

The omnibus test has as many degrees of freedom as the ranks' covariance has rank: usually `m - 1`,
but less with identical rankings or twin algorithms. The bounds of `p_best` let the prior's ranking
move each gap by `m - 1` places against the algorithm, or for it. The intervals come from the first
`max(2,000, 2,000,000 / m)` draws.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from . import duels

_WEIGHT_UNIT = 2.0**16
_INTERVAL_VALUES = 2_000_000  # draws times algorithms that the intervals are read from


@dataclass(frozen=True)
class RankPosterior:
    """One table of data sets by algorithms. `a` beats `b` where `low[a] > high[b]`."""

    low: Array
    high: Array
    strength: float
    key: Array

    def ranks(self) -> Array:
        """Return 1, plus the algorithms that beat each one, plus half of those it ties with."""
        ranks: Array = self.low.shape[1] - duels.points(self.low, self.high)
        return ranks

    def _weights(self, draws: int) -> Iterator[tuple[Array, Array]]:
        """Yield blocks of the prior's weights and the data sets'. More draws extend them."""
        for_prior, for_data = map(np.random.default_rng, self.key.tolist())
        for block in spans(draws, min(2048, costs.PLANNED_VALUES // max(self.low.shape))):
            count = block.stop - block.start
            weights = for_data.standard_exponential((count, len(self.low)))
            prior = for_prior.standard_gamma(self.strength, (count, 1))
            yield np.ceil(prior * _WEIGHT_UNIT), np.ceil(weights * _WEIGHT_UNIT)

    def mean_ranks(self, draws: int) -> Iterator[Array]:
        """Yield blocks of `[draw, algorithm]`."""
        return (block for block, _ in self._with_prior_shares(self.ranks(), draws))

    def _with_prior_shares(self, ranks: Array, draws: int) -> Iterator[tuple[Array, Array]]:
        centre = (self.low.shape[1] + 1) / 2
        centred = ranks - centre
        for prior, weights in self._weights(draws):
            sums = weights @ centred
            sums /= (total := prior + weights.sum(axis=1, keepdims=True))
            sums += centre
            yield sums, (prior / total)[:, 0]

    def summarise(self, draws: int, level: float) -> tuple[float, Array, Array, Array, Array]:
        """Return the level at which ranks differ, their means, intervals, `p_best` and bounds."""
        mean, p_differ = omnibus(ranks := self.ranks(), self.strength)
        best, kept, wanted = np.zeros(len(mean)), [], max(2000, _INTERVAL_VALUES // len(mean))
        bounds = np.zeros((2, len(mean)))
        for block, share in self._with_prior_shares(ranks, draws):
            bounds += best_counts(np.ascontiguousarray(block.T), share * (len(mean) - 1))
            draw, winner = np.nonzero(block == block.min(axis=1, keepdims=True))
            best += np.bincount(winner, 1 / np.bincount(draw)[draw], len(mean))
            if wanted > 0:
                kept.append(block.T)
                wanted -= len(block)
        ends = np.quantile(np.hstack(kept), [(1 - level) / 2, (1 + level) / 2], axis=1)
        return p_differ, mean, ends, best / draws, bounds / draws

    def _holds(
        self, a: Array, b: Array, draws: int, robust: bool
    ) -> Iterator[tuple[slice, Iterator[Array]]]:
        """For each run of statements "a beats b", yield blocks of where they hold in each draw."""
        for run in spans(len(a), max(1, min(1024, 2**22 // len(self.low)))):
            leads = (self.low[:, a[run]] > self.high[:, b[run]]).astype(np.float64)
            leads -= self.low[:, b[run]] > self.high[:, a[run]]
            yield run, (w @ leads > (prior if robust else 0) for prior, w in self._weights(draws))

    def statements(
        self, draws: int, level: float, robust: bool
    ) -> list[tuple[int, int, float, float]]:
        """Return `(a, b, probability, joint probability)` for the statements accepted together."""
        ahead = np.array([(low[:, None] > self.high).sum(axis=0) for low in self.low.T])
        a, b = np.nonzero(ahead > ahead.T)
        held = np.zeros(len(a))
        for run, blocks in self._holds(a, b, draws, robust):
            held[run] = sum(block.sum(axis=0) for block in blocks)
        order = np.argsort(-held, kind="stable")[: np.count_nonzero(held > level * draws)]
        a, b, held = a[order], b[order], held[order]
        joint, alive = np.zeros(len(a)), np.ones(draws, bool)
        for run, blocks in self._holds(a, b, draws, robust):
            start = 0
            for block in blocks:
                so_far = alive[start : start + len(block)]
                prefix = np.logical_and.accumulate(block[so_far], axis=1)
                joint[run] += prefix.sum(axis=0)
                so_far[so_far] = prefix[:, -1]
                start += len(block)
            if alive.sum() <= level * draws:
                break
        kept = joint > level * draws
        columns = a[kept], b[kept], held[kept] / draws, joint[kept] / draws
        return list(zip(*(column.tolist() for column in columns), strict=True))


def best_counts(losses: Array, sway: Array) -> Array:
    """Count the draws in which each is best, with the prior wholly against it and wholly for it.

    `losses[algorithm, draw]` are least for the best. The prior can move a gap by `sway[draw]`.
    """
    gaps = losses - losses.min(axis=0)
    near = gaps <= sway
    alone = near & (near.sum(axis=0) == 1)
    return np.array([np.count_nonzero(alone, axis=1), np.count_nonzero(near, axis=1)])


def omnibus(ranks: Array, strength: float) -> tuple[Array, float]:
    """Return the posterior mean ranks, and the level at which they differ; NaN if `n < m`.

    Directions in which the ranks never vary, as with identical rankings or twin algorithms, carry
    no evidence, and do not count as degrees of freedom.
    """
    from scipy.special import fdtr

    n, m = ranks.shape
    centred, total = ranks - (m + 1) / 2, strength + n
    mean = centred.sum(axis=0) / total + (m + 1) / 2
    if n < m:
        return mean, np.nan
    basis, values, _ = np.linalg.svd(centred, full_matrices=False)
    dimensions = int(np.count_nonzero(values > 1e-9 * values[0]))
    if dimensions == 0:
        return mean, 0.0
    # With second moments M, `d' (M - d d')⁻¹ d = h / (1 - h)` where `h = d' M⁻¹ d`.
    h = min(float((basis[:, :dimensions].sum(axis=0) ** 2).sum()), n) / total
    distance = (total + 1) * h / (1 - h)
    f = distance * (n - dimensions) / ((n - 1) * dimensions)
    return mean, float(fdtr(dimensions, n - dimensions, f))


def classical_pvalue(ranks: Array) -> float:
    """Return the p-value of Friedman's chi-square, corrected for ties."""
    from scipy.special import chdtrc

    m = ranks.shape[1]
    centred = ranks - (m + 1) / 2
    squares = float((centred**2).sum())
    return (
        float(chdtrc(m - 1, (m - 1) * (centred.sum(axis=0) ** 2).sum() / squares))
        if squares
        else 1.0
    )
