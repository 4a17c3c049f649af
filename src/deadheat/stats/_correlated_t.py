"""The Bayesian correlated t-test."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Number, Seed, Values
from .._engine.execution import Execution
from .._inputs.options import correlation
from .._inputs.scores import PairedScores
from .._methods import student
from ._comparison import ComparisonResult, fields, numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CorrelatedTResult(ComparisonResult):
    """The result of `correlated_t_test`: a `ComparisonResult` about the mean difference.

    `samples()` draws the mean difference, with shape `(*batch, draws)`. `majority()` repeats the
    probabilities. The prior is fixed, so `prior_bounds()` are the probabilities too, except in rows
    of zero variance. `plot` offers the kinds "density" and "differences".

    Attributes
    ----------
    mean, scale, df
        The Student posterior. A positive `mean` favours `x`.
    rho
        The correlation between folds.
    """

    _scores: PairedScores
    mean: Number
    scale: Number
    df: Number
    rho: float
    _key: Array = field(repr=False)

    _PLOTS: ClassVar[tuple[str, ...]] = ("density", "differences")

    def _student(self) -> Array:
        return np.array([self.mean, self.scale, self.df]).reshape(3, -1)

    def _interval(self, level: float) -> Array:
        from scipy.special import stdtrit

        mean, scale, df = self._student()
        ends: Array = mean + np.outer([-1, 1], scale * stdtrit(df, 0.5 + level / 2))
        return ends

    def _with_prior_moved(self, rows: Array, threshold: float | None) -> list[Array]:
        """Tied folds give the Student no scale, so judge them as a cautious sign test would."""
        own = self._probabilities()[rows]
        tied = np.flatnonzero(np.ravel(self.scale)[rows] == 0)
        if len(tied) == 0:
            return [own]
        split = self._scores.ropes(rows[tied])[:, 0] == 0
        moved = np.array([own] * 3)
        moved[:, tied] = student.tied_bounds(own[tied], np.ravel(self.n)[rows[tied]], split)
        return list(moved)

    def _majority(self) -> Array:
        return self._probabilities()

    def _samples(self, rows: Array, draws: int) -> Array:
        out = np.empty((len(rows), draws))
        for values, (mean, scale, df) in zip(out, self._student().T[rows], strict=True):
            values[:] = mean + scale * np.random.default_rng(self._key).standard_t(df, draws)
        return out

    def _pvalues(self) -> Array:
        from scipy.special import stdtr

        mean, scale, df = self._student()
        tails = 2 * stdtr(df, -np.abs(mean) / np.where(scale > 0, scale, 1))
        pvalues: Array = np.where(scale > 0, tails, mean == 0)
        return pvalues

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        if kind != "density":
            return super()._draw(ax, kind, rows, rope, names)
        from ..plots import _differences

        return _differences.student(
            self._student()[:, rows[0]], self._probabilities()[rows[0]], rope, names, ax
        )


def correlated_t_test(
    x: Values,
    y: Values = None,
    *,
    folds: int | None = None,
    rho: float | None = None,
    rope: Values = 0.0,
    greater_is_better: bool = True,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> CorrelatedTResult:
    """Compare cross-validation scores on one data set, whose folds overlap. The answer is exact.

    The mean difference is Student with `n - 1` degrees of freedom, location `mean(z)` and squared
    scale `var(z, ddof=1) · (1/n + rho/(1 - rho))`. The probabilities are its masses above, in and
    below the rope. With zero variance it is a point, and a robust decision needs seven tied folds.

    Parameters
    ----------
    folds, rho
        Exactly one is required. `folds=k` is for k-fold cross-validation, repeated or unfinished,
        and means `rho=1/k`. For repeated hold-out `rho` is the test share; for independent runs, 0.

    The other arguments are those of `sign_test`, but for `rule` and the prior.

    Returns
    -------
    CorrelatedTResult
        The three probabilities, and the Student posterior of the mean difference.

    References
    ----------
    .. [1] Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017.

    Examples
    --------
    >>> z = [0.02, 0.01, 0.03, -0.01, 0.02, 0.04, 0.00, 0.01, 0.02, 0.03]
    >>> round(correlated_t_test(z, folds=10, rope=0.01).p_better, 3)
    0.833
    """
    rho = correlation(folds, rho)
    execution = Execution.check(rng, workers, backend)
    scores = PairedScores.read(x, y, rope, greater_is_better, axis, nan_policy)
    n, finish = scores.sizes(least=2), scores.batch.finish
    p, mean, scale = student.posterior(scores, n, rho)
    with np.errstate(over="ignore"):
        mean, scale = finish(mean / scores.scale), finish(scale / scores.scale)
    shared, key = fields(scores, n) | numbers(scores.batch, p), execution.key[0]
    return CorrelatedTResult(**shared, mean=mean, scale=scale, df=finish(n - 1), rho=rho, _key=key)
