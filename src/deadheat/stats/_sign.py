"""The Bayesian sign test."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Rule, Seed, Values
from .._engine.execution import Execution
from .._inputs import options
from .._inputs.batch import Rows
from .._inputs.operands import read_rope
from .._inputs.scores import PairedScores
from .._methods import classical, dirichlet, sign, summary, typical
from .._methods.verdicts import held_codes, verdict_codes
from ._comparison import TypicalResult, fields, numbers


@dataclass(frozen=True, eq=False, repr=False)
class SignResult(TypicalResult):
    """The result of `sign_test`. See `ComparisonResult` for its members."""

    _scores: PairedScores
    _counts: Array = field(repr=False)
    _summary: Array = field(repr=False)
    _kinds: tuple[Array, Array] = field(repr=False)
    """The distinct counts, and which of them each row has."""
    _prior: tuple[float, int] = field(repr=False)
    _execution: Execution = field(repr=False)

    def _find(self, name: str) -> dict[str, Any]:
        if name in ("_summary", "_counts"):
            found = summary.of_pairs(self._scores, None, self._execution)
            return {"_summary": found, "_counts": summary.counts(found)}
        if name == "_kinds":
            return {"_kinds": sign.distinct(self._counts)}
        return numbers(self._scores.batch, self._at(slice(None), self._prior[1])[self._kinds[1]])

    def _at(self, kinds: Rows, place: int) -> Array:
        """Return the probabilities of these kinds of row, with the prior at this place."""
        return sign.probabilities(self._kinds[0][kinds], self._prior[0], place, self.rule)

    def _with_prior_moved(self, rows: Array, threshold: float | None) -> list[Array]:
        others = (place for place in options.PLACES.values() if place != self._prior[1])
        return [self._at(slice(None), place)[self._kinds[1][rows]] for place in others]

    def _codes(self, threshold: float, robust: bool) -> tuple[Array, Array]:
        claimed = verdict_codes(self._at(slice(None), self._prior[1]), threshold)
        codes = held_codes(claimed, self._prior[1], self._at, threshold) if robust else claimed
        return claimed[self._kinds[1]], codes[self._kinds[1]]

    def _summarised(self, rows: Array) -> Array:
        return self._summary[:, rows]

    def _majority(self) -> Array:
        return dirichlet.majority(*sign.shapes(self._counts, *self._prior))

    def _samples(self, rows: Array, draws: int) -> Array:
        theta = np.empty((len(rows), draws, 3))
        for out, shapes, split in zip(
            theta, *sign.shapes(self._counts[rows], *self._prior), strict=True
        ):
            np.random.default_rng(self._execution.key[0]).standard_gamma(shapes, out=out)
            out /= out.sum(axis=1, keepdims=True)
            if split:
                out += out[:, [1]] * [0.5, -1, 0.5]
        return theta

    def _interval(self, level: float) -> Array:
        return typical.median_interval(self._scores, np.ravel(self.n), self._prior[0], level)

    def _mean_runs_on(self) -> Execution:
        return self._execution

    def _pvalues(self) -> Array:
        counts = sign.count(replace(self._scores, rope=read_rope(0.0)), self._execution)
        return classical.sign(counts[:, 0], counts[:, 2])


def sign_test(
    x: Values,
    y: Values = None,
    *,
    rope: Values = 0.0,
    rule: Rule = "shift",
    greater_is_better: bool = True,
    prior_strength: float = options.COUNT_PRIOR,
    prior_at: str = "equivalent",
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> SignResult:
    """Compare paired scores by their wins, ties and losses alone. The answer is exact.

    θ is Dirichlet on the counts above, in and below the rope, with `prior_strength` added to the
    part `prior_at`. The shift is the median difference.

    The arguments are those of `signed_rank_test`. `rng` seeds only `samples()` and the plots.

    Returns
    -------
    SignResult
        The probabilities that `x` is better, equivalent and worse, and their `decision()`.

    References
    ----------
    .. [1] Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017.

    Examples
    --------
    >>> result = sign_test([-1, -0.5, 0.25, 0.75, 1.25, 1.75])
    >>> round(result.p_better, 4), round(result.prior_bounds().lower.p_better, 4)
    (0.8125, 0.6562)
    """
    prior, checked = options.prior(prior_strength, prior_at), options.rule(rule)
    execution = Execution.check(rng, workers, backend)
    scores = PairedScores.read(x, y, rope, greater_is_better, axis, nan_policy)
    known = fields(scores, scores.sizes())
    return SignResult._begun(**known, rule=checked, _prior=prior, _execution=execution)
