"""Median trees, and the goodness-of-fit test built on them."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Number, Row, Seed, Values
from .._base.records import Record
from .._engine.blocks import chunks
from .._engine.execution import Execution
from .._inputs import operands, options
from .._inputs.batch import Batch
from .._inputs.labels import align
from .._inputs.scores import PairedScores, pair
from .._methods import trees
from .._vectorized.trees import medians, relative

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MAX_NULL_DISTANCES = 200_000_000


@dataclass(frozen=True, eq=False, repr=False)
class MedianTreeResult(Record):
    """The result of `median_tree_test`. Fields are scalars for one test and arrays for a batch.

    Attributes
    ----------
    statistic, pvalue, passed
        The sample's distance, its p-value, and whether that exceeds `alpha`.
    n, n_reference
        The values used.
    depth, distance, null, resamples, alpha
        The settings, with "max" and "auto" resolved. `null` is an array if it differs by row.
    sample_tree, reference_tree, null_distances
        The medians, and the distances of true samples, along the last axis.
    """

    statistic: Number
    pvalue: Number
    passed: Number
    n: Number
    n_reference: Number
    depth: int
    distance: str
    null: Any
    resamples: int = field(repr=False)
    alpha: float = field(repr=False)
    sample_tree: Array = field(repr=False)
    reference_tree: Array = field(repr=False)
    null_distances: Array = field(repr=False)
    _batch: Batch = field(repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each test, under the labels of the input."""
        names = "statistic", "pvalue", "passed", "n", "n_reference", "null"
        return self._batch.frame({name: getattr(self, name) for name in names})

    def plot(self, ax: "Axes | None" = None, *, row: Row = None) -> "Axes":
        """Draw both trees beside the null distances. `row` picks one test of a batch."""
        from ..plots._trees import trees as draw

        at = self._batch.single(row)[0]
        arrays = self.sample_tree, self.reference_tree, self.null_distances
        sample, reference, null = (a.reshape(self._batch.size, -1)[at] for a in arrays)
        p, statistic = np.ravel(self.pvalue)[at], np.ravel(self.statistic)[at]
        verdict = f"{'Passed' if p > self.alpha else 'Rejected'} at {self.alpha:g} (p = {p:.3g})"
        return draw(sample, reference, null, statistic, verdict, self.distance, ax)


def median_tree(
    x: Values, depth: int | Literal["max"] = 3, *, axis: int = -1, nan_policy: NanPolicy = "raise"
) -> Array:
    """Return the `2**depth - 1` medians of `x`, in order, along the last axis of the result.

    Take the median, then repeat in each half. For an even count the median is the mean of the two
    middle values; for an odd count it is the middle value, which belongs to neither half.
    `depth="max"` is `floor(log2(n + 1))` of the shortest row.

    Returns
    -------
    ndarray
        The sorted medians of each row.

    Examples
    --------
    >>> median_tree([8, 1, 5, 3, 7, 2, 6, 4], depth=2)
    array([2.5, 4.5, 6.5])
    """
    values = operands.read("x", x, axis, copy=False, limit=trees.MAX_REFERENCE)
    batch = Batch.of(values)
    sizes = trees.present(values, batch, options.omits(nan_policy))
    levels = trees.check_depth(depth, batch, {"x": sizes})
    out = np.empty((batch.size, 2**levels - 1))
    for (n,), parts in trees.alike(sizes[None], trees.rows_per_chunk(values)):
        for rows in parts:
            out[rows] = medians(trees.ordered(values, batch, rows, n), trees.positions(n, levels))
    return out.reshape(*batch.shape, -1)


def relative_distance(
    x: Values, y: Values, *, axis: int = -1, nan_policy: NanPolicy = "raise"
) -> Number:
    """Return `2‖x - y‖ / (‖x‖ + ‖y‖)`, between 0 and 2, with 0/0 taken as 0.

    Returns
    -------
    float or ndarray
        One distance for each row.

    Examples
    --------
    >>> relative_distance([3, 4], [9, 12])
    1.0
    """
    if y is None:
        raise TypeError("y is None; pass the tree to compare x with.")
    scores = PairedScores.of(*pair(x, y, axis), 0.0, True, nan_policy)
    assert scores.y is not None
    out = np.empty(len(scores.sizes()))
    for rows in chunks(scores):
        first, second = scores.floats(scores.x, rows), scores.floats(scores.y, rows)
        missing = np.isnan(first) | np.isnan(second)
        out[rows] = relative(np.where(missing, 0, first), np.where(missing, 0, second))
    return scores.batch.finish(out)


def check_resamples(resamples: object, alpha: object) -> tuple[int, float]:
    """Check that the smallest possible p-value can reject."""
    count = options.whole("resamples", resamples, 1, _MAX_NULL_DISTANCES)
    level = options.between("alpha", alpha, 0, 1)
    if 1 / (count + 1) > level:
        raise ValueError(
            f"resamples={count} can never reject at alpha={level:g}: the smallest p-value is "
            f"1/{count + 1}. Pass resamples={math.ceil(min(1 / level, 1e18))} or more."
        )
    return count, level


def median_tree_test(
    sample: Values,
    reference: Values,
    *,
    depth: int | Literal["max"] = 3,
    resamples: int = 100,
    alpha: float = 0.01,
    distance: Literal["relative", "rank", "gaps", "combined"] = "relative",
    null: Literal["auto", "bootstrap", "permutation"] = "auto",
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> MedianTreeResult:
    """Test whether a short `sample` comes from the population of a long `reference`.

    The statistic is a distance between their median trees. Among `resamples` distances of true
    samples, `pvalue = (1 + #{at least as far}) / (resamples + 1)`, near-ties included, and the
    sample passes when `pvalue > alpha`. The defaults are A. Polar's published procedure.

    Parameters
    ----------
    sample, reference
        Leading axes broadcast: many samples can share a reference, or each have their own. Every
        row gets independent random numbers, so its null distances depend on its place. Sorting is
        most of the work, so sort references that you reuse: sorted rows are not sorted again.
    depth
        The tree has `2**depth - 1` medians. "max" is the deepest that every row can fill.
    distance
        "relative" is `relative_distance`, which depends on the origin and barely sees shape.
        "rank" places the sample's tree within the reference's distribution, and is far more
        powerful with `depth="max"`. "gaps" adds the gaps between medians, to see separate humps.
        "combined" takes the larger of the rank distance and a measure of the gaps, and so sees
        every kind of fault nearly as well as the better of the two.
    null
        "bootstrap" resamples the reference with replacement. "permutation" splits the pooled
        values afresh, which is exact. "auto" permutes when the reference is under 20 times the
        sample's size.

    The other arguments are those of `signed_rank_test`.

    Returns
    -------
    MedianTreeResult
        The distance, its p-value, the verdict, and both trees.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> truth = rng.normal(50, 10, size=4048)
    >>> median_tree_test(rng.normal([[50], [65]], 10, size=(2, 32)), truth, rng=0).passed
    array([ True, False])
    """
    count, level = check_resamples(resamples, alpha)
    kind = trees.DISTANCES[options.choice("distance", distance, trees.DISTANCES)]
    options.choice("null", null, trees.NULLS)
    execution, omit = Execution.check(rng, workers, backend), options.omits(nan_policy)
    ours = operands.read("sample", sample, axis, copy=False, limit=100_000)
    theirs = operands.read("reference", reference, axis, copy=False, limit=trees.MAX_REFERENCE)
    theirs = align(ours, theirs, observations=False)
    batch = Batch.of(ours, theirs)
    if batch.size * count > _MAX_NULL_DISTANCES:
        raise ValueError(
            f"{batch.size:,} rows with resamples={count:,} are past the limit of "
            f"{_MAX_NULL_DISTANCES:,} null distances. Lower resamples, or split the batch."
        )
    n, m = trees.present(ours, batch, omit), trees.present(theirs, batch, omit)
    levels = trees.check_depth(depth, batch, {"sample": n, "reference": m})
    permutes = trees.uses_permutation(null, n, m)
    designs = np.array([n, m, n, n, permutes])
    designs[2], designs[3] = levels, kind
    trees.check_work(designs, count, theirs, execution)
    statistic, both, distances = trees.run_batch((ours, theirs), batch, designs, count, execution)
    p = trees.pvalues(statistic, distances, trees.mixed_rounding(ours, theirs))
    nulls = np.where(permutes, "permutation", "bootstrap")
    used = str(nulls[0]) if permutes.min() == permutes.max() else batch.finish(nulls)
    finish = batch.finish
    return MedianTreeResult(
        statistic=finish(statistic),
        pvalue=finish(p),
        passed=finish(p > level),
        n=finish(n),
        n_reference=finish(m),
        depth=levels,
        distance=distance,
        null=used,
        resamples=count,
        alpha=level,
        sample_tree=finish(both[0]),
        reference_tree=finish(both[1]),
        null_distances=finish(distances),
        _batch=batch,
    )
