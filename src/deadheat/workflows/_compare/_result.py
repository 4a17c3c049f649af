"""The result of `compare`."""

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress, silent
from ..._base.records import plain
from ..._base.words import option
from ..._inputs import options
from ...plots._canvas import axes
from ...report._document import Document, visible
from ...report._reported import Printed
from ...stats._comparison import ComparisonResult
from .. import _leaderboard, _plan
from .._leaderboard import Ranked
from .._plan import PlanResult
from . import _answer, _gates, _report
from ._pairs import Pairs, decided
from ._sentences import headline, remedy
from ._view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCHEMA = 1


def _records(table: pd.DataFrame) -> Any:
    """Return a table's rows as dicts that `json` writes."""
    return plain(table.to_dict("records"))


def _once(
    found: list[pd.DataFrame], rows: Array, compute: Callable[[Array], pd.DataFrame]
) -> pd.DataFrame:
    """Return a table for these pairs, and compute only those that have not been `found`."""
    known = [table.index.to_numpy() for table in found]
    new = np.setdiff1d(rows, np.concatenate([rows[:0], *known]))
    if len(new) or not known:
        found.append(compute(new))
    every = pd.concat(found)
    return every[~every.index.duplicated()].loc[rows]


class Outcome(str):
    """A gate's "pass", "fail" or "inconclusive".

    Attributes
    ----------
    sentence
        Why, and what would settle an inconclusive gate.
    failed_on, open_on
        The data sets that are worse, and those that cannot be told yet, worst first.
    """

    sentence: str
    failed_on: tuple[str, ...]
    open_on: tuple[str, ...]

    def __bool__(self) -> bool:
        """Only a pass is true, so that `if result.gate(name)` lets no regression through."""
        return self == "pass"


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
        in and below the rope. `withheld` says what overturned a verdict: the "prior", the "mean",
        "failures", an unknown "overlap" of the folds, or the "many" pairs. With a relative rope the
        differences are of logarithms, and `ratio`, `ratio_lower` and `ratio_upper` give the
        geometric mean of `a` over `b`.
    algorithms, datasets
        Their names, in order of first appearance.
    test, rule, simultaneous, rope, relative, missing, threshold, baseline, rho, draws, seed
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
    rule: str
    simultaneous: bool
    _table: pd.DataFrame
    """`pairs` as it was made, since the caller may sort or edit that in place."""
    _pairs: Pairs
    _found_flips: list[pd.DataFrame] = field(default_factory=list)
    _found_shifts: list[pd.DataFrame] = field(default_factory=list)

    @functools.cached_property
    def _ranking(self) -> Ranked:
        return self._pairs.design.rank()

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
        return _leaderboard.leaderboard(self._pairs.design, self._ranking.table, self.baseline)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row an algorithm, best first, with every aggregate. It is computed on first use.

        The figures are `mean`, `iqm` (the interquartile mean), `mean_rank`, `win_rate`, `elo` and
        `skill` (the geometric mean of ratios to the baseline, above 1 if better). Each has a 95%
        interval, such as `elo_lower` to `elo_upper`. `mean_rank` is the `observed_rank` of
        `ranking`, whose interval and places it shares. `may_be_best` says whether the place can be
        1, and `n` counts the data sets behind the means. `attrs["method"]` says how it was made.

        With a relative rope, `mean` and `iqm` are geometric. Where an algorithm lacks data sets,
        they use those that all have, and are NaN if there is none. Elo then uses every score, and
        skill what each algorithm shares with the baseline. Where directions differ, `mean` and
        `iqm` are NaN until the scores are normalised.
        """
        table = self._leaderboard.table.copy()
        table.attrs["method"] = self._leaderboard.method
        return table

    def table(
        self,
        top: int | None = None,
        columns: Sequence[str] | None = None,
        *,
        format: Literal["frame", "latex"] = "frame",
    ) -> Any:
        """Return a row for each algorithm, best first, against the leader or the baseline.

        Parameters
        ----------
        top
            Keep this many, and the baseline.
        columns
            By default "score", "difference" and "verdict". The difference is the quantity that the
            verdict is about, in the scores' own direction, with a 95% interval from `lower` to
            `upper`. With a relative rope it is a `ratio`. There are also "mean_rank", "p_best",
            "n", "p_better", "p_equivalent", "p_worse", "wins", "ties", "losses", and the
            leaderboard's "iqm", "win_rate", "elo" and "skill".
        format
            "latex" gives one `tabular` that fits a column of a two-column paper.
        """
        view = self._view()
        if options.choice("format", format, ("frame", "latex")) == "latex":
            return _report.tabular(view, top, columns)
        return _answer.as_frame(view, *_answer.chosen(view, top, columns))

    def by_group(self, column: str | None = None) -> pd.DataFrame:
        """Return `table()` within each group of data sets, by default of the coarsest `column`.

        Every group is set against the whole suite's leader or baseline, and is judged alone.
        """
        return _answer.by_group(self._view(), column)

    def _flips(self, rows: Array, progress: Progress) -> pd.DataFrame:
        codes = decided(self._table)
        return _once(self._found_flips, rows, lambda new: self._pairs.flips(codes, new, progress))

    def _shifts(self, rows: Array, progress: Progress) -> pd.DataFrame:
        return _once(self._found_shifts, rows, lambda new: self._pairs.shifts(new, progress))

    def rope_flips(self, progress: Progress | None = None) -> pd.DataFrame:
        """Return, for each pair, the nearest ropes at which its decision changes.

        Beside `a`, `b` and `decision`, `flips_below` and `flips_above` are those ropes, to about
        0.1%, and `decision_below` and `decision_above` the decisions just past them. Where the
        decision never changes they are NaN and "". It takes some 30 tests a pair.

        It walks outwards over 17 quantiles of the pair's differences and bisects the first change,
        so it can miss a change that begins and ends between two quantiles. The hierarchical test
        is not refitted for each rope, so tied folds keep the variance that the chosen rope gave
        them.
        """
        found = self._flips(np.arange(len(self._table)), progress or silent)
        return self._table[["a", "b", "decision"]].join(found)

    def pair(self, a: str, b: str) -> ComparisonResult:
        """Return the test of `a` against `b`, with its prior bounds, samples, p-value and plots.

        It sees losses negated, so that a positive difference always favours `a`, and with a
        relative rope it sees logarithms. It leaves failed runs out, unless they were given a score.
        Its `interval()` is that of the verdict's own quantity, and its `decision()` is for this
        pair alone.
        """
        return self._pairs.named(a, b)

    def gate(
        self,
        name: str,
        each: bool | None = None,
        *,
        rope_for: Mapping[str, float | str] | None = None,
    ) -> Outcome:
        """Judge `name` against the baseline: "pass", "fail" or "inconclusive".

        It passes if it is shown to be better or equivalent, and fails if it is shown to be worse.
        The answer's `sentence` says why, and what would settle an inconclusive gate.

        Parameters
        ----------
        each
            Judge every data set on its own runs, allowing for their number. That is the default
            for timings. Otherwise the suite is judged as a whole, and its mean must not be more
            likely worse than not.
        rope_for
            With `each`, other ropes for some data sets, by name, pattern or group, such as
            `{"io": "30%", "test_parse*": "10%"}`. Where several match, the last one counts.
        """
        found = _gates.gate(self._pairs, name, each, rope_for)
        outcome = Outcome(found.outcome)
        vars(outcome).update(found._asdict())
        return outcome

    def not_worse(self, name: str, each: bool | None = None) -> bool:
        """Say whether the `gate` passes. With `each`, a warning names the data sets to blame."""
        found = self.gate(name, each)
        if _gates.is_each(self._pairs, each) and (found.failed_on or found.open_on):
            warnings.warn(found.sentence, stacklevel=2)
        return bool(found)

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

        The forecast leaves failed runs aside, and takes the other pairs' verdicts to stay as they
        are. For the hierarchical test it forecasts the signed-rank test. More folds of one data
        set cannot undo their overlap.
        """
        first, second = self._pairs.suite.index(a, "a"), self._pairs.suite.index(b, "b")
        names = self.algorithms[first], self.algorithms[second]
        if first == second:
            raise ValueError(f"Both sides of the pair are {names[0]}. Name two algorithms.")
        forecast = self._pairs.forecast(first, second, decided(self._table))
        return _plan.for_pair(forecast, names, more, chance, futures)

    def _view(self) -> View:
        return View(
            pairs=self._pairs,
            table=self._table,
            ranking=self._ranking,
            leaderboard=lambda: self._leaderboard,
            flips=self._flips,
            shifts=self._shifts,
            notes=self.notes,
            warnings=self.warnings,
            draws=self.draws,
        )

    def _document(
        self,
        format: str,
        progress: Progress = silent,
        leaderboard: bool = False,
        full: bool = False,
    ) -> Document:
        progress("Ranking", 0, 0)
        return _report.document(self._view(), format, progress, leaderboard, full)

    def _inputs(self) -> Iterable[str]:
        return self._pairs.origin.sources

    def save_figures(self, folder: str | os.PathLike[str], format: str = "pdf") -> list[Path]:
        """Write each kind of `plot` as "pdf", "svg" or "png" at a journal's width; list the files.

        `captions.txt` has a caption for each, and says why any kind does not suit the scores.
        """
        from . import _figures

        return _figures.save(self._view(), folder, format)

    def save_tables(
        self,
        folder: str | os.PathLike[str],
        top: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> list[Path]:
        """Write `table`, the scores, the leaderboard and the pairs as LaTeX; list the files."""
        return _report.save_tables(self._view(), folder, self.table(top, columns, format="latex"))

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


def gate(
    result: CompareResult, name: str, each: bool | None, rope_for: Mapping[str, float | str]
) -> _gates.Gate:
    """Judge a gate for the command, whose exit status nobody reads the warnings of."""
    if (origin := result._pairs.origin).direction_assumed:
        raise ValueError(
            f"A gate needs the direction, and that is only assumed ({origin.direction}). Add "
            f"{option('greater_is_better', True)} or {option('greater_is_better', False)}."
        )
    return _gates.gate(result._pairs, name, each, rope_for)


def with_flips(
    result: CompareResult, progress: Progress, leaderboard: bool = False
) -> dict[str, Any]:
    """Return `to_dict()` with its opening sentences, and with flips and shifts if pairs are few."""
    progress("Ranking", 0, 0)
    data, count = result.to_dict(), len(result.pairs)
    if count <= _report.MOST_FLIPS:
        flips, shifts = (of(np.arange(count), progress) for of in (result._flips, result._shifts))
        data["pairs"] = _records(result._table.join(flips).join(shifts))
    if leaderboard:
        data["leaderboard"] = _records(result.leaderboard)
        data["leaderboard_method"] = result._leaderboard.method
    view, top = result._view(), None if count <= _report.MOST_FLIPS else _answer.MOST_ROWS
    data["table"] = _records(_answer.as_frame(view, *_answer.chosen(view, top, None)))
    if _answer.grouping(view):
        data["groups"] = _records(_answer.by_group(view, None))
    return data | {"summary": f"{headline(view)} {remedy(view)}".strip()}


def shown_warnings(result: CompareResult, full: bool) -> Sequence[str]:
    """Return the warnings that go with the answer, or all."""
    return result.warnings if full else _answer.warnings(result.warnings)
