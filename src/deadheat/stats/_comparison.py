"""The result that every three-way comparison shares."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from .._base.aliases import Array, Number, Row
from .._base.records import Record
from .._engine import sampling
from .._engine.execution import Execution
from .._inputs import options
from .._inputs.batch import Batch
from .._inputs.scores import PairedScores, Scores, UnpairedScores
from .._methods import mean, summary
from .._methods.verdicts import (
    BY_MEAN,
    EQUIVALENT,
    UNDECIDED,
    UNSUPPORTED,
    VERDICTS,
    robust_codes,
    verdict_codes,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


PLOTTED_DRAWS = 20_000
_CONTRADICTED = (
    "A verdict was withheld: it holds for the typical difference, but the mean difference surely "
    "says otherwise. If the mean is what you care about, as with scores of 0 or 1 or rare large "
    "losses, see mean_test. If the typical difference is, pass robust=False."
)


@dataclass(frozen=True, eq=False, repr=False)
class Probabilities(Record):
    """One probability for each outcome of `x` against `y`."""

    p_better: Number
    p_equivalent: Number
    p_worse: Number


@dataclass(frozen=True, eq=False, repr=False)
class PriorBounds(Record):
    """The lowest and the highest value of each probability as the prior moves."""

    lower: Probabilities
    upper: Probabilities


def _three(batch: Batch, probabilities: Array) -> dict[str, Number]:
    parts = map(batch.finish, probabilities.T.copy()) if batch.shape else probabilities[0].tolist()
    return dict(zip(("p_better", "p_equivalent", "p_worse"), parts, strict=True))


def numbers(
    batch: Batch, p: Array, draws: Array | None = None, error: Array | None = None
) -> dict[str, Number]:
    """Return the fields that hold the probabilities. An exact test has no `draws` or `error`."""
    return {
        **_three(batch, p),
        "draws": batch.finish(np.zeros(len(p), np.int64) if draws is None else draws),
        "mc_error": batch.finish(np.zeros(len(p)) if error is None else error),
    }


def fields(scores: Scores, n: Array) -> dict[str, Any]:
    """Return the other fields that all comparisons have."""
    return {"n": scores.batch.finish(n), "rope": scores.given_rope(), "_scores": scores}


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(Probabilities, ABC):
    """The posterior of `x` against `y`. Fields are scalars for one test and arrays for a batch.

    The probabilities are found when they are first read. `decision()` alone often needs far less.

    Attributes
    ----------
    p_better, p_equivalent, p_worse
        The probability of each outcome. They sum to 1.
    n
        The observations used.
    draws, mc_error
        The draws used, and the largest Monte Carlo standard error of the three probabilities.
        A series has no draws, and `mc_error` bounds its error. Both are 0 for an exact test.
    rope
        The half-width of the region of practical equivalence.
    """

    n: Number
    draws: Number
    mc_error: Number
    rope: Number
    _scores: Scores = field(repr=False)

    _DERIVED: ClassVar[tuple[str, ...]] = ("method",)
    _PLOTS: ClassVar[tuple[str, ...]] = ("simplex", "marginals", "differences")

    @classmethod
    def _begun(cls, **known: Any) -> Self:
        """Make a result that lacks the fields which `_find` gives."""
        result = object.__new__(cls)
        vars(result).update(known)
        return result

    def _find(self, name: str) -> dict[str, Any]:
        """Return a field that was left for later, and those that come with it."""
        return {}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in self.__dataclass_fields__:
                vars(self).update(self._find(name))
            return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        for name in self._names():
            getattr(self, name)
        return super().__getstate__()

    @abstractmethod
    def _with_prior_moved(self, rows: Array, threshold: float | None) -> list[Array]:
        """Return these rows' probabilities under each other prior, good enough for `threshold`."""

    @abstractmethod
    def _majority(self) -> Array: ...

    @abstractmethod
    def _samples(self, rows: Array, draws: int) -> Array: ...

    @abstractmethod
    def _pvalues(self) -> Array: ...

    @abstractmethod
    def _interval(self, level: float) -> Array:
        """Return `[end, row]`."""

    def _codes(self, threshold: float, robust: bool) -> tuple[Array, Array]:
        """Return the verdicts that the probabilities give, and if `robust` those of every prior."""
        claimed = verdict_codes(self._probabilities(threshold), threshold)
        codes = claimed.copy()
        if robust and (rows := (codes != UNDECIDED).nonzero()[0]).size:
            moved = self._with_prior_moved(rows, threshold)
            codes[rows] = robust_codes(codes[rows], moved, threshold)
        return claimed, codes

    def _verdict(self) -> dict[str, Any]:
        return {"decision": self._scores.batch.finish(VERDICTS[verdicts(self, 0.95)])}

    def _ask_the_mean(self, claimed: Array, codes: Array, threshold: float) -> None:
        """Withhold the verdicts that the mean speaks against, if they are about something else."""

    @property
    def method(self) -> Any:
        """How the probabilities were found: "exact", "sample" or "expand"."""
        return "sample" if np.any(self.draws) else "exact"

    def _probabilities(self, threshold: float | None = None) -> Array:
        """Return `[row, part]`, good enough to compare with `threshold`."""
        return np.array([self.p_better, self.p_equivalent, self.p_worse]).reshape(3, -1).T

    def _finish(self, probabilities: Array) -> Probabilities:
        return Probabilities(**_three(self._scores.batch, probabilities))

    def decision(self, threshold: float = 0.95, robust: bool = True) -> Any:
        """Return "better", "equivalent" or "worse" if its probability exceeds `threshold`.

        Otherwise the answer is "undecided". With `robust`, it is also "undecided" when moving the
        prior would change it. The sign, signed-rank and rank-sum tests also withhold a verdict that
        the mean difference surely contradicts, with a warning. Under `rule="shift"`, "equivalent"
        also needs the observed mean in the rope, and a mean difference of two ropes ruled out.
        """
        threshold = options.threshold("threshold", threshold)
        codes = verdicts(self, threshold, options.flag("robust", robust))
        if np.count_nonzero(codes == BY_MEAN):
            warnings.warn(_CONTRADICTED, stacklevel=2)
        return self._scores.batch.finish(VERDICTS[codes])

    def interval(self, level: float = 0.95) -> tuple[Number, Number]:
        """Return the ends of a central interval for the size of the difference that was tested.

        That is the shift for the tests on ranks: the median of the differences for the sign and
        rank-sum tests, and of their pairwise averages for the signed-rank test. It is τ for
        Kendall's test, and otherwise the mean. A positive size favours `x`. An interval for a
        median lets the prior lean against each end, so it is infinite with very few scores.
        """
        lower, upper = self._interval(options.between("level", level, 0, 1))
        return self._scores.batch.finish(lower), self._scores.batch.finish(upper)

    def prior_bounds(self) -> PriorBounds:
        """Return each probability's range over the prior's places: worse, equivalent and better."""
        moved = self._with_prior_moved(np.arange(self._scores.batch.size), None)
        every = np.array([self._probabilities(), *moved])
        return PriorBounds(
            lower=self._finish(every.min(axis=0)), upper=self._finish(every.max(axis=0))
        )

    def majority(self) -> Probabilities:
        """Return the probability that each part of θ exceeds ½. These need not sum to 1."""
        return self._finish(self._majority())

    def samples(self, draws: int | None = None, *, row: Row = None) -> Array:
        """Return draws of θ = (better, equivalent, worse), with shape `(*batch, draws, 3)`.

        A sampled test replays the draws that it used, and continues them if you ask for more. An
        exact test gives 50,000 by default. `row` picks one test of a batch.
        """
        batch = self._scores.batch
        wanted = int(np.max(self.draws)) or options.DRAWS if draws is None else draws
        count = sampling.check_sample_count(batch.size if row is None else 1, wanted)
        values = self._samples(np.arange(batch.size) if row is None else batch.single(row), count)
        return values.reshape((batch.shape if row is None else ()) + values.shape[1:])

    def pvalue(self) -> Number:
        """Return the two-sided p-value of the classical test, which knows no rope."""
        return self._scores.batch.finish(self._pvalues())

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each test, under the labels of the input, with the `decision()`."""
        columns = {name: getattr(self, name) for name in self._names(shown=True)}
        return self._scores.batch.frame(columns | {"decision": self.decision()})

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str | None = None,
        names: tuple[str, str] | None = None,
        row: Row = None,
    ) -> "Axes":
        """Draw the result on `ax`, or on a new figure, and return the Axes.

        `kind` is "simplex" (the posterior, and the default with a rope), "marginals" (a histogram
        of each part of θ) or "differences" (the data and the rope). `names` default to those of
        pandas inputs. `row` picks one test of a batch.
        """
        rows = self._scores.batch.single(row)
        rope = float(np.broadcast_to(self.rope, self._scores.batch.shape).flat[rows[0]])
        if kind is None:
            kind = "marginals" if self._PLOTS[0] == "simplex" and rope == 0 else self._PLOTS[0]
        if names is not None and (isinstance(names, str) or len(names) != 2):
            raise ValueError(f"names must be a pair, one for x and one for y, not {names!r}.")
        first, second = self._scores.names if names is None else names
        kind = options.choice("kind", kind, self._PLOTS)
        return self._draw(ax, kind, rows, rope, (str(first), str(second)))

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        from ..plots import _differences

        if isinstance(self._scores, UnpairedScores):
            x, y = self._scores.samples(rows)[0][:, 0] / self._scores.scale
            sign = 1 if self._scores.greater_is_better else -1
            return _differences.unpaired(sign * x, sign * y, rope, names, ax)
        assert isinstance(self._scores, PairedScores)
        z, error = (v[0] / self._scores.scale for v in self._scores.differences(rows))
        return _differences.differences(z, error, rope, names, ax)


@dataclass(frozen=True, eq=False, repr=False)
class TypicalResult(ComparisonResult):
    """A comparison of the shares θ of better, equivalent and worse outcomes.

    Attributes
    ----------
    rule
        "shift" if the probabilities are those of the typical difference lying above, in and below
        the rope, or "largest" if they are those of each share being the largest.
    """

    rule: str = field(repr=False)

    @abstractmethod
    def _mean_runs_on(self) -> Execution: ...

    def _summarised(self, rows: Array) -> Array:
        scores: Any = self._scores
        return summary.of_rows(scores, rows, self._mean_runs_on())

    def _mean_sides(self, rows: Array) -> Array:
        if isinstance(self._scores, UnpairedScores):
            return self._scores.mean_sides(rows)
        return summary.sides(self._summarised(rows))

    def _ask_the_mean(self, claimed: Array, codes: Array, threshold: float) -> None:
        scores: Any = self._scores
        if (rows := (claimed != UNDECIDED).nonzero()[0]).size:
            found = rows, claimed[rows], self._mean_sides(rows)
            codes[mean.contradicted(scores, *found, threshold, self._mean_runs_on())] = BY_MEAN
        self._require_support(codes, threshold)

    def _require_support(self, codes: Array, threshold: float) -> None:
        if self.rule == "shift" and (rows := (codes == EQUIVALENT).nonzero()[0]).size:
            codes[rows[~summary.supported(self._summarised(rows), threshold)]] = UNSUPPORTED

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        from ..plots import _posterior

        if kind == "differences":
            return super()._draw(ax, kind, rows, rope, names)
        theta, p = self._samples(rows, PLOTTED_DRAWS)[0], self._probabilities()[rows[0]]
        if kind == "simplex":
            return _posterior.simplex(theta, p, names, self.rule, ax)
        return _posterior.marginals(theta, p, names, ax)


def verdicts(result: ComparisonResult, threshold: float, robust: bool = True) -> Array:
    """Return each row's decision as an index into VERDICTS."""
    claimed, codes = result._codes(threshold, robust)
    if robust:
        result._ask_the_mean(claimed, codes, threshold)
    return codes
