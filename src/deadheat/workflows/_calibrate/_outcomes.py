"""The `calibrate_outcomes` function: one outcome an input."""

import math
from dataclasses import replace
from types import ModuleType
from typing import Any, Literal

import numpy as np

from ..._base.aliases import Array, Backend, NanPolicy, Seed, Values
from ..._engine.execution import Execution
from ..._engine.threads import run
from ..._inputs import options
from ..._methods import trees
from ..._methods.dependence import Dependence
from . import _classes, _inputs
from ._coverage import Counts
from ._outcomes_result import Examined, OutcomesResult, conclude
from ._predictions import Placed
from ._where import Places

_GRID = 64_000
"""Outcomes' places are rounded down to this many steps, on which all of LEVELS lie."""
_DEEPEST = 9
_LEAST_ALPHA = 1e-5
_MOMENTS = np.array([0.35, 0.35, 0.15, 0.15])
"""The parts of the level for the first four moments of dependent places."""


def _evenness(steps: Array, kind: int, alpha: float, execution: Execution) -> float:
    """Test that the places are uniform, as a sample against a reference of every step."""
    design = trees.Design(
        len(steps), _GRID, min((len(steps) + 1).bit_length() - 1, _DEEPEST), kind, 0
    )
    ranks = 4.0 * np.sort(steps.astype(np.uint16), kind="stable")[None] + 4
    null, reference = (
        np.empty((1, math.ceil(max(20 / max(alpha, _LEAST_ALPHA), 2000)))),
        np.arange(float(_GRID))[None],
    )

    def job(backend: ModuleType) -> None:
        run([design.null(backend, execution.row_keys(np.arange(1)), ranks, reference, null)], 1)

    execution.on_backend("trees.bootstrap", design.seconds(1, null.size, compiled=False), job)
    return float(trees.pvalues(design.rank_statistic(ranks), null)[0])


def _moments(fine: Counts) -> float:
    """Test that dependent places are uniform, by the means of four orthogonal polynomials."""
    from scipy.special import ndtr

    cells = np.diff(fine.through[0], prepend=0, append=fine.n[0])
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, len(cells)), 5, increasing=True))[0]
    z = np.abs(cells @ basis[:, 1:]) * np.sqrt(len(cells) / cells.sum())
    p = [own.tail(ndtr(-z[k] / np.sqrt(own.factor))) for k, own in enumerate(fine.effects * 2)]
    return min(float((2 * np.array(p) / _MOMENTS).min()), 1.0)


def _errors(y: Array, placed: Placed, levels: Array) -> Array:
    """Return a bounded error from quantiles, which shows dependence better than their few cells."""
    assert placed.cells is not None
    with np.errstate(all="ignore"):
        apart = y - placed.centre
        unit = placed.spread if len(levels) > 1 else np.median(np.abs(apart[:: -(-len(y) // 4096)]))
        errors = apart / (2 * np.abs(apart) + unit)
    if (odd := ~np.isfinite(errors)).any():
        errors[odd] = (placed.cells[0] + placed.cells[1])[odd] / (2 * len(levels)) - 0.5
    return np.asarray(errors, np.float32)


def _examine(
    seen: tuple[Array, Placed, Array],
    dependence: Dependence,
    features: list[tuple[str, Any]],
    test: tuple[int, float, Execution],
    jitter: np.random.Generator,
) -> Examined:
    """Test the outcomes of one step, given with their places and the levels."""
    y, placed, levels = seen
    if placed.shares is None:
        assert placed.cells is not None
        places = Places(levels, placed.cells, _errors(y, placed, levels), dependence)
        fine = counts = replace(Counts.of(levels, placed.cells), effects=places.effects)
        even = float(counts.pvalues()[0])
    else:
        low, high = placed.shares
        steps = (low + jitter.random(len(low)) * (high - low)) * _GRID
        steps = np.clip(steps, 0, _GRID - 1).astype(np.intp)
        cell = np.round(levels * _GRID).searchsorted(np.arange(_GRID), "right")[steps]
        errors = steps.astype(np.float32) - np.float32(_GRID / 2)
        places = Places(levels, (cell, cell), errors, dependence)
        counts, fine = (
            replace(Counts.of(own, (cells, cells)), effects=places.effects)
            for own, cells in ((levels, cell), (np.arange(1, 100) / 100, steps // (_GRID // 100)))
        )
        even = _moments(fine) if places.related else _evenness(steps, *test)
    # Single precision keeps the order of a sum, and so the outcome's place, out of the groups.
    with np.errstate(over="ignore"):
        own = {"centre": np.float32(placed.centre), "spread": np.float32(placed.spread)}
    splits = [places.split(f"the predicted {k}", v, predicted=True) for k, v in own.items()]
    splits += [places.split(*feature) for feature in features]
    return Examined(counts, fine, even, [each for each in splits if each is not None])


def calibrate_outcomes(
    predictions: Any,
    outcomes: Values,
    *,
    levels: Any = None,
    classes: Any = None,
    features: Values = None,
    groups: Values = None,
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
    prediction's centre and spread and whatever the features. The verdict tests all of that. It
    allows for errors that run on from one row to the next, so keep a series in the order of time.
    The model must not have been fitted to these inputs.

    Parameters
    ----------
    predictions
        One row an input of samples, in rows of any lengths, or of quantiles. Or a SciPy
        distribution with one value of its parameters an input, such as `norm(means, sds)`, or a
        list of distributions. Forecasts of several steps are inputs by steps by samples or
        quantiles.
    outcomes
        What happened at each input, or inputs by steps. Labelled rows pair by name, also with a
        distribution's parameters.
    levels
        The level of each column, if the predictions are quantiles. A 90% interval is two
        columns at `[0.05, 0.95]`.
    classes
        The class of each column, if the predictions are probabilities: `model.classes_`. Of two
        classes, the second one's probabilities are enough.
    features
        One row an input, of numbers, categories or dates. Without them, a model that ignores its
        input and predicts the outcomes' overall distribution cannot be told from a true one.
    groups
        A label for each input, which names its cluster or its series. Groups must be independent.
    rope
        The error in coverage that does not matter, such as 0.02. `decision()` needs it.
    alpha
        The level of the test.
    distance
        As in `median_tree_test`. Quantiles, classes and dependent rows get other tests.
    nan_policy
        "omit" reads samples padded with NaN as ragged rows, and leaves out the inputs that lack
        their outcome, a quantile or every sample.

    The other arguments are those of `signed_rank_test`. `rng` also breaks the ties among ranks.

    Returns
    -------
    OutcomesResult
        One verdict, what is wrong and where, the intervals' coverage, and each input's CRPS. With
        `classes` it is a `ClassesResult`, which has the reliability and the Brier scores.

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
    if classes is not None:
        if levels is not None:
            raise TypeError("levels is for quantiles, and classes for probabilities. Pass one.")
        read = _classes.Probabilities.read(predictions, outcomes, classes, omit)
        return _classes.examine(read, features, groups, alpha, rope)
    placed, levels, seen, rows = _inputs.place(predictions, outcomes, levels, omit, execution)
    columns = [] if features is None else rows.columns("features", features)
    clusters, y = rows.clusters(groups), seen.values.reshape(rows.count, -1)
    crps, jitter, found = placed.crps.reshape(y.shape), np.random.default_rng(execution.key[1]), []
    for step in range(steps := y.shape[1]):
        kept = _inputs.kept(~np.isnan(crps[:, step]))
        own = placed.take(slice(step, None, steps)).take(kept)
        dependence = rows.dependence(kept, clusters, y[kept, step], own.centre)
        known, test = (
            [(name, c.iloc[kept]) for name, c in columns],
            (kind, alpha / steps, execution),
        )
        found.append(_examine((y[kept, step], own, levels), dependence, known, test, jitter))
    named = seen.values.ndim == 2 and seen.labels and seen.labels[1] is not None
    names = seen.labels[1].tolist() if seen.labels and named else list(range(1, steps + 1))
    return conclude(dict(zip(names, found, strict=True)), (alpha, rope), crps, rows.index)
