"""The evidence for dependence in contingency tables, from the cells that occur.

A column's categories are those it shows in any stratum. With the default, `prior="margins"`, a
stratum's table has a Dirichlet prior with mean `p_i q_j`, the product of its observed margins, and
concentration `c`. Each margin has its own Dirichlet of the same `c`. The Bayes factor is averaged
over `c = prior_strength × cells × 2^k`, for `k` from -1 to 5.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from .._engine.execution import Execution
from .._engine.threads import Work, run
from .._inputs.batch import Batch, Rows
from .._inputs.categories import Categories
from . import deviance

_CONCENTRATIONS = 2.0 ** np.arange(-1, 6)
"""The pseudo-counts a cell over which the prior that is centred on the margins is averaged."""


class Cells(NamedTuple):
    """The keys that occur in each row, in order, with their counts."""

    row: Array
    key: Array
    counts: Array

    @classmethod
    def of(cls, keys: Array, rows: int) -> "Cells":
        """Count the keys of each row, except the negative ones. A lone row serves all `rows`."""
        keys = np.sort(keys)
        first = np.ones(keys.shape, bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=first[:, 1:])
        starts = np.flatnonzero(first)
        key, counts = keys.ravel()[starts], np.diff(starts, append=keys.size)
        kept = key >= 0
        key, counts = key[kept], counts[kept]
        if len(keys) < rows:
            return cls(np.arange(rows).repeat(len(key)), np.tile(key, rows), np.tile(counts, rows))
        return cls(starts[kept] // keys.shape[1], key, counts)

    def total(self, values: Array | None, rows: int) -> Array:
        """Sum a value of each cell, or count the cells, row by row."""
        return np.bincount(self.row, values, rows)


class _Counts(NamedTuple):
    """The cells of each stratum's table, of its two margins and of its total."""

    joint: Cells
    x: Cells
    y: Cells
    strata: Cells
    x_levels: Array
    y_levels: Array
    """How many categories each row has, over all its strata."""


@dataclass(frozen=True)
class Contingencies:
    """A batch of two categorical columns, and the stratum of each observation."""

    x: Categories
    y: Categories
    strata: Array
    batch: Batch
    execution: Execution

    def columns(self, rows: Rows) -> tuple[Array, Array, Array]:
        """Return the strata, `x` and `y` of these rows, each -1 where any is missing."""
        x, y = (self.batch.take(side.operand.values, rows) for side in (self.x, self.y))
        strata = self.strata[None]
        if min(x.min(), y.min(), strata.min()) < 0:
            missing = (x < 0) | (y < 0) | (strata < 0)
            strata, x, y = (np.where(missing, -1, v) for v in (strata, x, y))
        return strata, x, y

    def counts(self, rows: Rows) -> _Counts:
        """Count the cells of these rows."""
        strata, x, y = self.columns(rows)
        r, c, last = len(self.x.levels), len(self.y.levels), int(self.strata.max())
        if (last + 2) * (r + 1) * (c + 1) >= 2**31:
            strata = strata.astype(np.int64)
        by_x = strata * r + x
        count = self.batch.count(rows)
        keys = by_x * c + y, by_x, strata * c + y, strata
        joint, of_x, of_y, of_strata = (Cells.of(each, count) for each in keys)
        all_x, all_y = (Cells.of(x, count), Cells.of(y, count)) if last else (of_x, of_y)
        levels = all_x.total(None, count), all_y.total(None, count)
        return _Counts(joint, of_x, of_y, of_strata, *levels)

    def each(self, function: Callable[[_Counts], Array]) -> Array:
        """Return one number for each row."""
        out = np.empty(self.batch.size)

        def task(rows: slice) -> Work:
            out[rows] = function(self.counts(rows))
            yield

        chunks = spans(self.batch.size, costs.COUNTED_VALUES // len(self.strata))
        run(
            map(task, chunks),
            self.execution.threads(costs.VALUE_SECONDS * self.batch.size * len(self.strata)),
        )
        return out

    def log_bayes_factors(self, strength: float) -> Array:
        """Sum over strata the log evidence of a free table, less that of its two margins."""
        from scipy.special import gammaln

        gain = gammaln(strength + np.arange(len(self.strata) + 1)) - gammaln(strength)

        def of(counts: _Counts) -> Array:
            def evidence(cells: Cells, levels: Array) -> Array:
                prior, totals = strength * levels[counts.strata.row], counts.strata.counts
                cost = counts.strata.total(gammaln(prior + totals) - gammaln(prior), len(levels))
                result: Array = cells.total(gain[cells.counts], len(levels)) - cost
                return result

            r, c = counts.x_levels, counts.y_levels
            margins = evidence(counts.x, r) + evidence(counts.y, c)
            return np.where(np.minimum(r, c) > 1, evidence(counts.joint, r * c) - margins, 0.0)

        return self.each(of)

    def _margins(self, counts: _Counts) -> tuple[deviance.Margin, deviance.Margin]:
        """Return the counts of both margins, each with the place of its stratum."""
        span = len(self.strata)
        known = counts.strata.row * span + counts.strata.key
        x, y = (
            deviance.Margin(
                known.searchsorted(of.row * span + of.key // len(side.levels)), of.counts
            )
            for of, side in ((counts.x, self.x), (counts.y, self.y))
        )
        return x, y

    def centred_log_bayes_factors(self, strength: float) -> Array:
        """Average the Bayes factors of priors that are centred on each stratum's margins."""
        from scipy.special import gammaln, logsumexp

        def of(counts: _Counts) -> Array:
            (x, y), joint, rows = self._margins(counts), counts.joint, len(counts.x_levels)
            r, c, n = len(self.x.levels), len(self.y.levels), counts.strata.counts
            span, (by_x, level) = len(self.strata), np.divmod(joint.key.astype(np.int64), c)
            in_x = (counts.x.row * span * r + counts.x.key).searchsorted(
                joint.row * span * r + by_x
            )
            in_y = (counts.y.row * span * c + counts.y.key).searchsorted(
                (joint.row * span + by_x // r) * c + level
            )
            p, q = x.counts / n[x.stratum], y.counts / n[y.stratum]
            levels = np.bincount(x.stratum), np.bincount(y.stratum)
            parts = (
                (1, x.stratum[in_x], p[in_x] * q[in_y], joint.counts),
                (-1, x.stratum, p, x.counts),
                (-1, y.stratum, q, y.counts),
                (1, np.arange(len(n)), 1.0, n),
            )
            logs = []
            for each in _CONCENTRATIONS:
                weight, total = strength * each * levels[0] * levels[1], np.zeros(len(n))
                for sign, stratum, share, seen in parts:
                    prior = weight[stratum] * share
                    total += sign * np.bincount(stratum, gammaln(prior + seen) - gammaln(prior))
                logs.append(counts.strata.total(total * (np.minimum(*levels) > 1), rows))
            result: Array = logsumexp(logs, axis=0) - np.log(len(logs))
            return np.where(np.any(logs, axis=0), result, 0.0)

        return self.each(of)

    def g_test(self, counts: _Counts) -> Array:
        """Return the p-value of the likelihood-ratio test, corrected where the table is sparse."""
        from scipy.special import chdtrc, gammaln, xlogy

        rows, (x, y), strata = len(counts.x_levels), self._margins(counts), counts.strata

        def contrast(term: Callable[[Array], Array]) -> Array:
            joint, of_x, of_y, whole = (c.total(term(c.counts), rows) for c in counts[:4])
            return np.asarray(joint - of_x - of_y + whole)

        g, chance = 2 * contrast(lambda k: xlogy(k, k)), -contrast(lambda k: gammaln(k + 1))
        df, mean, variance, scarce = (
            strata.total(each, rows) for each in deviance.moments(x, y, strata.counts)
        )
        ample = (scarce == 0) & (np.abs(mean - df) < deviance.AMPLE_BIAS * np.sqrt(2 * df))
        plain = chdtrc(np.maximum(df, 1), np.maximum(g, 0))
        p: Array = np.where(ample, plain, deviance.tail(g, df, mean, variance, chance))
        return p

    def sizes(self) -> Array:
        """Count each row's complete observations."""
        parts = spans(self.batch.size, costs.COUNTED_VALUES // len(self.strata))
        each = [(self.columns(rows)[0] >= 0).sum(axis=1) for rows in parts]
        return np.concatenate(
            [np.broadcast_to(n, self.batch.count(r)) for n, r in zip(each, parts, strict=True)]
        )
