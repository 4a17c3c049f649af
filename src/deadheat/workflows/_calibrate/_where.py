"""Find where a model is wrong: outcomes' places must not depend on anything known beforehand.

Each feature, and the predicted centre and spread, is cut into up to five groups of at least 20
inputs, or into its 20 largest categories. Chi-square tests compare the groups' mean places, and
their mean distances from the middle. For samples, the centre and the spread include the outcome,
which keeps them independent of its rank.
"""

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._methods.dependence import Dependence, Effect
from ._coverage import Counts

_GROUPS, _LEAST_IN_GROUP, _MOST_CATEGORIES = 5, 20, 20
_IMPLIED = 0.15
_SAMPLED = 2**15  # values that the groups' edges are read from


class Split(NamedTuple):
    """One feature's groups of inputs, their counts, and the p-value that they are alike."""

    name: str
    names: list[str]
    counts: Counts
    pvalue: float
    predicted: bool
    """Whether the feature is the model's own centre or spread."""


class Places:
    """Outcomes in their cells between the levels, and how their errors depend on each other."""

    def __init__(
        self, levels: Array, cells: tuple[Array, Array], errors: Array, dependence: Dependence
    ) -> None:
        self.levels, self.cells, self._dependence = levels, cells, dependence
        self._scores = errors, np.abs(errors)
        self.effects = self._effects()
        self.related = bool(np.isfinite(self.effects[0].freedom))

    def _effects(self, *explained: Any) -> tuple[Effect, Effect]:
        """Return the effects on any score, and on one that ignores the error's sign.

        Errors that share their sign also share their size, even where a sample hides that.
        """
        side, size = (self._dependence.effect(own, *explained) for own in self._scores)
        implied = Effect(1 + (side.factor - 1) * _IMPLIED, 2 * side.freedom)
        size = size if size.factor > implied.factor else implied
        return side if side.factor >= size.factor else size, size

    def split(self, name: str, column: Any, predicted: bool = False) -> Split | None:
        """Count and test one feature's groups, unless it has only one.

        Outcomes that tie with quantiles have no one place, so then each group's coverage is tested.
        """
        groups, names = grouped(column)
        every = Counts.of(self.levels, self.cells, groups)
        if len(used := np.flatnonzero(every.n)) < 2:
            return None
        counts, contrasts = every.take(used), self.effects
        if self.related:
            together = self._dependence.together(groups)
            side, size = self._effects(groups, every.n[:, 0], together)
            own = together + (1 - together) * counts.n / counts.n.sum()
            counts = replace(counts, effects=(side.diluted(own), size.diluted(own)))
            contrasts = side.diluted(together), size.diluted(together)
        if self.cells[0] is self.cells[1]:
            p = _alike(counts, contrasts)
        else:
            p = min(1.0, counts.pvalues().min() * len(used))
        return Split(name, [names[k] for k in used], counts, float(p), predicted)


def _by_size(values: Array, count: int, form: Any) -> tuple[Array, list[str]]:
    """Cut ordered values into about equal groups. Missing ones make a group of their own."""
    known = ~np.isnan(values)
    some = np.sort((values if known.all() else values[known])[:: -(-len(values) // _SAMPLED)])
    groups = np.zeros(len(values), np.intp)
    if not len(some):
        return groups, ["missing"]
    edges = np.unique(some)
    if len(edges) > count:
        edges = np.unique(some[np.arange(1, count) * len(some) // count])
        # A value that fills several groups still needs an edge above it.
        above = some[min(some.searchsorted(some[0], "right"), len(some) - 1)]
        edges = np.unique(np.where(edges == some[0], above, edges))
    edges = edges[edges > some[0]]
    for edge in edges:
        groups += values >= edge
    groups[~known] = len(edges) + 1
    ends = [form(edge) for edge in edges]
    middle = (f"from {a} to below {b}" for a, b in itertools.pairwise(ends))
    names = [f"below {ends[0]}", *middle, f"{ends[-1]} or more"] if ends else ["known"]
    return groups, [*names, "missing"]


def grouped(column: Any, most: int = _GROUPS) -> tuple[Array, list[str]]:
    """Return each input's group, and the groups' names. Rare categories share a group."""
    count = min(max(len(column) // _LEAST_IN_GROUP, 1), most)
    if isinstance(column, np.ndarray):
        return _by_size(column, count, "{:.4g}".format)
    if column.dtype.kind in "iuf":
        return _by_size(column.to_numpy(float, na_value=np.nan), count, "{:.4g}".format)
    if column.dtype.kind in "mM":
        ranks, ordered = column.rank(method="min").to_numpy(float), column.sort_values()
        return _by_size(ranks, count, lambda rank: str(ordered.iloc[int(rank) - 1]))
    codes, levels = column.factorize(use_na_sentinel=False)
    sizes = np.bincount(codes)
    kept = np.argsort(-sizes, kind="stable")[:_MOST_CATEGORIES]
    kept = kept[sizes[kept] >= _LEAST_IN_GROUP]
    groups = np.full(len(sizes), len(kept))
    groups[kept] = np.arange(len(kept))
    return groups[codes], [*(repr(str(levels[k])) for k in kept), "any rare value"]


def _alike(counts: Counts, effects: tuple[Effect, Effect]) -> float:
    """Test that the groups' places have one mean, and one mean distance from the middle."""
    from scipy.special import fdtrc

    cells = np.diff(counts.through, axis=1, prepend=0, append=counts.n)
    edges = np.concatenate([[0], counts.levels, [1]])
    middles, n, pvalues = (edges[1:] + edges[:-1]) / 2, counts.n[:, 0], []
    shares = cells.sum(axis=0) / n.sum()
    for scores, effect in zip((middles, np.abs(middles - 0.5)), effects, strict=True):
        centred = scores - shares @ scores
        # The chi-square needs each group to expect a few outcomes away from the usual cell.
        ample = n * (1 - shares.max()) >= 3
        if (variance := shares @ centred**2) > 1e-12 and ample.any():
            statistic = ((cells @ centred) ** 2 / n)[ample].sum() / variance
            df = min(ample.sum(), len(n) - 1)
            pvalues.append(fdtrc(df, min(effect.freedom, 1e9), statistic / effect.factor / df))
    return min(1.0, 2 * float(min(pvalues, default=1.0)))
