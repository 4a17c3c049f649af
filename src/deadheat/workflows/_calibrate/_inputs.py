"""Pair predictions, outcomes, features and groups, and find the order of the inputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._base.aliases import Array, Values
from ..._base.words import option
from ..._engine.execution import Execution
from ..._inputs import frames, operands
from ..._inputs.matching import match_labels
from ..._inputs.operands import Operand
from ..._methods.dependence import Dependence
from . import _predictions
from ._coverage import read_levels
from ._predictions import BY_POSITION, LEVELS, Placed
from ._sources import read_draws

MOST_FEATURES, _MOST_STEPS = 10_000, 1000
SUMS_TO_ONE = 0.02
"""How far from 1 rounded probabilities may sum."""
_IN_STEP = 0.75


@dataclass(frozen=True)
class Rows:
    """The inputs in the predictions' order."""

    count: int
    index: Any
    moved: bool
    """Whether the outcomes came in another order, so that a position means nothing."""

    @classmethod
    def pair(cls, count: int, predicted: Any, seen: Any) -> tuple["Rows", Array | None]:
        """Return the rows, given both sides' labels, and the outcomes' order if it changes."""
        if predicted is None or seen is None:
            return cls(count, seen if predicted is None else predicted, False), None
        order = match_labels("predictions", predicted, "outcomes", seen, BY_POSITION)
        return cls(count, predicted, order is not None), order

    def columns(self, name: str, values: Values) -> list[tuple[str, Any]]:
        """Return the name and the values of each column of a table about the inputs."""
        import pandas as pd

        values = frames.as_pandas(values)
        own = (frames.pandas_labels(values) or [None])[0]
        if not isinstance(values, dict) and np.ndim(values) not in (1, 2):
            raise ValueError(f"{name} must be a table or a column, with one row an input.")
        table = pd.DataFrame(values, copy=False)
        if len(table) != self.count or table.shape[1] > MOST_FEATURES:
            raise ValueError(
                f"{name} has {len(table):,} rows of {table.shape[1]:,} columns, and there are "
                f"{self.count:,} inputs. Give one row an input, and at most {MOST_FEATURES:,} "
                "columns."
            )
        if own is None and self.moved:
            raise ValueError(
                f"The predictions and the outcomes are in different orders, and {option(name)} has "
                "no labels to say which it follows. Give it the inputs' labels."
            )
        if own is not None and self.index is not None:
            order = match_labels("outcomes", self.index, name, own, BY_POSITION)
            table = table if order is None else table.iloc[order]
        return [
            (key if isinstance(key, str) else f"feature {key}", column.infer_objects())
            for key, column in table.items()
        ]

    def clusters(self, groups: Values) -> Array | None:
        """Return the code of each input's group."""
        if groups is None:
            return None
        (_, column), *more = self.columns("groups", groups)
        codes: Array = column.factorize(sort=column.dtype.kind != "O")[0]
        if more or codes.min() < 0:
            raise ValueError(
                f"{option('groups')} must give every input one label, with none missing. An input "
                "may have a group of its own."
            )
        return codes

    def dependence(self, used: Any, clusters: Array | None, y: Array, centre: Array) -> Dependence:
        """Relate the `used` inputs by their dates or their order, unless the outcomes set that."""
        order: Array | slice | None = slice(None)
        if type(self.index).__name__ in ("DatetimeIndex", "PeriodIndex"):
            order = order if self.index.is_monotonic_increasing else self.index[used].argsort()
        elif _sorted_by_outcome(y, centre):
            order = None
        return Dependence(order, None if clusters is None else clusters[used])


def _sorted_by_outcome(y: Array, centre: Array) -> bool:
    """Tell that from a series that only grows, whose predictions grow in step with it."""
    rises, falls = np.count_nonzero(y[1:] > y[:-1]), np.count_nonzero(y[1:] < y[:-1])
    if rises and falls:
        return bool(10 * (rises + falls) < len(y) and len(np.unique(y)) == rises + falls + 1)
    along = centre[1:] >= centre[:-1] if rises else centre[1:] <= centre[:-1]
    return bool(along.mean() < _IN_STEP or (centre == centre[0]).all())


def kept(usable: Array) -> Array | slice:
    """Return an index of the usable inputs, which copies nothing if all are."""
    if np.count_nonzero(usable) < 2:
        raise ValueError("Fewer than two inputs have a prediction and an outcome. Pass more.")
    return slice(None) if usable.all() else usable


def as_column(outcomes: Values) -> Any:
    """Turn a table of one column into that column."""
    outcomes = frames.as_pandas(outcomes)
    if getattr(outcomes, "shape", ())[1:] != (1,):
        return outcomes
    return outcomes.iloc[:, 0] if hasattr(outcomes, "iloc") else outcomes[:, 0]


def _refuse_probabilities(table: Array, outcomes: Values) -> None:
    """Refuse rows that sum to 1, and one probability an input beside outcomes of two kinds."""
    for part in table[:64, :1024], table:
        sums = 1 in table.shape or (np.abs(part.sum(axis=1) - 1) <= SUMS_TO_ONE).all()
        if not (sums and part.min() >= 0 and part.max() <= 1):
            return
    if 1 not in table.shape or len(set(np.ravel(outcomes).tolist())) == 2:
        raise ValueError(
            "predictions holds probabilities, which are no samples. Name their classes with "
            f"{option('classes')}, in the order of the columns, as a model's classes_ has them."
        )


def _outcomes(outcomes: Values, omit: bool, steps: bool) -> Operand:
    found = operands.read("outcomes", outcomes, copy=False, limit=operands.MAX_ROWS)
    if found.values.ndim > 1 + steps or found.values.shape[1:] > (_MOST_STEPS,):
        raise ValueError(
            f"outcomes has the shape {found.values.shape}. Pass one number an input, or inputs by "
            f"at most {_MOST_STEPS:,} steps with predictions of inputs by steps by samples. For "
            "many true values at each input, use calibrate."
        )
    found.check_finite(omit)
    return found


def _in_order(outcomes: Operand, axes: list[Any]) -> tuple[Rows, Operand]:
    """Put the outcomes in the order of the predictions' labels."""
    own = outcomes.labels or (None, None)
    rows, order = Rows.pair(len(outcomes.values), axes[0] if axes else None, own[0])
    outcomes = outcomes if order is None else outcomes.reordered(0, axes[0], order)
    if len(axes) == len(own) == 2 and own[1] is not None:
        order = match_labels("predictions", axes[1], "outcomes", own[1], BY_POSITION)
        outcomes = outcomes if order is None else outcomes.reordered(1, axes[1], order)
    return rows, outcomes


def _table(predictions: Any, levels: Any, omit: bool) -> tuple[Operand, Any, bool]:
    """Return samples or quantiles with their rows' labels, and whether NaN pads them."""
    first = predictions[0] if isinstance(predictions, list | tuple) and predictions else 0
    if getattr(predictions, "ndim", 1 + np.ndim(first)) == 3:
        return operands.read("predictions", predictions, copy=False), None, omit
    if levels is not None and np.ndim(levels) == 1 == len(levels) == np.ndim(predictions):
        predictions = frames.as_pandas(predictions)
        labelled = frames.pandas_labels(predictions)
        predictions = predictions.to_frame() if labelled else np.c_[predictions]
    table = read_draws("predictions", predictions, omit)
    return table.operand, table.index, table.padded


def place(
    predictions: Any, given: Values, levels: Any, omit: bool, execution: Execution
) -> tuple[Placed, Array, Operand, Rows]:
    """Return the outcomes' places, the levels, and the outcomes in the predictions' order."""
    if _predictions.is_distribution(predictions):
        if levels is not None:
            raise TypeError("levels is for quantiles. Leave it out for a distribution.")
        predictions, axes = _predictions.with_labels(predictions)
        rows, outcomes = _in_order(_outcomes(as_column(given), omit, steps=True), axes)
        named = rows.index is not None and type(rows.index).__name__ != "RangeIndex"
        if named and _predictions.forgets_labels(predictions):
            raise ValueError(
                "The outcomes have labels, and this distribution keeps none to pair them with. Use "
                f"one such as scipy.stats.norm, {BY_POSITION}."
            )
        return _predictions.of_distributions(predictions, outcomes), LEVELS, outcomes, rows
    table, index, padded = _table(predictions, levels, omit)
    shape = table.values.shape
    if levels is None and len(shape) == 2:
        _refuse_probabilities(table.values, given)
    outcomes = _outcomes(given if len(shape) == 3 else as_column(given), omit, len(shape) == 3)
    if shape[:-1] != outcomes.values.shape:
        ours, theirs = (
            " by ".join(f"{n:,}" for n in s) for s in (shape[:-1], outcomes.values.shape)
        )
        raise ValueError(
            f"predictions has {ours} rows of {shape[-1]:,} and there are {theirs} outcomes. Give "
            "one row an outcome, or transpose."
        )
    rows, outcomes = _in_order(outcomes, [] if index is None else [index])
    flat = replace(outcomes, values=outcomes.values.ravel())
    if levels is None:
        return _predictions.of_samples(table, flat, padded, execution), LEVELS, outcomes, rows
    if not omit and np.isnan(table.values).any():
        replace(table, values=np.where(np.isnan(table.values), np.nan, 0)).check_finite(omit)
    ascending, columns = read_levels(levels, shape[-1])
    values = table.values.reshape(-1, shape[-1])[:, columns]
    return (
        _predictions.of_quantiles(values, table.rounding, flat, ascending),
        ascending,
        outcomes,
        rows,
    )
