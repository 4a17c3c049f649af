"""The Bayesian rank-sum test."""

from dataclasses import dataclass

import numpy as np

from .._base.aliases import Array, Backend, Method, NanPolicy, Number, Rule, Seed, Values
from .._engine.blocks import chunks
from .._engine.execution import Execution
from .._engine.sampling import Sampling
from .._inputs import options
from .._inputs.scores import UnpairedScores
from .._methods import classical
from .._methods.staircase import Staircases
from ._sampled import RankResult


@dataclass(frozen=True, eq=False, repr=False)
class RankSumResult(RankResult):
    """The result of `rank_sum_test`: a `ComparisonResult` whose `n` is `n_x + n_y`."""

    _scores: UnpairedScores
    n_x: Number
    n_y: Number

    def _pvalues(self) -> Array:
        parts = (self._scores.samples(rows, at_edge=False) for rows in chunks(self._scores))
        return np.concatenate([classical.rank_sum(*part) for part in parts])


def rank_sum_test(
    x: Values,
    y: Values,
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
) -> RankSumResult:
    """Compare two unpaired samples, which may differ in length.

    With independent Dirichlet weights `w` on `x` and `v` on `y`,
    `θ_better = Σ_i Σ_j w_i v_j [x_i - y_j > rope]`, and likewise the other parts. Each sample has
    a prior weight of `prior_strength`, and every product with one goes to the part `prior_at`.
    The shift is the median of `x_i - y_j`. A draw takes time linear in the sample sizes.

    The arguments are those of `signed_rank_test`, except that `nan_policy="omit"` drops single
    values, and that labels along `axis` are not matched.

    Returns
    -------
    RankSumResult
        The probabilities that `x` is better, equivalent and worse, and their `decision()`.

    References
    ----------
    .. [1] Benavoli, Mangili, Ruggeri and Zaffalon, arXiv:1402.2755, 2014.

    Examples
    --------
    >>> new = [212, 198, 205, 201, 190, 208, 195, 199, 203]
    >>> old = [231, 225, 240, 219, 228, 235, 222, 230, 226, 233, 224]
    >>> rank_sum_test(new, old, rope=5, greater_is_better=False, rng=0).decision()
    'better'
    """
    prior, checked = options.prior(prior_strength, prior_at), options.rule(rule)
    execution = Execution.check(rng, workers, backend)
    scores = UnpairedScores.read(x, y, rope, greater_is_better, axis, nan_policy)
    values = 2 * scores.batch.size * scores.width
    settings = Sampling.check(values, draws, stop_at, prior, execution, method)
    sizes = scores.sizes()
    n_x, n_y = map(scores.batch.finish, sizes)
    posterior = Staircases(scores, settings.under(checked))
    return RankSumResult._run(posterior, sizes.sum(axis=0), rule=checked, n_x=n_x, n_y=n_y)
