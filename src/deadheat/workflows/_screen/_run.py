"""Test every column against the target, and keep the false discovery rate."""

from typing import Any, Literal

import numpy as np

from ..._base.aliases import Array, Backend, NanPolicy, Seed, Values
from ..._base.progress import bar
from ..._base.words import counted, listed
from ..._engine.execution import Execution
from ..._inputs import options
from ..._inputs.features import Block, Features
from ..._methods.discoveries import qvalues
from ._problem import Problem
from ._result import ScreenResult

MAX_GIVEN = 100
_BEYOND = " beyond what is given, or too few rows are left for so much"
_TESTS = np.array(["none", "trend", "class trend", "groups", "table"], object)
_BENT = np.array(["none", "U shape", "class U shape", "groups", "table"], object)


def _given(table: Features, given: Values) -> tuple[Block | None, list[int]]:
    """Return what is given, and its positions if it is among the table's columns."""
    if given is None or 0 in getattr(given, "shape", ()):
        return None, []
    own = not hasattr(given, "shape") or given.shape == () or type(given).__name__ == "Index"
    places = table.find("given", given) if own else []
    if len(set(places)) < len(places):
        raise ValueError("given names a column twice. To give values, pass them as an array.")
    count = len(places) if own else given.shape[1] if len(given.shape) > 1 else 1
    if count > MAX_GIVEN:
        raise ValueError(f"given has {count:,} columns, past the limit of {MAX_GIVEN}. Give fewer.")
    if own:
        return table.block(np.array(places)) if places else None, places
    return table.beside("given", given), []


def _frozen(values: Array) -> Array:
    values.flags.writeable = False
    return values


def screen_features(
    X: Values,
    y: Values,
    *,
    fdr: float = 0.05,
    given: Values = None,
    rope: float = 0.1,
    categorical: Any = None,
    target_type: Literal["auto", "numeric", "classes"] = "auto",
    nan_policy: NanPolicy = "omit",
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> ScreenResult:
    """Find the columns that the target depends on, with few false discoveries.

    Each column gets the rank test that fits it and the target. Numbers are tested for a trend and
    for a U shape. The columns are read a block at a time, and the rows must be independent.

    Parameters
    ----------
    X
        One row an observation: a pandas, polars or Arrow frame, a NumPy array or memory map, a
        SciPy sparse matrix, or a Dask array. Text and unordered categories are categorical.
    y
        The target. It pairs with `X` by label if both are pandas objects.
    fdr
        The expected share of the selected columns that are independent of the target.
    given
        Test what each column adds to these: a list of `X`'s columns, or an array or a frame.
    rope
        Effects up to this size do not matter. It sets `p_matters`, and not the selection.
    categorical
        The columns whose numbers are codes without an order, or True for all.
    target_type
        "auto" takes text, unordered categories and up to 20 distinct whole numbers for classes.
    nan_policy
        "omit" tests each column on the rows where it, the target and `given` are present.
    progress
        Whether to draw a bar on standard error.
    rng, workers, backend
        As in the tests. Nothing here is random, and there is no NumPy backend.

    Returns
    -------
    ScreenResult
        The selected columns, and each column's effect, interval and q-value.

    References
    ----------
    Benjamini and Hochberg (1995), "Controlling the false discovery rate".

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 1000))
    >>> result = screen_features(X, X[:, 3] + X[:, 8] ** 2, fdr=0.01)
    >>> result.selected, result.test[result.support].tolist()
    ([3, 8], ['trend', 'U shape'])
    """
    fdr = options.between("fdr", fdr, 0, 1)
    rope = options.between("rope", rope, 0, 1, closed_low=True)
    execution = Execution.check(rng, workers, backend)
    problem = Problem.check((X, y), categorical, target_type, nan_policy, execution)
    conditions, places = _given(problem.table, given)
    with bar(options.flag("progress", progress)) as update:
        found = problem.evidence(conditions, None, update, "Screening")
    found.skip(places)
    names, tested = problem.table.labels.tolist(), found.tested()
    tests = np.where(found.bent, _BENT[found.kind], _TESTS[found.kind])
    tests[places] = "given"
    q, notes = qvalues(found.pvalue, tested), problem.notes()
    if idle := np.flatnonzero(tests == "none").tolist():
        notes.append(
            f"There was nothing to test in {counted(len(idle), 'column')}, where the column or the "
            f"target does not vary{_BEYOND * (conditions is not None)}: "
            f"{listed(repr(names[k]) for k in idle)}."
        )
    return ScreenResult(
        selected=[names[k] for k in np.flatnonzero(q <= fdr)],
        fdr=fdr,
        rope=rope,
        target_type=problem.target_type,
        names=names,
        support=_frozen(q <= fdr),
        test=_frozen(tests),
        n=_frozen(found.n),
        effect=_frozen(found.quantile(0.5)),
        p_matters=_frozen(found.beyond(rope)),
        pvalue=_frozen(found.pvalue),
        qvalue=_frozen(q),
        notes=tuple(notes),
        _evidence=found,
    )
