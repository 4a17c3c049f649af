"""The Bayes factor for dependence between categorical columns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Number, Row, Seed, Values
from .._base.records import Record
from .._engine.execution import Execution
from .._inputs import categories, options
from .._inputs.batch import Batch
from .._methods.independence import Contingencies
from .._stored.moved import forwarding

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_PLOTTED_LEVELS = 100
__getattr__ = forwarding(__name__)


def _evidence(tables: Contingencies, prior: str, strength: float) -> Array:
    of = tables.log_bayes_factors if prior == "flat" else tables.centred_log_bayes_factors
    return of(strength)


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResult(Record):
    """The result of `independence_test`. Fields are scalars for one test and arrays for a batch.

    Attributes
    ----------
    log_bayes_factor
        The natural log of the evidence for dependence over that for independence.
    p_dependent
        The posterior probability of dependence, from even odds.
    n
        The observations used.
    """

    log_bayes_factor: Number
    p_dependent: Number
    n: Number
    _tables: Contingencies = field(repr=False)
    _strength: float = field(repr=False)
    _prior: str = field(repr=False)

    def _verdict(self) -> dict[str, Any]:
        return {"decision": self.decision()}

    def decision(self, threshold: float = 0.95, robust: bool = True) -> Any:
        """Return "dependent" or "independent" if its probability exceeds `threshold`.

        Otherwise the answer is "undecided". With `robust`, the verdict must also hold at half and
        at twice the `prior_strength`. The margins' prior leans to dependence in many tiny strata,
        so its "dependent" also needs a `pvalue()` below `1 - threshold`.
        """
        threshold = options.threshold("threshold", threshold)
        odds = np.log(threshold / (1 - threshold))
        logs = [np.ravel(self.log_bayes_factor)]
        if options.flag("robust", robust):
            logs += [_evidence(self._tables, self._prior, self._strength * k) for k in (0.5, 2)]
        holds = [np.min(logs, axis=0) > odds, np.max(logs, axis=0) < -odds]
        if robust and self._prior == "margins" and holds[0].any():
            holds[0] &= np.ravel(self.pvalue()) < 1 - threshold
        return self._tables.batch.finish(
            np.select(holds, ["dependent", "independent"], "undecided")
        )

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each test, under the labels of the input, with the `decision()`."""
        columns = {name: getattr(self, name) for name in self._names()}
        return self._tables.batch.frame(columns | {"decision": self.decision()})

    def pvalue(self) -> Number:
        """Return the p-value of the G-test, summed over the strata.

        Where counts are scarce, G is held against its own mean and variance under the observed
        margins, so the p-value holds in sparse tables too.
        """
        return self._tables.batch.finish(self._tables.each(self._tables.g_test))

    def plot(self, ax: "Axes | None" = None, *, row: Row = None) -> "Axes":
        """Draw the table of counts, against those that independence in each stratum expects."""
        from scipy.sparse import coo_array

        from ..plots._table import contingency

        tables, rows = self._tables, self._tables.batch.single(row)
        strata, *columns = (v[0][v[0] >= 0] for v in tables.columns(rows))
        (own_x, x), (own_y, y) = (np.unique(v, return_inverse=True) for v in columns)
        if max(len(own_x), len(own_y)) > _MOST_PLOTTED_LEVELS:
            raise ValueError(f"A plot shows at most {_MOST_PLOTTED_LEVELS} categories; merge some.")
        ones, shares = np.ones(len(x)), 1 / np.bincount(strata)[strata]
        expected = coo_array((ones, (x, strata))).tocsr() @ coo_array((shares, (strata, y))).tocsr()
        levels = tables.x.levels[own_x].tolist(), tables.y.levels[own_y].tolist()
        names = [side.operand.title or side.operand.name for side in (tables.x, tables.y)]
        title = f"P(dependent) = {np.ravel(self.p_dependent)[rows[0]]:.3f}"
        counts = coo_array((ones, (x, y))).toarray()
        return contingency(counts, expected.toarray(), levels, names, title, ax)


def independence_test(
    x: Values,
    y: Values,
    given: Values = None,
    *,
    prior: Literal["margins", "flat"] = "margins",
    prior_strength: float = options.COUNT_PRIOR,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> IndependenceResult:
    """Weigh the evidence that two categorical columns depend on each other. The answer is exact.

    The Bayes factor sets a free table against the product of its margins, each multinomial with a
    Dirichlet prior, and is multiplied over the strata of `given`. A constant column gives no
    evidence either way.

    Parameters
    ----------
    x, y
        Categories: integers, text or any hashable values. Leading axes broadcast; for a table's
        columns against one target, pass `axis=0`.
    given
        One column, or a table of columns, to condition on. The whole batch shares it.
    prior
        "margins" centres the prior on each stratum's margins, and suits tables of any size.
        "flat" gives every cell the same pseudo-count, and favours independence in a sparse table.
    prior_strength
        A factor on the pseudo-counts. With "flat", the pseudo-count of each cell of the table, and
        of each category of a margin.
    rng, backend
        Accepted as in the other tests; nothing here is random or compiled.

    Returns
    -------
    IndependenceResult
        The Bayes factor, and the probability of dependence.

    Examples
    --------
    >>> smokes = ["yes"] * 30 + ["no"] * 30
    >>> coughs = [1] * 24 + [0] * 6 + [1] * 8 + [0] * 22
    >>> independence_test(smokes, coughs).decision()
    'dependent'
    """
    from scipy.special import expit

    options.choice("prior", prior, ("flat", "margins"))
    strength = options.prior(prior_strength, "equivalent")[0]
    execution, omit = Execution.check(rng, workers, backend), options.omits(nan_policy)
    first = categories.read("x", x, axis, omit)
    second = categories.read("y", y, axis, omit, first.operand)
    like = second.operand if first.operand.index is None else first.operand
    strata = categories.strata(given, axis, omit, like)
    batch = Batch.of(first.operand, second.operand)
    tables = Contingencies(first, second, strata, batch, execution)
    n = tables.sizes() if omit else np.full(batch.size, len(strata))
    batch.require(n, 1, "x and y have")
    logs = _evidence(tables, prior, strength)
    finish = batch.finish
    return IndependenceResult(
        log_bayes_factor=finish(logs),
        p_dependent=finish(expit(logs)),
        n=finish(n),
        _tables=tables,
        _strength=strength,
        _prior=prior,
    )
