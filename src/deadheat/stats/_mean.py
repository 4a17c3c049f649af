"""The Bayesian bootstrap of the mean difference."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from .._base.aliases import Array, Backend, Method, NanPolicy, Number, Seed, Values
from .._engine.execution import Execution
from .._engine.sampling import Sampling
from .._inputs import clusters, options
from .._inputs.scores import PairedScores, UnpairedScores
from .._methods import classical
from .._methods.mean import Means
from ._comparison import PLOTTED_DRAWS
from ._sampled import SampledResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class MeanResult(SampledResult):
    """The result of `mean_test`: a `ComparisonResult` about the mean difference.

    `samples()` draws that mean, with shape `(*batch, draws)`, and `majority()` repeats the
    probabilities. `pvalue()` is the paired t-test's, on the clusters if there are any. `plot`
    offers the kinds "density" and "differences".

    Attributes
    ----------
    mean
        The observed mean difference. A positive one favours `x`.
    """

    _posterior: Means = field(repr=False)
    mean: Number

    _PLOTS: ClassVar[tuple[str, ...]] = ("density", "differences")

    def _find(self, name: str) -> dict[str, Any]:
        if name != "mean":
            return super()._find(name)
        return {"mean": self._scores.batch.finish(self._scores.means())}

    def _majority(self) -> Array:
        return self._probabilities()

    def _interval(self, level: float) -> Array:
        return self._posterior.intervals(level)[:, 1:].T.copy()

    def _pvalues(self) -> Array:
        return self._posterior.of_terms(classical.mean)

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        if kind != "density":
            return super()._draw(ax, kind, rows, rope, names)
        from ..plots._canvas import outcomes
        from ..plots._posterior import density

        texts = *outcomes(names), f"mean difference (positive favours {names[0]} over {names[1]})"
        values = self._samples(rows, PLOTTED_DRAWS)[0]
        return density(values, self._probabilities()[rows[0]], rope, texts, ax)


def mean_test(
    x: Values,
    y: Values = None,
    *,
    groups: Values = None,
    bounds: tuple[float, float] | None = None,
    rope: Values = 0.0,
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
) -> MeanResult:
    """Ask whether the mean of `x` is better than that of `y`, equivalent or worse.

    Use it where most scores tie, as with questions scored 0 or 1, or where rare large differences
    count in full. The mean difference is `Σ w_i z_i` with Dirichlet weights, and the probabilities
    are those of its lying above, in and below the rope. They are exact, unless you pass `draws` or
    `method="sample"`.

    Parameters
    ----------
    groups
        A label for each observation, if they come in clusters such as the questions on one
        passage. A weight then belongs to a whole cluster. The batch shares the labels.
    bounds
        The least and the greatest possible score, or difference if there is no `y`. Moving the
        prior puts it at the ends of this range. By default it is the range that the scores span.

    The other arguments are those of `signed_rank_test`, but for `rule`.

    Returns
    -------
    MeanResult
        The three probabilities, their `decision()`, and the `mean` with its `interval()`.

    Notes
    -----
    The plain Bayesian bootstrap is too sure of a small sample, so the posterior is widened as
    Student's t widens a normal, and `prior_at="equivalent"` puts half of the prior on each side of
    the observed mean. The manual's page on methods has the details.

    References
    ----------
    .. [1] Rubin, Annals of Statistics 9, 1981.

    Examples
    --------
    >>> old = [1] * 80 + [0] * 20
    >>> new = [1] * 56 + [0] * 44
    >>> result = mean_test(new, old, rope=0.01, rng=0)
    >>> result.decision(), round(result.mean, 2), [round(end, 2) for end in result.interval()]
    ('worse', -0.24, [-0.33, -0.16])
    """
    prior = options.prior(prior_strength, prior_at)
    execution = Execution.check(rng, workers, backend)
    scores = PairedScores.read(x, y, rope, greater_is_better, axis, nan_policy)
    settings = Sampling.check(
        scores.batch.size * scores.width, draws, stop_at, prior, execution, method
    )
    codes = None if groups is None else clusters.read(groups, scores)
    posterior = Means(scores, settings, codes, clusters.read_bounds(bounds, scores))
    sizes = scores.sizes(least=2)
    return MeanResult._run(posterior, sizes)


def unpaired_mean_test(
    scores: UnpairedScores, draws: int | None, stop_at: float | None, execution: Execution
) -> MeanResult:
    """Test the difference of two samples' means, as `compare` does for coarse, unpaired scores."""
    values, prior = 2 * scores.batch.size * scores.width, (options.RANK_PRIOR, 0)
    posterior = Means(scores, Sampling.check(values, draws, stop_at, prior, execution, "auto"))
    sizes = scores.sizes().sum(axis=0)
    return MeanResult._run(posterior, sizes)
