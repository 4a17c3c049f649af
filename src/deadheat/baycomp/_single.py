"""The comparison on one data set."""

import functools
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .._base.aliases import Array, Values
from .._inputs import options
from .._methods.student import student_masses
from ..stats._correlated_t import CorrelatedTResult, correlated_t_test
from ._shared import Names, check_axes, chosen, folds, reported

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Posterior:
    """The Student posterior of the mean of `y - x`, with location `mean` and squared scale `var`.

    The arguments are kept as attributes. The probabilities and the plot follow any change to them,
    such as a new `rope`.
    """

    _result: CorrelatedTResult | None = None
    """The test that it came from, which knows whether tied scores lie on the rope's edge."""

    def __init__(
        self,
        mean: float,
        var: float,
        df: float,
        rope: float = 0,
        meanx: float | None = None,
        meany: float | None = None,
        *,
        names: Names = None,
        nsamples: int = 50_000,
    ) -> None:
        self.mean, self.var, self.df, self.rope = mean, var, df, rope
        self.meanx, self.meany, self.names = meanx, meany, names
        self.nsamples = options.whole("nsamples", nsamples, 1, options.MAX_DRAWS)

    @functools.cached_property
    def sample(self) -> Array:
        """Draws of the mean of `y - x`, from the generator that `np.random.seed` seeds."""
        mean, scale, df = self._student()
        draws: Array = scale * np.random.standard_t(df, self.nsamples) - mean  # noqa: NPY002
        return draws

    def probs(self) -> tuple[float, ...]:
        """Return `(p_left, p_rope, p_right)`, or `(p_left, p_right)` if the rope is 0."""
        return reported(self._three(), self.rope > 0)

    def plot(self, names: Names = None) -> "Figure":
        """Draw the density on a new figure, with the first model's side on the left."""
        from ..plots._differences import student

        ax = student(self._student(), self._three(), self.rope, chosen(names, self.names), None)
        ax.invert_xaxis()
        return cast("Figure", ax.figure)

    def _student(self) -> Array:
        """Return the location, the scale and the degrees of freedom, for `x - y`."""
        mean = options.between("mean", self.mean, -np.inf, np.inf)
        var = options.between("var", self.var, 0, np.inf, closed_low=True)
        return np.array([-mean, var**0.5, options.between("df", self.df, 0, np.inf)])

    def _three(self) -> Array:
        test, now = self._result, (-self.mean, self.var, self.df, self.rope)
        if test and now == (test.mean, test.scale**2, test.df, test.rope):
            return np.array([test.p_better, test.p_equivalent, test.p_worse])
        rope = options.between("rope", self.rope, 0, np.inf, closed_low=True)
        mean, scale, df = self._student()
        if scale == 0:
            return np.array([mean > rope, abs(mean) <= rope, mean < -rope], float)
        return student_masses(df, mean, scale, rope)


def _single(
    x: Values, y: Values, rope: float, runs: int, names: Names = None, nsamples: int = 50_000
) -> Posterior:
    check_axes(x, y, 1)
    test = correlated_t_test(x, y, rope=rope, folds=folds(len(x), runs))
    numbers = -test.mean, test.scale**2, test.df, test.rope, float(np.mean(x)), float(np.mean(y))
    posterior = Posterior(*numbers, names=names, nsamples=nsamples)
    posterior._result = test
    return posterior


class CorrelatedTTest:
    """The correlated t-test on `runs` repetitions of cross-validation.

    A subclass of your own overrides `compute_statistics`.
    """

    @classmethod
    def _posterior(cls, x: Values, y: Values, rope: float, runs: int, **kept: Any) -> Posterior:
        owner = next(kind for kind in cls.__mro__ if "compute_statistics" in vars(kind))
        if owner is CorrelatedTTest:
            return _single(x, y, rope, runs, **kept)
        means = float(np.mean(x)), float(np.mean(y))
        return Posterior(*cls.compute_statistics(x, y, runs), rope, *means, **kept)

    def __new__(
        cls,
        x: Values,
        y: Values,
        rope: float = 0,
        runs: int = 1,
        *,
        names: Names = None,
        nsamples: int = 50_000,
    ) -> Any:
        """Return the posterior of the mean of `y - x`."""
        return cls._posterior(x, y, rope, runs, names=names, nsamples=nsamples)

    @classmethod
    def compute_statistics(cls, x: Values, y: Values, runs: int = 1) -> tuple[float, float, int]:
        """Return the posterior's location, squared scale and degrees of freedom."""
        posterior = _single(x, y, 0, runs)
        return posterior.mean, posterior.var, int(posterior.df)

    @classmethod
    def sample(cls, x: Values, y: Values, runs: int = 1, *, nsamples: int = 50_000) -> Array:
        """Return draws of the mean of `y - x`."""
        return cls._posterior(x, y, 0, runs, nsamples=nsamples).sample

    @classmethod
    def probs(cls, x: Values, y: Values, rope: float = 0, runs: int = 1) -> tuple[float, ...]:
        """Return `(p_left, p_rope, p_right)`, or `(p_left, p_right)` if the rope is 0."""
        return cls._posterior(x, y, rope, runs).probs()

    @classmethod
    def plot(
        cls, x: Values, y: Values, rope: float = 0, runs: int = 1, *, names: Names = None
    ) -> "Figure":
        """Draw the posterior density with the rope."""
        return cls._posterior(x, y, rope, runs).plot(names)


def two_on_single(
    x: Values,
    y: Values,
    rope: float = 0,
    runs: int = 1,
    *,
    names: Names = None,
    plot: bool = False,
) -> Any:
    """Return the correlated t-test's probabilities; with `plot`, them and a figure."""
    posterior = _single(x, y, rope, runs)
    return (posterior.probs(), posterior.plot(names)) if plot else posterior.probs()
