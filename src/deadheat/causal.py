"""Conditional independence tests for the structure learners of pgmpy and causal-learn.

Discrete columns get a G-test that holds in sparse tables, beside a test that pools the strata.
Continuous and mixed columns get a test of the partial correlation of ranks. Each test uses the rows
in which its columns are all present.
"""

import functools as _functools
import warnings as _warnings
from collections.abc import Iterable as _Iterable
from typing import Any as _Any

from ._base.aliases import Values as _Values
from ._base.extras import require as _require
from ._base.records import Versioned as _Versioned
from ._inputs import options as _options
from ._inputs.features import Features as _Features
from ._methods.pairwise import Pairwise as _Pairwise

__all__ = ["ConditionalTest", "register_causal_learn"]


class ConditionalTest(_Versioned):
    """Test whether two columns of a table are independent, given others.

    Pass it as `ci_test` to pgmpy's `PC`, or call `pvalue` from a learner of your own.

    Parameters
    ----------
    data
        One row an observation, as `X` of `deadheat.screen_features`. It is ranked once, in memory.
    rope
        With a rope, two columns also count as independent unless their correlation of ranks is
        clearly larger than this. That keeps a large sample from adding weak edges.
    categorical
        The columns whose numbers are codes without an order, or True for all. Columns with at
        most 8 values are counted in tables anyway, while all the columns of a test are such.

    Examples
    --------
    >>> import numpy as np
    >>> chain = np.random.default_rng(0).normal(size=(500, 3)).cumsum(axis=1)
    >>> test = ConditionalTest(chain)
    >>> test.pvalue(0, 2) < 0.001, test.pvalue(0, 2, [1]) < 0.05
    (True, False)
    """

    method = "deadheat"
    """The name that causal-learn asks a test for."""

    def __init__(self, data: _Values, *, rope: float = 0.0, categorical: _Any = None) -> None:
        rope = _options.between("rope", rope, 0, 1, closed_low=True)
        table = _Features.of("data", data, True, categorical)
        self._places = {name: k for k, name in enumerate(table.labels.tolist())}
        self._tests = _Pairwise(table.block(slice(None)), rope)
        self._known: dict[tuple[int, ...], float] = {}
        self._last: tuple[int, ...] = ()
        self._warned = False

    def _key(self, x: _Any, y: _Any, given: _Any) -> tuple[int, ...]:
        if isinstance(given, str) or not isinstance(given, _Iterable):
            given = () if given is None else (given,)
        try:
            pair = sorted((self._places[x], self._places[y]))
            key = (*sorted({self._places[name] for name in given}), *pair)
        except KeyError as error:
            raise ValueError(
                f"The data have no column {error.args[0]!r}. Make the test from the table that "
                "the learner is given."
            ) from None
        if len(set(key)) < len(key):
            raise ValueError(f"{x!r} and {y!r} must be two columns, neither of which is given.")
        return key

    def _pvalue(self, key: tuple[int, ...]) -> float:
        if key not in self._known:
            self._known[key] = self._tests.pvalue(key)
        return self._known[key]

    def _for_a_learner(self, key: tuple[int, ...]) -> float:
        """Return the p-value, or 0 where only an exact relation makes the two independent.

        A column is independent of everything given its own copy, so a learner would cut it off.
        """
        p = self._pvalue(key)
        if p < 1 or not self._tests.determined(key):
            return p
        if not self._warned:
            self._warned, names = True, [repr(list(self._places)[k]) for k in key]
            _warnings.warn(
                f"{names[-2]} or {names[-1]} is an exact function of {', '.join(names[:-2])}, so "
                "the data cannot say which of them an edge belongs to, and all such edges are "
                "kept. Leave out the columns that are computed from others.",
                stacklevel=3,
            )
        return 0.0

    def pvalue(self, x: _Any, y: _Any, given: _Any = ()) -> float:
        """Return the p-value. Columns go by name, or by position if they have no names."""
        return self._pvalue(self._key(x, y, given))

    def __call__(
        self, X: _Any, Y: _Any, Z: _Any = (), significance_level: float = 0.05, **_: _Any
    ) -> bool:
        """Say whether `X` and `Y` pass for independent given `Z`, as pgmpy asks."""
        key = self._last = self._key(X, Y, Z)
        return self._for_a_learner(key) >= significance_level

    @property
    def p_value_(self) -> float | None:
        """The p-value of the last call, by which pgmpy may orient edges."""
        return self._for_a_learner(self._last) if self._last else None

    @property
    def effect_size_(self) -> float | None:
        """The size of the last call's effect, on the scale of a correlation."""
        return self._tests.effect(self._last) if self._last else None


@_functools.cache
def _for_causal_learn() -> type:
    """Make the test's class, which has to derive from one of causal-learn's."""
    base = _require("causallearn.utils.cit", "causal-learn").CIT_Base

    def start(self: _Any, data: _Any, cache_path: _Any = None, **settings: _Any) -> None:
        if cache_path is not None:
            raise ValueError("deadheat's test keeps no cache file. Leave out cache_path.")
        ConditionalTest.__init__(self, data, **settings)
        base.__init__(self, data)

    def call(self: _Any, X: _Any, Y: _Any, condition_set: _Any = None) -> float:
        return ConditionalTest._for_a_learner(self, self._key(X, Y, condition_set))

    return type("_CausalLearnTest", (ConditionalTest, base), {"__init__": start, "__call__": call})


def __getattr__(name: str) -> type:
    """Let pickle find that class, since a learned graph keeps its test."""
    if name != "_CausalLearnTest":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _for_causal_learn()


def register_causal_learn() -> str:
    """Make `ConditionalTest` known to causal-learn, and return the name to pass as `indep_test`.

    Its learners hand `rope` and `categorical` on to the test, as in
    `pc(data, 0.01, register_causal_learn(), rope=0.05)`.
    """
    tests = _require("causallearn.utils.cit", "causal-learn")
    tests.register_ci_test(ConditionalTest.method, _for_causal_learn())
    return ConditionalTest.method
