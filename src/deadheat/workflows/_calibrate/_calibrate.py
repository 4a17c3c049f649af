"""The `calibrate` function: check, measure every input, pool."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..._base.aliases import Backend, NanPolicy, Seed, Values
from ..._base.words import option
from ..._engine.execution import Execution
from ..._inputs import options
from ..._methods import trees
from . import _enough
from ._coverage import clopper_pearson
from ._diagnosis import diagnose, verdict
from ._measure import Measurements
from ._pooling import Pooled, pool
from ._quantiles import QuantileMeasurements
from ._result import CalibrationResult
from ._sources import Sources

_WORST = 10
_LEAST_ALPHA = 1e-5


def calibrate(
    samples: Values,
    references: Values,
    inputs: Any = None,
    *,
    levels: Any = None,
    rope: float | None = None,
    shared_reference: bool = False,
    alpha: float = 0.01,
    distance: Literal["rank", "gaps", "combined"] = "combined",
    chunk_size: int = 256,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> CalibrationResult:
    """Test whether a model's `samples` follow the true distribution at every input.

    Each input gets two tests: the published median-tree procedure, for `pass_rate`, and a
    permutation test of the `distance` on its deepest tree, with ties ordered at random. The
    pooled `pvalue` joins a sum over the latter, which sees small errors at many inputs, with
    Simes's test, which sees gross errors at a few.

    The draws must be independent within and between inputs. Rows that repeat exactly, such as one
    reference for all inputs, are recognised and allowed for.

    Parameters
    ----------
    samples, references
        One row an input, of 7 or more values: a table, or a list, dict or Series of rows of any
        lengths. Labelled rows pair by name. A single row of references serves every input.

        Either may be a function that takes some `inputs` and returns a row for each. If it has an
        unset parameter `rng`, that gets a generator made from this call's `rng`.
    inputs
        What to call the functions with, `chunk_size` rows at a time. Only a few numbers an input
        are kept, so the draws need not fit in memory.
    levels
        The level of each column, if `samples` holds quantiles and not draws.
    rope
        The error in coverage that does not matter, such as 0.03. `decision()` needs it.
    shared_reference
        Confirm that a single row of references, as long as the inputs are many, is shared. If it
        holds one outcome for each input, use `calibrate_outcomes`.
    alpha
        The level of the pooled test. The published procedure keeps its own 1%.
    distance
        "rank" has a little more power against shifts, and hardly any against separate humps. See
        `median_tree_test`.

    The other arguments are those of `signed_rank_test`.

    Returns
    -------
    CalibrationResult
        One verdict for all inputs, what is wrong, and a test of each input.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> means = rng.uniform(20, 30, size=(100, 1))
    >>> truth = rng.normal(means, 1.0, size=(100, 4048))
    >>> calibrate(rng.normal(means, 1.0, size=(100, 32)), truth, rng=0).passed
    True
    >>> calibrate(rng.normal(means, 0.7, size=(100, 32)), truth, rng=0).diagnosis
    ('too narrow',)
    """
    level = options.between("alpha", alpha, _LEAST_ALPHA, 1, closed_low=True)
    rope = None if rope is None else options.between("rope (a share, as 0.02)", rope, 0, 1)
    kind = trees.DISTANCES[options.choice("distance", distance, ("rank", "gaps", "combined"))]
    size = options.whole("chunk_size", chunk_size, 1, 10**9)
    execution, omit = Execution.check(rng, workers, backend), options.omits(nan_policy)
    sources = Sources.read(samples, references, inputs, omit, execution.key)
    if not options.flag("shared_reference", shared_reference) and sources.may_be_outcomes:
        raise ValueError(_doubt(sources.count))
    measured = (Measurements if levels is None else QuantileMeasurements)(
        sources.count, kind, execution
    )
    if isinstance(measured, QuantileMeasurements):
        measured.levels = levels
    for chunk in sources.chunks(size):
        measured.add(*chunk)
    if isinstance(measured, QuantileMeasurements):
        counts, pooled = measured.counts, measured.pool(level)
        errors = _enough.of_quantiles(counts.errors(), counts.levels, measured.sizes[1])
        levels = tuple(counts.levels.tolist())
    else:
        pooled, errors = (
            pool(measured, level),
            _enough.of_samples(measured.node_errors, measured.sizes),
        )
    result = _result(measured, pooled, sources.labels, level, distance)
    close = (
        None if rope is None else _enough.closeness(errors, measured.shared_variance() > 0, rope)
    )
    summary = f"{result.summary} {close.sentence(rope)}" if close and rope else result.summary
    return replace(result, summary=summary, rope=rope, levels=levels, _closeness=close)


def _doubt(count: int) -> str:
    outcomes = option("outcomes", True)
    return (
        f"The references are one row of {count:,} values for {count:,} inputs. If they are one "
        f"outcome for each input, use {outcomes if outcomes[0] == '-' else 'calibrate_outcomes'}. "
        f"If they are shared, pass {option('shared_reference', True)}."
    )


def _interval(passes: int, count: int) -> tuple[float, float]:
    """Return the 95% Clopper-Pearson interval."""
    low, high = clopper_pearson(passes, count)
    return float(low), float(high)


def _result(
    measured: Measurements,
    pooled: Pooled,
    labels: tuple[Any, ...] | None,
    alpha: float,
    distance: str,
) -> CalibrationResult:
    passed, count = pooled.pvalue > alpha, len(pooled.pvalues)
    terms, phrase = ((), "") if passed else diagnose(measured.evidence[pooled.blamed])
    where = f"at {len(pooled.blamed):,} of them, " if pooled.few_only and count > 1 else ""
    worst = np.lexsort([-measured.statistics, pooled.pvalues])[:_WORST].tolist()
    arrays = {
        "node_bias": measured.node_errors.mean(axis=0),
        "pvalues": pooled.pvalues,
        "distances": measured.distances,
        "passes": measured.passes,
        "relative_distances": measured.relative_distances,
        "shifts": measured.shifts,
        "spreads": measured.spreads,
        "n": measured.sizes[0],
        "n_reference": measured.sizes[1],
        "_node_range": np.quantile(measured.node_errors, [0.05, 0.95], axis=0),
    }
    for array in arrays.values():
        array.flags.writeable = False
    return CalibrationResult(
        passed=passed,
        pvalue=pooled.pvalue,
        diagnosis=terms,
        pass_rate=float(measured.passes.mean()),
        pass_rate_interval=_interval(int(measured.passes.sum()), count),
        mean_relative_distance=float(measured.relative_distances.mean()),
        n_inputs=count,
        summary=verdict(pooled.pvalue, alpha, count, phrase, where),
        alpha=alpha,
        distance=distance,
        worst=tuple(worst),
        labels=labels,
        _sketches=measured.sketches(worst),
        **arrays,
        rope=None,
        levels=None,
        _closeness=None,
    )
