"""The posterior of the mean difference: Rubin's Bayesian bootstrap, widened for small samples.

Where a row has few distinct values, tied values share one gamma weight.

- Deviations from the observed mean are stretched by the ratio of Student's 97.5% point to the
  normal's, times `1 + 2/df²`. `df` is one less than the number of observations, or than Kish's
  effective number of clusters.
- The prior's weight is split in two halves. At "equivalent" they lie on both sides of the observed
  mean, as far out as the farthest value, or at the ends of the range if all values tie. At
  "better" or "worse" both lie at that end of the range.

The range is `bounds`, or else the span of the scores. If the scores never vary, it reaches from
them to 0, or to 1 if they are 0.

For unpaired runs, `compare` finds the posterior of the difference of means in the same way as for
one mean, from each run's influence on it and Welch's degrees of freedom. The prior counts as half
a run of the smaller sample.
"""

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
from .._engine.execution import Execution, is_compiled
from .._engine.sampling import Sampling
from .._engine.sweep import Group, Sweep
from .._engine.threads import Work, run
from .._inputs import options
from .._inputs.batch import Rows
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes import inversion
from .._lanes import mean as layout
from .._lanes.tallies import SIGN, Weights
from .._lanes.verdicts import opposed
from . import terms

_SEARCH_ROUNDS = 60
_SEARCH_MISS = 1e-3
"""The search for an interval's end stops this near to its normal score."""


class Posterior(NamedTuple):
    """Each row's mean is `centre + unit · Σ w size value / Σ w size`, with gamma weights `w`."""

    values: Array
    sizes: Array
    shapes: Array
    centre: Array
    unit: Array

    @classmethod
    def of(cls, seen: terms.Observed, strength: float, place: int) -> "Posterior":
        """Put the prior's two halves before the data. Without a prior, widen nothing either."""
        peak = np.maximum(np.abs(seen.values).max(axis=1), np.abs(seen.ends).max(axis=1))
        unit = np.ldexp(1.0, np.frexp(peak)[1])[:, None]
        values, weights = seen.values / unit, seen.sizes * seen.shapes
        mean = (values * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        values, (least, most) = (values - mean) * ~seen.tied[:, None], (seen.ends / unit - mean).T
        stretch = inversion.widening(seen.df) if strength else np.ones(len(values))
        halves = inversion.halves((least, most), np.abs(values).max(axis=1), stretch, place)
        values = np.column_stack([*np.multiply(halves, strength > 0), values * stretch[:, None]])
        width = np.abs(values).max(axis=1, keepdims=True)
        width[width == 0] = inversion.LEAST_WIDTH
        ones = np.ones((len(values), 2))
        sizes, shapes = np.hstack([ones, seen.sizes]), np.hstack([ones * strength / 2, seen.shapes])
        return cls(values / width, sizes, shapes, (mean * unit)[:, 0], (width * unit)[:, 0])

    def edges(self, at: Array) -> Array:
        """Put a difference for each row in its own unit."""
        with np.errstate(over="ignore"):
            edges: Array = inversion.edge(at, self.centre, self.unit)
        return edges

    def chances(self, backend: ModuleType, *edges: Array) -> Array:
        """Return `[edge, row]`: each mean's chance to exceed its edges."""
        out = np.empty((len(self.values), len(edges)))
        room = self.values.shape[1] + int(np.einsum("rt->r", self.shapes[:, 2:]).max()) + 4
        scratch = np.empty(room), np.empty((2, inversion.NODES))
        backend.chances(self[:3], np.column_stack(edges), scratch, out)
        return out.T

    def probabilities(self, backend: ModuleType, ropes: Array) -> Array:
        """Return `[row, part]`: each mean's chances to lie above, in and below its rope."""
        above, not_below = self.chances(backend, self.edges(ropes), self.edges(-ropes))
        return np.column_stack(inversion.parts(above, not_below))

    def exceeded(self, backend: ModuleType, score: float) -> Array:
        """Return the differences that the means exceed with the chance `Φ(score)`.

        The score is nearly linear in the edge, so secants find it in a few steps.
        """
        from scipy.special import ndtri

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
            miss = ndtri(some.chances(backend, edge[rows])[0]) - score
            rows, miss = rows[np.abs(miss) > _SEARCH_MISS], miss[np.abs(miss) > _SEARCH_MISS]
            if not len(rows):
                break
            now = edge[rows]
            low[rows], high[rows] = np.where(miss > 0, (now, high[rows]), (low[rows], now))
            with np.errstate(divide="ignore", invalid="ignore"):
                step = now - miss * (now - last[rows]) / (miss - last_miss[rows])
            inside = (low[rows] < step) & (step < high[rows])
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
class Means(Sweep):
    """A sweep whose samples are the mean difference."""

    scores: PairedScores | UnpairedScores
    groups: Array | None = None
    """The cluster of each observation."""
    bounds: tuple[float, float] | None = None

    _KERNELS: ClassVar[str] = "mean"
    _NUMBA: ClassVar[Cost] = costs.MEAN_NUMBA
    _NUMPY: ClassVar[Cost] = costs.MEAN_NUMPY
    _SAMPLE_SHAPE: ClassVar[tuple[int, ...]] = ()

    def observed(self, rows: Rows) -> terms.Observed:
        """Return the terms of these rows."""
        if isinstance(self.scores, UnpairedScores):
            return terms.unpaired(self.scores, rows)
        return terms.paired(self.scores, rows, self.groups, self.bounds)

    def _posterior(self, backend: ModuleType, rows: Rows, place: int) -> Posterior:
        """Return the posterior of these rows. A kernel needs them neither sorted nor merged."""
        scores, strength = self.scores, self.settings.strength
        if not (is_compiled(backend) and isinstance(scores, PairedScores) and self.groups is None):
            return Posterior.of(self.observed(rows), strength, place)
        count = scores.batch.count(rows)
        found = Posterior(*np.empty((3, count, 2 + scores.width)), *np.empty((2, count)))
        ends = (np.nan, np.nan) if self.bounds is None else terms.given_ends(scores, self.bounds)
        differences, spanned = (
            tuple(np.require(table, None, ["C", "W"]) for table in pair)
            for pair in (scores.differences(rows, at_edge=False), terms.spanned(scores, rows))
        )
        backend.centre(differences, spanned, ends, (strength, place), tuple(found))
        return found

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

    def _each(
        self, rows: Array | None, edges: int, job: Callable[[ModuleType, Rows], Array]
    ) -> Array:
        """Return the three columns of `job` for these rows, or all. It tries so many `edges`."""
        count, width = self.scores.batch.size if rows is None else len(rows), self.scores.width
        execution, out = self.settings.execution, np.empty((count, 3))
        compiled, plain = (cost * edges * count * (width + 16) for cost in costs.INVERSION_SECONDS)

        def task(backend: ModuleType, part: slice) -> Work:
            out[part] = job(backend, part if rows is None else rows[part])
            yield

        def every(backend: ModuleType) -> None:
            parts = spans(count, costs.NUMPY_VALUES // width)
            threads = execution.threads(compiled) if is_compiled(backend) else 1
            run((task(backend, part) for part in parts), min(threads, len(parts)))

        execution.on_backend("mean.chances", plain, every)
        return out

    def exactly(self, rows: Array | None, place: int = 0) -> Array:
        """Return the three probabilities of these rows, or of all."""

        def job(backend: ModuleType, rows: Rows) -> Array:
            ropes = self.scores.ropes(rows)[:, 0]
            return self._posterior(backend, rows, place).probabilities(backend, ropes)

        return self._each(rows, 2, job)

    def answer(
        self, rows: Array | None, place: int, answers: Array | None, stop_at: float | None
    ) -> tuple[Array, Array, Array]:
        """Return the exact probabilities, unless the caller asked for draws."""
        if self.settings.method == "sample":
            return super().answer(rows, place, None, stop_at)
        p = self.exactly(rows, place)
        return p, np.zeros(len(p), np.int64), np.zeros(len(p))

    def of_terms(self, function: Callable[[terms.Observed], Array]) -> Array:
        """Return a function of the terms, for every row."""
        return np.concatenate([function(self.observed(rows)) for rows in chunks(self.scores)])

    def intervals(self, level: float) -> Array:
        """Return each row's observed mean, and the ends of its central interval."""
        score = NormalDist().inv_cdf(0.5 + level / 2)

        def job(backend: ModuleType, rows: Rows) -> Array:
            posterior = self._posterior(backend, rows, self.settings.place)
            with np.errstate(over="ignore"):
                ends = [posterior.exceeded(backend, each) for each in (score, -score)]
            return np.column_stack([posterior.centre, *ends])

        found = self._each(None, 8, job)
        if self.bounds is not None and isinstance(self.scores, PairedScores):
            found[:, 1:] = found[:, 1:].clip(*terms.given_ends(self.scores, self.bounds))
        with np.errstate(over="ignore"):
            return found / self.scores.scale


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
    suspects: Array = opposed(codes, side).nonzero()[0]
    if not len(suspects):
        return suspects
    p = of_any(scores, execution, 0.0).exactly(rows[suspects])
    sure: Array = rows[suspects[np.where(side[suspects] > 0, p[:, 0], p[:, 2]) > threshold]]
    return sure
