"""All that is kept of each input, from one sort of its reference."""

import threading
from collections.abc import Iterator
from types import ModuleType

import numpy as np

from ..._base.aliases import Array
from ..._engine import costs
from ..._engine.execution import Execution
from ..._engine.threads import Work, run
from ..._inputs.batch import Batch, Rows
from ..._inputs.operands import Operand
from ..._inputs.precision import as_stored
from ..._methods import trees
from ..._vectorized.trees import medians
from . import _diagnosis
from ._ranks import counts_below
from ._sources import Draws

# The published procedure.
DEPTH, RESAMPLES, LEVEL = 3, 100, 0.01
_DISTANCE = trees.DISTANCES["relative"]

_SKETCHES, _SKETCH_POINTS = 10, 256
_COMBINED = trees.DISTANCES["combined"]


def deepest(n: int, m: int, kind: int) -> trees.Design:
    """Return the permutation test on the deepest tree."""
    return trees.Design(n, m, (min(n, m) + 1).bit_length() - 1, kind, True)


def common_precision(pair: tuple[Array, Array], *operands: Operand) -> tuple[Array, Array]:
    """Round both sides as the coarser one is rounded, so that 0.1 in float32 ties with 0.1."""
    fine, coarse = sorted(operand.rounding for operand in operands)
    return pair if coarse == fine else (as_stored(pair[0], coarse), as_stored(pair[1], coarse))


def fingerprints(given: Array, ordered: Array, telling: Array) -> Array:
    """Hash each row, to find those that repeat. A row that is not `telling` gets 0."""
    heads = np.column_stack([given[:, :64], (ordered[:, ::64] / ordered.shape[1]).sum(axis=1)])
    return np.where(telling, [hash(head.tobytes()) for head in heads], 0)


def _sketch(ordered: Array) -> Array:
    points = min(len(ordered), _SKETCH_POINTS)
    return ordered[((np.arange(points) + 0.5) * len(ordered) / points).astype(np.intp)]


class Measurements:
    """Arrays with one entry an input, which `add` fills in."""

    def __init__(self, count: int, kind: int, execution: Execution) -> None:
        self.kind, self.execution = kind, execution
        self.sizes = np.empty((2, count), np.int64)
        self.statistics, self.distances, self.relative_distances = np.empty((3, count))
        """What is tested; that, or its rank distance if it is combined; and the published one."""
        self.passes = np.empty(count, bool)
        self.informative = np.empty(count, bool)
        """False where the sample and the reference are one and the same constant."""
        self.fingerprints = np.empty((2, count), np.int64)
        self.node_errors = np.empty((count, 2**DEPTH - 1))
        self.shifts, self.spreads = np.empty((2, count))
        self.evidence = np.empty((count, *_diagnosis.EVIDENCE_SHAPE), np.float32)
        self._controls = _diagnosis.controls_for(count)
        self._farthest: dict[tuple[int, int], list[tuple[float, int, Array, Array]]] = {}
        self._lock = threading.Lock()

    def add(self, first: int, samples: Draws, references: Draws) -> None:
        """Measure these inputs, the first of which has the number `first`."""
        batch = Batch.of(samples.operand, references.operand)
        numbers = np.arange(first, first + batch.size)
        self.sizes[:, numbers] = sizes = np.array([samples.sizes(batch), references.sizes(batch)])
        longest = trees.Design(int(sizes[0].max()), int(sizes[1].max()), DEPTH, _DISTANCE, False)
        permutes = trees.uses_permutation("auto", *sizes)
        seconds = longest.seconds(batch.size, RESAMPLES, compiled=False)
        seconds += int(permutes.sum()) * costs.tree_seconds(RESAMPLES, 0, longest.m, compiled=False)
        threads = self.execution.threads(costs.VALUE_SECONDS * int(sizes.sum()))
        width = max(references.operand.values.shape[1], longest.n * (self._controls + 1))
        most = min(max(1, costs.PLANNED_VALUES // width), -(-batch.size // threads))
        operands = samples.operand, references.operand

        def tasks(backend: ModuleType) -> Iterator[Work]:
            for (n, m, permuted), chunks in trees.alike(np.vstack([sizes, permutes]), most):
                published = trees.Design(n, m, DEPTH, _DISTANCE, bool(permuted))
                designs = published, deepest(n, m, self.kind)
                for rows in chunks:
                    yield self._task(designs, backend, operands, rows, numbers[rows])

        self.execution.on_backend("trees", seconds, lambda backend: run(tasks(backend), threads))

    def _task(
        self,
        designs: tuple[trees.Design, trees.Design],
        backend: ModuleType,
        operands: tuple[Operand, Operand],
        rows: Rows,
        at: Array,
    ) -> Work:
        (published, ranked), batch = designs, Batch.of(*operands)
        n, m, keys = ranked.n, ranked.m, self.execution.row_keys(at)
        x, y = (trees.ordered(o, batch, rows, k) for o, k in zip(operands, (n, m), strict=True))

        null = np.empty((len(at), RESAMPLES))
        yield from published.null(backend, keys, x, y, null)
        self.relative_distances[at] = statistic = published.statistic(x, y)
        rounding = trees.mixed_rounding(*operands)
        self.passes[at] = trees.pvalues(statistic, null, rounding) > LEVEL

        ours, theirs = common_precision((x, y), *operands)
        below = counts_below(ours, theirs, keys)
        lowest, highest = (
            np.minimum(ours[:, 0], theirs[:, 0]),
            np.maximum(ours[:, -1], theirs[:, -1]),
        )
        self.informative[at] = varies = lowest < highest
        shown = deepest(n, m, trees.DISTANCES["rank"]) if self.kind == _COMBINED else ranked
        for out, design in (self.statistics, ranked), (self.distances, shown):
            out[at] = np.where(varies, design.rank_statistic(4.0 * below + 2), 0)
        errors = below / m - np.arange(1, n + 1) / (n + 1)
        self.node_errors[at] = medians(errors, trees.positions(n, DEPTH)) * varies[:, None]

        # Independent samples of only a few distinct values repeat by chance.
        telling = np.count_nonzero(x[:, 1:] != x[:, :-1], axis=1) >= 5, y[:, 0] < y[:, -1]
        for side, ordered in enumerate((x, y)):
            given = batch.take(operands[side].values[:, :64], rows)
            self.fingerprints[side, at] = fingerprints(given, ordered, telling[side])
        found = _diagnosis.examine(x, y, keys, self._controls)
        self.shifts[at], self.spreads[at], self.evidence[at] = found
        self._keep_farthest(at, x, y)

    def _keep_farthest(self, at: Array, x: Array, y: Array) -> None:
        """Keep what a plot needs of the farthest inputs among those of about one size."""
        with self._lock:
            kept = self._farthest.setdefault((x.shape[1], y.shape[1].bit_length()), [])
            for k in np.argsort(-self.statistics[at], kind="stable")[:_SKETCHES]:
                order = -float(self.statistics[at[k]]), int(at[k])
                if len(kept) == _SKETCHES and order > kept[-1][:2]:
                    break
                kept[:] = [entry for entry in kept if entry[:2] != order]  # if it is run again
                kept.append((*order, _sketch(x[k]), _sketch(y[k % len(y)])))
                kept.sort(key=lambda entry: entry[:2])
                del kept[_SKETCHES:]

    def sketches(self, rows: list[int]) -> dict[int, tuple[Array, Array]]:
        """Return the quantiles of the sample and the reference, for those rows that were kept."""
        kept = {row: (x, y) for group in self._farthest.values() for _, row, x, y in group}
        return {row: kept[row] for row in rows if row in kept}

    def shared_variance(self) -> float:
        """Bound what repeated samples and references add to the variance of a sum of unit scores.

        Two inputs with one reference have its part of the noise in common, `n / (n + m)`.
        """
        sizes, total = self.sizes[:, self.informative], 0.0
        for prints, other in zip(self.fingerprints[:, self.informative], sizes[::-1], strict=True):
            parts = (other / sizes.sum(axis=0))[prints != 0]
            groups = np.unique(prints[prints != 0], return_inverse=True)[1]
            total += float(parts @ (np.bincount(groups)[groups] - 1))
        return total
