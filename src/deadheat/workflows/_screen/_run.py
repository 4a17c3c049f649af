"""Test every column against the target, and keep the false discovery rate."""

from typing import Any, Literal

import numpy as np

from ..._base.aliases import Backend, NanPolicy, Seed, Values
from ..._base.progress import bar
from ..._base.words import counted, listed
from ..._engine.execution import Execution
from ..._inputs import options
from ..._methods.discoveries import qvalues
from ._problem import Problem, conditions
from ._result import ScreenResult, frozen

_BEYOND = " beyond what is given, or too few rows are left for so much"


def screen_features(
    X: Values,
    y: Values,
    *,
    fdr: float = 0.05,
    given: Values = None,
    groups: Values = None,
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
    for a U shape, and gaps for whether they depend on the target. The columns are read a block at
    a time. The rows must be independent, unless `groups` says how they belong together.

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
    groups
        A label for each row, or the name of a column of them: the donor of a cell, the patient of
        a visit, or a block of time. At least 6 groups are needed, and they must be independent.
    rope
        Effects up to this size do not matter. It sets `p_matters`, and not the selection.
    categorical
        The columns whose numbers are codes without an order, or True for all.
    target_type
        "auto" takes text, unordered categories and up to 20 distinct whole numbers for classes.
    nan_policy
        "omit" tests each column's values on the rows where it, the target and `given` are
        present.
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
    problem = Problem.check((X, y, groups), categorical, target_type, nan_policy, execution)
    known, places = conditions(problem.table, given)
    test = problem.test(known)
    with bar(options.flag("progress", progress)) as update:
        found = problem.evidence(test, None, update, "Screening")
    found.skip(places + problem.grouping)
    names, tested, tests = problem.table.labels.tolist(), found.tested(), found.names()
    tests[places], tests[problem.grouping] = "given", "grouping"
    q, notes = qvalues(found.pvalue, tested), problem.notes()
    if tested.any() and q.min() > fdr:
        notes += problem.out_of_reach(test, fdr, int(tested.sum()))
    if idle := np.flatnonzero(tests == "none").tolist():
        notes.append(
            f"There was nothing to test in {counted(len(idle), 'column')}, where the column or the "
            f"target does not vary{_BEYOND * (known is not None)}: "
            f"{listed(repr(names[k]) for k in idle)}."
        )
    return ScreenResult(
        selected=[names[k] for k in np.flatnonzero(q <= fdr)],
        fdr=fdr,
        rope=rope,
        target_type=problem.target_type,
        names=names,
        support=frozen(q <= fdr),
        test=frozen(tests),
        n=frozen(found.n),
        effect=frozen(found.quantile(0.5)),
        p_matters=frozen(found.beyond(rope)),
        pvalue=frozen(found.pvalue),
        qvalue=frozen(q),
        notes=tuple(notes),
        _evidence=found,
    )
