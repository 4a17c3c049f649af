"""Rank a suite's algorithms. `ranking` shows these ranks and places, and so does `leaderboard`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.words import counted, listed
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs import options
from ..._methods import aggregates
from ..._methods.friedman import best_counts
from .._suite import Suite
from ._standings import WinRates, leaning
from ._weights import Weights, comparable

_LEAST_DRAWS = 1_000
_MOST_VALUES = 4e6  # draws times algorithms
_MOST_PRODUCTS = 1e10  # draws times pairs times data sets
_MOST_COLUMNS = 200
_FEW_DATA_SETS = 6
_LEAST_SHAPE = 0.02
_COLUMNS = (
    "mean_rank",
    "rank_lower",
    "rank_upper",
    "p_best",
    "n",
    "observed_rank",
    "p_best_lower",
    "p_best_upper",
    "place_lower",
    "place_upper",
)


class Ranked(NamedTuple):
    """A table with one row an algorithm, best first, and sentences on how it was made."""

    table: pd.DataFrame
    method: str


class _Ranks(NamedTuple):
    """The algorithms that could be ranked, their columns, and the method's sentence."""

    rows: Array
    columns: dict[str, Array]
    method: str


def _chances_of_best(ranks: Array, losses: Array, sway: Array) -> dict[str, Array]:
    """Count who is first in `ranks[algorithm, draw]`. The prior can move `losses` by `sway`."""
    best = ranks <= ranks.min(axis=0) + 1e-9
    lower, upper = best_counts(losses, sway) / len(sway)
    p_best = best @ (1 / best.sum(axis=0)) / len(sway)
    return {"p_best": p_best, "p_best_lower": lower, "p_best_upper": upper}


@dataclass(frozen=True)
class Design(ABC):
    """A suite, and what its independent observations are. They decide how it is ranked."""

    suite: Suite
    seed: int
    draws: int | None

    unit: ClassVar[str]
    figure: ClassVar[str] = "mean"
    """What the places go by."""
    rank_title: ClassVar[str] = "place"
    """What `observed_rank` is."""

    @abstractmethod
    def _ranks(self, rows: Array) -> _Ranks:
        """Rank those of these algorithms that have enough scores."""

    def weights(self, rows: Array) -> Weights:
        """Return the weights of the aggregates, for these algorithms."""
        return Weights(self.suite.only(rows), self.seed)

    def caveat(self, n: int) -> str:
        """Say what a reader should know of a ranking on so many observations, if anything."""
        return "On so few data sets, P(best) overstates the evidence." if n < _FEW_DATA_SETS else ""

    def affordable(self, *limits: float) -> int:
        """Return the draws that were asked for, or fewer to keep within these limits."""
        return min(self.draws or options.DRAWS, max(_LEAST_DRAWS, int(min(limits))))

    def _contested(self, rows: Array) -> Array:
        """Keep the algorithms that have a data set in common with another."""
        has = ~np.isnan(self.suite.comparable_means)
        kept: Array = rows[has[rows][:, has.sum(axis=0) >= 2].any(axis=1)]
        return kept

    def rank(self) -> Ranked:
        """Rank the algorithms. They are taken in the order of their names, not of the file."""
        names = np.array(self.suite.algorithms, object)
        found = self._ranks(np.argsort(names))
        columns = {name: np.full(len(names), np.nan) for name in _COLUMNS}
        columns["n"] = np.zeros(len(names), np.int64)
        for name, values in found.columns.items():
            columns[name][found.rows] = values
        table = pd.DataFrame({"algorithm": names, **columns})
        order = ["observed_rank", "mean_rank", "algorithm"]
        method = found.method
        if absent := sorted(names[columns["n"] == 0]):
            method += f" Too few scores to rank: {listed(absent)}."
        return Ranked(table.sort_values(order, ignore_index=True), method)


class DataSets(Design):
    """Data sets that each rank the algorithms, and get Dirichlet weights as in Friedman's test."""

    unit = "data set"
    figure = rank_title = "mean rank"

    def _ranks(self, rows: Array) -> _Ranks:
        suite = self.suite.only(rows := self._contested(rows))
        has = ~np.isnan(suite.comparable_means)
        rates = WinRates(suite, used := comparable(has))
        m, n = len(rows), int(used.sum())
        pairs = m if rates.complete else m * m
        draws = self.affordable(_MOST_VALUES / m, _MOST_PRODUCTS / (pairs * n))
        drawn, odds = np.empty((2, m, draws)), np.empty((2, draws))
        generator = np.random.default_rng(self.seed)
        for part in spans(draws, costs.PLANNED_VALUES // max(m, n)):
            count = part.stop - part.start
            weights = generator.standard_exponential((n, count))
            tie = generator.standard_gamma(options.COUNT_PRIOR, count)
            lean = generator.standard_gamma(options.RANK_PRIOR, count)
            drawn[..., part] = rates(weights, np.array([0 * tie, tie]))
            fewest = (has[:, used] @ weights).min(axis=0) if pairs > m else weights.sum(axis=0)
            odds[:, part] = lean / weights.sum(axis=0), tie / fewest
        plain, shrunken = rates(np.ones((n, 1)), np.array([[0], [options.COUNT_PRIOR]]))[..., 0]
        ends = leaning(plain, drawn[0].T, (odds[0] * (n / rates.met)[:, None]).T)
        observed, upper, lower, mean = m - (m - 1) * np.array([*ends, shrunken])
        sizes = has[:, used].sum(axis=1)
        root = rates.influences() * np.sqrt(n / (n + 1))
        best, worst = aggregates.places(plain, root, np.zeros(m), sizes.min())
        columns = {
            "observed_rank": observed.round(12),
            "mean_rank": mean.round(12),
            "rank_lower": lower.round(12),
            "rank_upper": upper.round(12),
            **_chances_of_best(-drawn[1], -drawn[1], odds[1] / (1 + odds[1])),
            "place_lower": best,
            "place_upper": worst,
            "n": sizes,
        }
        if rates.complete:
            method = (
                f"Mean ranks are from the Bayesian Friedman test ({draws:,} draws) on the "
                f"{counted(n, 'data set')} that every ranked algorithm has."
            )
        else:
            method = (
                "Few data sets have every algorithm, so a mean rank is 1 plus the share of common "
                "data sets lost to each rival, under Dirichlet weights on the data sets "
                f"({draws:,} draws)."
            )
        return _Ranks(rows, columns, method)


def _ranks_down(values: Array) -> Array:
    """Rank down the first axis from the greatest, with ties averaged and NaN kept."""
    return pd.DataFrame(-values).rank().to_numpy()


class _Means(NamedTuple):
    """The posterior of one mean for each algorithm."""

    point: Array
    drawn: Array
    root: Array
    own: Array
    """With `root`, the covariance as `aggregates.places` takes it."""
    worth: float
    """The independent observations that the scores are worth."""
    reach: float
    """How far apart two algorithms' observations can be."""

    def columns(self, seed: int) -> dict[str, Array]:
        """Rank by these means. A rank is a place here, so its interval is that of the place."""
        generator, draws = np.random.default_rng([seed, 1]), self.drawn.shape[1]
        odds = generator.standard_gamma(options.RANK_PRIOR, draws)
        odds /= generator.standard_gamma(self.worth, draws)
        ranks = _ranks_down(self.drawn)
        best, worst = aggregates.places(self.point, self.root, self.own, self.worth)
        return {
            "observed_rank": _ranks_down(self.point).ravel(),
            "mean_rank": ranks.mean(axis=1),
            **dict.fromkeys(("rank_lower", "place_lower"), best),
            **dict.fromkeys(("rank_upper", "place_upper"), worst),
            **_chances_of_best(ranks, -self.drawn, np.multiply(self.reach, odds)),
        }


def _joint_student(design: Design, scores: Array, rho: float) -> _Means:
    """Draw the mean scores from the joint Student whose margins are t-tests."""
    count, n = scores.shape
    distinct, spread = np.unique(scores / (np.abs(scores).max() or 1), axis=0, return_inverse=True)
    means, generator = distinct.mean(axis=1, keepdims=True), np.random.default_rng(design.seed)
    centred = distinct - means
    if n > max(count, _MOST_COLUMNS):
        centred = np.transpose(np.linalg.qr(centred.T, "r"))  # The same covariance, but narrower.
    draws = design.affordable(_MOST_VALUES / max(4 * count, centred.shape[1]))
    rows, worth = spread.ravel(), 1 / (1 / n + rho / (1 - rho))
    noise = generator.standard_normal((centred.shape[1], draws))
    noise /= np.sqrt(worth * generator.chisquare(max(n - 1, 1), draws))
    return _Means(
        point=means[rows, 0].round(14),
        drawn=(means + centred @ noise)[rows],
        root=centred[rows] / np.sqrt(n * (worth + 1)),
        own=np.zeros(count),
        worth=worth,
        reach=float(np.ptp(distinct, axis=0).max()),
    )


class Items(Design):
    """Items, perhaps in clusters, whose mean scores are ranked."""

    unit = "item"

    def _ranks(self, rows: Array) -> _Ranks:
        means = self.suite.comparable_means[rows := self._contested(rows)]
        used, clusters = comparable(~np.isnan(means)), self.suite.clusters
        groups = np.arange(used.sum()) if clusters is None else pd.factorize(clusters[used])[0]
        means = means[:, used] / (np.nanmax(np.abs(means)) or 1)
        centres, n = np.nanmean(means, axis=1, keepdims=True), (~np.isnan(means)).sum(axis=1)
        # Each cluster becomes one term, with its influence on the means.
        totals = np.array([np.bincount(groups, row) for row in np.nan_to_num(means - centres)])
        terms = centres + totals * totals.shape[1] / n[:, None]
        found = _joint_student(self, terms, 0)
        which = "that each algorithm has" if np.isnan(means).any() else "that all have"
        method = (
            "Ranks are those of the mean scores under a joint Student posterior "
            f"({found.drawn.shape[1]:,} draws), on the items {which}."
        )
        return _Ranks(rows, found.columns(self.seed) | {"n": n}, method)


@dataclass(frozen=True)
class Folds(Design):
    """The folds of one data set. Ranking them as if they were data sets would be far too sure."""

    rho: float

    unit = "fold"

    def weights(self, rows: Array) -> Weights:
        n = self.suite.scores.shape[1]
        worth = 1 / (1 / n + self.rho / (1 - self.rho))
        shape = max(worth - 1, _LEAST_SHAPE) / n if self.rho else 1.0
        return Weights(self.suite.only(rows).cut(np.arange(n)), self.seed, shape)

    def caveat(self, n: int) -> str:
        return ""

    def _ranks(self, rows: Array) -> _Ranks:
        rows = rows[_with_common_folds(self.suite.present[rows])]
        scores = self.suite.scores[rows][:, self.suite.present[rows].all(axis=0)]
        found = _joint_student(self, scores, self.rho)
        method = (
            "Ranks are those of the mean scores under the joint posterior of the correlated t-test "
            f"({found.drawn.shape[1]:,} draws), on the {scores.shape[1]:,} folds that every ranked "
            "algorithm has."
        )
        return _Ranks(rows, found.columns(self.seed) | {"n": np.array(scores.shape[1])}, method)


def _with_common_folds(present: Array) -> Array:
    """Gather algorithms, the fullest first, while they share half of the first one's folds.

    If no two share that many, two folds do. The suite has such a pair, or it was refused.
    """
    order = np.argsort(-present.sum(axis=1), kind="stable")
    for share in 0.5, 0:
        for first in order:
            common, kept = present[first], []
            least = max(2, share * common.sum())
            for other in order:
                if (both := common & present[other]).sum() >= least:
                    common = both
                    kept.append(other)
            if len(kept) > 1:
                return np.sort(kept)
    raise AssertionError("no two algorithms share two folds")


class Runs(Design):
    """Unpaired runs on one data set. Each algorithm's mean place among all of them is ranked."""

    unit = "run"
    figure = "mean rank"

    def weights(self, rows: Array) -> Weights:
        return Weights(self.suite.only(rows), self.seed, runs_only=True)

    def caveat(self, n: int) -> str:
        return ""

    def _ranks(self, rows: Array) -> _Ranks:
        scores = self.suite.scores[rows := rows[self.suite.present[rows].any(axis=1)]]
        pooled = -_ranks_down(scores.ravel()).reshape(scores.shape)
        n, draws = (~np.isnan(pooled)).sum(axis=1), self.affordable(_MOST_VALUES / len(scores))
        means, spreads = np.nanmean(pooled, axis=1), np.nanstd(pooled, axis=1)
        df = np.maximum(n - 1, 1)[:, None]
        noise = np.random.default_rng(self.seed).standard_t(df, (len(n), draws)) / np.sqrt(df)
        found = _Means(
            point=means,
            drawn=means[:, None] + spreads[:, None] * noise,
            root=np.zeros((len(n), 1)),
            own=spreads**2 / (n + 1),
            worth=n.min(),
            reach=n.sum() - 1,
        )
        method = (
            "Ranks are those of each algorithm's mean place among all the runs, under independent "
            f"Student posteriors ({draws:,} draws)."
        )
        return _Ranks(rows, found.columns(self.seed) | {"n": n}, method)
