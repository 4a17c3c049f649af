"""A suite's scores as one grid, in an order that does not depend on the file's."""

import functools
import itertools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.aliases import Array
from .._base.words import listed
from .._engine import costs
from .._engine.blocks import spans


def fold_means(values: Array, keep: Array, starts: Array) -> Array:
    """Average the kept cells of each data set, or give NaN.

    A second pass takes out the sum's rounding error, so that folds which all differ by just the
    rope stay on its edge.
    """
    sizes = np.diff(starts, append=values.shape[1])
    counts = np.add.reduceat(keep, starts, axis=1, dtype=np.int64)
    spread = np.repeat(np.maximum(counts, 1), sizes, axis=1)
    means = np.add.reduceat(np.where(keep, values, 0) / spread, starts, axis=1)
    halves = np.where(keep, values / 2 - np.repeat(means / 2, sizes, axis=1), 0)
    means += 2 * np.add.reduceat(halves / spread, starts, axis=1)
    return np.where(counts > 0, means, np.nan)


@dataclass(frozen=True)
class Suite:
    """`scores[algorithm, cell]`, negated where lower is better. A cell is one fold of a data set.

    Algorithms are in order of first appearance. Data sets, and the cells in each, are in the order
    of their scores, since their labels may be no more than row numbers.
    """

    algorithms: tuple[str, ...]
    datasets: tuple[str, ...]
    greater: Array
    scores: Array
    starts: Array
    """The first cell of each data set."""
    failures: Array | None = None
    """If the runs do not pair, the cells whose run failed. Other empty cells are then padding."""
    clusters: Array | None = None
    """The cluster of each data set, as a number."""
    rounding: Array | None = None
    """Each algorithm's relative error, if some were stored as narrow floats."""
    relative: bool = False
    """Whether `scores` holds logarithms."""
    unlisted: Array | None = None
    """The cells that the input does not mention at all, if there are any."""

    def only(self, rows: Array) -> Self:
        """Keep these algorithms, in this order."""
        return replace(
            self,
            algorithms=tuple(self.algorithms[k] for k in rows),
            scores=self.scores[rows],
            failures=None if self.failures is None else self.failures[rows],
            unlisted=None if self.unlisted is None else self.unlisted[rows],
            rounding=None if self.rounding is None else self.rounding[rows],
        )

    def within(self, datasets: Array) -> Self:
        """Keep the data sets in this mask."""
        cells, sizes, clusters = datasets[self.owners], self.sizes[datasets], self.clusters
        return replace(
            self,
            datasets=tuple(itertools.compress(self.datasets, datasets)),
            greater=self.greater[datasets],
            scores=self.scores[:, cells],
            starts=sizes.cumsum() - sizes,
            failures=None if self.failures is None else self.failures[:, cells],
            unlisted=None if self.unlisted is None else self.unlisted[:, cells],
            clusters=None
            if clusters is None
            else np.unique(clusters[datasets], return_inverse=True)[1],
        )

    def cut(self, starts: Array) -> Self:
        """Divide the cells into other data sets, which keep the names of their first cells'."""
        owners = self.owners[starts]
        names = tuple(np.array(self.datasets, object)[owners])
        return replace(self, datasets=names, greater=self.greater[owners], starts=starts)

    def index(self, name: object, role: str) -> int:
        """Find an algorithm, or list the ones there are."""
        if str(name) not in self.algorithms:
            raise ValueError(
                f"{role} is {str(name)!r}, which is not among the algorithms: "
                f"{listed(self.algorithms, 20)}."
            )
        return self.algorithms.index(str(name))

    @functools.cached_property
    def sizes(self) -> Array:
        """The cells of each data set."""
        return np.diff(self.starts, append=self.scores.shape[1])

    @property
    def mixed(self) -> bool:
        """Whether the data sets differ in their directions."""
        return bool(self.greater.any() != self.greater.all())

    @property
    def owners(self) -> Array:
        """The data set of each cell."""
        return np.repeat(np.arange(len(self.starts)), self.sizes)

    @property
    def paired(self) -> bool:
        """Whether the algorithms' scores in one cell belong together."""
        return self.failures is None

    @functools.cached_property
    def lacking(self) -> Array:
        """Which cells lack a score that a full table would have."""
        return ~self.present if self.failures is None else self.failures

    @functools.cached_property
    def absent(self) -> Array:
        """Which data sets each algorithm was never run on."""
        if self.unlisted is None:
            return np.zeros((len(self.scores), len(self.starts)), bool)
        absent: Array = self.count(self.unlisted & ~self.present) == self.sizes
        return absent

    @functools.cached_property
    def failed(self) -> Array:
        """Which cells lack a score, on the data sets that their algorithms were run on."""
        return (
            self.lacking if self.unlisted is None else self.lacking & ~self.absent[:, self.owners]
        )

    def expecting_all(self) -> Self:
        """Return the suite in which a data set that was never run counts as failed."""
        failures = None if self.failures is None else self.failures | self.absent[:, self.owners]
        return replace(self, unlisted=None, failures=failures)

    def filled(self, cells: Array, scores: Array) -> Self:
        """Give these cells a score."""
        failures = None if self.failures is None else self.failures & ~cells
        return replace(self, scores=np.where(cells, scores, self.scores), failures=failures)

    @property
    def worst(self) -> Array:
        """For each cell, the worst score of the table. The other direction has another metric."""
        lowest, greater = np.fmin.reduce(self.scores, axis=0), self.greater[self.owners]
        worst = (np.fmin.reduce(lowest[greater == way], initial=np.nan) for way in (True, False))
        scores: Array = np.where(greater, *worst)
        return scores

    @functools.cached_property
    def unrewarded(self) -> Self:
        """The suite in which each run that is known to have failed has the worst score."""
        known = self.lacking if self.unlisted is None else self.lacking & ~self.unlisted
        known = known & self.present.any(axis=1, keepdims=True)
        return self.filled(known, self.worst) if known.any() else self

    def as_read(self, values: Array, per_cell: bool = False) -> Array:
        """Turn values for each data set, or each cell, back into the scores' own unit and sign."""
        signs = np.where(self.greater[self.owners] if per_cell else self.greater, 1, -1)
        plain: Array = np.exp(values * signs) if self.relative else values * signs
        return plain

    @functools.cached_property
    def present(self) -> Array:
        """Which cells have a score."""
        return ~np.isnan(self.scores)

    def count(self, cells: Array) -> Array:
        """Count the true cells of each data set."""
        return np.add.reduceat(cells, self.starts, axis=1, dtype=np.int64)

    @functools.cached_property
    def counts(self) -> Array:
        """Each algorithm's scores on each data set."""
        return self.count(self.present)

    @functools.cached_property
    def ragged(self) -> bool:
        """Whether an algorithm has some of a data set's paired folds, but not all."""
        return self.paired and bool(((self.counts > 0) & (self.counts < self.sizes)).any())

    @functools.cached_property
    def means(self) -> Array:
        """Each algorithm's mean on each data set, over its own folds."""
        return fold_means(self.scores, self.present, self.starts)

    @functools.cached_property
    def like_for_like(self) -> Self:
        """The suite of each data set's common folds, or else of the algorithms that have all.

        If no two have all, it is that of the algorithms that have its commonest fold.
        """
        if not self.ragged:
            return self
        common = (self.present == (self.counts > 0)[:, self.owners]).all(axis=0, keepdims=True)
        whole = (self.counts == self.sizes)[:, self.owners]
        shared = self.count(common)[0] > 0
        keep = np.where(shared[self.owners], common, whole)
        for k in np.flatnonzero(~shared & ((self.counts == self.sizes).sum(axis=0) < 2)):
            cells = slice(self.starts[k], self.starts[k] + self.sizes[k])
            present = self.present[:, cells]
            members = present[:, present.sum(axis=0).argmax()]
            keep[:, cells] = members[:, None] & present[members].all(axis=0)
        return replace(self, scores=np.where(keep, self.scores, np.nan))

    def chunks(self, pairs: int) -> list[slice]:
        """Cut so many pairs into runs whose cells stay in the cache."""
        return spans(pairs, costs.SORTED_VALUES // self.scores.shape[1])

    def overlap(self, a: Array, b: Array) -> tuple[Array, Array, Array]:
        """Count each pair's common data sets, their common folds, and their unpaired folds.

        Runs that never pair all count as common.
        """
        out = np.empty((3, len(a)), np.int64)
        for part in self.chunks(len(a)):
            first, second = self.counts[a[part]], self.counts[b[part]]
            if self.ragged:
                both = self.count(self.present[a[part]] & self.present[b[part]])
            else:
                both = np.minimum(first, second)
            used = both > 0
            lone = first + second - 2 * both
            both, lone = (both, lone) if self.paired else (first + second, 0)
            out[:, part] = np.sum([used, used * both, used * lone], axis=2)
        return out[0], out[1], out[2]

    def cells(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Return each side's `[pair, cell]` scores."""
        return self.scores[a], self.scores[b]

    def paired_means(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Return each side's `[pair, data set]` means over the folds that both have."""
        x, y = self.means[a], self.means[b]
        for part in self.chunks(len(a)) if self.ragged else ():
            both = self.present[a[part]] & self.present[b[part]]
            x[part] = fold_means(self.scores[a[part]], both, self.starts)
            y[part] = fold_means(self.scores[b[part]], both, self.starts)
        if self.rounding is not None and not self.relative:
            # Means of narrow floats can differ where those of the scores as typed do not.
            error = np.abs(x) * self.rounding[a, None] + np.abs(y) * self.rounding[b, None]
            x = np.where((np.abs(x / 2 - y / 2) <= error / 2) & (self.sizes > 1), y, x)
        return x, y

    def paired_folds(self, a: Array, b: Array) -> tuple[Array, Array]:
        """Return each side's `[pair, data set, fold]`, padded with NaN."""
        owner = self.owners
        place = np.arange(len(owner)) - self.starts[owner]
        out = np.full((2, len(a), len(self.sizes), int(self.sizes.max())), np.nan)
        for side, rows in zip(out, (a, b), strict=True):
            side[:, owner, place] = self.scores[rows]
        return out[0], out[1]
