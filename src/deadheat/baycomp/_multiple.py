"""The comparisons over many data sets."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from .._base.aliases import Array, Rule, Values
from .._engine.execution import Execution
from .._inputs import options
from .._inputs.options import correlation
from .._methods.hierarchical import Hyperprior
from ..stats import _hierarchical
from ..stats._comparison import ComparisonResult
from ..stats._sign import sign_test
from ..stats._signed_rank import signed_rank_test
from ._shared import Names, check_axes, chosen, folds, reported

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RULE: Rule = "largest"
_NO_PRIOR = 1e-9  # stands in for a prior of strength 0


def _seed(random_state: Any) -> Any:
    """Without a seed, take one from the generator that `np.random.seed` seeds."""
    return list(np.random.bytes(16)) if random_state is None else random_state  # noqa: NPY002


class Posterior:
    """The posterior over many data sets, from a `sample` of (left, rope, right), one draw a row."""

    _result: ComparisonResult | None = None
    """The test that it came from, until `sample` is replaced. It draws only when asked."""

    def __init__(self, sample: Values, *, names: Names = None) -> None:
        self.sample, self.names = sample, names

    @classmethod
    def _of(cls, result: ComparisonResult, nsamples: int) -> Self:
        posterior = cls.__new__(cls)
        posterior._result, posterior.names = result, None
        posterior.nsamples = options.whole("nsamples", nsamples, 1, options.MAX_DRAWS)
        return posterior

    @property
    def sample(self) -> Array:
        """Draws of (left, rope, right), one a row."""
        if self._result and "sample" not in vars(self):
            vars(self)["sample"] = self._result.samples(self.nsamples)
        return cast("Array", vars(self)["sample"])

    @sample.setter
    def sample(self, sample: Values) -> None:
        draws = np.asarray(sample, float)
        if draws.shape[1:] != (3,) or len(draws) == 0 or not np.isfinite(draws).all():
            raise ValueError(
                f"sample must be finite, with one draw of (left, rope, right) a row. Its shape is "
                f"{draws.shape}; transpose it if each draw is a column."
            )
        vars(self)["sample"], self._result, self.nsamples = draws, None, len(draws)

    def probs(self, with_rope: bool = True) -> tuple[float, ...]:
        """Return `(p_left, p_rope, p_right)`, or the two sides rescaled to sum to 1."""
        return reported(self._three(), with_rope)

    def plot(self, names: Names = None) -> "Figure":
        """Draw the simplex on a new figure, or histograms if there is no rope."""
        with_rope = self._result.rope > 0 if self._result else self.sample[:, 1].any()
        return self.plot_simplex(names) if with_rope else self.plot_histogram(names)

    def plot_simplex(self, names: Names = None) -> "Figure":
        """Draw the posterior on the simplex."""
        from ..plots._posterior import simplex

        ax = simplex(self.sample, self._three(), chosen(names, self.names), _RULE, None)
        return cast("Figure", ax.figure)

    def plot_histogram(self, names: Names = None) -> "Figure":
        """Draw a histogram of each part."""
        from ..plots._posterior import marginals

        ax = marginals(self.sample, self._three(), chosen(names, self.names), None)
        return cast("Figure", ax.figure)

    def _three(self) -> Array:
        if test := self._result:
            return np.array([test.p_better, test.p_equivalent, test.p_worse])
        largest = self.sample == self.sample.max(axis=1, keepdims=True)
        shares: Array = (largest / largest.sum(axis=1, keepdims=True)).mean(axis=0)
        return shares


class Test:
    """Calling a test returns its posterior; its class methods are short cuts through that.

    A subclass of your own overrides `sample`.
    """

    LEFT, ROPE, RIGHT = range(3)
    _fit: ClassVar[Callable[..., Posterior]]

    @classmethod
    def _posterior(cls, x: Values, y: Values, rope: float, **kwargs: Any) -> Posterior:
        if next(kind for kind in cls.__mro__ if "sample" in vars(kind)) is Test:
            return cls._fit(x, y, rope, **kwargs)
        defaults = {"nsamples": 50_000, "random_state": None}
        return Posterior(cls.sample(x, y, rope, **defaults | kwargs))

    def __new__(cls, x: Values, y: Values, rope: float = 0, **kwargs: Any) -> Any:
        return cls._posterior(x, y, rope, **kwargs)

    @classmethod
    def sample(cls, x: Values, y: Values, rope: float = 0, **kwargs: Any) -> Array:
        """Return draws of (left, rope, right), one a row."""
        return cls._fit(x, y, rope, **kwargs).sample

    @classmethod
    def probs(cls, x: Values, y: Values, rope: float = 0, **kwargs: Any) -> tuple[float, ...]:
        """Return `(p_left, p_rope, p_right)`, or `(p_left, p_right)` if the rope is 0."""
        return cls._posterior(x, y, rope, **kwargs).probs(rope > 0)

    @classmethod
    def plot(
        cls, x: Values, y: Values, rope: float, *, names: Names = None, **kwargs: Any
    ) -> "Figure":
        """Draw the simplex, or histograms if the rope is 0."""
        return cls._posterior(x, y, rope, **kwargs).plot(names)

    @classmethod
    def plot_simplex(
        cls, x: Values, y: Values, rope: float, *, names: Names = None, **kwargs: Any
    ) -> "Figure":
        """Draw the posterior on the simplex."""
        return cls._posterior(x, y, rope, **kwargs).plot_simplex(names)

    @classmethod
    def plot_histogram(
        cls, x: Values, y: Values, *, names: Names = None, **kwargs: Any
    ) -> "Figure":
        """Draw histograms of the posterior with no rope."""
        return cls._posterior(x, y, 0, **kwargs).plot_histogram(names)


class SignTest(Test):
    """The sign test. `prior` is a strength, or `(strength, SignTest.LEFT)` and the like."""

    @staticmethod
    def _fit(
        x: Values,
        y: Values,
        rope: float,
        *,
        prior: Any = options.COUNT_PRIOR,
        nsamples: int = 50_000,
        random_state: Any = None,
    ) -> Posterior:
        check_axes(x, y, 1)
        strength, place = prior if isinstance(prior, tuple) else (prior, Test.ROPE)
        if isinstance(strength, int) and isinstance(place, float):
            strength, place = place, strength  # baycomp documents this order, but reads the other.
        at = list(options.PLACES)[options.whole("the prior's position", place, 0, 2)]
        result = sign_test(
            x,
            y,
            rope=rope,
            rule=_RULE,
            prior_strength=strength or _NO_PRIOR,
            prior_at=at,
            rng=_seed(random_state),
        )
        return Posterior._of(result, nsamples)


class SignedRankTest(Test):
    """The signed-rank test. `prior` is the strength of the prior in the rope."""

    @staticmethod
    def _fit(
        x: Values,
        y: Values,
        rope: float,
        *,
        prior: float = options.RANK_PRIOR,
        nsamples: int = 50_000,
        random_state: Any = None,
    ) -> Posterior:
        check_axes(x, y, 1)
        draws = options.whole("nsamples", nsamples, 1, options.MAX_DRAWS)
        result = signed_rank_test(
            x,
            y,
            rope=rope,
            rule=_RULE,
            prior_strength=prior or _NO_PRIOR,
            draws=draws,
            rng=_seed(random_state),
        )
        return Posterior._of(result, draws)


class HierarchicalTest(Test):
    """The hierarchical test on data sets by scores, without Stan. `nsamples` is for each chain."""

    @staticmethod
    def _fit(
        x: Values,
        y: Values,
        rope: float,
        *,
        runs: int = 1,
        lower_alpha: float = 1,
        upper_alpha: float = 2,
        lower_beta: float = 0.01,
        upper_beta: float = 0.1,
        upper_sigma: float = 1000,
        chains: int = 4,
        nsamples: int = 10_000,
        random_state: Any = None,
    ) -> Posterior:
        check_axes(x, y, 2)
        low_alpha = options.between("lower_alpha", lower_alpha, 0, np.inf)
        low_beta = options.between("lower_beta", lower_beta, 0, np.inf)
        hyperprior = Hyperprior(
            (
                low_alpha,
                options.between("upper_alpha", upper_alpha, low_alpha, np.inf, closed_low=True),
            ),
            (
                low_beta,
                options.between("upper_beta", upper_beta, low_beta, np.inf, closed_low=True),
            ),
            options.between("upper_sigma", upper_sigma, 0, 1e12),
        )
        scores, labels = _hierarchical.read_data_sets(x, y, rope, True, -1, "raise")
        rho = correlation(folds(scores.width, runs), None)
        execution = Execution.check(_seed(random_state), None, "auto")
        draws = options.whole("nsamples", nsamples, 8, 10**6) * options.whole(
            "chains", chains, 1, 1000
        )
        result = _hierarchical.fit(scores, labels, rho, draws, chains, execution, hyperprior, _RULE)
        return Posterior._of(result, draws)


def two_on_multiple(
    x: Values,
    y: Values,
    rope: float = 0,
    *,
    runs: int = 1,
    names: Names = None,
    plot: bool = False,
    **kwargs: Any,
) -> Any:
    """Return the signed-rank test's three probabilities, or for tables the hierarchical test's.

    With `plot`, return them and a figure.
    """
    if np.ndim(x) == 2:
        posterior = HierarchicalTest._fit(x, y, rope, runs=runs, **kwargs)
    else:
        posterior = SignedRankTest._fit(x, y, rope, **kwargs)
    return (posterior.probs(), posterior.plot(names)) if plot else posterior.probs()
