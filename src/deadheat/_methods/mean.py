"""The posterior of the mean difference: Rubin's Bayesian bootstrap, widened for small samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from types import ModuleType
from typing import ClassVar, NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import chunks, spans
from .._engine.costs import Cost
from .._engine.execution import Execution
from .._engine.expansion import Expanding
from .._engine.sampling import Sampling
from .._engine.sweep import Group
from .._inputs import options
from .._inputs.batch import Rows
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes import cumulants, series
from .._lanes import mean as layout
from .._lanes.tallies import SIGN, Weights
from . import terms
from .verdicts import EQUIVALENT

_FARTHEST = 40.0  # normal scores
_GRID = 2.0**-20
"""Scores are rounded to this, so that the order of a sum does not show in them."""
_SEARCH_ROUNDS = 60


class Posterior(NamedTuple):
    """Each row's mean is `centre + unit · Σ w size value / Σ w size`, with gamma weights `w`."""

    values: Array
    sizes: Array
    shapes: Array
    centre: Array
    unit: Array

    @classmethod
    def of(cls, seen: terms.Observed, strength: float, place: int) -> "Posterior":
        """Put the prior's two halves before the data. Without a prior, widen nothing either.

        In the middle place the halves lie on both sides of the mean, as far out as any value; at
        the ends of the range if all tie. In the other places both lie at one end.
        """
        peak = np.maximum(np.abs(seen.values).max(axis=1), np.abs(seen.ends).max(axis=1))
        unit = np.ldexp(1.0, np.frexp(peak)[1])[:, None]
        values, ends, weights = seen.values / unit, seen.ends / unit, seen.sizes * seen.shapes
        mean = (values * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        values, ends, tied = (values - mean) * ~seen.tied[:, None], ends - mean, seen.tied[:, None]
        reach = np.abs(values).max(axis=1, keepdims=True)
        stretch = layout.widening(np.maximum(seen.df, 1))[:, None] if strength else 1.0
        halves = np.where(tied, ends, (reach * [-1, 1]).clip(ends[:, :1], ends[:, 1:]) * stretch)
        if place:
            halves = place * np.maximum(place * ends, place * halves)[:, [max(place, 0)] * 2]
        values = np.hstack([halves * bool(strength), values * stretch])
        width = np.abs(values).max(axis=1, keepdims=True)
        width[width == 0] = 2.0**-60
        ones = np.ones(halves.shape)
        sizes, shapes = np.hstack([ones, seen.sizes]), np.hstack([ones * strength / 2, seen.shapes])
        return cls(values / width, sizes, shapes, (mean * unit)[:, 0], (width * unit)[:, 0])

    def edges(self, at: Array, farthest: float = 2.0) -> Array:
        """Put a difference for each row in its own unit. No mean lies beyond 1 there."""
        with np.errstate(over="ignore"):
            edges: Array = ((at - self.centre) / self.unit).clip(-farthest, farthest)
        return edges

    def scores(self, backend: ModuleType, edges: Array) -> tuple[Array, Array]:
        """Return the normal score of each mean's chance to exceed its edge, and the kurtosis there.

        This is Barndorff-Nielsen's form of the saddle-point approximation.
        """
        out = np.empty((len(edges), 5))
        backend.saddles(self[:3], np.ascontiguousarray(edges), out)
        s, logs, second, third, fourth = out.T
        root = np.sign(s) * np.sqrt(np.clip(-2 * logs, 0, 1e300))
        with np.errstate(divide="ignore", invalid="ignore"):
            skewed = np.log(s * np.sqrt(second) / root) / root
        score = -root - np.where(np.abs(root) < 0.01, third / second**1.5 / 6, skewed)
        return np.round(score.clip(-_FARTHEST, _FARTHEST) / _GRID) * _GRID, fourth / second**2

    def exceeded(self, backend: ModuleType, score: float) -> Array:
        """Return the differences that the means exceed with the chance `Φ(score)`.

        The score is nearly linear in the edge, so secants find it in a few steps.
        """
        weights = self.sizes * self.shapes
        total = weights.sum(axis=1)
        last = (weights * self.values).sum(axis=1) / total
        sd = (
            np.sqrt((weights * self.sizes * (self.values - last[:, None]) ** 2).sum(axis=1)) / total
        )
        low, high = self.values.min(axis=1), self.values.max(axis=1)
        edge, last_miss = (last - score * sd).clip(low, high), np.full(len(sd), -score)
        rows = np.arange(len(sd))
        for _ in range(_SEARCH_ROUNDS):
            some = self if len(rows) == len(sd) else Posterior(*(part[rows] for part in self))
            miss = some.scores(backend, edge[rows])[0] - score
            rows, miss = rows[np.abs(miss) > 1e-3], miss[np.abs(miss) > 1e-3]
            if not len(rows):
                break
            now = edge[rows]
            low[rows], high[rows] = np.where(miss > 0, (now, high[rows]), (low[rows], now))
            with np.errstate(divide="ignore", invalid="ignore"):
                step = now - miss * (now - last[rows]) / (miss - last_miss[rows])
            inside = (low[rows] < step) & (step < high[rows]) & (np.abs(miss) < _FARTHEST / 2)
            edge[rows] = np.where(inside, step, (low[rows] + high[rows]) / 2)
            last[rows], last_miss[rows] = now, miss
        found: Array = self.centre + self.unit * edge
        return found


def _oriented(posterior: Posterior) -> tuple[Posterior, Array]:
    """Give each row and its mirror image one form. Return that, and the signs of the plans."""
    values, sizes, shapes, centre, unit = posterior
    count, at = np.count_nonzero(shapes, axis=1)[:, None], np.arange(values.shape[1])
    back = np.where(at < 2, 1 - at, np.where(at < count, count + 1 - at, at))
    if (sizes != 1).any():  # Clusters of equal means are in the order of their sizes.
        back[:, 2:] = 2 + np.lexsort((sizes[:, 2:], -values[:, 2:], shapes[:, 2:] == 0))
    mirror = [np.take_along_axis(part, back, 1) for part in (-values, sizes, shapes)]
    parts = ((own - other) * (shapes > 0) for own, other in zip(posterior, mirror, strict=False))
    gaps = np.hstack([centre[:, None] / unit[:, None], *parts])
    gaps = np.sign(gaps) * (np.abs(gaps) > 1e-9)
    signs = gaps[np.arange(len(gaps)), (gaps != 0).argmax(axis=1)]
    flip = signs[:, None] < 0
    values, sizes, shapes = (np.where(flip, *both) for both in zip(mirror, posterior, strict=False))
    return Posterior(values, sizes, shapes, np.abs(centre) * (signs != 0), unit), signs


@dataclass(frozen=True)
class Means(Expanding):
    """A sweep whose samples are the mean difference."""

    scores: PairedScores | UnpairedScores
    groups: Array | None = None
    """The cluster of each observation."""
    bounds: tuple[float, float] | None = None

    _KERNELS: ClassVar[str] = "mean"
    _NUMBA: ClassVar[Cost] = costs.MEAN_NUMBA
    _NUMPY: ClassVar[Cost] = costs.MEAN_NUMPY
    _SAMPLE_SHAPE: ClassVar[tuple[int, ...]] = ()
    _SERIES_COST: ClassVar[tuple[float, float]] = costs.MEAN_SERIES

    @property
    def _series(self) -> str:
        return "series.settle_cases"

    def observed(self, rows: Rows) -> terms.Observed:
        """Return the terms of these rows."""
        if isinstance(self.scores, UnpairedScores):
            return terms.unpaired(self.scores, rows)
        return terms.paired(self.scores, rows, self.groups, self.bounds)

    def _cases(self, backend: ModuleType, rows: Rows, cases: Array, extra: Array) -> None:
        seen, ropes = self.observed(rows), self.scores.ropes(rows)[:, 0]
        for place, case in enumerate(cases.transpose(1, 2, 0), -1):
            posterior = Posterior.of(seen, self.settings.strength, place)
            values, sizes, shapes = posterior[:3]
            for at, sign in (series.BETTER, 1), (series.WORSE, -1):
                excess = sign * sizes * (values - posterior.edges(sign * ropes, 1e6)[:, None])
                n = shapes.sum(axis=1)
                mean = (shapes * excess).sum(axis=1) / n
                sums = (
                    (shapes * each).sum(1) for each in cumulants.terms(excess - mean[:, None], 0)
                )
                cumulants.write_linear(case, at, tuple(sums), mean, n)
            case[series.SPLIT] = ropes == 0

    def _weights(self, group: Group) -> Weights:
        keys, strength, shapes, lengths = super()._weights(group)
        return keys, strength / 2, shapes, lengths

    def _plan(self, backend: ModuleType, rows: Rows, place: int) -> Iterator[Group]:
        strength, ropes = self.settings.strength, self.scores.ropes(rows)[:, 0]
        posterior, signs = _oriented(Posterior.of(self.observed(rows), strength, place))
        values, sizes, shapes, centre, unit = posterior
        counts = np.count_nonzero(shapes, axis=1)
        plans = np.empty((len(counts), layout.TERMS + 2 * values.shape[1]), np.float32)
        plans[:, SIGN], plans[:, layout.COUNT], plans[:, layout.SPLIT] = signs, counts, ropes == 0
        plans[:, layout.ABOVE], plans[:, layout.BELOW] = map(posterior.edges, (ropes, -ropes))
        plans[:, layout.TERMS :: 2], plans[:, layout.TERMS + 1 :: 2] = values * sizes, sizes
        units = np.column_stack([centre, unit]) * np.where(signs < 0, -1, 1)[:, None]
        merged = shapes[:, 2:].max(axis=1) > 1
        for some in [*np.flatnonzero(merged)[:, None], np.flatnonzero(~merged)]:
            if len(some):
                own = shapes[some, 1:].max(axis=0, keepdims=True)
                yield Group(
                    some, plans[some], own, counts[some].max(keepdims=True) - 1, units[some]
                )

    def _sample(self, parts: Array, group: Group) -> Array:
        assert group.units is not None
        centre, unit = group.units.T[..., None]
        means: Array = centre + unit * (parts[..., 0] + group.plans[:, [layout.ABOVE]])
        return means / self.scores.scale

    def _each(self, rows: Array | None, job: Callable[[ModuleType, Rows], Array]) -> Array:
        """Run `job` on chunks of these rows, or of all, and join what it gives."""
        count, width = self.scores.batch.size if rows is None else len(rows), self.scores.width
        parts = spans(count, costs.NUMPY_VALUES // width)

        def every(backend: ModuleType) -> Array:
            return np.concatenate([job(backend, c if rows is None else rows[c]) for c in parts])

        seconds = 2 * costs.SADDLE_SECONDS * count * width
        return self.settings.execution.on_backend("mean.saddles", seconds, every)

    def of_terms(self, function: Callable[[terms.Observed], Array]) -> Array:
        """Return a function of the terms, for every row."""
        return np.concatenate([function(self.observed(rows)) for rows in chunks(self.scores)])

    def intervals(self, level: float) -> Array:
        """Return each row's observed mean, and the ends of its central interval."""
        score, settings = NormalDist().inv_cdf(0.5 + level / 2), self.settings

        def job(backend: ModuleType, rows: Rows) -> Array:
            seen = self.observed(rows)
            posterior = Posterior.of(seen, settings.strength, settings.place)
            ends = np.array([posterior.exceeded(backend, each) for each in (score, -score)])
            ends = ends if self.bounds is None else ends.clip(*seen.ends.T)
            return np.column_stack([posterior.centre, *ends])

        with np.errstate(over="ignore"):
            return self._each(None, job) / self.scores.scale

    def beyond_rope(self, rows: Array | None) -> Array:
        """Return `[row, side]`: the normal scores of the mean's being above and below the rope."""

        def job(backend: ModuleType, rows: Rows) -> Array:
            posterior = Posterior.of(self.observed(rows), self.settings.strength, 0)
            ropes = self.scores.ropes(rows)[:, 0]
            above, below = (
                posterior.scores(backend, posterior.edges(r))[0] for r in (ropes, -ropes)
            )
            return np.column_stack([above, -below])

        return self._each(rows, job)


def of_any(
    scores: PairedScores | UnpairedScores,
    execution: Execution,
    strength: float = options.RANK_PRIOR,
) -> Means:
    """Return the posterior of the mean of scores that some other test has read."""
    return Means(scores, Sampling(options.DRAWS, None, strength, 0, execution))


def contradicted(
    scores: PairedScores | UnpairedScores,
    rows: Array,
    codes: Array,
    side: Array,
    threshold: float,
    execution: Execution,
) -> Array:
    """Return the rows whose mean is surely outside the rope, against their verdicts in `codes`.

    `side` is where the observed mean lies. "Surely" is by the plain Bayesian bootstrap, which is
    the readier to withhold a verdict.
    """
    suspects: Array = (side * (EQUIVALENT - side - codes)).nonzero()[0]
    if not len(suspects):
        return suspects
    found = of_any(scores, execution, 0.0).beyond_rope(rows[suspects])
    own = np.where(side[suspects] > 0, found[:, 0], found[:, 1])
    sure: Array = rows[suspects[own > NormalDist().inv_cdf(threshold)]]
    return sure
