"""The Bayesian Friedman test."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.aliases import Array, Backend, NanPolicy, Number, Row, Seed, Values
from .._base.records import Record
from .._engine import sampling
from .._engine.execution import Execution
from .._inputs import operands, options
from .._inputs.batch import Batch
from .._inputs.operands import Operand, read_rope
from .._inputs.precision import FINE
from .._inputs.scores import PairedScores
from .._methods import friedman
from .._methods.friedman import RankPosterior

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MAX_ALGORITHMS = 5000
_MAX_STATEMENT_WORK = 1e13


@dataclass(frozen=True, eq=False, repr=False)
class Statement(Record):
    """`better` beats `worse` on more data sets than it loses on.

    `joint_probability` is that of this statement and all those before it.
    """

    better: Any
    worse: Any
    probability: float
    joint_probability: float


@dataclass(frozen=True, eq=False, repr=False)
class FriedmanResult(Record):
    """The result of `friedman_test`. Fields about algorithms have them on their last axis.

    Attributes
    ----------
    differ, p_differ
        Whether equal mean ranks lie outside the credible region at `level`, and the highest level
        at which they do. With fewer data sets than algorithms they are None and NaN.
    algorithms
        The labels of the columns, or their positions.
    mean_rank, rank_lower, rank_upper
        The posterior mean rank, where 1 is best, and its central interval at `level`. The prior
        pulls it towards the middle.
    observed_rank
        The plain mean of the ranks.
    p_best, p_best_lower, p_best_upper
        The probability of having the best mean rank, and its bounds as the prior's ranking moves
        from wholly against the algorithm to wholly for it.
    n, draws, mc_error
        The data sets and draws used, and the largest standard error of `p_best`.
    """

    differ: Any
    p_differ: Number
    algorithms: tuple[Any, ...]
    mean_rank: Array
    rank_lower: Array = field(repr=False)
    rank_upper: Array = field(repr=False)
    p_best: Array
    n: Number
    draws: int
    mc_error: Number
    level: float = field(repr=False)
    _rankings: list[RankPosterior] = field(repr=False)
    _batch: Batch = field(repr=False)
    observed_rank: Array = field(repr=False)
    p_best_lower: Array = field(repr=False)
    p_best_upper: Array = field(repr=False)

    def _verdict(self) -> dict[str, Any]:
        return {"decision": self.decision()}

    def _in_a_table(self) -> tuple[str, dict[str, Any]]:
        if self._batch.shape:
            return "FriedmanResult", {"decision": np.ravel(self.decision())}
        columns = {"algorithm": self.algorithms, "mean_rank": self.mean_rank, "p_best": self.p_best}
        return f"FriedmanResult: {self.decision()}", columns

    def decision(self, threshold: float = 0.95) -> Any:
        """Return "different" if `p_differ` exceeds `threshold`, and otherwise "undecided"."""
        differ = np.ravel(self.p_differ) > options.threshold("threshold", threshold)
        return self._batch.finish(np.where(differ, "different", "undecided"))

    def statements(
        self, level: float | None = None, robust: bool = True, *, row: Row = None
    ) -> tuple[Statement, ...]:
        """Return the most pairwise statements that hold together with probability above `level`.

        They come in order of their own probability. With `robust`, the prior's weight counts
        against each, so that three wins out of three do not read as certainty. There are then also
        none unless the Bayesian or the classical omnibus test finds a difference, because among
        many equal algorithms some pair always looks convincing.
        """
        level = self.level if level is None else options.threshold("level", level)
        at = self._batch.single(row)[0]
        table = self._rankings[at]
        n, m = table.low.shape
        if n * m * m * self.draws > _MAX_STATEMENT_WORK:
            raise ValueError(
                f"Joint statements on {m:,} algorithms, {n:,} data sets and {self.draws:,} draws "
                f"are past the limit of {_MAX_STATEMENT_WORK:.0e} products. Lower draws."
            )
        omnibus = np.fmax(np.ravel(self.p_differ)[at], 1 - friedman.classical_pvalue(table.ranks()))
        if options.flag("robust", robust) and omnibus <= level:
            return ()
        found = table.statements(self.draws, level, robust)
        return tuple(Statement(self.algorithms[a], self.algorithms[b], *p) for a, b, *p in found)

    def samples(self, draws: int | None = None, *, row: Row = None) -> Array:
        """Replay the draws of the mean ranks, with shape `(*batch, draws, algorithms)`."""
        tables = self._rankings if row is None else [self._rankings[self._batch.single(row)[0]]]
        rows = len(tables) * -(-len(self.algorithms) // 3)
        count = sampling.check_sample_count(rows, self.draws if draws is None else draws)
        values = np.array([np.concatenate([*table.mean_ranks(count)]) for table in tables])
        return values.reshape((self._batch.shape if row is None else ()) + values.shape[1:])

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each algorithm, with its mean rank, the interval and `p_best`."""
        import pandas as pd

        labels, count = pd.Index(self.algorithms, tupleize_cols=False), len(self.algorithms)
        batch = Batch((*self._batch.shape, count), self._batch.size * count, labels)
        names = "mean_rank", "rank_lower", "rank_upper", "p_best"
        later = "observed_rank", "p_best_lower", "p_best_upper"
        return batch.frame({name: getattr(self, name) for name in (*names, *later)})

    def pvalue(self) -> Number:
        """Return the p-value of Friedman's chi-square test on the same ranks."""
        pvalues = [friedman.classical_pvalue(table.ranks()) for table in self._rankings]
        return self._batch.finish(np.array(pvalues))

    def plot(self, ax: "Axes | None" = None, *, row: Row = None) -> "Axes":
        """Draw the mean ranks with their intervals, and each probability of being best."""
        from ..plots._differences import intervals

        arrays = self.mean_rank, self.rank_lower, self.rank_upper, self.p_best
        at = self._batch.single(row)[0]
        mean, lower, upper, best = (a.reshape(self._batch.size, -1)[at] for a in arrays)
        labels = [f"{name} (best: {p:.2f})" for name, p in zip(self.algorithms, best, strict=True)]
        ax = intervals(mean, np.column_stack([lower, upper]), labels, ax)[0]
        ax.invert_yaxis()
        ax.set_xlabel(f"mean rank (1 is best), with its {100 * self.level:g}% interval")
        return ax


def beside_the_prior(rankings: list[RankPosterior], bounds: Array, batch: Batch) -> dict[str, Any]:
    """Return the fields that leave the prior out, or move it."""
    return {
        "observed_rank": batch.finish(np.array([each.ranks().mean(axis=0) for each in rankings])),
        "p_best_lower": batch.finish(bounds[:, 0]),
        "p_best_upper": batch.finish(bounds[:, 1]),
    }


def _errors(table: Operand, at_edge: bool) -> Array:
    """Return each score's relative error, by the rule of `Scores`."""
    errors = np.array(table.rounding, ndmin=1) if table.roundings is None else table.roundings
    counts = at_edge | (np.ptp(errors, axis=-1, keepdims=True) > 0)
    return np.broadcast_to(np.where(counts, errors, np.minimum(errors, FINE)), table.values.shape)


def friedman_test(
    scores: Values,
    *,
    rope: float = 0.0,
    greater_is_better: bool = True,
    level: float = 0.95,
    draws: int = options.DRAWS,
    prior_strength: float = options.COUNT_PRIOR,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> FriedmanResult:
    """Rank many algorithms over many data sets, and ask whether they differ at all.

    Each data set ranks the algorithms; the posterior weighs those rankings, and a prior one in
    which all tie, by Dirichlet weights.

    Parameters
    ----------
    scores
        Data sets by algorithms. Further leading axes make a batch.
    rope
        Two scores at most this far apart tie.
    level
        The credibility of the verdict, the intervals and the joint statements.
    axis
        The axis of the algorithms.
    nan_policy
        "omit" drops every data set that lacks a score.
    workers, backend
        Accepted as in the other tests. The work is a NumPy matrix product.

    Returns
    -------
    FriedmanResult
        Whether the algorithms differ, their mean ranks, and each one's chance of being best.

    References
    ----------
    .. [1] Benavoli, Corani, Mangili and Zaffalon, ICML 2015.

    Examples
    --------
    >>> import numpy as np
    >>> scores = np.random.default_rng(0).normal([0, 0.2, 2], size=(30, 3))
    >>> result = friedman_test(scores, rng=0)
    >>> result.differ, int(result.p_best.argmax()), len(result.statements())
    (True, 2, 2)
    """
    level = options.threshold("level", level)
    prior = options.prior(prior_strength, "equivalent")
    execution, ropes = Execution.check(rng, workers, backend), read_rope(rope)
    table = operands.read("scores", scores, axis, copy=False, limit=_MAX_ALGORITHMS, apart=False)
    if table.values.ndim < 2 or table.values.shape[-1] < 2:
        raise ValueError(
            "scores must hold data sets by at least two algorithms, but has shape "
            f"{table.values.shape}. Pass one row a data set, or check `axis`."
        )
    if ropes.values.size > 1:
        raise ValueError("rope must be one number here; call once for each rope.")
    draws = sampling.Sampling.check(table.values.size, draws, None, prior, execution).draws
    PairedScores.of(table, table, rope, True, nan_policy).warned(scores, depth=3)
    *shape, n, m = table.values.shape
    values = table.values.reshape(-1, n, m)
    batch = Batch(tuple(shape), len(values))
    if values.dtype.kind != "f":  # Measure from each row's least, so that wide integers stay exact.
        values = values.astype(np.uint64) - values.min(axis=2, keepdims=True).astype(np.uint64)
    elif table.residuals is not None:
        least = np.fmin.reduce(values, axis=2, keepdims=True)
        values = values - least * (np.abs(least) >= 2.0**52) + table.residuals.reshape(values.shape)
    complete = np.count_nonzero(np.isnan(values), axis=2) == 0
    batch.require(complete.sum(axis=1), 1, "scores has")
    sign = 0.25 if options.flag("greater_is_better", greater_is_better) else -0.25
    half_rope = float(ropes.values.flat[0]) / 8 * (1 + ropes.rounding)
    rankings, errors = [], _errors(table, half_rope > 0).reshape(values.shape)
    for rows, error, kept in zip(values, errors, complete, strict=True):
        scaled = rows[kept].astype(np.float64) * sign
        margin = np.abs(scaled) * error[kept] + half_rope
        rankings.append(RankPosterior(scaled - margin, scaled + margin, prior[0], execution.key))
    summaries = [each.summarise(draws, level) for each in rankings]
    p_differ, mean, ends, best, bounds = (np.array(part) for part in zip(*summaries, strict=True))
    differ = p_differ > level
    if np.isnan(p_differ).any():
        differ = differ.astype(object)
        differ[np.isnan(p_differ)] = None
    labels = table.shown_labels(1) if table.values.ndim == 2 else None
    names = tuple(range(m) if labels is None else labels.tolist())
    error = sampling.standard_error(best, np.full(batch.size, draws))
    finish = batch.finish
    return FriedmanResult(
        differ=finish(differ),
        p_differ=finish(p_differ),
        algorithms=names,
        mean_rank=finish(mean),
        rank_lower=finish(ends[:, 0]),
        rank_upper=finish(ends[:, 1]),
        p_best=finish(best),
        n=finish(complete.sum(axis=1)),
        draws=draws,
        mc_error=finish(error),
        level=level,
        _rankings=rankings,
        _batch=batch,
        **beside_the_prior(rankings, bounds, batch),
    )
