"""The result of `compare`."""

import functools
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress, silent
from ..._base.records import plain
from ..._inputs import options
from ...plots._canvas import axes
from ...report._document import Document, visible
from ...report._reported import Printed
from ...stats._comparison import ComparisonResult
from .. import _leaderboard, _plan
from .._leaderboard import Ranked
from .._plan import PlanResult
from . import _gates, _report
from ._pairs import Pairs, decided
from ._sentences import headline
from ._view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCHEMA = 1


def _records(table: pd.DataFrame) -> Any:
    """Return a table's rows as dicts that `json` writes."""
    return plain(table.to_dict("records"))


@dataclass(frozen=True, eq=False, repr=False)
class CompareResult(Printed):
    """The verdicts on a benchmark suite. `print` gives the command's text.

    Attributes
    ----------
    pairs : DataFrame
        One row a pair, in order of first appearance: `a`, `b`, the `n` data sets used (folds, for
        the correlated t-test), `p_better`, `p_equivalent` and `p_worse` of `a` against `b`, and the
        robust `decision`. `prior_dependent` marks a verdict that was withheld because moving the
        prior changes it. `mc_error` is the Monte Carlo standard error. `datasets_left_out` counts
        the data sets not used, and `folds_left_out` the folds of the others that only one side has.
        `mean_difference` is positive if it favours `a`, and its 95% interval runs from
        `difference_lower` to `difference_upper`. `wins`, `ties` and `losses` count what lies above,
        in and below the rope. `withheld` is "prior", "mean" or "failures" if that overturned a
        verdict. With a relative rope the differences are of logarithms, and `ratio`, `ratio_lower`
        and `ratio_upper` give the geometric mean of `a` over `b`.
    algorithms, datasets
        Their names, in order of first appearance.
    test, rope, relative, missing, threshold, baseline, rho, draws, seed
        The settings that were used. `draws` is 0 if no pair was sampled.
    layout, notes, warnings
        How the scores were read, what was left out or inferred, and what looks wrong.
    """

    pairs: pd.DataFrame
    algorithms: tuple[str, ...]
    datasets: tuple[str, ...]
    test: str
    rope: float
    threshold: float
    baseline: str | None
    rho: float | None
    draws: int
    seed: int
    layout: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    relative: bool
    missing: str | float
    _table: pd.DataFrame
    """`pairs` as it was made, since the caller may sort or edit that in place."""
    _pairs: Pairs
    _found_flips: list[pd.DataFrame] = field(default_factory=list)

    @functools.cached_property
    def _ranking(self) -> Ranked:
        return self._pairs.test.design(self._pairs.suite).rank()

    @property
    def ranking(self) -> pd.DataFrame:
        """One row an algorithm, best first. It knows no rope, and is computed on first use.

        `observed_rank` is the plain mean rank (1 is best), with a 95% interval from `rank_lower` to
        `rank_upper`, on `n` data sets. For one data set, and under the mean test, it is the place.
        `mean_rank` is the posterior mean, which the prior pulls towards the middle. `p_best_lower`
        and `p_best_upper` bound `p_best` as the prior moves, and `place_lower` and `place_upper`
        bound the place against all rivals at once.
        """
        return self._ranking.table.copy()

    @functools.cached_property
    def _leaderboard(self) -> Ranked:
        design = self._pairs.test.design(self._pairs.suite)
        return _leaderboard.leaderboard(design, self._ranking.table, self.baseline)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row an algorithm, best first, with every aggregate. It is computed on first use.

        The figures are `mean`, `iqm` (the interquartile mean), `mean_rank`, `win_rate`, `elo` and
        `skill` (the geometric mean of ratios to the baseline, above 1 if better). Each has a 95%
        interval, such as `elo_lower` to `elo_upper`. `mean_rank` is the `observed_rank` of
        `ranking`, whose interval and places it shares. `may_be_best` says whether the place can be
        1, and `n` counts the data sets behind the means. `attrs["method"]` says how it was made.
        """
        table = self._leaderboard.table.copy()
        table.attrs["method"] = self._leaderboard.method
        return table

    def _flips(self, rows: Array, progress: Progress) -> pd.DataFrame:
        """Return the flips of these pairs, and compute each only once."""
        known = [table.index.to_numpy() for table in self._found_flips]
        new = np.setdiff1d(rows, np.concatenate([rows[:0], *known]))
        if len(new) or not known:
            self._found_flips.append(self._pairs.flips(decided(self._table), new, progress))
        every = pd.concat(self._found_flips)
        return every[~every.index.duplicated()].loc[rows]

    def rope_flips(self, progress: Progress | None = None) -> pd.DataFrame:
        """Return, for each pair, the nearest ropes at which its decision changes.

        Beside `a`, `b` and `decision`, `flips_below` and `flips_above` are those ropes, to about
        0.1%, and `decision_below` and `decision_above` the decisions just past them. Where the
        decision never changes they are NaN and "". It takes some 30 tests a pair.
        """
        found = self._flips(np.arange(len(self._table)), progress or silent)
        return self._table[["a", "b", "decision"]].join(found)

    def pair(self, a: str, b: str) -> ComparisonResult:
        """Return the test of `a` against `b`, with its prior bounds, samples, p-value and plots.

        It sees losses negated, so that a positive difference always favours `a`, and with a
        relative rope it sees logarithms. It leaves failed runs out, unless they were given a score.
        """
        return self._pairs.named(a, b)

    def not_worse(self, name: str, each: bool = False) -> bool:
        """Say whether `name` is shown to be better than the baseline or equivalent to it.

        The two probabilities together must exceed `threshold`, wherever the prior is put. So too
        little evidence gives False. So does a mean that is more likely worse than not, and so do
        failed runs that would change the answer if they were losses. With `each`, every data set
        must pass on its own runs instead, and a warning names those that do not.
        """
        found = _gates.gate(self._pairs, name, each)
        if each and found.failed_on:
            warnings.warn(found.sentence, stacklevel=2)
        return found.passed

    def plan(
        self,
        a: str,
        b: str,
        more: int | Iterable[int] | None = None,
        *,
        chance: float = _plan.CHANCE,
        futures: int = _plan.FUTURES,
    ) -> PlanResult:
        """Forecast the chance of a verdict on `a` against `b` after `more` data sets like these.

        The sizes count what the test counts: data sets, items, clusters, folds or runs. By default
        they go from a quarter to 15 times what there is. For each, `futures` continuations of the
        scores are drawn from the posterior predictive and tested. The result's `needed` is the
        first size at which the chance of a verdict reaches `chance`.
        """
        first, second = self._pairs.suite.index(a, "a"), self._pairs.suite.index(b, "b")
        names = self.algorithms[first], self.algorithms[second]
        if first == second:
            raise ValueError(f"Both sides of the pair are {names[0]}. Name two algorithms.")
        return _plan.for_pair(self._pairs.forecast(first, second), names, more, chance, futures)

    def _view(self) -> View:
        return View(
            pairs=self._pairs,
            table=self._table,
            ranking=self._ranking,
            leaderboard=lambda: self._leaderboard,
            flips=self._flips,
            notes=self.notes,
            warnings=self.warnings,
            draws=self.draws,
        )

    def _document(
        self, format: str, progress: Progress = silent, leaderboard: bool = False
    ) -> Document:
        progress("Ranking", 0, 0)
        return _report.document(self._view(), format, progress, leaderboard)

    def _inputs(self) -> Iterable[str]:
        return self._pairs.origin.sources

    def save_figures(self, folder: str | os.PathLike[str], format: str = "pdf") -> list[Path]:
        """Write each kind of `plot` as "pdf", "svg" or "png" at a journal's width; list the files.

        `captions.txt` has a caption for each, and says why any kind does not suit the scores.
        """
        from . import _figures

        return _figures.save(self._view(), folder, format)

    def save_tables(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the scores, the leaderboard and the pairs as LaTeX fragments; list the files."""
        return _report.save_tables(self._view(), folder)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "heatmap",
        pair: tuple[str, str] | None = None,
    ) -> "Axes":
        """Draw a figure on `ax`, or on a new one, and return the Axes.

        `kind` is the "heatmap" of verdicts, the diagram of "ranks", the classical
        "critical-difference" diagram, performance "profiles", the "effects" against the baseline or
        the leader, or the "scatter" of one `pair`. For a pair's posterior, see `pair(a, b).plot()`.
        """
        from . import _figures

        make = _figures.KINDS[options.choice("kind", kind, _figures.KINDS)]
        if pair is not None and kind != "scatter":
            raise ValueError("Only a scatter shows one pair. Pass kind='scatter', or no pair.")
        view = self._view()
        figure = make(view, visible) if pair is None else _figures.scatter(view, visible, pair)
        figure.draw(ax := axes(ax, figure.size))
        return ax

    def to_dict(self) -> dict[str, Any]:
        """Return the fields and the ranking as numbers, text and lists, ready for `json.dumps`."""
        tables = {"pairs": _records(self._table), "ranking": _records(self._ranking.table)}
        return {"schema": SCHEMA, **super().to_dict(), **tables}

    def __repr__(self) -> str:
        table = self._table.iloc[:, :7].to_string(max_rows=20, float_format="{:.3f}".format)
        return f"CompareResult(test={self.test!r}, rope={self.rope:g}, seed={self.seed})\n{table}"


def view_of(result: CompareResult) -> View:
    """Return a result as a report sees it."""
    return result._view()


def gate(result: CompareResult, name: str, each: bool = False) -> _gates.Gate:
    """Return what `not_worse` finds, with its sentence."""
    return _gates.gate(result._pairs, name, each)


def with_flips(
    result: CompareResult, progress: Progress, leaderboard: bool = False
) -> dict[str, Any]:
    """Return `to_dict()`, with the flips unless the pairs are many, and the opening sentences."""
    progress("Ranking", 0, 0)
    data, count = result.to_dict(), len(result.pairs)
    if count <= _report.MOST_FLIPS:
        data["pairs"] = _records(result._table.join(result._flips(np.arange(count), progress)))
    if leaderboard:
        data["leaderboard"] = _records(result.leaderboard)
        data["leaderboard_method"] = result._leaderboard.method
    return data | {"summary": headline(result._view())}
