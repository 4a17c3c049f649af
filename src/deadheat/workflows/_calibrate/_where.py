"""Find where a model is wrong: outcomes' places must not depend on anything known beforehand."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array, Values
from ..._inputs import frames
from ..._inputs.labels import match_labels
from ._coverage import Counts

_GROUPS, _LEAST_IN_GROUP, _MOST_CATEGORIES = 5, 20, 20
_SAMPLED = 2**15  # values that the groups' edges are read from
MOST_FEATURES = 10_000


class Split(NamedTuple):
    """One feature's groups of inputs, their counts, and the p-value that they are alike."""

    name: str
    names: list[str]
    counts: Counts
    pvalue: float
    predicted: bool
    """Whether the feature is the model's own centre or spread."""


def read_features(features: Values, count: int, index: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name and the values of each column, in the order of the inputs' `index`."""
    import pandas as pd

    features = frames.as_pandas(features)
    own = (frames.pandas_labels(features) or [None])[0]
    if np.ndim(features) > 2:
        raise ValueError("features must be a table with one row an input.")
    table = pd.DataFrame(features, copy=False)
    if len(table) != count or table.shape[1] > MOST_FEATURES:
        raise ValueError(
            f"features has {len(table):,} rows of {table.shape[1]:,} columns, and there are "
            f"{count:,} inputs. Give one row an input, and at most {MOST_FEATURES:,} columns."
        )
    order = (
        None if own is None or index is None else match_labels("outcomes", index, "features", own)
    )
    for name, column in table.items():
        column = column.infer_objects() if order is None else column.infer_objects().iloc[order]
        yield name if isinstance(name, str) else f"feature {name}", column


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


def grouped(column: Any) -> tuple[Array, list[str]]:
    """Return each input's group, and the groups' names. Rare categories share a group."""
    count = min(max(len(column) // _LEAST_IN_GROUP, 1), _GROUPS)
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


def _alike(counts: Counts) -> float:
    """Test that the groups' places have one mean, and one mean distance from the middle."""
    from scipy.special import chdtrc

    cells = np.diff(counts.through, axis=1, prepend=0, append=counts.n)
    edges = np.concatenate([[0], counts.levels, [1]])
    middles, n, pvalues = (edges[1:] + edges[:-1]) / 2, counts.n[:, 0], []
    shares = cells.sum(axis=0) / n.sum()
    for scores in middles, np.abs(middles - 0.5):
        centred = scores - shares @ scores
        # The chi-square needs each group to expect a few outcomes away from the usual cell.
        ample = n * (1 - shares.max()) >= 3
        if (variance := shares @ centred**2) > 1e-12 and ample.any():
            statistic = ((cells @ centred) ** 2 / n)[ample].sum() / variance
            pvalues.append(chdtrc(min(ample.sum(), len(n) - 1), statistic))
    return min(1.0, 2 * float(min(pvalues, default=1.0)))


def split(
    name: str, column: Any, levels: Array, cells: tuple[Array, Array], predicted: bool = False
) -> Split | None:
    """Count and test one feature's groups, unless it has only one.

    Outcomes that tie with quantiles have no one place, so then each group's coverage is tested.
    """
    groups, names = grouped(column)
    every = Counts.of(levels, cells, groups)
    if len(used := np.flatnonzero(every.n)) < 2:
        return None
    counts = Counts(levels, every.below[used], every.through[used], every.n[used])
    p = _alike(counts) if cells[0] is cells[1] else min(1.0, counts.pvalues().min() * len(used))
    return Split(name, [names[k] for k in used], counts, float(p), predicted)
