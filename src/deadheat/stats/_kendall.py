"""The Bayesian test of Kendall's rank correlation."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from .._base.aliases import Array, Backend, Method, NanPolicy, Number, Seed, Values
from .._engine.execution import Execution
from .._engine.sampling import Sampling
from .._inputs import options
from .._inputs.scores import PairedScores, pair
from .._methods import classical
from .._methods.kendall import Concordance, CorrectedConcordance
from ._comparison import PLOTTED_DRAWS
from ._sampled import SampledResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_VARIANTS = {"a": Concordance, "b": CorrectedConcordance}


@dataclass(frozen=True, eq=False, repr=False)
class KendallResult(SampledResult):
    """The result of `kendall_test`: a `ComparisonResult` in which "better" means a positive τ.

    `tau` is the posterior mean; for τ-b, the same ratio of posterior means. `samples()` draws τ,
    with shape `(*batch, draws)`, and `majority()` repeats the probabilities. `plot` draws the
    posterior of τ.
    """

    _posterior: Concordance = field(repr=False)
    tau: Number

    _PLOTS: ClassVar[tuple[str, ...]] = ("density",)

    @property
    def p_positive(self) -> Number:
        """The probability that τ is above the rope; the same as `p_better`."""
        return self.p_better

    @property
    def p_negligible(self) -> Number:
        """The probability that τ is in the rope; the same as `p_equivalent`."""
        return self.p_equivalent

    @property
    def p_negative(self) -> Number:
        """The probability that τ is below the rope; the same as `p_worse`."""
        return self.p_worse

    def _find(self, name: str) -> dict[str, Any]:
        if name != "tau":
            return super()._find(name)
        tau = self._posterior.mean(self._counts(), np.ravel(self.n))
        return {"tau": self._scores.batch.finish(tau)}

    def _counts(self) -> Array:
        return self._posterior.expand()[1] if self._extra is None else self._extra

    def _majority(self) -> Array:
        return self._probabilities()

    def _interval(self, level: float) -> Array:
        return self._posterior.intervals(level, np.ravel(self.tau), np.ravel(self.n))

    def _pvalues(self) -> Array:
        return classical.kendall(self._counts(), np.ravel(self.n))

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        from ..plots._posterior import density

        values = self._samples(rows, PLOTTED_DRAWS)[0]
        texts = "positive", "negligible", "negative", f"Kendall's τ of {names[0]} and {names[1]}"
        return density(values, self._probabilities()[rows[0]], rope, texts, ax)


def kendall_test(
    x: Values,
    y: Values,
    *,
    rope: Values = 0.0,
    variant: Literal["a", "b"] = "b",
    greater_is_better: bool = True,
    method: Method = "auto",
    draws: int | None = None,
    stop_at: float | None = None,
    prior_strength: float = options.RANK_PRIOR,
    prior_at: str = "equivalent",
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> KendallResult:
    """Ask whether the rank correlation of `x` and `y` is positive, negligible or negative.

    With Dirichlet weights, `τ = Σ_i Σ_j w_i w_j sign(x_i - x_j) sign(y_i - y_j)`. The prior's pairs
    count 0, 1 or -1 as `prior_at` is "equivalent", "better" or "worse". A draw takes O(n log n).

    Ties count 0, so they shrink that sum, which is `variant="a"`. The default, τ-b, corrects for
    them: each draw is divided by the geometric mean of the weight of the pairs that differ in `x`
    and of those that differ in `y`.

    The other arguments are those of `signed_rank_test`, except that there is no `rule`, that `rope`
    is on τ, so below 1, and that `greater_is_better=False` negates τ. For a target against a
    table's columns, pass `axis=0`.

    Returns
    -------
    KendallResult
        The posterior mean of τ, and the probabilities that it lies above, in and below the rope.

    References
    ----------
    .. [1] Rubin, Annals of Statistics 9, 1981.

    Examples
    --------
    >>> import numpy as np
    >>> table = np.random.default_rng(0).normal(size=(400, 3))
    >>> kendall_test(table, table[:, 0] - table[:, 2], rope=0.15, axis=0, rng=0).decision().tolist()
    ['better', 'equivalent', 'worse']
    """
    if y is None:
        raise TypeError("y is None; pass the values to correlate x with.")
    kind = _VARIANTS[options.choice("variant", variant, _VARIANTS)]
    prior = options.prior(prior_strength, prior_at)
    execution = Execution.check(rng, workers, backend)
    scores = PairedScores.of(*pair(x, y, axis), rope, greater_is_better, nan_policy)
    if scores.rope.values.max() >= 1:
        raise ValueError(
            f"rope is on τ, which lies between -1 and 1, so {rope} is too wide; try 0.1."
        )
    settings = Sampling.check(
        scores.batch.size * scores.width, draws, stop_at, prior, execution, method
    )
    return KendallResult._run(kind(scores, settings), scores.sizes(least=2))
