"""The `calibrate_outcomes` function: one outcome an input."""

import math
from dataclasses import replace
from types import ModuleType
from typing import Any, Literal

import numpy as np

from ..._base.aliases import Array, Backend, NanPolicy, Seed, Values
from ..._engine.execution import Execution
from ..._engine.threads import run
from ..._inputs import frames, operands, options
from ..._inputs.labels import match_labels
from ..._inputs.operands import Operand
from ..._methods import trees
from . import _predictions, _where
from ._coverage import Counts, read_levels
from ._outcomes_result import OutcomesResult, conclude
from ._predictions import LEVELS, Placed
from ._sources import read_draws

_GRID = 64_000
"""Outcomes' places are rounded down to this many steps, on which all of LEVELS lie."""
_DEEPEST = 9
_LEAST_ALPHA = 1e-5


def _read_outcomes(outcomes: Values, omit: bool) -> Operand:
    outcomes = frames.as_pandas(outcomes)
    if getattr(outcomes, "shape", ())[1:] == (1,):
        outcomes = outcomes.iloc[:, 0] if hasattr(outcomes, "iloc") else outcomes[:, 0]
    found = operands.read("outcomes", outcomes, copy=False, limit=operands.MAX_ROWS)
    if found.values.ndim != 1:
        raise ValueError(
            f"outcomes has the shape {found.values.shape}. Pass one number an input. For many true "
            "values at each input, use calibrate."
        )
    found.check_finite(omit)
    return found


def _place(
    predictions: Any, outcomes: Operand, levels: Any, omit: bool, execution: Execution
) -> tuple[Placed, Array, Operand]:
    """Return the outcomes' places, the levels, and the outcomes in the predictions' order."""
    if _predictions.is_distribution(predictions):
        if levels is not None:
            raise TypeError("levels is for quantiles. Leave it out for a distribution.")
        return _predictions.of_distributions(predictions, outcomes), LEVELS, outcomes
    if levels is not None and np.ndim(levels) == 1 == len(levels) == np.ndim(predictions):
        predictions = frames.as_pandas(predictions)
        predictions = (
            predictions.to_frame() if frames.pandas_labels(predictions) else np.c_[predictions]
        )
    table = read_draws("predictions", predictions, omit)
    if len(table) != len(outcomes.values):
        raise ValueError(
            f"predictions has {len(table):,} rows of {table.operand.values.shape[1]:,} and there "
            f"are {len(outcomes.values):,} outcomes. Give one row an outcome, or transpose."
        )
    if table.index is not None:
        own = outcomes.index
        order = None if own is None else match_labels("predictions", table.index, "outcomes", own)
        outcomes = outcomes if order is None else outcomes.reordered(0, table.index, order)
        outcomes = replace(outcomes, labels=(table.index,))
    if levels is None:
        return (
            _predictions.of_samples(table.operand, outcomes, table.padded, execution),
            LEVELS,
            outcomes,
        )
    table.operand.check_finite(omit)
    ascending, columns = read_levels(levels, table.operand.values.shape[1])
    values, rounding = table.operand.values[:, columns], table.operand.rounding
    return _predictions.of_quantiles(values, rounding, outcomes, ascending), ascending, outcomes


def _evenness(steps: Array, kind: int, alpha: float, execution: Execution) -> float:
    """Test that the places are uniform, as a sample against a reference of every step."""
    design = trees.Design(
        len(steps), _GRID, min((len(steps) + 1).bit_length() - 1, _DEEPEST), kind, 0
    )
    ranks = 4.0 * np.sort(steps.astype(np.uint16), kind="stable")[None] + 4
    null, reference = np.empty((1, math.ceil(max(20 / alpha, 2000)))), np.arange(float(_GRID))[None]

    def job(backend: ModuleType) -> None:
        run([design.null(backend, execution.row_keys(np.arange(1)), ranks, reference, null)], 1)

    execution.on_backend("trees.bootstrap", design.seconds(1, null.size, compiled=False), job)
    return float(trees.pvalues(design.rank_statistic(ranks), null)[0])


def calibrate_outcomes(
    predictions: Any,
    outcomes: Values,
    *,
    levels: Any = None,
    features: Values = None,
    rope: float | None = None,
    alpha: float = 0.01,
    distance: Literal["combined", "rank", "gaps"] = "combined",
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> OutcomesResult:
    """Test a probabilistic model on real data, which has one outcome for each input.

    If the model is right, each outcome's place within its prediction is uniform, whatever the
    prediction's centre and spread and whatever the features. The verdict tests all of that. The
    inputs must be independent, and the model must not have been fitted to them.

    Parameters
    ----------
    predictions
        One row an input of samples, in rows of any lengths, or of quantiles. Or a SciPy
        distribution with one value of its parameters an input, such as `norm(means, sds)`, or a
        list of distributions.
    outcomes
        What happened at each input. Labelled rows pair by name.
    levels
        The level of each column, if the predictions are quantiles. A 90% interval is two
        columns at `[0.05, 0.95]`.
    features
        One row an input, of numbers, categories or dates. Without them, a model that ignores its
        input and predicts the outcomes' overall distribution cannot be told from a true one.
    rope
        The error in coverage that does not matter, such as 0.02. `decision()` needs it.
    alpha
        The level of the test.
    distance
        As in `median_tree_test`. Quantiles are tested by their counts instead.
    nan_policy
        "omit" reads samples padded with NaN as ragged rows, and leaves out the inputs that lack
        their outcome, a quantile or every sample.

    The other arguments are those of `signed_rank_test`. `rng` also breaks the ties among ranks.

    Returns
    -------
    OutcomesResult
        One verdict, what is wrong and where, the intervals' coverage, and each input's CRPS.

    References
    ----------
    .. [1] Gneiting and Raftery, JASA 102, 2007: the CRPS.

    Examples
    --------
    >>> import numpy as np
    >>> from scipy.stats import norm
    >>> means = np.linspace(0, 10, 500)
    >>> outcomes = np.random.default_rng(0).normal(means, 1.0)
    >>> calibrate_outcomes(norm(means, 1.0), outcomes, rng=0).passed
    True
    >>> calibrate_outcomes(norm(means, 0.7), outcomes, rng=0).diagnosis
    ('too narrow',)
    """
    alpha = options.between("alpha", alpha, _LEAST_ALPHA, 1, closed_low=True)
    rope = None if rope is None else options.between("rope (a share, as 0.02)", rope, 0, 1)
    kind = trees.DISTANCES[options.choice("distance", distance, ("combined", "rank", "gaps"))]
    execution, omit = Execution.check(rng, workers, backend), options.omits(nan_policy)
    placed, levels, seen = _place(
        predictions, _read_outcomes(outcomes, omit), levels, omit, execution
    )
    kept = ~np.isnan(placed.crps)
    if kept.sum() < 2:
        raise ValueError("Fewer than two inputs have a prediction and an outcome. Pass more.")
    used = slice(None) if kept.all() else kept
    if placed.shares is None:
        assert placed.cells is not None
        before = placed.cells[0][used]
        cells = before, before if placed.cells[0] is placed.cells[1] else placed.cells[1][used]
        fine = counts = Counts.of(levels, cells)
        even = float(counts.pvalues()[0])
    else:
        low, high = (side[used] for side in placed.shares)
        jitter = np.random.default_rng(execution.key[1]).random(len(low))
        steps = np.clip((low + jitter * (high - low)) * _GRID, 0, _GRID - 1).astype(np.intp)
        cell = np.round(levels * _GRID).searchsorted(np.arange(_GRID), "right")[steps]
        cells, hundredths = (cell, cell), steps // (_GRID // 100)
        counts, fine = (
            Counts.of(levels, cells),
            Counts.of(np.arange(1, 100) / 100, (hundredths,) * 2),
        )
        even = _evenness(steps, kind, alpha, execution)
    # Single precision keeps the order of a sum, and so the outcome's place, out of the groups.
    with np.errstate(over="ignore"):
        own = {"centre": placed.centre[used], "spread": placed.spread[used]}
        known = [(f"the predicted {k}", np.float32(v)) for k, v in own.items()]
    splits = [_where.split(name, column, levels, cells, predicted=True) for name, column in known]
    if features is not None:
        columns = _where.read_features(features, len(kept), seen.index)
        splits += [_where.split(name, c.iloc[used], levels, cells) for name, c in columns]
    found = [each for each in splits if each is not None]
    return conclude(counts, fine, even, found, (alpha, rope), placed.crps, seen.index)
