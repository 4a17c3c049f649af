"""The verdict on each pair of a suite, its size, and the ropes at which it flips."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress, silent
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs.operands import Operand
from ..._inputs.precision import FINE
from ..._methods import discoveries
from ..._methods.verdicts import (
    BETTER,
    BY_FAILURES,
    BY_MANY,
    BY_MEAN,
    BY_OVERLAP,
    BY_PRIOR,
    EQUIVALENT,
    UNDECIDED,
    UNSUPPORTED,
    VERDICTS,
    WORSE,
)
from ...stats._comparison import ComparisonResult, Probabilities, verdicts
from .._leaderboard import Design
from .._plan import Forecast
from .._suite import Suite
from ._prepare import Origin, outer_ropes
from ._tests import Judge, Test

PROBABILITIES = "p_better", "p_equivalent", "p_worse"
DIFFERENCE = "mean_difference", "difference_lower", "difference_upper"
SHIFT = "shift", "shift_lower", "shift_upper"
RATIO = "ratio", "ratio_lower", "ratio_upper"
_WITHHELD = {
    BY_PRIOR: "prior",
    BY_MEAN: "mean",
    UNSUPPORTED: "mean",
    BY_FAILURES: "failures",
    BY_MANY: "many",
    BY_OVERLAP: "overlap",
}
_WIDEST_OVERLAP = 0.5
"""That of 2-fold cross-validation, or of splits into halves."""

_QUANTILES = np.linspace(0, 1, 17)
_BEYOND = np.array([1.001, 4, 64])
"""Multiples of the largest difference. A Student's tails reach past it."""
_PRECISION = 1e-3
_MOST_HALVINGS = 30


def stacked(p: Probabilities) -> Array:
    """Return a batch's probabilities as `[row, part]`."""
    return np.column_stack([p.p_better, p.p_equivalent, p.p_worse])


def decided(table: pd.DataFrame) -> Array:
    """Return the decisions of a table of pairs as indices of VERDICTS, at most UNDECIDED."""
    return np.asarray(pd.Index(VERDICTS[: UNDECIDED + 1]).get_indexer(pd.Index(table["decision"])))


def own_failures(suite: Suite, a: Array, b: Array) -> Array:
    """Return `[pair, cell]`: where `a` failed, and `b` has something to set against it."""
    rival = suite.present[b] if suite.paired else (suite.counts[b] > 0)[:, suite.owners]
    failed: Array = suite.failed[a] & rival
    return failed


def _as_losses(suite: Suite, a: Array, b: Array, ropes: Array) -> Suite:
    """Return a suite of each `a`, with its own failures as losses, and then of each `b`.

    A loss is as large as the pair's largest difference on that data set, or on any if it has none,
    and at least twice the rope.
    """
    x, y = suite.cells(a, b)
    if suite.paired:
        largest = np.fmax.reduceat(np.abs(x / 2 - y / 2), suite.starts, axis=1)
    else:
        largest = np.abs(suite.means[a] / 2 - suite.means[b] / 2)
    anywhere = np.fmax.reduce(largest, axis=1, initial=0, keepdims=True)
    half = np.maximum(np.where(largest > 0, largest, anywhere), ropes[:, None])[:, suite.owners]
    rival = y if suite.paired else np.fmin.reduceat(y, suite.starts, axis=1)[:, suite.owners]
    with np.errstate(over="ignore"):
        lost = (rival - 2 * np.where(half > 0, half, 1)).clip(min=np.finfo(float).min)
    both = suite.only(np.concatenate([a, b]))
    return replace(
        both,
        scores=np.vstack([np.where(own_failures(suite, a, b), lost, x), y]),
        failures=None if suite.paired else np.zeros(both.scores.shape, bool),
    )


def _stops(x: Array, y: Array) -> Array:
    """Return ascending ropes for each row, spread as its differences are, from 0 to past them."""
    sizes = np.sort(np.abs(x / 2 - y / 2).reshape(len(x), -1), axis=1)
    last = np.count_nonzero(~np.isnan(sizes), axis=1)[:, None] - 1
    inner = np.take_along_axis(sizes, (last * _QUANTILES).round().astype(int), axis=1)
    peak = np.where(inner[:, -1:] > 0, inner[:, -1:], 1)
    with np.errstate(over="ignore"):
        stops: Array = 2 * np.hstack([0 * peak, inner, peak * _BEYOND])
    return stops.clip(max=np.finfo(float).max / 2)


def _nearest(
    judge: Judge, rope: float, codes: Array, stops: Array, way: int
) -> tuple[Array, Array]:
    """Walk the stops up or down to the first other verdict, and bisect back towards the rope.

    A verdict need not be monotone in the rope (many small losses, a few large wins), so one
    bisection over the whole range could find a flip that is not the nearest.
    """
    near, far = np.full(len(codes), rope), np.full(len(codes), np.nan)
    beyond = codes.copy()

    def visit(rows: Array, ropes: Array) -> None:
        found = np.minimum(judge(rows, ropes[rows]), UNDECIDED)
        same = found == codes[rows]
        near[rows[same]] = ropes[rows[same]]
        far[rows[~same]], beyond[rows[~same]] = ropes[rows[~same]], found[~same]

    for ropes in stops.T[::way]:
        if (rows := np.flatnonzero(np.isnan(far) & (way * (ropes - near) > 0))).size:
            visit(rows, ropes)
    for _ in range(_MOST_HALVINGS):
        middle = (near + far) / 2
        if not (rows := np.flatnonzero(np.abs(far - near) > _PRECISION * middle)).size:
            break
        visit(rows, middle)
    return np.where(np.minimum(near, far) == 0, 0, (near + far) / 2), beyond


class Tested(NamedTuple):
    """The table of pairs, their verdicts, those whose chains mixed poorly, and the most draws."""

    table: pd.DataFrame
    codes: Array
    unconverged: Array
    draws: int


@dataclass(frozen=True)
class Pairs:
    """The pairs `a[k]` against `b[k]` of a suite, and their test."""

    suite: Suite
    origin: Origin
    test: Test
    baseline: str | None
    a: Array
    b: Array
    usable: Array
    """Whether the pair has enough scores in common."""
    simultaneous: bool = False

    @property
    def family(self) -> int:
        """The number of pairs whose winners must hold together."""
        return int(self.usable.sum()) if self.simultaneous else 1

    @property
    def cautious(self) -> Self:
        """The same pairs under the widest overlap that their folds may have."""
        if not self.origin.overlap_assumed:
            return self
        return replace(self, test=replace(self.test, overlap=_WIDEST_OVERLAP))

    @property
    def design(self) -> Design:
        """What the suite is ranked by."""
        return self.cautious.test.design(self.suite)

    def batches(self, rows: Array, stage: str, progress: Progress) -> Iterator[Array]:
        """Cut the usable ones of these pairs into batches that bound the memory."""
        rows = rows[self.usable[rows]]
        for part in spans(len(rows), self.test.batch_rows(self.suite)):
            progress(stage, part.start, len(rows))
            yield rows[part]
        progress(stage, len(rows), len(rows))

    def operands(self, x: Array, y: Array, a: Array, b: Array) -> tuple[Operand, Operand]:
        """Wrap scores of the algorithms `a` and `b`, with the errors of their dtypes."""
        narrow = None if self.suite.relative else self.suite.rounding
        sides = []
        for name, values, own in ("x", x, a), ("y", y, b):
            side = Operand.of(name, values, FINE)
            if narrow is not None:
                errors = np.maximum(narrow[own], FINE).reshape(-1, *[1] * (values.ndim - 1))
                side = replace(side, rounding=float(errors.max()), roundings=errors)
            sides.append(side)
        return sides[0], sides[1]

    def observations(self, rows: Array) -> tuple[Operand, Operand]:
        """Return these pairs' scores on what `n` counts, so with a data set's folds averaged."""
        a, b = self.a[rows], self.b[rows]
        return self.operands(*self.test.observations(self.suite, a, b), a, b)

    def result(self, rows: Array) -> ComparisonResult:
        """Test these pairs."""
        a, b = self.a[rows], self.b[rows]
        return self.test.batch(
            self.suite, *self.operands(*self.test.scores(self.suite, a, b), a, b)
        )

    def named(self, a: object, b: object) -> ComparisonResult:
        """Test any two of the algorithms, under their names."""
        suite, test = self.suite, self.test
        first, second = np.array([[suite.index(a, "a")], [suite.index(b, "b")]])
        x, y = (side[0] for side in test.scores(suite, first, second))
        sides = zip(self.operands(x, y, first, second), (a, b), strict=True)
        ours, theirs = (replace(s, title=str(name), labels=test.labels(suite)) for s, name in sides)
        return test.run(suite, ours, theirs)

    def forecast(self, a: int, b: int, codes: Array | None = None) -> Forecast | None:
        """Continue the scores of any two of the algorithms, if they have enough.

        Given every pair's `codes`, a win must hold together with the others, as those stand now.
        """
        test = self.cautious.test
        if (found := test.forecast(self.suite, np.array([a]), np.array([b]))) is None:
            return None
        own = (self.a == a) & (self.b == b) | (self.a == b) & (self.b == a)
        if codes is not None and self.family > 1 and own.any():
            standing = self.family - np.isin(codes[~own], (BETTER, WORSE)).sum()

            def tails(x: Array, y: Array, rope: float) -> Array:
                return test.tails(Operand.of("x", x), Operand.of("y", y), rope)

            found = replace(found, tails=tails, level=(1 - test.threshold) / max(standing, 1))
        if self.suite.failed[[a, b]].any():
            found = replace(found, caveat=f"{found.caveat}, leaving failed runs aside")
        return found

    def with_losses(self, a: Array, b: Array, ropes: Array) -> Self:
        """Return the pairs of each `a` with its `b`, in which the failures of `a` are losses."""
        suite, rows = _as_losses(self.suite, a, b, ropes), np.arange(len(a))
        return replace(self, suite=suite, a=rows, b=len(a) + rows, usable=rows >= 0)

    def _plain_judge(self, rows: Array) -> Judge:
        a, b = self.a[rows], self.b[rows]
        x, y = self.test.scores(self.suite, a, b)

        def sides(some: Any) -> tuple[Operand, Operand]:
            return self.operands(x[some], y[some], a[some], b[some])

        return self.test.judge(self.suite, sides)

    def _despite_failures(self, rows: Array, codes: Array, ropes: Array) -> Array:
        """Withhold each verdict that either side's failures would undo, if they were losses.

        A win must stay a verdict, and an equivalence must stay more likely than not.
        """
        if not self.suite.failed.any():
            return codes
        codes, ropes, sure = codes.copy(), np.broadcast_to(ropes, len(rows)), self.test.threshold
        for win, a, b in (BETTER, self.a[rows], self.b[rows]), (WORSE, self.b[rows], self.a[rows]):
            failed = own_failures(self.suite, a, b).any(axis=1)
            for claim, kept, threshold in (win, BETTER, sure), (EQUIVALENT, EQUIVALENT, 0.5):
                if (some := np.flatnonzero(failed & (codes == claim))).size:
                    lost = self.with_losses(a[some], b[some], ropes[some])
                    lost = replace(lost, test=replace(self.test, threshold=threshold))
                    undone = lost._plain_judge(lost.a)(lost.a, ropes[some]) != kept
                    codes[some[undone]] = BY_FAILURES
        return codes

    def _despite_overlap(self, rows: Array, codes: Array, ropes: Array) -> Array:
        """Withhold each verdict that depends on an overlap that was not given."""
        some = np.flatnonzero(codes < UNDECIDED)
        if self.test.rho is None or not self.origin.overlap_assumed or not len(some):
            return codes
        judge, codes = self.cautious._plain_judge(rows[some]), codes.copy()
        found = judge(np.arange(len(some)), np.broadcast_to(ropes, len(rows))[some])
        codes[some[found != codes[some]]] = BY_OVERLAP
        return codes

    def _despite_doubts(self, rows: Array, codes: Array, ropes: Array) -> Array:
        return self._despite_overlap(rows, self._despite_failures(rows, codes, ropes), ropes)

    def _sides(self, rows: Array, turned: Array) -> Iterator[tuple[slice, Operand, Operand]]:
        """Yield these pairs' observations a part at a time, with `b` first where `turned`."""
        a, b = np.where(turned, [self.b[rows], self.a[rows]], [self.a[rows], self.b[rows]])
        for part in spans(len(rows), costs.SORTED_VALUES // self.suite.scores.shape[1]):
            x, y = self.test.observations(self.suite, a[part], b[part])
            yield part, *self.operands(x, y, a[part], b[part])

    def _tails(self, rows: Array, turned: Array, ropes: Array) -> Array:
        """Return the p-values of `a` beating `b` at these ropes, or the reverse where `turned`."""
        test, tails = self.cautious.test, np.empty(len(rows))
        for part, x, y in self._sides(rows, turned):
            tails[part] = test.tails(x, y, ropes[part], self.suite.clusters)
        return tails

    def _together(self, p: Array, codes: Array) -> Array:
        """Withhold each win that Holm's steps over all the pairs do not confirm."""
        wins, level = np.isin(codes, (BETTER, WORSE)), 1 - self.test.threshold
        if self.family < 2 or not wins.any():
            return codes
        rows = np.flatnonzero(np.maximum(p[:, 0], p[:, 2]) > 1 - 2 * level)  # No other can pass.
        tails = self._tails(rows, p[rows, 2] > p[rows, 0], np.full(len(rows), self.test.rope))
        wins[rows[discoveries.holm(tails, level, self.family)]] = False
        return np.where(wins, BY_MANY, codes)

    def _reach(self, wanted: Array) -> Array:
        """Return the widest rope at which a win of each `wanted` pair holds with the others."""
        reach, rows = np.full(len(self.a), np.inf), np.flatnonzero(self.usable)
        if self.family < 2:
            return reach
        turned, widest = self._tails(rows, np.array(False), 0.0 * rows) >= 0.5, np.empty(len(rows))
        for part, x, y in self._sides(rows, turned):
            widest[part] = self.test.widest_win(x.values, y.values)

        def tails(some: Array, ropes: Array) -> Array:
            found, open_ = np.ones(len(some)), ropes <= widest[some].clip(0)
            found[open_] = self._tails(rows[some[open_]], turned[some[open_]], ropes[open_])
            return found

        level, top = 1 - self.test.threshold, float(widest.max().clip(0, 1e307))
        reach[rows] = discoveries.holm_reach(tails, level, top, np.isin(rows, wanted))
        return reach

    def _judge(self, rows: Array, reach: Array) -> Judge:
        """Return a function that gives the verdicts on these pairs at any rope."""
        plain = self._plain_judge(rows)

        def judge(some: Array, ropes: Array) -> Array:
            codes = plain(some, ropes)
            codes[np.isin(codes, (BETTER, WORSE)) & (ropes > reach[rows[some]])] = BY_MANY
            return self._despite_doubts(rows[some], codes, ropes)

        return judge

    def shifts(self, rows: Array, progress: Progress) -> pd.DataFrame:
        """Return these pairs' shifts with their intervals; no columns if no verdict is on one."""
        sizes = np.full((len(self.a), 3), np.nan)
        for batch in self.batches(rows, "Measuring shifts", progress):
            a, b = self.a[batch], self.b[batch]
            sides = self.operands(*self.test.scores(self.suite, a, b), a, b)
            if (found := self.test.shifts(self.suite, *sides)) is None:
                return pd.DataFrame(index=rows)
            sizes[batch] = np.where(np.isfinite(found), found, np.nan)
        return pd.DataFrame(sizes[rows], rows, SHIFT)

    def ruled_out(self, table: pd.DataFrame, rows: Array) -> Array:
        """Return BETTER or WORSE for each open pair of these that cannot be so, and else UNDECIDED.

        That must hold under every prior and overlap, and neither failures nor the mean may object.
        """
        own, found, rope = table.iloc[rows], np.full(len(table), UNDECIDED), self.test.rope
        open_ = (own["decision"] == "undecided") & own["withheld"].isin(["", "prior", "many"])
        risk, ends = 1 - self.test.threshold, table[list(DIFFERENCE[1:])].to_numpy()
        open_ &= (own[["p_better", "p_worse"]].min(axis=1) < risk) & (rope > 0)
        for batch in self.batches(rows[open_.to_numpy()], "", silent):
            most = stacked(self.cautious.result(batch).prior_bounds().upper)
            a, b, (low, high) = self.a[batch], self.b[batch], ends[batch].T
            for code, ahead, behind, doubt in (
                (BETTER, b, a, low > rope),
                (WORSE, a, b, high < -rope),
            ):
                failed = own_failures(self.suite, ahead, behind).any(axis=1)
                least = most[:, code] <= most[:, 2 - code]
                found[batch[(most[:, code] < risk) & least & ~failed & ~doubt]] = code
        return np.asarray(found[rows])

    def sizes(self, progress: Progress) -> dict[str, Array]:
        """Return the columns that give each pair's mean difference, wins, ties and losses."""
        count = len(self.a)
        sizes, counts = np.full((count, 3), np.nan), np.zeros((count, 3), np.int64)
        for rows in self.batches(np.arange(count), "Measuring differences", progress):
            sizes[rows], counts[rows] = self.test.sizes(self.suite, *self.observations(rows))
        names = *DIFFERENCE, "wins", "ties", "losses"
        found = dict(zip(names, (*sizes.T, *counts.T), strict=True))
        if self.suite.relative:
            logs = sizes if self.suite.greater.any() else -sizes[:, [0, 2, 1]]
            found |= dict(zip(RATIO, np.exp(logs.clip(max=700)).T, strict=True))
        return found

    def test_all(self, common: tuple[Array, Array, Array], progress: Progress) -> Tested:
        """Test every pair, given what it has in `common`. An unusable one gets NaN."""
        count, test, (datasets, cells, unpaired) = len(self.a), self.test, common
        p, error = np.full((count, 3), np.nan), np.full(count, np.nan)
        codes, converged, draws = np.full(count, UNDECIDED), np.ones(count, bool), 0
        for rows in self.batches(np.arange(count), "Testing pairs", progress):
            result = self.result(rows)
            converged[rows] = getattr(result, "converged", True)
            p[rows], error[rows] = stacked(result), result.mc_error
            draws = max(draws, int(np.max(result.draws)))
            found = verdicts(result, test.threshold)
            codes[rows] = self._despite_doubts(rows, found, np.array(test.rope))
        codes = self._together(p, codes)
        names = np.array(self.suite.algorithms, object)
        reasons = np.array([_WITHHELD.get(code, "") for code in range(len(VERDICTS))], object)
        columns = {
            "a": names[self.a],
            "b": names[self.b],
            "n": test.count(datasets, cells),
            **dict(zip(PROBABILITIES, p.T, strict=True)),
            "decision": VERDICTS[codes],
            "prior_dependent": codes == BY_PRIOR,
            "mc_error": error,
            "datasets_left_out": len(self.suite.datasets) - datasets,
            "folds_left_out": unpaired,
            **self.sizes(progress),
            "withheld": reasons[codes],
        }
        return Tested(pd.DataFrame(columns), codes, np.flatnonzero(~converged), draws)

    def flips(self, codes: Array, rows: Array, progress: Progress) -> pd.DataFrame:
        """Return the columns that `rope_flips` adds for these pairs, given every pair's `codes`."""
        ropes, beyond = np.full((2, len(codes)), np.nan), np.zeros((2, len(codes)), np.int64)
        reach = self._reach(rows)
        for batch in self.batches(rows, "Varying the rope", progress):
            x, y = self.test.scores(self.suite, self.a[batch], self.b[batch])
            judge, stops = self._judge(batch, reach), _stops(*self.test.extremes(x, y))
            for side, way in enumerate((-1, 1)):
                found = _nearest(judge, self.test.rope, codes[batch], stops, way)
                ropes[side, batch], beyond[side, batch] = found
        ropes = outer_ropes(self.suite, ropes)
        words = np.where(np.isnan(ropes), "", VERDICTS[beyond])[:, rows]
        columns = {
            "flips_below": ropes[0, rows],
            "decision_below": words[0],
            "flips_above": ropes[1, rows],
            "decision_above": words[1],
        }
        return pd.DataFrame(columns, index=rows)
