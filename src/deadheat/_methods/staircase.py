"""The signed-rank and rank-sum posteriors: rows to staircase plans."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import ClassVar, NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.costs import Cost
from .._engine.expansion import Expanding
from .._engine.sampling import orient
from .._engine.sweep import Group
from .._inputs.batch import Rows
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes import staircase as layout
from .._lanes.cumulants import TILE, TILE_ROWS
from .._lanes.staircase import CORNERS, END, LOWER, UPPER
from .._lanes.tallies import SHIFT, SIGN
from .._lanes.variates import ORIGIN


class _Edges(NamedTuple):
    """Rows as a staircase plan needs them: see `_vectorized.staircase.plan`."""

    first: Array
    second: Array
    sizes: Array
    ropes: Array
    signs: Array | int


def _edges(values: Array, margin: Array, sort: bool) -> Array:
    edges = np.empty((2, *margin.shape))
    np.subtract(values, margin, out=edges[0])
    np.add(values, margin, out=edges[1])
    if sort:
        edges.sort()
    return edges


def _paired_edges(scores: PairedScores, rows: Rows) -> _Edges:
    """Return the sorted differences, less and plus the rope."""
    z, error = scores.differences(rows)
    ropes = scores.ropes(rows)
    edges = _edges(z, np.add(error, ropes, out=error), sort=True)
    sizes = np.empty((2, len(z)), np.int64)
    sizes.fill(scores.width)
    if scores.gaps:
        sizes -= np.count_nonzero(np.isnan(z), axis=1)
    return _Edges(edges, edges, sizes, ropes[:, 0], 1)


def _unpaired_edges(scores: UnpairedScores, rows: Rows, oriented: bool = True) -> _Edges:
    """Return one sample and the other's negative; if `oriented`, as swapping them would too."""
    both, error = scores.samples(rows)
    lengths = [[side.values.shape[-1]] for side in (scores.x, scores.y)]
    sizes = (
        np.count_nonzero(~np.isnan(both), axis=2)
        if scores.gaps
        else np.tile(lengths, both.shape[1])
    )
    signs: Array | int = 1
    if oriented:
        order = (both[0] > both[1]).astype(np.int64) - (both[0] < both[1])
        leading = order[np.arange(len(order)), (order != 0).argmax(axis=1)]
        signs = np.where(sizes[0] == sizes[1], leading, np.sign(sizes[0] - sizes[1]))
        swap = signs < 0
        for array in both, error, sizes:
            array[:, swap] = array[::-1, swap]
        signs = signs if scores.greater_is_better else -signs
    elif not scores.greater_is_better:
        both, error, sizes = both[::-1], error[::-1], sizes[::-1]
    ropes = scores.ropes(rows)
    error += ropes / 2
    # The samples are sorted already, and so are their edges, but padding has to stay at the end.
    first = _edges(both[0], error[0], sort=False)
    second = _edges(-both[1, :, ::-1], error[1, :, ::-1], sort=sizes[1].min() < scores.width)
    return _Edges(first, second, sizes.astype(np.int64, order="C"), ropes[:, 0], signs)


@functools.lru_cache(maxsize=4)
def _unit_shapes(sides: int, width: int) -> Array:
    return np.ones((sides, width))


def _merged(plan: Array, paired: bool) -> tuple[Array, Array, Array]:
    """Rewrite a plan to read one weight for each run of observations that it never separates.

    The sum of k unit exponentials is Gamma(k), so tied scores cost one weight, however many.
    """
    plan = plan[: plan[UPPER + END]].copy()
    fields = [
        stair + at for stair in (LOWER, UPPER) for at in (layout.DIAGONAL, layout.PRIOR_REACH)
    ]
    first = [layout.FIRST_TOTAL, *fields, *range(CORNERS + 1, len(plan), 2)]
    second = [layout.SECOND_TOTAL, *range(CORNERS, len(plan), 2)]
    sides = [first + second] if paired else [first, second]
    shapes = np.ones((len(sides), len(plan)))
    lengths = np.empty(len(sides), np.int64)
    for side, entries in enumerate(sides):
        cuts = np.array(sorted({ORIGIN, *plan[entries].tolist()}))
        plan[entries] = ORIGIN + cuts.searchsorted(plan[entries])
        lengths[side] = len(cuts) - 1
        shapes[side, : len(cuts) - 1] = cuts[1:] - cuts[:-1]
    return plan[None], shapes, lengths


@dataclass(frozen=True)
class Staircases(Expanding):
    """A sweep whose parts are the double sums of θ."""

    scores: PairedScores | UnpairedScores

    _KERNELS: ClassVar[str] = "staircase"
    _NUMBA: ClassVar[Cost] = costs.STAIRCASE_NUMBA
    _NUMPY: ClassVar[Cost] = costs.STAIRCASE_NUMPY

    @property
    def _sides(self) -> int:
        return 1 if isinstance(self.scores, PairedScores) else 2

    @property
    def _series(self) -> str:
        return "series.paired" if self._sides == 1 else "series.unpaired"

    def _cases(self, backend: ModuleType, rows: Rows, cases: Array, extra: Array) -> None:
        scores, sides, width = self.scores, self._sides, self.scores.width
        if isinstance(scores, PairedScores):
            edges, find = _paired_edges(scores, rows), backend.paired
        else:
            edges, find = _unpaired_edges(scores, rows, oriented=False), backend.unpaired
        reaches, prefix = np.empty((sides, 2, width), np.int32), np.empty((sides, width + 1, 2))
        scratch = reaches, prefix, np.empty((TILE_ROWS, TILE))
        find(edges[:4], self.settings.strength, scratch, cases, extra)

    def wants_series(self) -> bool:
        """Say whether the settings allow a series, which only the shift has."""
        return self.settings.rule == SHIFT and super().wants_series()

    def _plan(self, backend: ModuleType, rows: Rows, place: int) -> Iterator[Group]:
        scores, sides, width = self.scores, self._sides, self.scores.width
        first, second, sizes, ropes, signs = (
            _paired_edges(scores, rows)
            if isinstance(scores, PairedScores)
            else _unpaired_edges(scores, rows)
        )
        plans = np.zeros((len(ropes), CORNERS + 2 * sides * width + 2), np.int32)
        plans[:, SIGN] = signs
        scratch = np.empty((2, width), np.int64)
        backend.plan((first, second, sizes, ropes), sides == 1, place, scratch, plans)
        sizes = sizes[:sides]
        shared: Rows = slice(None)
        if sides * width >= 4 * costs.MERGE_RATIO:
            merge = (plans[:, UPPER + END] - CORNERS + 4) * costs.MERGE_RATIO <= sizes.sum(axis=0)
            for row in np.flatnonzero(merge).tolist():
                yield Group(slice(row, row + 1), *_merged(plans[row], sides == 1))
            if merge.all():
                return
            shared = np.flatnonzero(~merge) if merge.any() else shared
        lengths = sizes[:, 0].copy() if len(plans) == 1 else sizes[:, shared].max(axis=1)
        yield Group(shared, plans[shared], _unit_shapes(sides, width), lengths)

    def _sample(self, parts: Array, group: Group) -> Array:
        theta = np.maximum(orient(parts, group.plans[:, SIGN]), 0)
        shares: Array = theta / (theta[..., :1] + theta[..., 2:] + theta[..., 1:2])
        return shares
