"""How much less a sum of scores knows when neighbouring rows, or a cluster's rows, are alike.

Rows count as dependent if the errors or their sizes have a lag-one correlation of 1.64 standard
errors. The factor on a mean's variance is then the larger of that of a first-order process and
that of the lowest cosine transforms. With groups it is at least the scatter of the groups' sums,
unless they are fewer than 10 series that do not differ. Every count is divided by that factor,
every tail becomes Student's, and four orthogonal polynomials of the places replace the tree. For a
feature, the factor is estimated after its groups' means are taken out, and applies as far as
related rows share a group. Each step of a forecast is tested apart, with Simes's and Bonferroni's
corrections.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.aliases import Array

_SUSPECT, _CERTAIN, _SLIGHT = 1.64, 3.5, 0.03
"""A lag-one correlation counts from the first of these z-scores, or the second if it is slight."""
_BLOCKS, _FEWEST_COSINES = 4096, 10
_PAIRS = 2**16
_SLOWEST = 0.9
_FLAT = 1.5
"""The spectrum is about flat over the cosines whose half-waves are this many times the factor."""
_STEADIER = 3
"""The first-order floor keeps the factor from falling as low as so few cosines would let it."""
_MANY_CLUSTERS, _UNLIKE = 10, 0.05


class Effect(NamedTuple):
    """The factor on a mean's variance, and the degrees of freedom of its estimate."""

    factor: Any = 1.0
    freedom: Any = np.inf

    def diluted(self, together: Any) -> "Effect":
        """Return the effect on a sum in which this share of the related rows have one weight."""
        factor = 1 + (self.factor - 1) * together
        uncertain = np.maximum(self.factor * together / factor, 1e-6)
        return Effect(factor, self.freedom / uncertain**2)

    def tail(self, p: Any) -> Any:
        """Turn a one-sided p-value that takes the factor as known into one that does not."""
        from scipy.special import ndtri, stdtr

        if np.isinf(self.freedom).all():
            return p
        return stdtr(self.freedom, ndtri(np.clip(p, 1e-300, 1)))

    def widened(self) -> Any:
        """Return the factor with which a normal 95% interval is as wide as Student's."""
        from scipy.special import ndtri, stdtrit

        if np.isinf(self.freedom).all():
            return self.factor
        return self.factor * (stdtrit(self.freedom, 0.975) / ndtri(0.975)) ** 2


def _centred(scores: Array, groups: Array | None, sizes: Any = None) -> Array:
    if groups is None:
        means = scores.mean()
    else:
        means = np.asarray(np.bincount(groups, scores) / np.maximum(sizes, 1), scores.dtype)[groups]
    centred: Array = scores - means
    return centred


def _of_sequence(centred: Array, lost: float) -> Effect:
    """Take the larger of a first-order process's effect and that of the lowest cosines.

    `lost` is the number of slow components that were fitted and taken out.
    """
    from scipy.fft import dct

    n, squares = len(centred), float(centred @ centred)
    r = float(centred[1:] @ centred[:-1]) / squares
    r += (1 + lost) * (1 + 3 * max(r, 0)) / n
    if r * n**0.5 < (_SUSPECT if r > _SLIGHT else _CERTAIN) or n <= _FEWEST_COSINES + lost:
        return Effect()
    first, size = (1 + r) / max(1 - r, 2 / n), -(-n // _BLOCKS)
    if r * n**0.5 > _CERTAIN:  # Noise on a lasting error lowers every correlation alike.
        later = [float(centred[lag:] @ centred[:-lag]) / squares for lag in (2, 3)]
        decay = sum(later) / max(r + later[0], r)
        first = max(first, 1 + 2 * r / (1 - min(decay, max(r, _SLOWEST))))
    sums = np.add.reduceat(centred, np.arange(0, n, size)).astype(np.float64)
    power = np.cumsum(dct(sums, norm="ortho") ** 2) * len(sums) / squares
    count, factor = min(2 * n ** (2 / 3), len(sums) / 4), first
    for _ in range(3):
        count = max(min(count, n / (_FLAT * factor)), _FEWEST_COSINES)
        factor = max(first, power[min(round(count + lost), len(sums) - 1)] / count)
    return Effect(float(factor), float(_STEADIER * count))


class Dependence:
    """Rows in their `order`, if that means anything, and their `clusters`, if they have any."""

    def __init__(self, order: Array | slice | None, clusters: Array | None) -> None:
        self._order, self._clusters = order, clusters
        if clusters is not None:
            self._clusters = np.unique(clusters, return_inverse=True)[1]
            self._sizes = np.bincount(self._clusters)
            if order is not None:
                rows = np.arange(len(clusters))[order]
                self._order = rows[self._clusters[rows].argsort(kind="stable")]

    def together(self, groups: Array) -> float:
        """Return how far related rows share a group, in the contrast where they do so most."""
        count, found = int(groups.max()) + 1, []
        if self._order is not None:
            own, step = groups[self._order], -(-len(groups) // _PAIRS)
            pairs = np.bincount(own[1::step] * count + own[:-1:step], minlength=count**2)
            found.append(pairs.reshape(count, -1) + pairs.reshape(count, -1).T)
        if self._clusters is not None:
            cells = np.bincount(self._clusters * count + groups, minlength=len(self._sizes) * count)
            cells = cells.reshape(-1, count)
            found.append(cells.T @ cells - np.diag(cells.sum(axis=0)))
        roots = [np.sqrt(np.maximum(pairs.sum(axis=0), 1)) for pairs in found]
        seconds = [
            np.linalg.eigvalsh(pairs / root / root[:, None])[-min(2, count)]
            for pairs, root in zip(found, roots, strict=True)
        ]
        return float(np.clip(max(seconds, default=0), 0, 1))

    def effect(
        self, scores: Array, groups: Array | None = None, sizes: Any = 1, together: float = 0
    ) -> Effect:
        """Return the effect on the scores' mean. What `groups` of these `sizes` explain is none."""
        centred, lost = _centred(scores, groups, sizes), together * (np.count_nonzero(sizes) - 1)
        along = self._along(centred, lost)
        if self._clusters is None or not centred.any():
            return along
        if len(self._sizes) < _MANY_CLUSTERS and not self._unlike(scores):
            return along
        if len(self._sizes) - 1 - lost < 1:  # The groups are the clusters.
            return self.effect(scores) if lost else along
        own = self._of_clusters(centred, lost)
        return (
            Effect(along.factor, min(own.freedom, along.freedom))
            if along.factor > own.factor
            else own
        )

    def _along(self, centred: Array, lost: float) -> Effect:
        if self._order is None or not centred.any():
            return Effect()
        return _of_sequence(centred[self._order], lost)

    def _unlike(self, scores: Array) -> bool:
        """Say whether a few series differ by more than the dependence within them explains."""
        from scipy.special import fdtrc

        assert self._clusters is not None
        if len(self._sizes) < 2:
            return False
        inside = self._along(_centred(scores, self._clusters, self._sizes), len(self._sizes) - 1)
        own = self._of_clusters(_centred(scores, None), 0)
        ratio = own.factor / inside.factor
        return bool(fdtrc(own.freedom, min(inside.freedom, len(scores)), ratio) < _UNLIKE)

    def _of_clusters(self, centred: Array, lost: float) -> Effect:
        """Take the scatter of the clusters' sums."""
        assert self._clusters is not None
        sizes, n = self._sizes, len(centred)
        squares, free = max(float(centred @ centred), 1e-30), len(sizes) - 1 - lost
        sums = np.bincount(self._clusters, centred)
        factor = (sums**2 / (1 - sizes / n)).sum() / squares * (len(sizes) - 1) / free
        alike = np.clip((factor - 1) / max(sizes @ sizes / n - 1, 1e-9), 0, 1)
        weights = sizes * (1 + (sizes - 1) * alike)
        free = max(weights.sum() ** 2 / (weights @ weights) - 1 - lost, 1)
        return Effect(max(float(factor), 1.0), float(free))
