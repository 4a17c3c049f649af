"""Place each outcome within its prediction: samples, quantiles or a SciPy distribution."""

import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted
from ..._engine import costs
from ..._engine.blocks import spans
from ..._engine.execution import Execution
from ..._engine.threads import Work, run
from ..._inputs import frames
from ..._inputs.matching import match_labels
from ..._inputs.operands import Operand
from ..._inputs.precision import as_stored

_LEVELS = np.array([0.025, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4])
LEVELS = np.concatenate([_LEVELS, [0.5], 1 - _LEVELS[::-1]])
"""Where coverage is counted, unless the predictions are quantiles."""
_STEPS = np.linspace(-2.6, 2.6, 27)
_NODES = 1 / (1 + np.exp(-np.pi * np.sinh(_STEPS)))  # Tanh-sinh quadrature on 0 to 1.
_WEIGHTS = (_STEPS[1] - _STEPS[0]) * np.pi * np.cosh(_STEPS) * _NODES * (1 - _NODES)
_MOST_COUNTS = 2000
_NEARLY_NORMAL = 1e4
"""Counts with a larger standard deviation take their quantiles from the normal law."""
BY_POSITION = "or pass arrays (.to_numpy()) to pair by position"


class Placed(NamedTuple):
    """One value an input.

    Quantiles give `cells`: how many lie below the outcome, and how many not above it. The other
    kinds give `shares`: the prediction's probability below the outcome, and not above it.
    """

    crps: Array
    centre: Array
    spread: Array
    shares: tuple[Array, Array] | None = None
    cells: tuple[Array, Array] | None = None

    def take(self, rows: Any) -> "Placed":
        """Return some of the values, counted through all inputs and steps."""

        def both(pair: tuple[Array, Array] | None) -> tuple[Array, Array] | None:
            if pair is None:
                return None
            first = pair[0].ravel()[rows]
            return first, first if pair[0] is pair[1] else pair[1].ravel()[rows]

        crps, centre, spread = (own.ravel()[rows] for own in self[:3])
        return Placed(crps, centre, spread, both(self.shares), both(self.cells))


def of_samples(samples: Operand, outcomes: Operand, omit: bool, execution: Execution) -> Placed:
    """Rank each outcome among its samples.

    The centre and the spread are of the samples together with the outcome. Those of the samples
    alone would depend on the rank even for a true model.
    """
    values = samples.values.reshape(len(outcomes.values), -1)
    y = as_stored(outcomes.values.astype(np.float64), samples.rounding)
    out = np.empty((len(y), 6))

    def task(backend: ModuleType, rows: slice) -> Work:
        ordered = np.array(values[rows], np.float64, order="C")
        ordered = as_stored(ordered, outcomes.rounding * (outcomes.rounding > samples.rounding))
        ordered.sort()
        backend.scan(ordered, y[rows], out[rows])
        yield

    def job(backend: ModuleType) -> None:
        parts = spans(len(y), costs.NUMPY_VALUES // values.shape[1])
        run((task(backend, rows) for rows in parts), execution.threads(seconds / 4))

    seconds = 2 * costs.VALUE_SECONDS * values.size
    execution.on_backend("outcomes", seconds, job)
    n, below, through, crps, centre, spread = np.ascontiguousarray(out.T)
    if not np.isfinite(crps).all() or n.min() < values.shape[1]:
        samples.check_finite(omit)
    return Placed(crps, centre, spread, shares=(below / (n + 1), (through + 1) / (n + 1)))


def uncrossed(quantiles: Array, depth: int = 4) -> Array:
    """Sort each row of quantiles, and warn if that changes any."""
    if crossed := int((quantiles[:, 1:] < quantiles[:, :-1]).any(axis=1).sum()):
        warnings.warn(
            f"The quantiles of {counted(crossed, 'input')} of {len(quantiles):,} cross, and were "
            "sorted before they were tested. If most do, check the order of the levels.",
            stacklevel=depth,
        )
    return np.sort(quantiles) if crossed else quantiles


def of_quantiles(quantiles: Array, rounding: float, outcomes: Operand, levels: Array) -> Placed:
    """Find the gap between quantiles in which each outcome lies. The score is twice the pinball."""
    y = as_stored(outcomes.values.astype(np.float64), rounding)[:, None]
    quantiles = as_stored(quantiles.astype(np.float64), outcomes.rounding)
    crps = 2 * ((quantiles - y) * ((quantiles > y) - levels)).mean(axis=1)
    ordered = uncrossed(quantiles, depth=5)
    before, after = (ordered < y).sum(axis=1), (ordered <= y).sum(axis=1)
    cells = before, before if np.array_equal(before, after) else after
    with np.errstate(invalid="ignore"):  # An end may be infinite.
        return Placed(crps, ordered.mean(axis=1), ordered[:, -1] - ordered[:, 0], cells=cells)


def _is_many(value: Any) -> bool:
    return isinstance(value, list | tuple) or len(frames.pandas_labels(value) or ()) == 1


def forgets_labels(value: Any) -> bool:
    """Say whether this is one of SciPy's newer distributions, with arrays of parameters."""
    return hasattr(value, "icdf") and np.size(value.icdf(0.5)) > 1


def with_labels(value: Any) -> tuple[Any, list[Any]]:
    """Return distributions whose labelled parameters are in one order, and those labels."""
    if _is_many(value):
        return list(value), list(frames.pandas_labels(value) or ())
    given = dict(enumerate(getattr(value, "args", ()))) | dict(getattr(value, "kwds", {}))
    axes = list[Any]()
    for key, parameter in given.items():
        own = list(frames.pandas_labels(parameter) or ())
        axes = axes or own
        for axis, (wanted, labels) in enumerate(zip(axes, own, strict=False)):
            names = "the first labelled parameter", wanted, f"the parameter {key!r}", labels
            if (order := match_labels(*names, BY_POSITION)) is not None:
                given[key] = given[key].take(order, axis=axis)
    if not axes:
        return value, axes
    places = [np.asarray(own) for key, own in given.items() if isinstance(key, int)]
    named = {key: np.asarray(own) for key, own in given.items() if isinstance(key, str)}
    return value.dist(*places, **named), axes


def is_distribution(value: Any) -> bool:
    """Recognise a SciPy distribution with its parameters, or a list of them."""
    first = next(iter(value), None) if _is_many(value) else value
    return hasattr(first, "cdf") and (hasattr(first, "ppf") or hasattr(first, "icdf"))


def _integrated(quantile: Any, y: Array, share: Array) -> Array:
    """Integrate twice the pinball loss over the levels, on each side of the outcome's."""
    total = np.zeros(y.shape)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        for level, width in (share * node, share), (share + (1 - share) * node, 1 - share):
            gap = quantile(level.clip(1e-14, 1 - 1e-14)) - y
            total += 2 * weight * width * gap * ((gap > 0) - level)
    return total


def _summed(cdf: Any, y: Array, first: Array, last: Array) -> Array:
    """Integrate the squared error of a distribution function that steps at whole numbers."""
    total: Array = np.maximum(first - y, 0) + np.maximum(y - last, 0)
    for step in range(int((last - first).max())):
        share, before = cdf(first + step), np.clip(y - first - step, 0, 1)
        total += (before * share**2 + (1 - before) * (1 - share) ** 2) * (first + step < last)
    return total


def _quantile_function(distribution: Any) -> Any:
    """Return it. SciPy's own gives NaN for counts in the billions."""
    from scipy.special import ndtri

    exact = getattr(distribution, "ppf", None) or distribution.icdf
    if not hasattr(distribution, "ppf") or not hasattr(distribution, "pmf"):
        return exact
    mean, variance, skew = distribution.stats("mvs")
    if not (large := (variance > _NEARLY_NORMAL**2) & (np.abs(skew) < 0.01)).any():
        return exact

    def quantile(level: Any) -> Any:
        normal = np.round(mean + np.sqrt(variance) * ndtri(level))
        return normal if large.all() else np.where(large, normal, exact(np.where(large, 0, level)))

    return quantile


def _of_one(distribution: Any, y: Array) -> Iterator[Array]:
    if callable(distribution):
        raise TypeError("The distribution has no parameters. Pass, say, norm(means, sds).")
    quantile = _quantile_function(distribution)
    quartiles = [quantile(level) for level in (0.25, 0.5, 0.75)]
    if np.shape(quartiles[0]) not in ((), (1,), y.shape, (len(y), 1)[: y.ndim], y.shape[1:]):
        raise ValueError(
            f"The distribution's parameters have the shape {np.shape(quartiles[0])}, and there are "
            f"{' by '.join(map(str, y.shape))} outcomes. Give each parameter one value an outcome, "
            "in the outcomes' shape."
        )
    low, centre, high = (np.broadcast_to(each, y.shape) for each in quartiles)
    if (bad := ~np.isfinite(centre)).any():
        raise ValueError(
            f"The distribution of input {np.argwhere(bad)[0, 0]} is not defined. Check that its "
            "parameters are finite, and that its scale is above 0."
        )
    through = distribution.cdf(y)
    mass = distribution.pmf(y) if hasattr(distribution, "pmf") else 0.0
    ends = None
    if hasattr(distribution, "pmf") and np.any(distribution.pmf(centre)):
        ends = [np.broadcast_to(quantile(level), y.shape) for level in (1e-9, 1 - 1e-9)]
    if ends and (ends[1] - ends[0]).max() <= _MOST_COUNTS and not (np.array(ends) % 1).any():
        yield _summed(distribution.cdf, y, *ends)
    else:
        yield _integrated(quantile, y, through)
    yield from (centre, high - low, through - mass, through)


def of_distributions(value: Any, outcomes: Operand) -> Placed:
    """Find each outcome's probability under one distribution with arrays of parameters, or many."""
    y = outcomes.values.astype(np.float64)
    if not isinstance(value, list | tuple):
        crps, centre, spread, below, through = _of_one(value, y)
    elif len(value) != len(y):
        raise ValueError(f"There are {len(value):,} distributions and {len(y):,} outcomes.")
    else:
        each = [list(_of_one(own, y[k : k + 1])) for k, own in enumerate(value)]
        crps, centre, spread, below, through = np.array(each)[:, :, 0].swapaxes(0, 1)
    return Placed(crps, centre, spread, shares=(below, through))
