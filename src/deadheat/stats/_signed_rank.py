"""The Bayesian signed-rank test."""

from dataclasses import dataclass

import numpy as np

from .._base.aliases import Array, Backend, Method, NanPolicy, Rule, Seed, Values
from .._engine.blocks import chunks
from .._engine.execution import Execution
from .._engine.sampling import Sampling
from .._inputs import options
from .._inputs.scores import PairedScores
from .._methods import classical
from .._methods.staircase import Staircases
from ._sampled import RankResult


@dataclass(frozen=True, eq=False, repr=False)
class SignedRankResult(RankResult):
    """The result of `signed_rank_test`. See `ComparisonResult` for its members."""

    _scores: PairedScores

    def _pvalues(self) -> Array:
        parts = (self._scores.differences(rows, at_edge=False) for rows in chunks(self._scores))
        return np.concatenate([classical.signed_rank(*part) for part in parts])


def signed_rank_test(
    x: Values,
    y: Values = None,
    *,
    rope: Values = 0.0,
    rule: Rule = "shift",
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
) -> SignedRankResult:
    """Ask whether `x` is better than `y`, equivalent or worse, from paired, independent scores.

    With differences `z`, a pseudo-observation `z_0` and weights `w ~ Dirichlet(s, 1, ..., 1)`,
    `θ_better = Σ_i Σ_j w_i w_j [z_i + z_j > 2 rope]`, `θ_worse` is its mirror image, and
    `θ_equivalent` is the rest. The shift is the median of the pairwise averages. It is above the
    rope if `θ_better > ½`, below it if `θ_worse > ½`, and otherwise in it.

    The rope is closed, and a value within rounding error of its edge is on it. With a rope of 0,
    a zero counts half for each side.

    Parameters
    ----------
    x, y
        Scores, such as one for each data set. Without `y`, `x` holds the differences. Leading
        axes broadcast into a batch of tests. pandas objects pair by label.
    rope
        Differences up to this size do not matter. In the scores' unit. An array broadcasts
        against the batch.
    rule
        With "shift", the probabilities are those of the shift lying above, in and below the rope.
        With "largest", the published procedure, each is that of its part of θ being the largest.
        That ignores a rope which is narrower than the noise, and it always samples.
    greater_is_better
        Pass False for losses.
    method
        "sample" draws weights. "expand" finds the probabilities from a series, with no draws.
        "auto" expands a row where the series' error is under 0.002, and samples the others.
    draws
        Monte Carlo draws, 50,000 by default. Giving a number means sampling. The standard error is
        at most `0.5 / sqrt(draws)`.
    stop_at
        Let each row stop, with rough probabilities, once it is clear on which side of this
        threshold they lie. Past 0.99, "auto" always samples.
    prior_strength, prior_at
        The pseudo-observation's weight `s`, and its place: "equivalent" (0), "better" (plus
        infinity) or "worse" (minus infinity).
    axis
        The axis of the observations.
    nan_policy
        "raise", or "omit" to drop the incomplete pairs of each row.
    rng
        Anything that `numpy.random.default_rng` takes. One seed gives one answer, whatever the
        backend, the workers and the row's place in a batch.
    workers
        The most threads to use; by default the cores that this process may use.
    backend
        "numba", "numpy", or "auto", which loads Numba once the work repays that.

    Returns
    -------
    SignedRankResult
        The probabilities that `x` is better, equivalent and worse, and their `decision()`.

    References
    ----------
    .. [1] Benavoli, Mangili, Corani, Zaffalon and Ruggeri, ICML 2014.
    .. [2] Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017.

    Examples
    --------
    >>> new = [0.91, 0.85, 0.78, 0.93, 0.88, 0.82, 0.95, 0.79, 0.90, 0.86]
    >>> old = [0.88, 0.80, 0.77, 0.89, 0.85, 0.78, 0.94, 0.73, 0.86, 0.84]
    >>> signed_rank_test(new, old, rope=0.01, rng=0).decision()
    'better'
    """
    prior, checked = options.prior(prior_strength, prior_at), options.rule(rule)
    execution = Execution.check(rng, workers, backend)
    scores = PairedScores.read(x, y, rope, greater_is_better, axis, nan_policy)
    settings = Sampling.check(
        scores.batch.size * scores.width, draws, stop_at, prior, execution, method
    )
    return SignedRankResult._run(
        Staircases(scores, settings.under(checked)), scores.sizes(), rule=checked
    )
