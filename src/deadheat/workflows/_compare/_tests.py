"""The tests that `compare` offers. Each reads a suite, runs, ranks, plans and describes itself."""

import functools
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from ..._base.aliases import Array, Rule
from ..._base.words import counted, option
from ..._engine import costs
from ..._engine.execution import Repeatable
from ..._inputs import options
from ..._inputs.operands import Operand
from ..._inputs.precision import FINE
from ..._inputs.scores import PairedScores, UnpairedScores
from ..._methods import classical, mean, sign, terms, typical
from ...stats._comparison import ComparisonResult, verdicts
from ...stats._correlated_t import correlated_t_test
from ...stats._hierarchical import ConvergenceWarning, hierarchical_test, judge_ropes
from ...stats._mean import mean_test, unpaired_mean_test
from ...stats._rank_sum import rank_sum_test
from ...stats._sign import sign_test
from ...stats._signed_rank import signed_rank_test
from ...tables import Results
from .. import _leaderboard, _plan
from .._suite import Suite
from . import _prepare

Judge: TypeAlias = Callable[[Array, Array], Array]
"""Takes rows of a batch and a rope for each, and returns their verdicts as indices of VERDICTS."""
Sides: TypeAlias = Callable[[Any], tuple[Operand, Operand]]
"""Takes rows of a batch, and returns their two sides' scores."""
Scores: TypeAlias = PairedScores | UnpairedScores

LEVEL = 0.95
MAX_WORK = 1e13
"""Pairs times data sets times draws: about ten minutes on one core."""
_LEAST_FOR_VERDICT = 5
_LEAST_ITEMS = 20
_LEAST_FOR_RANKS = 15
"""With fewer data sets, no ranks reach the tails that many pairs need."""
_FINEST_STEP = 0.0499
"""Of a scale that ends at 1, 10 or 100."""
_WHY_THE_MEAN = (
    "A cluster's items add up to one term of the mean, whereas ranks would set each item against "
    "the others as if all were independent."
)
_OF_THE_MEAN = (
    "The probabilities are those of the mean difference lying above, in and below the rope."
)


@dataclass(frozen=True, kw_only=True)
class Test(ABC):
    """A test with its settings. Unless it says otherwise, it is on the means of data sets."""

    rope: float
    """In the unit of the suite's scores, which may be logarithms."""
    threshold: float
    rule: Rule
    overlap: float | None
    """The correlation between a data set's folds if it is known, also where the test ignores it."""
    draws: int | None
    running: Repeatable

    name: ClassVar[str]
    title: ClassVar[str]
    source: ClassVar[str] = "Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017"
    unit: ClassVar[str] = "data set"
    """What `n` counts."""
    tallied: ClassVar[str] = "data sets"
    """What wins, ties and losses count."""
    left_out: ClassVar[str] = "data set"
    """What `datasets_left_out` counts."""
    by_the_mean: ClassVar[str] = " If the mean is what you care about, pass {} (mean_test)."
    unswayed: ClassVar[tuple[str, ...]] = ("No verdict depends on the prior.",)
    scores_kind: ClassVar[type[Scores]] = PairedScores
    most_algorithms: ClassVar[int] = 5_000
    most_pairs: ClassVar[int] = 500_000

    # Reading the suite

    @classmethod
    def line_up(cls, results: Results, table: pd.DataFrame) -> _prepare.LinedUp:
        """Say which runs belong together."""
        return _prepare.as_the_labels_say(results, table)

    @classmethod
    def suited(cls, suite: Suite) -> "type[Test]":
        """Return the form of this test that such a suite needs."""
        return cls

    @classmethod
    def fit(cls, suite: Suite, overlapping: bool) -> tuple[Suite, list[str]]:
        """Return the suite as the test reads it, with notes, or refuse it.

        `overlapping` says whether the cells are known to be folds that share training data.
        """
        if suite.clusters is not None:
            raise ValueError(
                f"Only the mean test allows for clusters. {_WHY_THE_MEAN} Leave out "
                f"{option('test', cls.name)}, or {option('cluster')}."
            )
        return suite, []

    @classmethod
    def _require_pairs(cls, suite: Suite) -> None:
        if not suite.paired:
            raise ValueError(
                f"The {cls.name} test needs scores that pair, and these runs do not. Leave out "
                f"{option('test', cls.name)}."
            )

    @property
    def rho(self) -> float | None:
        """The correlation between folds that the test uses."""
        return None

    def limits(self, suite: Suite, pairs: int) -> Iterator[tuple[float, float, str]]:
        """Yield each size that so many pairs have, its limit, and what it counts."""
        yield pairs, self.most_pairs, f"pairs for the {self.name} test"

    def usable(self, suite: Suite, a: Array, b: Array, datasets: Array, cells: Array) -> Array:
        """Say which pairs have enough, given their common `datasets` and `cells`."""
        return datasets > 0

    def count(self, datasets: Array, cells: Array) -> Array:
        """Return each pair's `n`."""
        return datasets

    def observations(self, suite: Suite, a: Array, b: Array) -> tuple[Array, Array]:
        """Return each side's scores on what `n` counts."""
        return suite.paired_means(a, b)

    def scores(self, suite: Suite, a: Array, b: Array) -> tuple[Array, Array]:
        """Return each side's scores as the test takes them."""
        return self.observations(suite, a, b)

    def labels(self, suite: Suite) -> Any:
        """Return the labels of one side's axes, if the test's own result shows them."""
        return None

    def read(self, x: Operand, y: Operand, rope: Any = None) -> Any:
        """Check the `observations`, by default at the test's own rope."""
        return self.scores_kind.of(x, y, self.rope if rope is None else rope, True, "omit")

    def batch_rows(self, suite: Suite) -> int:
        """Return how many pairs to test at once."""
        width = suite.scores.shape[1] if suite.failed.any() else len(suite.datasets)
        return min(costs.BATCH_ROWS, costs.BATCH_VALUES // width)

    # Running

    @abstractmethod
    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        """Call the facade's function, with the arguments that all of them share."""

    def run(
        self, suite: Suite, x: Operand, y: Operand, rope: Any = None, stop_at: float | None = None
    ) -> ComparisonResult:
        """Run the test, by default at its own rope. `stop_at` is for a verdict alone."""
        shared = {"rope": self.rope if rope is None else rope, "nan_policy": "omit"}
        return self._call(suite, x, y, stop_at, **shared, **self.running.arguments)

    def batch(self, suite: Suite, x: Operand, y: Operand) -> ComparisonResult:
        """Run the test on a batch of pairs."""
        return self.run(suite, x, y)

    def judge(self, suite: Suite, sides: Sides) -> Judge:
        """Return a function that gives the verdicts on a batch at any ropes."""

        def judge(rows: Array, ropes: Array) -> Array:
            return verdicts(self.run(suite, *sides(rows), ropes, self.threshold), self.threshold)

        return judge

    def tails(self, x: Operand, y: Operand, ropes: Any, clusters: Array | None = None) -> Array:
        """Return the classical test's p-values for `x` beating `y` by more than these ropes."""
        return self._tails(self.read(x, y, ropes * self._wins_beyond_the_rope))

    @property
    def _wins_beyond_the_rope(self) -> bool:
        """The published rule's winner need not be, so its tails are those at a rope of 0."""
        return self.rule == "shift"

    def widest_win(self, x: Array, y: Array) -> Array:
        """Return a rope past which the `tails` are over a half: no shift or mean lies beyond it."""
        halves = x / 2 - y / 2 if self.scores_kind is PairedScores else x / 2
        other = 0.0 if self.scores_kind is PairedScores else np.fmin.reduce(y, axis=1) / 2
        count = np.count_nonzero(~np.isnan(halves), axis=1)[:, None]
        quartile = np.take_along_axis(np.sort(halves), 3 * count // 4, axis=1)[:, 0]
        with np.errstate(over="ignore"):
            widest: Array = 2 * (np.maximum(quartile, np.nansum(halves / count, axis=1)) - other)
        return widest if self._wins_beyond_the_rope else np.full(len(x), np.inf)

    def _tails(self, scores: Any) -> Array:
        z, error = scores.differences(slice(None))
        ropes = scores.ropes(slice(None))
        return classical.signed_rank(z - ropes, error + ropes * 2 * FINE, upper=True)

    def shifts(self, suite: Suite, x: Operand, y: Operand) -> Array | None:
        """Return `[pair, (shift, lower, upper)]` of the `scores`, if verdicts are on a shift."""
        if self.rule != "shift":
            return None
        result = self.batch(suite, x, y)
        return np.column_stack([self._shift(result, x.values, y.values), *result.interval(LEVEL)])

    def _shift(self, result: Any, x: Array, y: Array) -> Array:
        return 2 * typical.shifts(x / 2 - y / 2, None)

    def extremes(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Return scores whose differences span the ropes at which a verdict can change."""
        return x, y

    def sizes(self, suite: Suite, x: Operand, y: Operand) -> tuple[Array, Array]:
        """Return the `observations`' mean difference with its ends, and wins, ties and losses."""
        scores = self.read(x, y)
        found = replace(mean.of_any(scores, self.running.execution), groups=suite.clusters)
        intervals = found.intervals(LEVEL)
        intervals[np.atleast_2d(scores.sizes()).min(axis=0) < 2, 1:] = np.nan
        return intervals, self._outcomes(scores)

    def _outcomes(self, scores: Any) -> Array:
        return sign.count(scores, self.running.execution)[:, :3]

    def hidden_loss(self, scores: Scores) -> float:
        """Return the chance that one pair's mean is worse, where the test cannot see that."""
        if scores.mean_sides(np.arange(1))[0] >= 0:
            return 0.0
        return float(mean.of_any(scores, self.running.execution, 0.0).exactly(None)[0, 2])

    def by_dataset(self, scores: Any) -> Array:
        """Return one pair's difference on each data set, if those are its observations."""
        differences: Array = scores.differences(slice(None))[0][0] / scores.scale
        return differences

    # Ranking and planning

    def design(self, suite: Suite) -> _leaderboard.Design:
        """Return what ranks the suite by the figure that the test is about."""
        return _leaderboard.DataSets(suite, self.running.seed, self.draws)

    @abstractmethod
    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        """Continue the scores of one pair, if it has enough."""

    def _forecast(
        self, seen: _plan.Seen | None, kind: type[_plan.Forecast] = _plan.Forecast, **more: Any
    ) -> _plan.Forecast | None:
        if seen is None:
            return None
        shared: dict[str, Any] = {"test": self.name, "unit": self.unit, "threshold": self.threshold}
        return kind(seen=seen, running=self.running, **shared | more)

    def _seen(self, suite: Suite, a: Array, b: Array, **more: Any) -> _plan.Seen | None:
        x, y = self.observations(suite, a, b)
        return _plan.Seen.paired(x[0], y[0], self.rope, **more)

    # Words

    def scope(self, suite: Suite, datasets: int) -> str:
        """Count what the algorithms were compared on, given the `datasets` that were read."""
        return counted(datasets, "data set")

    def ranked_on(self, suite: Suite, datasets: int, n: int) -> str:
        """Count what the leader was ranked on."""
        scope = self.scope(suite, datasets)
        return f"{n:,} of {scope}" if n < len(suite.datasets) else scope

    def pairing(self, suite: Suite) -> str:
        """Say which scores a pair uses."""
        if suite.sizes.max() == 1:
            return _unaveraged(suite)
        if not suite.paired:
            return "The runs are unpaired, and are averaged on each data set."
        return f"{_unaveraged(suite)[:-1]}, and the folds of a data set are averaged."

    @abstractmethod
    def method(self, needs: str) -> list[str]:
        """Say what the probabilities mean, and complete the clause on what a verdict `needs`."""

    def _of_typical(self, shift: str, prior: str) -> list[str]:
        if self.rule == "largest":
            return [
                "Each probability is that of its outcome being the most likely of the three.",
                prior,
            ]
        return [
            f"The probabilities are those of the typical difference, {shift}, lying above, in and "
            "below the rope.",
            prior,
            "Equivalence also needs the mean difference in the rope, and surely within two ropes.",
        ]

    def _of_ranks(self, shift: str, strength: float, needs: str) -> list[str]:
        prior = (
            f"The prior is a Dirichlet process of strength {strength:g} on a difference of 0. "
            f"{needs}, also when the prior is moved to favour either algorithm. A verdict that the "
            "mean difference surely contradicts is withheld."
        )
        return self._of_typical(shift, prior)

    def accuracy(self, draws: int, error: float) -> str:
        """Say how the probabilities were found, given the most `draws` and the largest `error`."""
        if not draws:
            return "They are computed exactly."
        return (
            f"They come from {draws:,} draws, with a Monte Carlo standard error of at most "
            f"{error:.2g}."
        )

    def beside_a_verdict(self, size: str) -> list[str]:
        """Return the sentence on a pair's mean `size`, if that is what the verdict is about."""
        return []

    def too_few(self, n: int, gated: bool) -> list[str]:
        """Warn if no result on so many observations could outweigh the prior."""
        if n >= _LEAST_FOR_VERDICT:
            return []
        if not gated:
            return [_too_few(n, self.unit)]
        return [
            f"{_too_few(n, self.unit)} A gate on each data set is not affected, as it judges them "
            "on their own runs."
        ]


def ask_overlap() -> str:
    """Say how to give the overlap of the folds."""
    return (
        f"Pass {option('folds', 10)} for 10-fold cross-validation, repeated or not; "
        f"{option('rho')} with the test share for repeated hold-out; or {option('rho', 0)} for "
        "independent runs."
    )


def _unaveraged(suite: Suite) -> str:
    if not suite.paired:
        return "The runs are unpaired."
    return "Each pair uses the data sets and folds that both algorithms have."


def _too_few(n: int, unit: str) -> str:
    return (
        f"No pair has more than {counted(n, unit)}, which is too few to outweigh the prior. Expect "
        "no verdict on the suite as a whole, and do not trust the probabilities of its pairs."
    )


def _mean_tails(scores: Scores, clusters: Array | None = None) -> Array:
    every = slice(None)
    if isinstance(scores, UnpairedScores):
        return classical.mean_tail(terms.unpaired(scores, every), scores.ropes(every))
    return classical.mean_tail(terms.paired(scores, every, clusters, None), scores.ropes(every))


class _Sampled(Test):
    """A test that uses a series where it can, and draws weights elsewhere."""

    def limits(self, suite: Suite, pairs: int) -> Iterator[tuple[float, float, str]]:
        yield from super().limits(suite, pairs)
        work = pairs * len(suite.datasets) * (self.draws or options.DRAWS)
        yield work, MAX_WORK, "pairs times data sets times draws"

    def accuracy(self, draws: int, error: float) -> str:
        if self.draws is not None:
            return super().accuracy(draws, error)
        source = "a series in the posterior's cumulants"
        if draws:
            source += f", or from {draws:,} draws where that is rough"
        return f"They come from {source}, with an error or standard error of at most {error:.2g}."


class _OfTheMean(Test):
    """A test whose verdict is about the mean difference."""

    _wins_beyond_the_rope = True

    def tails(self, x: Operand, y: Operand, ropes: Any, clusters: Array | None = None) -> Array:
        return _mean_tails(self.read(x, y, ropes), clusters)

    def shifts(self, suite: Suite, x: Operand, y: Operand) -> None:
        return None

    def hidden_loss(self, scores: Scores) -> float:
        return 0.0

    def beside_a_verdict(self, size: str) -> list[str]:
        return [size]


class _OnFolds(Test):
    """A test that allows for the overlap of paired folds, and cannot do without it."""

    @classmethod
    def line_up(cls, results: Results, table: pd.DataFrame) -> _prepare.LinedUp:
        return _prepare.as_the_format_says(results, table)

    @classmethod
    def fit(cls, suite: Suite, overlapping: bool) -> tuple[Suite, list[str]]:
        if suite.clusters is None:
            cls._require_pairs(suite)
        return super().fit(suite, overlapping)

    @property
    def rho(self) -> float:
        if self.overlap is None:
            raise ValueError(
                f"The {self.name} test needs to know how the training sets overlap, and the scores "
                f"do not say. {ask_overlap()}"
            )
        return self.overlap

    def too_few(self, n: int, gated: bool) -> list[str]:
        return []


class _OnOneDataSet(Test):
    """A test whose observations are the cells of one data set."""

    by_the_mean = ""
    most_algorithms = 20_000

    @classmethod
    def fit(cls, suite: Suite, overlapping: bool) -> tuple[Suite, list[str]]:
        super().fit(suite, overlapping)
        datasets, cells = len(suite.datasets), suite.scores.shape[1]
        if datasets == 1:
            return suite, []
        if cells > datasets or suite.mixed:
            other = f"leave out {option('test', cls.name)}"
            raise ValueError(
                f"The {cls.name} test is for one data set, and there are {datasets:,}. Choose one "
                f"with {option('only_datasets', ...)}, or "
                f"{'use the hierarchical test' if suite.paired else other}."
            )
        note = f"The {cells:,} rows were taken as the {cls.unit}s of one data set."
        return suite.cut(suite.starts[:1]), [note]

    def count(self, datasets: Array, cells: Array) -> Array:
        return cells

    def observations(self, suite: Suite, a: Array, b: Array) -> tuple[Array, Array]:
        return suite.cells(a, b)

    def batch_rows(self, suite: Suite) -> int:
        return min(costs.BATCH_ROWS, costs.BATCH_VALUES // suite.scores.shape[1])

    def by_dataset(self, scores: Any) -> Array:
        return np.empty(0)

    def ranked_on(self, suite: Suite, datasets: int, n: int) -> str:
        return counted(n, self.unit)

    def pairing(self, suite: Suite) -> str:
        return _unaveraged(suite)


class SignedRank(_Sampled):
    """The signed-rank test on each data set's mean."""

    name = "signed-rank"
    title = "Bayesian signed-rank test"

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        return signed_rank_test(x, y, rule=self.rule, draws=self.draws, stop_at=stop_at, **shared)

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        function = _plan.quick(signed_rank_test, self.rule, self.threshold)
        return self._forecast(self._seen(suite, a, b), function=function)

    def method(self, needs: str) -> list[str]:
        shift = "the median of the differences' pairwise averages"
        return self._of_ranks(shift, options.RANK_PRIOR, needs)


class Sign(Test):
    """The sign test on each data set's mean."""

    name = "sign"
    title = "Bayesian sign test"

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        return sign_test(x, y, rule=self.rule, **shared)

    def _tails(self, scores: Any) -> Array:
        counts = sign.count(scores, self.running.execution)
        wins, others = counts[:, 0], counts[:, 2] + counts[:, 1] * (1 - counts[:, 3])
        return np.where(wins > others, classical.sign(wins, others) / 2, 1)

    def _shift(self, result: Any, x: Array, y: Array) -> Array:
        medians: Array = 2 * np.nanmedian(x / 2 - y / 2, axis=1)
        return medians

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        function = functools.partial(sign_test, rule=self.rule)
        return self._forecast(self._seen(suite, a, b), function=function)

    def method(self, needs: str) -> list[str]:
        return self._of_ranks("the median of the differences", options.COUNT_PRIOR, needs)


class Hierarchical(_OnFolds):
    """The hierarchical test on every fold of several data sets. Its chains are slow."""

    name = "hierarchical"
    title = "Bayesian hierarchical test"
    source = "Corani, Benavoli, Demšar, Mangili and Zaffalon, Machine Learning 106, 2017"
    most_pairs = 5_000

    @classmethod
    def fit(cls, suite: Suite, overlapping: bool) -> tuple[Suite, list[str]]:
        super().fit(suite, overlapping)
        if len(suite.datasets) == 1:
            raise ValueError(
                f"The {cls.name} test needs several data sets. For one, use correlated-t."
            )
        if suite.scores.shape[1] == len(suite.datasets):
            raise ValueError(
                f"The {cls.name} test needs several folds a data set, and each has one score. "
                "Use the signed-rank test."
            )
        return suite, []

    def usable(self, suite: Suite, a: Array, b: Array, datasets: Array, cells: Array) -> Array:
        return (datasets > 1) & (cells > datasets)

    def scores(self, suite: Suite, a: Array, b: Array) -> tuple[Array, Array]:
        return suite.paired_folds(a, b)

    def labels(self, suite: Suite) -> Any:
        return pd.Index(suite.datasets), None

    def batch_rows(self, suite: Suite) -> int:
        return min(costs.CHAIN_ROWS, costs.BATCH_VALUES // suite.scores.shape[1])

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> Any:
        shared["backend"] = "auto"  # The chains always run in Numba, whatever ranks the suite.
        if self.draws is not None:
            shared["draws"] = self.draws
        return hierarchical_test(x, y, rho=self.rho, rule=self.rule, **shared)

    def _tails(self, scores: Any) -> Array:
        few = scores.sizes() < _LEAST_FOR_RANKS
        return np.where(few, _mean_tails(scores), super()._tails(scores))

    def _shift(self, result: Any, x: Array, y: Array) -> Array:
        return np.array([np.median(result.parameters(row=k)["delta0"]) for k in range(len(x))])

    def batch(self, suite: Suite, x: Operand, y: Operand) -> Any:
        # Its warning would number the rows of a batch; `compare` gives one that names the pairs.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return self.run(suite, x, y)

    def judge(self, suite: Suite, sides: Sides) -> Judge:
        fitted = self.batch(suite, *sides(slice(None)))
        return np.vectorize(judge_ropes(fitted, self.threshold), [int])

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        found = SignedRank(**vars(self)).forecast(suite, a, b)
        return found and replace(found, caveat=" by the signed-rank test")

    def pairing(self, suite: Suite) -> str:
        return _unaveraged(suite)

    def method(self, needs: str) -> list[str]:
        prior = f"{needs}, also with the lightest and the heaviest tails that the prior allows."
        return self._of_typical("the centre of the data sets' own differences", prior)


class CorrelatedT(_OnOneDataSet, _OnFolds, _OfTheMean):
    """The correlated t-test on the folds of one data set."""

    name = "correlated-t"
    title = "Bayesian correlated t-test"
    unit, tallied = "fold", "folds"
    unswayed = ()

    def usable(self, suite: Suite, a: Array, b: Array, datasets: Array, cells: Array) -> Array:
        return cells > 1

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        return correlated_t_test(x, y, rho=self.rho, **shared)

    def tails(self, x: Operand, y: Operand, ropes: Any, clusters: Array | None = None) -> Array:
        result = correlated_t_test(x, y, rho=self.rho, rope=ropes, nan_policy="omit", rng=0)
        return np.asarray(1 - result.prior_bounds().lower.p_better)

    def sizes(self, suite: Suite, x: Operand, y: Operand) -> tuple[Array, Array]:
        scores, ends = self.read(x, y), self.run(suite, x, y).interval(LEVEL)
        return np.column_stack([scores.means(), *ends]), self._outcomes(scores)

    def design(self, suite: Suite) -> _leaderboard.Design:
        return _leaderboard.Folds(suite, self.running.seed, self.draws, self.rho)

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        function, seen = functools.partial(correlated_t_test, rho=self.rho), self._seen(suite, a, b)
        return self._forecast(seen, _plan.MeanForecast, function=function, rho=self.rho)

    def method(self, needs: str) -> list[str]:
        return [_OF_THE_MEAN, f"{needs}."]


class _Bootstrap(_Sampled, _OfTheMean):
    """The Bayesian bootstrap of the mean."""

    name = "mean"
    title = "Bayesian bootstrap of the mean"
    source = "Rubin, Annals of Statistics 9, 1981, widened for small samples"

    def method(self, needs: str) -> list[str]:
        return [
            _OF_THE_MEAN,
            f"The prior has the weight of {options.RANK_PRIOR:g} {self.unit}s. {needs}, also when "
            "the prior is moved to either end of the scores' range.",
        ]


class Mean(_Bootstrap):
    """The mean over items, which may come in clusters."""

    unit, tallied, left_out = "item", "items", "item"

    @classmethod
    def suited(cls, suite: Suite) -> type[Test]:
        runs = len(suite.datasets) == 1 and not suite.paired and suite.clusters is None
        return UnpairedMean if runs else cls

    @classmethod
    def fit(cls, suite: Suite, overlapping: bool) -> tuple[Suite, list[str]]:
        datasets, cells = len(suite.datasets), suite.scores.shape[1]
        if datasets == 1:
            cls._require_pairs(suite)
        if datasets > 1 or suite.clusters is not None:
            averaged = ["The repeated scores of an item were averaged."]
            return suite, averaged if cells > datasets else []
        if overlapping:
            raise ValueError(
                "The mean test needs independent items, and folds share training data. Pass "
                f"{option('test', CorrelatedT.name)}, which is about the mean too."
            )
        return suite.cut(np.arange(cells)), []

    def usable(self, suite: Suite, a: Array, b: Array, datasets: Array, cells: Array) -> Array:
        if suite.clusters is None:
            return datasets > 1
        has, found = suite.counts > 0, np.zeros(len(a), bool)
        for part in suite.chunks(len(a)):
            both = has[a[part]] & has[b[part]]
            if suite.ragged:
                both = suite.count(suite.present[a[part]] & suite.present[b[part]]) > 0
            elsewhere = suite.clusters != suite.clusters[both.argmax(axis=1), None]
            found[part] = (both & elsewhere).any(axis=1)
        return found

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        return mean_test(x, y, groups=suite.clusters, draws=self.draws, stop_at=stop_at, **shared)

    def design(self, suite: Suite) -> _leaderboard.Design:
        return _leaderboard.Items(suite, self.running.seed, self.draws)

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        return self._forecast(
            self._seen(suite, a, b, alone=True, clusters=suite.clusters),
            _plan.MeanForecast,
            function=functools.partial(mean_test, method="expand"),
            unit=self.unit if suite.clusters is None else "cluster",
        )

    def scope(self, suite: Suite, datasets: int) -> str:
        items = counted(len(suite.datasets), "item")
        if suite.clusters is None:
            return items
        return f"{items} in {suite.clusters.max() + 1:,} clusters"

    def pairing(self, suite: Suite) -> str:
        if not suite.paired:
            return super().pairing(suite)
        text = "Each pair uses the items that both algorithms have"
        if suite.sizes.max() > 1:
            text += ", and the repeated scores of an item are averaged"
        if suite.clusters is not None:
            text += ". Each cluster of items has one weight"
        return f"{text}."


class _OnRuns(_OnOneDataSet):
    """A test on the unpaired runs of one data set."""

    unit, tallied = "run", "pairs of runs"
    scores_kind = UnpairedScores

    def extremes(self, x: Array, y: Array) -> tuple[Array, Array]:
        low, high = (f.reduce(y, axis=1, keepdims=True) for f in (np.fmin, np.fmax))
        return np.hstack([x, x]), np.repeat(np.hstack([low, high]), x.shape[1], axis=1)

    def _outcomes(self, scores: Any) -> Array:
        """Count the wins, ties and losses of every run against every run of the other side."""
        rows = slice(None)
        (x, y), (x_error, y_error) = scores.samples(rows)
        counts = np.empty((len(x), 3), np.int64)
        for k, rope in enumerate(scores.ropes(rows)[:, 0]):
            ours, theirs = ~np.isnan(x[k]), ~np.isnan(y[k])
            wins = np.searchsorted(y[k] + y_error[k], (x[k] - x_error[k] - rope)[ours]).sum()
            lost = np.searchsorted(x[k] + x_error[k], (y[k] - y_error[k] - rope)[theirs]).sum()
            counts[k] = wins, ours.sum() * theirs.sum() - wins - lost, lost
        return counts

    def _seen(self, suite: Suite, a: Array, b: Array, **more: Any) -> _plan.Seen | None:
        return _plan.Seen.unpaired(suite.scores[a[0]], suite.scores[b[0]], self.rope)

    def too_few(self, n: int, gated: bool) -> list[str]:
        return [_too_few(n, self.unit)] if n < 2 * _LEAST_FOR_VERDICT else []


class RankSum(_OnRuns, _Sampled):
    """The rank-sum test."""

    name = "rank-sum"
    title = "Bayesian rank-sum test"
    source = "Benavoli, Mangili, Ruggeri and Zaffalon, arXiv:1402.2755, 2014"

    @classmethod
    def line_up(cls, results: Results, table: pd.DataFrame) -> _prepare.LinedUp:
        return _prepare.as_unpaired(results, table)

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        return rank_sum_test(x, y, rule=self.rule, draws=self.draws, stop_at=stop_at, **shared)

    def _tails(self, scores: Any) -> Array:
        (both, error), ropes = scores.samples(slice(None)), scores.ropes(slice(None))
        both[0] -= ropes
        return classical.rank_sum(both, error + ropes * FINE, upper=True)

    def _shift(self, result: Any, x: Array, y: Array) -> Array:
        return 2 * typical.shifts(x / 2, y / 2)

    def design(self, suite: Suite) -> _leaderboard.Design:
        return _leaderboard.Runs(suite, self.running.seed, self.draws)

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        function = _plan.quick(rank_sum_test, self.rule, self.threshold)
        return self._forecast(self._seen(suite, a, b), function=function, each=" of each")

    def method(self, needs: str) -> list[str]:
        return self._of_ranks("the median difference of two runs", options.RANK_PRIOR, needs)


class UnpairedMean(_OnRuns, _Bootstrap):
    """The difference of the mean scores."""

    def usable(self, suite: Suite, a: Array, b: Array, datasets: Array, cells: Array) -> Array:
        enough: Array = np.minimum(suite.counts[a, 0], suite.counts[b, 0]) > 1
        return enough

    def _call(
        self, suite: Suite, x: Operand, y: Operand, stop_at: float | None, **shared: Any
    ) -> ComparisonResult:
        scores = self.read(x, y, shared["rope"])
        return unpaired_mean_test(scores, self.draws, stop_at, self.running.execution)

    def design(self, suite: Suite) -> _leaderboard.Design:
        return _leaderboard.RunMeans(suite, self.running.seed, self.draws)

    def forecast(self, suite: Suite, a: Array, b: Array) -> _plan.Forecast | None:
        def function(x: Array, y: Array, rope: float, **_: Any) -> ComparisonResult:
            sides = Operand.of("x", x), Operand.of("y", y)
            return self.run(suite, *sides, rope, self.threshold)

        seen = self._seen(suite, a, b)
        return self._forecast(seen, _plan.MeanForecast, function=function, each=" of each")


TESTS: dict[str, type[Test]] = {
    test.name: test for test in (SignedRank, Sign, Hierarchical, CorrelatedT, Mean, RankSum)
}


def coarse(suite: Suite, items: int, may_be_folds: bool = False) -> str:
    """Say in which way the scores are a coarse grid, on which most differences tie; or "".

    Small folds have few values too, so that does not count for scores that `may_be_folds`.
    """
    scores = suite.as_read(suite.scores, per_cell=True)[suite.present]
    if suite.relative or not scores.size or (peak := np.abs(scores).max()) > 100:
        return ""
    top = 1 if peak <= 1 else 10 if peak <= 10 else 100
    bottoms, tops = np.count_nonzero(scores == 0), np.count_nonzero(scores == top)
    if bottoms + tops == scores.size:
        return f"Every score is 0 or {top}"
    if items < _LEAST_ITEMS:
        return ""
    if bottoms and tops and 2 * (bottoms + tops) >= scores.size:
        return f"Most scores are 0 or {top}"
    values = np.unique(scores)
    if not may_be_folds and (np.diff(values) >= _FINEST_STEP * top).all():
        return f"The scores take only {counted(len(values), 'value')}"
    return ""


def default_test(
    suite: Suite, overlapping: bool, may_be_folds: bool
) -> tuple[type[Test], list[str]]:
    """Choose the test that answers the question which the scores pose, and say why."""
    datasets, cells = len(suite.datasets), suite.scores.shape[1]
    if suite.clusters is not None:
        return Mean, [f"Clusters select the mean test. {_WHY_THE_MEAN}"]
    if datasets == 1 and not suite.paired:
        if (why := coarse(suite, cells)) and np.sort(suite.counts[:, 0])[-2] > 1:
            return UnpairedMean, [
                f"{why}, so many runs tie and the typical difference says little. That selects the "
                "mean test, on unpaired runs."
            ]
        return RankSum, ["One data set with unpaired runs selects the rank-sum test."]
    items = cells if datasets == 1 else datasets
    if (
        items > 1
        and not overlapping
        and (why := coarse(suite, items, may_be_folds and datasets == 1))
    ):
        return Mean, [
            f"{why}, so many items tie and the typical difference says little. That selects the "
            f"mean test. It takes the items as independent: if they come in groups, such as "
            f"questions on one passage, name their column with {option('cluster')}."
        ]
    if datasets == 1 and cells > 1:
        return CorrelatedT, ["One data set with folds selects the correlated t-test."]
    return SignedRank, []
