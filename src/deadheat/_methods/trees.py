"""Run median-tree tests on a batch: sort, build the trees, and draw each row's null distances.

The combined distance is the larger of two parts: the rank distance, and minus the sum of the log
spacings between each median's neighbours, four places either side in a tree of 31. Each part is
scaled so that it exceeds 1 in 0.7% and 0.3% of true samples. The scale is fixed before any data
are seen, so resampling gives the combination an exact level.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from .._base.aliases import Array
from .._base.words import counted
from .._engine import costs
from .._engine.blocks import aligned, spans
from .._engine.execution import Execution
from .._engine.threads import Work, run
from .._inputs import options
from .._inputs.batch import Batch, Rows
from .._inputs.operands import Operand
from .._inputs.precision import FINE
from .._lanes import WIDTH
from .._lanes.trees import (
    COMBINED,
    GAP_SPAN,
    GAP_WEIGHT,
    GAPS,
    RANK,
    RELATIVE,
    SPACINGS,
    SPARE_NODES,
)
from .._lanes.variates import ORIGIN
from .._vectorized import trees as vectorized
from . import combining

DISTANCES = {"relative": RELATIVE, "rank": RANK, "gaps": GAPS, "combined": COMBINED}
NULLS = ("auto", "bootstrap", "permutation")
MAX_REFERENCE = 5_000_000
MAX_WORK = 2e11
"""Values that are drawn or sorted: an hour or two on one core."""
_PARTS = RANK, SPACINGS
_MOST_ROWS = 512
_SHORT_REFERENCE = 20
"""A reference under this many times the sample's size is too noisy to resample as the truth."""


@functools.lru_cache(maxsize=64)
def positions(n: int, depth: int) -> Array:
    """Return the two sorted positions whose mean is each median of the tree, from left to right."""
    starts, size, levels = np.zeros(1, np.int64), n, []
    for _ in range(depth):
        levels.append([starts + (size - 1) // 2, starts + size // 2])
        starts, size = np.concatenate([starts, starts + (size + 1) // 2]), size // 2
    return np.sort(np.concatenate(levels, axis=1))


@functools.lru_cache(maxsize=64)
def _spacings(n: int, depth: int) -> tuple[Array, Array]:
    """Return the gamma shapes between the sorted uniforms that a tree reads, and their rows."""
    reads = positions(n, depth) + 1
    cuts = np.union1d(reads, [0, n + 1])
    if 8 * len(cuts) > n:  # A gamma costs about as much as eight exponentials.
        cuts = np.arange(n + 2)
    return np.diff(cuts).astype(np.float64), ORIGIN + cuts.searchsorted(reads)


def expected_tree(n: int, depth: int) -> Array:
    """Return the tree of the evenly spread shares `(i - ½) / n`."""
    shares: Array = (positions(n, depth).mean(axis=0) + 0.5) / n
    return shares


def present(operand: Operand, batch: Batch, omit: bool) -> Array:
    """Count each row's usable values. Without `omit`, `ordered` finds the bad ones later."""
    if not omit:
        return np.full(batch.size, operand.values.shape[-1])
    operand.check_finite(omit)
    counts = np.count_nonzero(~np.isnan(operand.values), axis=-1)
    return np.broadcast_to(counts, batch.shape).ravel().copy()


def check_depth(depth: object, batch: Batch, sizes: dict[str, Array]) -> int:
    """Return the depth that was asked for, if every row of every argument can fill it."""
    least = {name: int(counts.min()) for name, counts in sizes.items()}
    name = min(least, key=least.__getitem__)
    counts, deepest = sizes[name], (least[name] + 1).bit_length() - 1
    if not deepest:
        batch.require(counts, 1, f"{name} has")
    if isinstance(depth, str):
        options.choice("depth, unless a number,", depth, ("max",))
        return deepest
    wanted = options.whole("depth", depth, 1, 62)
    if wanted > deepest:
        raise ValueError(
            f"depth={wanted} needs {2**wanted - 1:,} values, but {name} has {counts.min()}"
            f"{batch.where(counts == counts.min())}. Pass depth={deepest} or depth='max'."
        )
    return wanted


def _ascending(values: Array) -> bool:
    return bool((values[:, 1:] >= values[:, :-1]).all())


def ordered(operand: Operand, batch: Batch, rows: Rows, size: int) -> Array:
    """Sort these rows, which have `size` usable values. Any other bad value shows at an end.

    Rows that are sorted already are only checked, and may be the caller's own. Do not modify them.
    """
    values = batch.take(operand.values, rows)
    if _ascending(values[:1, :16]) and _ascending(values):
        values = np.require(values, np.float64, ["C", "W"])
    else:
        values = np.array(values, np.float64, order="C")
        values.sort()
    if not np.isfinite(values[:, : size : max(size - 1, 1)]).all():
        operand.check_finite(omit=False)
    return np.ascontiguousarray(values[:, :size])


def alike(sizes: Array, most: int) -> Iterator[tuple[list[int], list[Rows]]]:
    """Group the rows that have equal `sizes[:, row]`, in chunks of at most `most` rows."""
    if sizes.shape[1] == 1 or (sizes == sizes[:, :1]).all():
        yield sizes[:, 0].tolist(), [*spans(sizes.shape[1], most)]
        return
    order = np.lexsort(sizes)
    for rows in np.split(order, np.flatnonzero(np.diff(sizes[:, order]).any(axis=0)) + 1):
        yield sizes[:, rows[0]].tolist(), [rows[chunk] for chunk in spans(len(rows), most)]


def uses_permutation(null: str, n: Array, m: Array) -> Array:
    """Say for each row whether its null splits the pooled values."""
    return (m < _SHORT_REFERENCE * n) if null == "auto" else np.full(len(n), null == "permutation")


def pvalues(statistic: Array, null: Array, rounding: float = 0.0) -> Array:
    """Return `(1 + #{null >= statistic}) / (resamples + 1)`, counting near-ties."""
    floor = statistic - tie_margin(statistic, rounding)
    result: Array = (1 + (null >= floor[:, None]).sum(axis=1)) / (null.shape[1] + 1)
    return result


def mixed_rounding(*operands: Operand) -> float:
    """Return the error by which equal values can differ, which is larger between dtypes."""
    errors = [operand.rounding for operand in operands]
    return min(errors[0], FINE) if min(errors) == max(errors) else 2 * max(errors)


def tie_margin(statistic: Array, rounding: float = 0.0) -> Array:
    """Return how far apart two equal distances can be, given the inputs' relative `rounding`."""
    margin: Array = 1e-9 * np.abs(statistic) + max(2 * rounding, 1e-15)
    return margin


@dataclass(frozen=True)
class Design:
    """One median-tree test for samples of `n` against references of `m`."""

    n: int
    m: int
    depth: int
    kind: int
    permutes: int

    @functools.cached_property
    def _tables(self) -> tuple[Array, Array]:
        """The `logs` and `terms` of the rank distances."""
        if self.kind == RELATIVE:
            return np.zeros(1), np.zeros((3, 1))
        top, e = 4 * (self.m + 1), expected_tree(self.n, self.depth)
        offsets = np.log(e) / (1 - e) + np.log(1 - e) / e
        if self.kind == GAPS:
            offsets[GAP_SPAN:] += GAP_WEIGHT * np.log(e[GAP_SPAN:] - e[:-GAP_SPAN] + 1 / top)
        return np.log(np.arange(top).clip(1) / top), np.array([offsets, 1 / (1 - e), 1 / e])

    @property
    def drawn(self) -> int:
        """The random values that one resample takes."""
        return self.n if self.permutes else len(_spacings(self.n, self.depth)[0])

    def seconds(self, rows: int, resamples: int, compiled: bool) -> float:
        """Estimate the time of the null distances."""
        rows *= 1 + (self.kind == COMBINED)
        return rows * costs.tree_seconds(resamples, self.drawn, self.m * self.permutes, compiled)

    def trees(self, samples: Array, references: Array) -> tuple[Array, Array]:
        """Return the trees of sorted samples and references."""
        return (
            vectorized.medians(samples, positions(self.n, self.depth)),
            vectorized.medians(references, positions(self.m, self.depth)),
        )

    def ranks(self, samples: Array, references: Array) -> Array:
        """Return the ranks of sorted samples in their references, out of `4(m + 1)`."""
        if len(references) == 1:
            return vectorized.ranks(references[0], samples)
        samples = np.broadcast_to(samples, (len(references), self.n))
        return np.array([vectorized.ranks(*pair) for pair in zip(references, samples, strict=True)])

    def statistic(self, samples: Array, references: Array) -> Array:
        """Return each sorted sample's distance from its sorted reference."""
        if self.kind == RELATIVE:
            return vectorized.relative(*self.trees(samples, references))
        return self.rank_statistic(self.ranks(samples, references))

    def rank_statistic(self, ranks: Array) -> Array:
        """Return the rank distance from what `ranks` gave."""
        tree = vectorized.medians(ranks, positions(self.n, self.depth))
        if self.kind != COMBINED:
            return vectorized.ranked(tree, self.kind, *self._tables)
        return self._combined([vectorized.ranked(tree, kind, *self._tables) for kind in _PARTS])

    def _combined(self, parts: list[Array]) -> Array:
        centres, units = _scales(self.n, self.m, self.depth, bool(self.permutes))
        larger: Array = np.maximum(*((parts[k] - centres[k]) / units[k] for k in range(2)))
        return larger

    def null(
        self, backend: ModuleType, keys: Array, samples: Array, references: Array, out: Array
    ) -> Work:
        """Fill `out[row, resample]` with null distances. A row's key decides all of its draws."""
        if self.kind == COMBINED:  # One key gives both parts the same resamples.
            parts = [np.empty(out.shape) for _ in _PARTS]
            for kind, part in zip(_PARTS, parts, strict=True):
                yield from replace(self, kind=kind).null(backend, keys, samples, references, part)
            out[:] = self._combined(parts)
            return
        rows, resamples = out.shape
        own, theirs = positions(self.n, self.depth), positions(self.m, self.depth)
        height = self.n if self.permutes else ORIGIN + 1 + self.drawn
        lanes = WIDTH
        if backend is vectorized:
            lanes = min(
                resamples,
                4096,
                max(1, costs.BLOCK_VALUES // 2 // (self.n + self.m * self.permutes)),
            )
        block = aligned((height, lanes), np.uint32 if self.permutes else np.float32)
        trees = np.zeros((2, own.shape[1] + SPARE_NODES, WIDTH))
        indices = np.zeros((4, (self.n + self.m) * self.permutes), np.int64)
        work = block, trees, np.empty((2, self.n + self.m)), indices
        if self.permutes:
            inputs = samples, references, own, theirs
        else:
            targets = np.ascontiguousarray(vectorized.medians(references, theirs))
            inputs = references, *_spacings(self.n, self.depth), targets
        draw = backend.permutation if self.permutes else backend.bootstrap
        step = lanes * max(1, int(costs.STEP_SECONDS / self.seconds(rows, lanes, compiled=True)))
        for start in range(0, resamples, step):
            part = np.empty((rows, min(step, resamples - start)))
            draw(keys, inputs, (self.kind, *self._tables), start, work, part)
            out[:, start : start + step] = part
            yield


@functools.lru_cache(maxsize=1024)
def _scales(n: int, m: int, depth: int, permutes: bool) -> tuple[Array, Array]:
    """Return the centres and the units that put the combined distance's parts on one scale."""
    tables, nodes = Design(n, m, depth, RANK, permutes)._tables, positions(n, depth)
    tree = combining.true_trees(n, m, nodes, permutes)
    return combining.scales(np.array([vectorized.ranked(tree, kind, *tables) for kind in _PARTS]))


def check_work(designs: Array, resamples: int, reference: Operand, run_on: Execution) -> None:
    """Refuse a batch whose resampling and sorting are past the limit."""
    longest, rows = Design(*designs.max(axis=1).tolist()), designs.shape[1]
    drawn = longest.drawn + longest.m * longest.permutes * (run_on.backend == "numpy")
    shared = reference.values.size == reference.values.shape[-1] and not longest.permutes
    work = rows * (resamples * drawn + longest.m / (_MOST_ROWS if shared else 1))
    if work > MAX_WORK:
        raise ValueError(
            f"{counted(rows, 'row')} with resamples={resamples:,} would draw and sort {work:.1e} "
            f"values, past the limit of {MAX_WORK:.0e}. Lower resamples, or split the batch."
        )


def rows_per_chunk(*operands: Operand) -> int:
    """Return how many rows to sort at once, so that they stay in cache. A lone row is shared."""
    widths = [o.values.shape[-1] for o in operands if o.values.size > o.values.shape[-1]]
    return min(_MOST_ROWS, max(1, costs.SORTED_VALUES // max(widths, default=1)))


def run_batch(
    operands: tuple[Operand, Operand],
    batch: Batch,
    designs: Array,
    resamples: int,
    run_on: Execution,
) -> tuple[Array, Array, Array]:
    """Return the rows' statistics, their trees as `[side, row, node]`, and null distances.

    `designs[:, row]` holds the fields of the row's `Design`.
    """
    sample, reference = operands
    longest = Design(*designs.max(axis=1).tolist())
    statistic, null = np.empty(batch.size), np.empty((batch.size, resamples))
    trees = np.empty((2, batch.size, 2**longest.depth - 1))
    keys = run_on.row_keys(np.arange(batch.size))
    seconds = longest.seconds(batch.size, resamples, compiled=True)

    def task(backend: ModuleType, design: Design, rows: Rows) -> Work:
        pair = ordered(sample, batch, rows, design.n), ordered(reference, batch, rows, design.m)
        trees[0, rows], trees[1, rows] = both = design.trees(*pair)
        statistic[rows] = (
            vectorized.relative(*both) if design.kind == RELATIVE else design.statistic(*pair)
        )
        distances = np.empty((batch.count(rows), resamples))
        yield from design.null(backend, keys[rows], *pair, distances)
        null[rows] = distances

    def tasks(backend: ModuleType, most: int) -> Iterator[Work]:
        for fields, chunks in alike(designs, most):
            design = Design(*fields)
            yield from (task(backend, design, rows) for rows in chunks)

    def job(backend: ModuleType) -> None:
        sorting = costs.VALUE_SECONDS * reference.values.size
        threads = 1 if backend is vectorized else run_on.threads(seconds + sorting)
        run(tasks(backend, min(rows_per_chunk(*operands), -(-batch.size // threads))), threads)

    run_on.on_backend("trees", longest.seconds(batch.size, resamples, compiled=False), job)
    return statistic, trees, null
