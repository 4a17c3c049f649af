"""The Dirichlet weights that all the figures of a leaderboard share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs import options
from ..._methods import aggregates
from .._suite import Suite

_BAND_DRAWS, _MOST_BAND_VALUES = 1_000, 2e7
_MOST_NARROW = 4096
"""Past this many cells, sums in float32 would drift."""


class Drawn(NamedTuple):
    """A block of draws, which are on the last axis. The point values have one, of equal weights."""

    sets: Array
    """The weight of each data set."""
    runs: Array | None
    """The weight of each cell before its data set's are normalised, with some draws to spare."""
    prior: Array
    """The prior's share of all the weight."""


def comparable(has: Array) -> Array:
    """Choose the data sets that every algorithm `has`, or if those are few, that any two have."""
    complete, contested = has.all(axis=0), has.sum(axis=0) >= 2
    return np.where(2 * complete.sum() >= contested.sum(), complete, contested)


def _exponentials(generator: np.random.Generator, cells: int, count: int) -> Array:
    """Draw positive exponentials from 23 bits each, which is quicker than NumPy's ziggurat."""
    words = generator.bit_generator.random_raw(-(-cells * count // 2)).view(np.uint32)
    words >>= 9
    values = words[: cells * count].view(np.int32).astype("f4" if cells <= _MOST_NARROW else "f8")
    values += 0.5
    values *= 2.0**-23
    np.negative(np.log(values, out=values), out=values)
    table: Array = values.reshape(cells, count)
    return table


class Weights:
    """Weights for data sets or their clusters, and for the runs in each.

    A `shape` below 1 makes the weights as uneven as overlapping folds ask. With `runs_only`, the
    suite is one data set whose runs do not pair.
    """

    def __init__(self, suite: Suite, seed: int, shape: float = 1, runs_only: bool = False) -> None:
        self.suite, self.seed, self.shape, self.runs_only = suite, seed, shape, runs_only
        groups = np.arange(len(suite.starts)) if suite.clusters is None else suite.clusters
        self.groups = pd.factorize(groups)[0]
        self.repeated = suite.scores.shape[1] > len(suite.starts)

    def units(self, used: Array) -> Array:
        """Count the independent units behind `used[algorithm, data set]`, by Kish's formula."""
        if self.runs_only:
            return np.where(used[:, 0], self.suite.counts[:, 0], 0.0)
        sizes = np.array([np.bincount(self.groups, row) for row in used])
        counts: Array = sizes.sum(axis=1) ** 2 / np.maximum((sizes**2).sum(axis=1), 1)
        return counts

    def equal(self) -> Drawn:
        """Return the weights of the point values."""
        cells = self.suite.scores.shape[1]
        runs = np.ones((cells, 1 + len(self.suite.scores))) if self.repeated else None
        return Drawn(np.ones((len(self.groups), 1)), runs, np.zeros(1))

    def draw(self, block: int, count: int) -> Drawn:
        """Draw one block. Its number and the seed fix it."""
        generator, (m, cells) = np.random.default_rng([self.seed, block]), self.suite.scores.shape
        units = generator.standard_gamma(self.shape, (self.groups.max() + 1, count))
        units = np.maximum(units, 1e-9)
        total = units.sum(axis=0)
        if self.runs_only:
            total = generator.standard_gamma(self.suite.counts.min(), count)
        prior, runs = generator.standard_gamma(options.RANK_PRIOR, count), None
        if self.repeated:
            runs = _exponentials(generator, cells, count + m)
        sets = units[self.groups] * (len(units) / units.sum(axis=0))
        return Drawn(sets, runs, prior / (prior + total))

    def shares_above(self, grid: Array, scores: Array, used: Array) -> Array:
        """Return `[algorithm, (share, lower, upper), point]`. A missing score reaches no point."""
        suite, cells = self.suite, scores.shape[1]
        orders = [np.argsort(-row)[: np.count_nonzero(~np.isnan(row))] for row in scores]

        def under(drawn: Drawn) -> Array:
            shares, sets = Shares(suite, drawn), drawn.sets * used[:, None] / (used @ drawn.sets)
            out = np.empty((len(scores), sets.shape[1], len(grid)))
            for k, order in enumerate(orders):
                own = sets if drawn.runs is None else shares[k] * sets[suite.owners]
                sums = np.vstack([0 * own[:1], own[order].cumsum(axis=0)])
                out[k] = sums[np.searchsorted(-scores[k, order], -grid, "right")].T
            return out

        draws = int(np.clip(_MOST_BAND_VALUES / cells, 200, _BAND_DRAWS))
        found, lean = np.empty((len(scores), draws, len(grid))), np.empty((draws, 1))
        for block, part in enumerate(spans(draws, costs.BATCH_VALUES // cells)):
            drawn = self.draw(block, part.stop - part.start)
            found[:, part], lean[part, 0] = under(drawn), drawn.prior
        bands = np.array([aggregates.ends(own, own + lean) for own in found * (1 - lean)])
        return np.concatenate([under(self.equal()), bands], axis=1)


class Shares:
    """Each run's share of its data set's weight."""

    def __init__(self, suite: Suite, drawn: Drawn) -> None:
        self._suite, self._drawn = suite, drawn
        self._last: tuple[Array, Array] | None = None

    def sums(self, values: Array) -> Array:
        """Sum `[cell, draw]` over each data set."""
        sizes = self._suite.sizes
        if (sizes == sizes[0]).all():
            sums: Array = values.reshape(len(sizes), sizes[0], -1).sum(axis=1)
            return sums
        return np.add.reduceat(values, self._suite.starts, axis=0)

    def __getitem__(self, k: int) -> Array:
        """Return one algorithm's `[cell, draw]`. Unpaired runs get the shares of other draws."""
        suite, (sets, runs, _) = self._suite, self._drawn
        assert runs is not None
        if self._last is None or not np.array_equal(self._last[0], suite.present[k]):
            own = runs if suite.present[k].all() else runs * suite.present[k, :, None]
            totals = np.maximum(self.sums(own), 1e-30)
            self._last = suite.present[k], own / np.repeat(totals, suite.sizes, axis=0)
        start = 0 if suite.paired else k
        return self._last[1][:, start : start + sets.shape[1]]
