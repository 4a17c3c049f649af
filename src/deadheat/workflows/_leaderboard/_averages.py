"""A leaderboard's figures in the scores' own terms: mean, interquartile mean and skill."""

import numpy as np

from ..._base.aliases import Array
from ..._methods import aggregates
from ._weights import Drawn, Shares, Weights


def _share(totals: Array, weights: Array) -> Array:
    return totals / np.where(weights > 0, weights, np.nan)


class Averages:
    """Computes `[figure, draw, algorithm]` under any weights, with greater always better."""

    def __init__(self, weights: Weights, used: Array, baseline: int | None) -> None:
        self.weights, self.suite = weights, weights.suite
        suite = self.suite
        complete: Array = np.asarray((suite.counts > 0).all(axis=0))
        self.comparable = bool(complete.any())
        """Whether any data set has every algorithm, without which there are no means."""
        used = complete if self.comparable else used
        self.used = (suite.counts > 0) & used
        self.unit = float(np.nanmax(np.abs(suite.scores))) or 1.0
        self.scores = np.nan_to_num(suite.scores / self.unit)
        self.means = np.nan_to_num(suite.means / self.unit)
        self.cells = suite.present & used[suite.owners]
        self.orders = [
            np.flatnonzero(own)[np.argsort(row[own], kind="stable")]
            for row, own in zip(self.scores, self.cells, strict=True)
        ]
        positive = suite.relative or (suite.as_read(suite.scores, True)[suite.present] > 0).all()
        self.baseline = baseline if positive else None
        self.shared = (suite.counts > 0) & (suite.counts[baseline or 0] > 0)

    def _logs(self, means: Array) -> Array:
        """Turn `[data set, draw]` into logarithms, negated where lower is better."""
        if self.suite.relative:
            return means * self.unit
        logs: Array = np.sign(means) * np.log(np.where(means == 0, 1, np.abs(means)))
        return logs

    def __call__(self, drawn: Drawn) -> Array:
        suite, sets, shares = self.suite, drawn.sets, Shares(self.suite, drawn)
        out = np.full((3, sets.shape[1], len(self.scores)), np.nan)
        if drawn.runs is None:
            out[0] = _share((self.means * self.used) @ sets, self.used @ sets).T
            if self.baseline is not None:
                logs = self._logs(self.means)
                leads = (logs - logs[self.baseline]) * self.shared
                out[2] = _share(leads @ sets, self.shared @ sets).T
        elif self.baseline is not None:
            base = self._set_logs(self.baseline, shares)
        for k, order in enumerate(self.orders):
            # Algorithms with the same paired cells have the same weights.
            if k == 0 or not np.array_equal(self.cells[k], self.cells[k - 1]):
                cells = spread = sets / (self.used[k] @ sets)
                if drawn.runs is not None:
                    spread = np.repeat(cells.astype(drawn.runs.dtype), suite.sizes, axis=0)
                    cells = shares[k] * spread
            elif drawn.runs is not None and not suite.paired:
                np.multiply(shares[k], spread, out=cells)
            if drawn.runs is not None:
                centre = self.scores[k, order].mean()
                centred = ((self.scores[k] - centre) * self.cells[k]).astype(cells.dtype)
                out[0, :, k] = centre + centred @ cells
                if self.baseline is not None:
                    leads = self._set_logs(k, shares) - base
                    out[2, :, k] = _share(self.shared[k] @ (leads * sets), self.shared[k] @ sets)
            out[1, :, k] = aggregates.interquartile_means(self.scores[k, order], order, cells)
        return out

    def _set_logs(self, k: int, shares: Shares) -> Array:
        return self._logs(shares.sums(shares[k] * self.scores[k, :, None]))

    def _stretch(self, used: Array, trimmed: bool = False) -> Array:
        units = self.weights.units(used)
        return aggregates.widening(units, units - 2 * (units // 4) * trimmed - 1)

    def _reaching(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Stretch the means' intervals towards the large scores, where those look lognormal."""
        by_run, sign = self.weights.runs_only, 1 if self.suite.greater.all() else -1
        values, kept = (self.scores, self.cells) if by_run else (self.means, self.used)
        each = zip(sign * values, kept, self.weights.units(self.used), strict=True)
        reach = np.array([aggregates.skewed_reach(row[own], n) for row, own, n in each])
        return (low, np.maximum(high, reach)) if sign > 0 else (np.minimum(low, -reach), high)

    def columns(self, point: Array, draws: Array, prior: Array) -> dict[str, tuple[Array, ...]]:
        """Return each figure with the ends of its interval, in the scores' own unit and sign."""
        suite, found = self.suite, {}
        own = np.where(self.cells, self.scores, np.nan)
        least, most = np.nanmin(own, axis=1), np.nanmax(own, axis=1)
        # Scores that never vary could still be as far out as any other algorithm's.
        least, most = np.where(least < most, [least, most], [[least.min()], [most.max()]])
        for k, name in enumerate(("mean", "iqm")):
            wide = point[k] + (draws[k] - point[k]) * self._stretch(self.used, name == "iqm")
            lean = prior[:, None] * (name == "mean")
            low, high = aggregates.ends(wide + lean * (least - wide), wide + lean * (most - wide))
            if name == "mean" and not suite.relative:
                low, high = self._reaching(low, high)
            if not suite.relative:  # No score has been seen below 0, or above 1.
                read = suite.scores[suite.present]
                floor = 0 if read.min() >= 0 else -np.inf
                top = 0 if read.max() <= 0 else 1 if floor == 0 and read.max() <= 1 else np.inf
                low, high = (end.clip(floor, top / self.unit) for end in (low, high))
            with np.errstate(over="ignore"):
                three = np.array([point[k], low, high]) * self.unit
                three = three if suite.greater.all() else 0.0 - three[[0, 2, 1]]
                three = np.exp(three) if suite.relative else three
            shown = self.comparable and not suite.mixed
            found[name] = tuple(np.where(np.isfinite(three) & shown, three, np.nan))
        wide = point[2] + (draws[2] - point[2]) * self._stretch(self.shared)
        found["skill"] = tuple(np.exp(np.clip([point[2], *aggregates.ends(wide, wide)], -700, 700)))
        return found
