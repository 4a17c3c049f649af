"""The posterior of Kendall's τ: rows to plans for the Fenwick tree.

τ-b divides each draw by the geometric mean of the weight of the pairs that differ in `x` and of
those that differ in `y`, where the prior's pairs count as different. To the first order that
divisor is a quadratic form too, so the series follows it, and widens its error by the second
order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from types import ModuleType
from typing import ClassVar, TypeAlias

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import aligned, spans
from .._engine.costs import Cost
from .._engine.expansion import Expanding
from .._engine.sampling import central
from .._engine.sweep import Group
from .._inputs.batch import Rows
from .._inputs.operands import read_rope
from .._inputs.scores import PairedScores
from .._lanes import WIDTH, cumulants, series
from .._lanes import kendall as layout
from .._lanes.tallies import SIGN
from . import ties

_Orders: TypeAlias = tuple[tuple[Array, Array], tuple[Array, Array], Array]

_SMOOTH = 0.02
"""Up to this share of roughness, τ's cumulants give its interval."""


def _ordered(values: Array, rounding: Array | float) -> tuple[Array, Array]:
    """Return each row's order, with NaNs last, and which places in it start a tie."""
    # The first row is tried alone, so that a table full of ties wastes little.
    order = ties.order_if_apart(values[:1])
    if order is not None and len(values) > 1:
        order = ties.order_if_apart(values)
    if order is not None:
        return order, np.ones(values.shape, bool)
    ordered = np.sort(values)
    largest = np.max(rounding, axis=1, keepdims=True) if np.ndim(rounding) else rounding
    return values.argsort(axis=1), ties.starts(ordered, np.abs(ordered) * largest)


def _dense_ranks(order: Array, starts: Array) -> Array:
    """Rank each row from 0."""
    ranks = np.empty(order.shape, np.int32)
    np.put_along_axis(ranks, order, starts.cumsum(axis=1, dtype=np.int32) - 1, axis=1)
    return ranks


@dataclass(frozen=True)
class Concordance(Expanding):
    """A sweep whose samples are τ."""

    scores: PairedScores

    _KERNELS: ClassVar[str] = "kendall"
    _NUMBA: ClassVar[Cost] = costs.KENDALL_NUMBA
    _NUMPY: ClassVar[Cost] = costs.KENDALL_NUMPY
    _SCRATCH_SIDES: ClassVar[int] = 1
    _SAMPLE_SHAPE: ClassVar[tuple[int, ...]] = ()
    _SERIES_COST: ClassVar[tuple[float, float]] = costs.KENDALL_SERIES
    _EXTRA: ClassVar[tuple[int, ...]] = (6,)
    _CORRECTED: ClassVar[bool] = False

    @property
    def _series(self) -> str:
        return "concordance.kendall"

    def _orders(self, rows: Rows) -> _Orders:
        """Return `_ordered` of `x` and of `y` among the complete pairs, and how many those are."""
        scores = self.scores
        assert scores.y is not None
        x, y = (scores.centred(operand, operand, rows) for operand in (scores.x, scores.y))
        sizes = np.full(scores.batch.count(rows), scores.width)
        if scores.gaps:
            missing = np.isnan(x) | np.isnan(y)
            x, y = np.where(missing, np.nan, x), np.where(missing, np.nan, y)
            sizes -= missing.sum(axis=1)
        first = _ordered(
            x if scores.greater_is_better else -x, scores.rounding(scores.x, rows, False)
        )
        return first, _ordered(y, scores.rounding(scores.y, rows, False)), sizes

    def _ropes(self, rows: Rows) -> Array:
        ropes = np.empty(self.scores.batch.count(rows))
        ropes[:] = self.scores.batch.take(self.scores.rope.values, rows)[:, 0]
        return ropes

    def _cases(self, backend: ModuleType, rows: Rows, cases: Array, extra: Array) -> None:
        (x, y, sizes), ropes, width = self._orders(rows), self._ropes(rows), self.scores.width
        tree = aligned((width // (WIDTH - 1) + 8, WIDTH), np.uint32)
        ranked, scratch = (*x, _dense_ranks(*y), sizes, ropes), np.empty((4, width), np.int32)
        kind = self.settings.strength, self._CORRECTED
        backend.kendall(ranked, kind, (tree, scratch, np.empty((3, width))), cases, extra)

    def _plan(self, backend: ModuleType, rows: Rows, place: int) -> Iterator[Group]:
        first, second, sizes = self._orders(rows)
        shape = len(sizes), self.scores.width
        x, y = (
            np.broadcast_to(_dense_ranks(*side) + np.int64(1), shape) for side in (first, second)
        )
        width = self.scores.width
        x, ordered_y = np.divmod(np.sort(x * (width + 1) + y), width + 1)
        ends = np.where(x != np.roll(x, -1, axis=1), np.arange(1, width + 1), width)
        plans = np.empty((len(x), layout.STEPS + 2 * width), np.int32)
        plans[:, SIGN], plans[:, layout.PLACE] = 1, place
        plans[:, layout.SIZE], plans[:, layout.CORRECTED] = sizes, self._CORRECTED
        plans[:, layout.LEVELS] = (ordered_y * (np.arange(width) < sizes[:, None])).max(axis=1)
        plans[:, layout.ROPE] = np.ceil(self._ropes(rows) / layout.ROPE_UNIT)
        plans[:, layout.STEPS :: 2] = ordered_y
        plans[:, layout.STEPS + 1 :: 2] = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        yield Group(slice(None), plans, np.ones((1, width)), sizes.max(keepdims=True))

    def _sample(self, parts: Array, group: Group) -> Array:
        tau: Array = (parts[..., 0] - parts[..., 2]) / 2
        return tau

    def mean(self, counts: Array, sizes: Array) -> Array:
        """Return the posterior mean of τ, from the counts that `expand` gives."""
        settings = self.settings
        result: Array = cumulants.mean_tau(counts.T, sizes, settings.strength, settings.place)
        return result

    def _stretch(self, extra: Array, sizes: Array) -> tuple[Array | float, Array | float]:
        """Return what the series' τ is divided by, and the roughness that this adds."""
        return 1.0, 0.0

    def intervals(self, level: float, tau: Array, sizes: Array) -> Array:
        """Return `[end, row]`, from τ's cumulants where it is smooth, and elsewhere from draws."""
        settings, out = self.settings, np.empty((2, len(tau)))
        rough = np.ones(len(tau), bool)
        if settings.method != "sample":
            # Against no rope, and with the prior's pairs as in τ, the contest is τ over a factor.
            plain = replace(self, scores=replace(self.scores, rope=read_rope(0.0)))
            cases, extra = plain.expand(keep_cases=True)
            cases = cases[:, settings.place + 1].T.astype(np.float64)
            ceiling, wobble = self._stretch(extra, sizes)
            unit = (sizes + 2 * settings.strength) * ceiling
            variance, z = cases[series.VARIANCE] + 1e-9, NormalDist().inv_cdf(0.5 + level / 2)
            skew, kurtosis = cases[series.THIRD] / variance**1.5, cases[series.FOURTH] / variance**2
            for end, x in zip(out, (-z, z), strict=True):
                bend = skew * (x * x - 1) / 6 + x * (
                    kurtosis * (x * x - 3) / 24 - skew**2 * (2 * x * x - 5) / 36
                )
                end[:] = tau + (x + bend) * np.sqrt(variance) / unit
            roughness = wobble + (
                cases[series.FIFTH] / variance**2.5 + (cases[series.CURVED] / variance) ** 1.5
            )
            rough = ((roughness > _SMOOTH) | (variance < 1e-3) | (np.abs(tau) > 0.9)) & (
                settings.method == "auto"
            )
        rows = np.flatnonzero(rough)
        for part in spans(len(rows), costs.BLOCK_VALUES // settings.draws):
            out[:, rows[part]] = central(self.samples(rows[part], settings.draws), level)
        return out.clip(-1, 1)


@dataclass(frozen=True)
class CorrectedConcordance(Concordance):
    """A sweep whose samples are τ-b: τ over the geometric mean of each side's untied weight.

    The series follows that divisor to the first order, and its error grows by the second.
    """

    _CORRECTED: ClassVar[bool] = True

    def _stretch(self, extra: Array, sizes: Array) -> tuple[Array, Array]:
        divisor, deviation = cumulants.ceiling(extra.T, sizes * 1.0, self.settings.strength)
        return divisor, deviation * np.sqrt(sizes)

    def mean(self, counts: Array, sizes: Array) -> Array:
        """Return τ-b from the posterior means of its three sums."""
        result: Array = super().mean(counts, sizes) / self._stretch(counts, sizes)[0]
        return result.clip(-1, 1)
