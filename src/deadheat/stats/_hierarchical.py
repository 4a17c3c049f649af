"""The Bayesian hierarchical test."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Number, Row, Rule, Seed, Values
from .._engine import sampling
from .._engine.execution import Execution
from .._inputs import options, ragged
from .._inputs.batch import Batch
from .._inputs.operands import read_rope
from .._inputs.options import correlation
from .._inputs.scores import PairedScores
from .._methods import classical, hierarchical, summary
from .._methods.hierarchical import Hyperprior, Model
from .._methods.student import Moments, moments, student_masses
from .._methods.verdicts import EQUIVALENT, UNSUPPORTED, robust_codes, verdict_codes
from ._comparison import TypicalResult, fields, numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PARAMETERS = "delta0", "sigma0", "nu"
_MAX_R_HAT, _MIN_ESS = 1.01, 400
_MAX_DATA_SETS, _MAX_DRAWS, _MAX_WORK = 20_000, 2_000_000, 1e10


class ConvergenceWarning(UserWarning):
    """The chains of `hierarchical_test` have not mixed well enough to trust the result."""


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalResult(TypicalResult):
    """The result of `hierarchical_test`: a `ComparisonResult` about the typical data set.

    `n` counts data sets, and `interval()` is that of δ0, the centre of their differences.
    `prior_bounds()` moves the prior of ν to its lightest and heaviest tails.
    `pvalue()` is the signed-rank test's on the data sets' means. `plot` offers the kinds
    "simplex", "marginals" and "forest".

    Attributes
    ----------
    r_hat, ess
        Dictionaries with the R-hat and the effective sample size of "delta0", "sigma0" and "nu".
    converged
        Whether every R-hat is at most 1.01 and every effective sample size at least 400.
    observed, shrunken, shrunken_lower, shrunken_upper
        Each data set's mean difference, and its posterior mean and 95% interval, on the last axis.
    data_sets
        Their labels or positions.
    """

    converged: Number
    r_hat: dict[str, Number] = field(repr=False)
    ess: dict[str, Number] = field(repr=False)
    chains: int = field(repr=False)
    rho: float = field(repr=False)
    data_sets: tuple[Any, ...] = field(repr=False)
    observed: Array = field(repr=False)
    shrunken: Array = field(repr=False)
    shrunken_lower: Array = field(repr=False)
    shrunken_upper: Array = field(repr=False)
    _models: list[Model] = field(repr=False)
    _fitted: Array = field(repr=False)
    _errors: Array = field(repr=False)
    _execution: Execution = field(repr=False)

    _PLOTS: ClassVar[tuple[str, ...]] = ("simplex", "marginals", "forest")

    def _with_prior_moved(self, rows: Array, threshold: float | None) -> list[Array]:
        return [self._fitted[rows, 1], self._fitted[rows, 2]]

    def _majority(self) -> Array:
        return self._fitted[:, 3]

    def _mean_runs_on(self) -> Execution:
        return self._execution

    def _summarised(self, rows: Array, rope: float | None = None) -> Array:
        ropes = np.broadcast_to(self.rope if rope is None else rope, self._scores.batch.shape)
        means = self.observed.reshape(self._errors.shape)[rows]
        return summary.of_differences(means, self._errors[rows], ropes.ravel()[rows])

    def _ask_the_mean(self, claimed: Array, codes: Array, threshold: float) -> None:
        self._require_support(codes, threshold)

    def _replay(self, model: Model, draws: int) -> Array:
        return model.sample(self._execution, self.chains, -(-draws // self.chains))[0]

    def _samples(self, rows: Array, draws: int) -> Array:
        models = [self._models[row] for row in rows]
        chains = [model.theta(self._replay(model, draws)) for model in models]
        return np.array([theta.swapaxes(0, 1).reshape(-1, 3)[:draws] for theta in chains])

    def parameters(self, *, row: Row = None) -> dict[str, Array]:
        """Replay the chains of "delta0", "sigma0" and "nu", each as `[chain, draw]`."""
        model = self._models[self._scores.batch.single(row)[0]]
        unit = model.unit / self._scores.scale
        tops = self._replay(model, int(np.max(self.draws))) * [unit, abs(unit), 1]
        return {name: tops[..., k] for k, name in enumerate(_PARAMETERS)}

    def _interval(self, level: float) -> Array:
        draws, scale = int(np.max(self.draws)), self._scores.scale
        centres = (
            self._replay(model, draws)[..., 0] * model.unit / scale for model in self._models
        )
        return np.array([sampling.central(each.ravel(), level) for each in centres]).T

    def _pvalues(self) -> Array:
        means = self.observed.reshape(self._errors.shape)
        return classical.signed_rank(means, self._errors)

    def _draw(
        self, ax: "Axes | None", kind: str, rows: Array, rope: float, names: tuple[str, str]
    ) -> "Axes":
        if kind != "forest":
            return super()._draw(ax, kind, rows, rope, names)
        from ..plots._differences import forest

        arrays = self.shrunken, self.shrunken_lower, self.shrunken_upper, self.observed
        used = np.sort(self._models[rows[0]].order)
        table = np.array([a.reshape(self._errors.shape)[rows[0], used] for a in arrays])
        labels = [self.data_sets[i] for i in used]
        return forest(table[0], table[1:3].T, table[3], labels, rope, names, ax)


def judge_ropes(fitted: HierarchicalResult, threshold: float) -> Callable[[int, float], int]:
    """Return a function that gives a row's robust verdict at any rope, from the same draws.

    A new fit for each rope would take minutes, and the fit knows the rope only as the variance
    that it gives to tied folds.
    """

    @functools.cache
    def posterior(row: int) -> tuple[Array, Array, Array, Array]:
        drawn = fitted.parameters(row=row)
        nu, centre, spread = (drawn[name].ravel() for name in ("nu", "delta0", "sigma0"))
        priors = np.vstack([np.full(len(nu), 1 / len(nu)), fitted._models[row].tail_weights(nu)])
        return nu, centre, spread, priors

    def verdict(row: int, rope: float) -> int:
        nu, centre, spread, priors = posterior(row)
        shares = hierarchical.outcomes(student_masses(nu, centre, spread, rope), fitted.rule)
        own, *moved = (priors @ shares)[:, None]
        code = int(robust_codes(verdict_codes(own, threshold), moved, threshold)[0])
        if code != EQUIVALENT or fitted.rule != "shift":
            return code
        supported = summary.supported(fitted._summarised(np.array([row]), rope), threshold)
        return code if supported[0] else UNSUPPORTED

    return verdict


def read_data_sets(
    x: Values, y: Values, rope: Values, greater: bool, axis: int, nan_policy: str
) -> tuple[PairedScores, tuple[Any, ...]]:
    """Return the scores, whose batch ends in the axis of the data sets, and their labels."""
    read_rope(rope)
    ropes = np.asarray(rope)[..., None] if np.ndim(rope) else rope
    if padded := ragged.pad_pairs(x, y, options.omits(nan_policy)):
        return PairedScores.of(*padded[:2], ropes, greater, "omit").warned(x), tuple(padded[2])
    scores = PairedScores.read(x, y, ropes, greater, axis, nan_policy)
    for operand in scores.x, scores.y or scores.x:
        if operand.values.ndim < 2:
            raise ValueError(
                f"{operand.name} must hold data sets by scores, but has one axis. For one data "
                "set use correlated_t_test; for one score a data set, signed_rank_test."
            )
    labels = scores.batch.labels
    return scores, tuple(range(scores.batch.shape[-1]) if labels is None else labels.tolist())


def fit(
    scores: PairedScores,
    labels: tuple[Any, ...],
    rho: float,
    draws: object,
    chains: object,
    execution: Execution,
    hyperprior: Hyperprior,
    rule: str,
) -> HierarchicalResult:
    """Fit every comparison of the batch, and warn if any has mixed poorly."""
    count, q = options.whole("chains", chains, 1, 1000), len(labels)
    length = -(-options.whole("draws", draws, 8 * count, _MAX_DRAWS) // count)
    if q > _MAX_DATA_SETS or scores.batch.size * count * length > _MAX_WORK:
        raise ValueError(
            f"{scores.batch.size:,} data sets with draws={draws} are past the limits of "
            f"{_MAX_DATA_SETS:,} a comparison and {_MAX_WORK:.0e} data sets times draws. "
            "Lower draws, or use signed_rank_test on the means."
        )
    batch = Batch(scores.batch.shape[:-1], scores.batch.size // q)
    sizes = scores.sizes(least=0)
    found = np.array(moments(scores, np.maximum(sizes, 1))).reshape(5, -1, q)
    sizes = sizes.reshape(-1, q)
    n = np.count_nonzero(sizes, axis=1)
    for bad, lack, other in (
        (n < 2, "fewer than two data sets", "correlated_t_test"),
        (sizes.max(axis=1) < 2, "only one score for each data set", "signed_rank_test"),
    ):
        if bad.any():
            raise ValueError(f"x has {lack}{batch.where(bad)}; add scores, or use {other}.")
    models = [Model.of(Moments(*found[:, i]), sizes[i], rho, hyperprior) for i in range(batch.size)]
    fits = [hierarchical.fit(model, execution, count, length, q, rule) for model in models]
    fitted, error, assessed, deltas = (np.array(part) for part in zip(*fits, strict=True))
    converged = (assessed[:, 0].max(axis=1) <= _MAX_R_HAT) & (
        assessed[:, 1].min(axis=1) >= _MIN_ESS
    )
    if not converged.all():
        warnings.warn(
            f"The chains mixed poorly{batch.where(~converged)}: R-hat up to "
            f"{assessed[:, 0].max():.3f} (wanted {_MAX_R_HAT}), effective sample size down to "
            f"{assessed[:, 1].min():.0f} (wanted {_MIN_ESS}). Raise draws above {count * length}.",
            ConvergenceWarning,
            stacklevel=3,
        )
    r_hat, ess = (
        {name: batch.finish(assessed[:, j, k]) for k, name in enumerate(_PARAMETERS)}
        for j in (0, 1)
    )
    observed = np.where(sizes > 0, found[0], np.nan)
    rope, finish = scores.given_rope(), batch.finish
    with np.errstate(over="ignore"):  # A difference can be too large for a float.
        means = np.array([observed, *deltas.swapaxes(0, 1)]) / scores.scale
    observed, shrunken, lower, upper = map(finish, means)
    scores = replace(scores, batch=batch)
    shared = fields(scores, n) | numbers(batch, fitted[:, 0], 0 * n + count * length, error)
    return HierarchicalResult(
        **shared | {"rope": rope[..., 0] if np.ndim(rope) else rope},
        rule=rule,
        converged=finish(converged),
        r_hat=r_hat,
        ess=ess,
        chains=count,
        rho=rho,
        data_sets=labels,
        observed=observed,
        shrunken=shrunken,
        shrunken_lower=lower,
        shrunken_upper=upper,
        _models=models,
        _fitted=fitted,
        _errors=found[2] / scores.scale,
        _execution=execution,
    )


def hierarchical_test(
    x: Values,
    y: Values = None,
    *,
    folds: int | None = None,
    rho: float | None = None,
    rope: Values = 0.0,
    rule: Rule = "shift",
    greater_is_better: bool = True,
    draws: int = 8000,
    chains: int = 4,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> HierarchicalResult:
    """Compare cross-validation scores on many data sets, with each one's noise allowed for.

    Each data set's differences are correlated normals around its own mean, and those means are
    Student(ν, δ0, σ0). θ is that Student's mass above, in and below the rope, and so the chances
    on the next data set. The shift is δ0.

    Parameters
    ----------
    x, y
        Data sets by scores: a table, or a list or dictionary of rows that may differ in length.
        Further leading axes make a batch. Without `y`, `x` holds the differences.
    folds, rho
        Exactly one is required, as in `correlated_t_test`.
    draws, chains
        The draws kept in all, after warm-up, and the chains that share them.
    backend
        The sampler is sequential, so it always runs in Numba.

    The other arguments are those of `signed_rank_test`.

    Returns
    -------
    HierarchicalResult
        The three probabilities, each data set's shrunken difference, and the chains' diagnostics.

    References
    ----------
    .. [1] Corani, Benavoli, Demšar, Mangili and Zaffalon, Machine Learning 106, 2017.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> z = rng.normal(0.03, 0.01, size=(12, 1)) + rng.normal(0, 0.02, size=(12, 20))
    >>> hierarchical_test(z, folds=10, rope=0.01, rng=0).decision()
    'better'
    """
    rho = correlation(folds, rho)
    execution = Execution.check(rng, workers, backend)
    if backend == "numpy":
        raise ValueError("hierarchical_test has no NumPy backend; pass backend='auto'.")
    scores, labels = read_data_sets(x, y, rope, greater_is_better, axis, nan_policy)
    return fit(scores, labels, rho, draws, chains, execution, Hyperprior(), options.rule(rule))
