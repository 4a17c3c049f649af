"""Rank a suite's algorithms. `ranking` shows these ranks and places, and so does `leaderboard`.

On several data sets, the Bayesian Friedman test ranks on those that have every algorithm, if that
is at least half of them. If fewer do, a mean rank is 1 plus the share of common data sets lost to
each rival, which on complete data is Friedman's.

Under the mean test, and on the folds of one data set, the mean scores have a joint Student
posterior, with one term for each item, cluster or fold. If under half of the items have every
algorithm, a rank is 1 plus the rivals with a better mean on the items that the two have in common.
Unpaired runs rank by each algorithm's mean place among all the runs, or by its mean under the mean
test, under independent Student posteriors.

Half a data set of prior leans against each end of a rank's interval. The places hold against all
rivals at once, which share the 5% equally. Large suites lower the draws from 50,000, to no fewer
than 1,000.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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

AS_WORST = "A failed run counts as the worst score of the table."
_LEAST_DRAWS = 1_000
_MOST_NOISE = 2e7  # draws times items, where each pair has items of its own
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

    given: Suite
    seed: int
    draws: int | None

    unit: ClassVar[str]
    figure: ClassVar[str] = "mean"
    """What the places go by."""
    rank_title: ClassVar[str] = "place"
    """What `observed_rank` is."""

    @property
    def suite(self) -> Suite:
        """The scores that are ranked, in which no failure is rewarded."""
        return self.given.unrewarded.like_for_like

    @property
    def failures(self) -> bool:
        """Whether any failed run was given a score for that."""
        return self.given.unrewarded is not self.given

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
        """Keep the largest group of algorithms that common data sets join."""
        from scipy.sparse import block_array, coo_array, csgraph

        has = self.suite.counts[rows] > 0
        if has.all():
            return rows
        links = coo_array(has)
        graph = block_array([[None, links], [links.T, None]])
        groups = csgraph.connected_components(graph)[1][: len(rows)]
        kept: Array = rows[groups == np.bincount(groups).argmax()]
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
        method = f"{found.method} {AS_WORST}" if self.failures else found.method
        if absent := sorted(names[columns["n"] == 0]):
            method += f" Too few scores in common with the rest to rank: {listed(absent)}."
        return Ranked(table.sort_values(order, ignore_index=True), method)


class DataSets(Design):
    """Data sets that each rank the algorithms, and get Dirichlet weights as in Friedman's test."""

    unit = "data set"
    figure = rank_title = "mean rank"

    def _ranks(self, rows: Array) -> _Ranks:
        suite = self.suite.only(rows := self._contested(rows))
        has = suite.counts > 0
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


def _as_places(observed: Array, ranks: Array, best: Array, worst: Array) -> dict[str, Array]:
    """Return the columns of ranks that are places, so that their interval is that of the place."""
    return {
        "observed_rank": observed,
        "mean_rank": ranks.mean(axis=1),
        **dict.fromkeys(("rank_lower", "place_lower"), best),
        **dict.fromkeys(("rank_upper", "place_upper"), worst),
    }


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
        """Rank by these means."""
        generator, draws = np.random.default_rng([seed, 1]), self.drawn.shape[1]
        odds = generator.standard_gamma(options.RANK_PRIOR, draws)
        odds /= generator.standard_gamma(self.worth, draws)
        ranks = _ranks_down(self.drawn)
        best, worst = aggregates.places(self.point, self.root, self.own, self.worth)
        chances = _chances_of_best(ranks, -self.drawn, np.multiply(self.reach, odds))
        return _as_places(_ranks_down(self.point).ravel(), ranks, best, worst) | chances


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
        means = self.suite.means[rows := self._contested(rows)]
        used, clusters = comparable(~np.isnan(means)), self.suite.clusters
        groups = np.arange(used.sum()) if clusters is None else pd.factorize(clusters[used])[0]
        means = means[:, used] / (np.nanmax(np.abs(means)) or 1)
        n = (~np.isnan(means)).sum(axis=1)
        if np.isnan(means).any():
            draws = self.affordable(_MOST_VALUES / len(rows), _MOST_NOISE / len(groups))
            method = (
                "Few items have every algorithm, so a rank is 1 plus the rivals with a better mean "
                f"on the items that the two have in common ({draws:,} draws)."
            )
            return _Ranks(rows, _pair_by_pair(means, groups, draws, self.seed) | {"n": n}, method)
        # Each cluster becomes one term, with its influence on the means.
        centres = means.mean(axis=1, keepdims=True)
        totals = np.array([np.bincount(groups, row) for row in means - centres])
        found = _joint_student(self, centres + totals * totals.shape[1] / n[:, None], 0)
        method = (
            "Ranks are those of the mean scores under a joint Student posterior "
            f"({found.drawn.shape[1]:,} draws), on the items that all have."
        )
        return _Ranks(rows, found.columns(self.seed) | {"n": n}, method)


def _leads(scores: Array, groups: Array) -> Iterator[tuple[int, Array, Array, Array]]:
    """Yield an algorithm's mean lead over each later one on their common items.

    With it come each cluster's influence on that lead, and the number of their common clusters.
    """
    for k in range(len(scores) - 1):
        z = scores[k] - scores[k + 1 :]
        totals, sizes = (
            np.array([np.bincount(groups, row) for row in part])
            for part in (np.nan_to_num(z), ~np.isnan(z))
        )
        count = np.maximum(sizes.sum(axis=1, keepdims=True), 1)
        leads = (totals.sum(axis=1, keepdims=True) / count).round(14)
        yield k, leads, (totals - leads * sizes) / count, np.count_nonzero(sizes, axis=1)


def _pair_by_pair(scores: Array, groups: Array, draws: int, seed: int) -> dict[str, Array]:
    """Rank `scores[algorithm, item]` with gaps, without setting one item against another."""
    m, generator = len(scores), np.random.default_rng(seed)
    ranks, deficits = np.full((m, 1 + draws), (m + 1) / 2), np.full((m, 1 + draws), -np.inf)
    best, worst, fewest = np.ones(m), np.full(m, m), groups.max() + 1
    for part in spans(1 + draws, costs.BLOCK_VALUES // len(groups)):
        noise = generator.standard_normal((groups.max() + 1, part.stop - part.start))
        noise[:, 0] *= part.start > 0  # The first draw is the observed one.
        for k, leads, influences, met in _leads(scores, groups):
            drawn = leads + influences @ noise * aggregates.widening(met, met - 1)[:, None]
            drawn = np.where(met[:, None] > 1, drawn, leads)
            ranks[k, part] -= np.sign(drawn).sum(axis=0) / 2
            ranks[k + 1 :, part] += np.sign(drawn) / 2
            deficits[k, part] = np.maximum(deficits[k, part], -drawn.min(axis=0))
            deficits[k + 1 :, part] = np.maximum(deficits[k + 1 :, part], drawn)
    for k, leads, influences, met in _leads(scores, groups):
        sure = aggregates.is_sure(leads[:, 0], (influences**2).sum(axis=1), met, m - 1)
        ahead, behind = sure & (leads[:, 0] > 0), sure & (leads[:, 0] < 0)
        best[k], worst[k] = best[k] + behind.sum(), worst[k] - ahead.sum()
        best[k + 1 :], worst[k + 1 :] = best[k + 1 :] + ahead, worst[k + 1 :] - behind
        fewest = met[met > 0].min(initial=fewest)
    odds = generator.standard_gamma(options.RANK_PRIOR, draws)
    odds /= generator.standard_gamma(fewest, draws)
    reach = np.nanmax(scores) - np.nanmin(scores)
    chances = _chances_of_best(ranks[:, 1:], deficits[:, 1:] / 2, reach * odds)
    return _as_places(ranks[:, 0], ranks[:, 1:], best, worst) | chances


@dataclass(frozen=True)
class Folds(Design):
    """The folds of one data set. Ranking them as if they were data sets would be far too sure."""

    rho: float

    unit = "fold"

    @property
    def suite(self) -> Suite:
        return self.given.unrewarded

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
    averaged: ClassVar[str] = "mean place among all the runs"

    def weights(self, rows: Array) -> Weights:
        return Weights(self.suite.only(rows), self.seed, runs_only=True)

    def caveat(self, n: int) -> str:
        return ""

    def _values(self, scores: Array) -> Array:
        """Return what each run counts as."""
        return -_ranks_down(scores.ravel()).reshape(scores.shape)

    def _ranks(self, rows: Array) -> _Ranks:
        pooled = self._values(self.suite.scores[rows := rows[self.suite.present[rows].any(axis=1)]])
        n, draws = (~np.isnan(pooled)).sum(axis=1), self.affordable(_MOST_VALUES / len(rows))
        means, spreads = np.nanmean(pooled, axis=1), np.nanstd(pooled, axis=1)
        df = np.maximum(n - 1, 1)[:, None]
        noise = np.random.default_rng(self.seed).standard_t(df, (len(n), draws)) / np.sqrt(df)
        found = _Means(
            point=means,
            drawn=means[:, None] + spreads[:, None] * noise,
            root=np.zeros((len(n), 1)),
            own=spreads**2 / (n + 1),
            worth=n.min(),
            reach=np.nanmax(pooled) - np.nanmin(pooled),
        )
        method = (
            f"Ranks are those of each algorithm's {self.averaged}, under independent Student "
            f"posteriors ({draws:,} draws)."
        )
        return _Ranks(rows, found.columns(self.seed) | {"n": n}, method)


class RunMeans(Runs):
    """Unpaired runs on one data set, whose mean scores are ranked."""

    figure = averaged = "mean"

    def _values(self, scores: Array) -> Array:
        scaled: Array = scores / (np.nanmax(np.abs(scores)) or 1)
        return scaled
