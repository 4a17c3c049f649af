"""Summarise rows of scores, as `[column, row]` of `_lanes.summary`, and ask the mean about them."""

from statistics import NormalDist
from types import ModuleType
from typing import Any

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from .._engine.execution import Execution, is_compiled
from .._engine.threads import Work, run
from .._inputs.batch import Rows
from .._inputs.scores import PairedScores, UnpairedScores
from .._lanes import summary as layout
from .._vectorized.summary import summarise
from . import terms


def of_pairs(scores: PairedScores, rows: Array | None, execution: Execution) -> Array:
    """Summarise these rows, or all."""
    count = scores.batch.size if rows is None else len(rows)
    out, values = np.empty((count, layout.COLUMNS)), count * scores.width

    def task(backend: ModuleType, part: slice) -> Work:
        some: Rows = part if rows is None else rows[part]
        ropes, peak = scores.ropes(some)[:, 0], scores.peak * scores.scale
        backend.summarise(scores.operands(some), ropes, peak, out[part])
        yield

    def job(backend: ModuleType) -> None:
        compiled = is_compiled(backend)
        parts = spans(
            count, (costs.SORTED_VALUES if compiled else costs.NUMPY_VALUES) // scores.width
        )
        threads = execution.threads(costs.SUMMARY_SECONDS[not compiled] * values)
        run((task(backend, part) for part in parts), min(threads, len(parts)))

    execution.on_backend("summary.summarise", costs.SUMMARY_SECONDS[1] * values, job)
    return out.T


def of_differences(z: Array, error: Array, ropes: Array) -> Array:
    """Summarise rows of ready-made differences with their errors, at ropes above 0."""
    out, shrunken = np.empty((len(z), layout.COLUMNS)), z - z.clip(-error, error)
    summarise((shrunken, np.zeros((1, 1)), 0.0, 0.0), ropes, 0.0, out)
    with np.errstate(over="ignore"):
        out[:, layout.ERRORS] = np.nansum(error + 0 * z, axis=1) / ropes
    return out.T


def _of_samples(scores: UnpairedScores, rows: Array) -> Array:
    """Summarise each score's term of the difference of means. Most may repeat, as zeros do."""
    seen, ropes = terms.unpaired(scores, rows), scores.ropes(rows)[:, 0]
    error = np.fmax.reduce(scores.samples(rows)[1], axis=2).sum(axis=0)[:, None]
    count = seen.shapes.sum(axis=1)
    values = np.full((len(rows), int(count.max())), np.nan)
    values[np.arange(values.shape[1]) < count[:, None]] = np.repeat(
        seen.values.ravel(), seen.shapes.ravel().astype(np.int64)
    )
    found = of_differences(values, error, ropes)
    found[layout.ZEROS] = count * (2 * seen.distinct < count)
    return found


def of_rows(scores: PairedScores | UnpairedScores, rows: Array, execution: Execution) -> Array:
    """Summarise these rows. Those of unpaired scores must have ropes above 0."""
    if isinstance(scores, PairedScores):
        return of_pairs(scores, None if len(rows) == scores.batch.size else rows, execution)
    parts = spans(len(rows), costs.NUMPY_VALUES // scores.width)
    return np.hstack([_of_samples(scores, rows[part]) for part in parts])


def _quick(found: Array) -> Any:
    """One row is far quicker as Python numbers."""
    return found[:, 0].tolist() if found.shape[1] == 1 else found


def sides(found: Array) -> Array:
    """Return 1 or -1 where a row's mean is above or below its rope, and else 0."""
    return np.atleast_1d(layout.side(_quick(found)))


def supported(found: Array, threshold: float) -> Array:
    """Say where the mean supports a verdict of "equivalent" on the typical difference."""
    return np.atleast_1d(layout.supports(_quick(found), NormalDist().inv_cdf(threshold)))


def counts(found: Array) -> Array:
    """Return each row's wins, ties and losses, and whether its rope is 0."""
    wins, losses = found[layout.WINS], found[layout.LOSSES]
    columns = wins, found[layout.COUNT] - wins - losses, losses, 1 - found[layout.EDGE]
    return np.array(columns, np.int64).T
